name: hosted-eks
runtime: python
description: An EKS cluster that Rancher makes, with a namespace in it.
