"""The root program: everything comes from stack config."""

from types import ModuleType

import pulumi

from rancher_providers.errors import InputError
from rancher_providers.schema.formats import Choice
from rancher_providers.sdk.inputs import parse

from . import rancher2
from .config import StackConfig, refuse_unknown

__all__ = ["deploy"]


def deploy() -> None:
    config = StackConfig(pulumi.get_project())
    program = _program_for(config)
    config.refuse_misspelt_project(program.GENERATION.sections)
    if strays := sorted(config.given - {"generation", *program.KEYS}):
        title = program.GENERATION.title
        raise InputError(
            f"Stack config: `{strays[0]}` does not apply to {title}; remove it, or use a stack of its own."
        )
    program.deploy(config)


def _program_for(config: StackConfig) -> ModuleType:
    chosen = parse("Stack config", "generation", Choice("1", "2"), config.text("generation"))
    keys = config.given - {"generation"}
    if chosen != "1" and keys <= rancher2.KEYS:
        return rancher2

    from . import rancher1  # Imported only by the stacks that use it.

    refuse_unknown("Stack config", keys, {"generation", *rancher1.KEYS, *rancher2.KEYS})
    return rancher2 if chosen == "2" else rancher1
