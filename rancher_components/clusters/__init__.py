"""Making a Kubernetes cluster over SSH, and reaching one through Rancher."""
