"""A local test double of Rancher 2 and Rancher 1.6."""

from rancher_sim.clock import Clock, Timing
from rancher_sim.faults import Fault, Faults
from rancher_sim.simulator import LoggedRequest, Simulator
from rancher_sim.web import Request, Response

__all__ = ["Clock", "Fault", "Faults", "LoggedRequest", "Request", "Response", "Simulator", "Timing"]
