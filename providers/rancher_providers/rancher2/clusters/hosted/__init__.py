"""EKS, AKS and GKE clusters, which Rancher makes or registers through an operator for each cloud."""
