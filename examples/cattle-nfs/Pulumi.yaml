name: cattle-nfs
runtime: python
description: Secures a new Rancher 1.6 server and gives each of its environments Rancher NFS.
