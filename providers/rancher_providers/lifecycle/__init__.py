"""Order, ownership and waiting, with no Pulumi and no HTTP."""
