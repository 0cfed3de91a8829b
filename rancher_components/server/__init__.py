"""Installing a Rancher 2 server, and bootstrapping it."""
