"""Rancher 2: one kind a file, which `core.registry` finds by itself."""
