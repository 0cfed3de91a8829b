"""Rancher 1.6 (Cattle)."""

from rancher_sim.cattle.cattle import Cattle
from rancher_sim.cattle.world import ErasedData

__all__ = ["Cattle", "ErasedData"]
