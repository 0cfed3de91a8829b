name: machine-pools
runtime: python
description: An RKE2 cluster on EC2 machines that Rancher makes, with etcd snapshots in S3.
