"""`python -m rancher_components.adopt`: reads a running Rancher and writes the Pulumi program that takes it over."""
