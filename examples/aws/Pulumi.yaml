name: rancher-on-aws
runtime: python
description: From an empty AWS account to Rancher, a workload cluster, EFS storage and a project, in one run.
