"""Clusters, and what their machines are made from."""
