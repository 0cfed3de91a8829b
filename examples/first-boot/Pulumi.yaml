name: first-boot
description: From Rancher's first boot to a system app, in one `pulumi up`.
runtime: python
