"""Rancher 1.6 (Cattle): one kind a file, which `core.registry` finds by itself."""
