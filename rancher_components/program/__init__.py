"""The root program: everything comes from stack config."""

import pulumi

from rancher_providers.errors import InputError
from rancher_providers.schema.formats import Choice
from rancher_providers.sdk.inputs import parse

from . import rancher1, rancher2
from .config import StackConfig

__all__ = ["deploy"]


def deploy() -> None:
    config = StackConfig(pulumi.get_project())
    config.allow_only({"generation", *rancher1.KEYS, *rancher2.KEYS})
    implied = "1" if config.given & {"stacks", "environments"} else "2"
    chosen = config.value("generation") if "generation" in config.given else implied
    generation = parse("Stack config", "generation", Choice("1", "2"), chosen)
    program, name = (rancher1, "Rancher 1.6") if generation == "1" else (rancher2, "Rancher 2")
    if strays := sorted(config.given - {"generation", *program.KEYS}):
        raise InputError(f"Stack config: `{strays[0]}` does not apply to {name}; remove it, or use a stack of its own.")
    program.deploy(config)
