"""Rancher 2, one kind a file."""
