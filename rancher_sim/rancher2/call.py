"""An authenticated request."""

from __future__ import annotations

from dataclasses import dataclass

from rancher_sim.rancher2.access import Caller
from rancher_sim.rancher2.world import World
from rancher_sim.web import Request


@dataclass(frozen=True)
class Call:
    world: World
    request: Request
    caller: Caller
