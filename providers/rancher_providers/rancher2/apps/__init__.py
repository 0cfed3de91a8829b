"""Catalogs, Helm releases and Fleet."""
