name: rancher
description: Bootstraps Rancher and installs projects, catalogs, apps and stacks, all from stack config.
runtime:
  name: python
  options:
    virtualenv: .venv
