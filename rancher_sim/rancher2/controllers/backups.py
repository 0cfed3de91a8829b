"""The backup operator."""

from rancher_sim.rancher2.controller import Controller
from rancher_sim.rancher2.kinds import Kind

CONTROLLERS: dict[Kind, type[Controller]] = {}
