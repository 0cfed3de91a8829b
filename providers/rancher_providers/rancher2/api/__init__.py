"""How Rancher 2's APIs are spoken, and the base classes of the kinds that use each."""
