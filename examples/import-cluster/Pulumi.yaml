name: import-cluster
runtime: python
description: Imports an existing cluster and applies its agent, in one run.
