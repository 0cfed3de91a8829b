name: whole-rancher
runtime: python
description: From Rancher's first boot to a cluster on EC2, a team that can sign in, and a Fleet repository.
