"""Chart repositories, and the Helm that Rancher runs to install from them."""
