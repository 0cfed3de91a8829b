name: bare-machines
description: From machines with SSH to RKE2, Rancher and an app, in one `pulumi up`.
runtime: python
