name: efs-cattle
runtime: python
description: Rancher NFS on a new EFS file system, in each environment of a Rancher 1.6 server.
