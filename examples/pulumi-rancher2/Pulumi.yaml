name: with-pulumi-rancher2
description: Hands Bootstrap's outputs to the pulumi-rancher2 provider in the same program.
runtime: python
