"""Rancher 1.6 (Cattle), one kind a file."""
