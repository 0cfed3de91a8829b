"""Rancher 2: one object store for each cluster, controllers that act on it late, and three APIs over it."""

from rancher_sim.rancher2.rancher import Rancher

__all__ = ["Rancher"]
