"""The optional dependencies."""

from importlib.util import find_spec
from typing import Literal

from rancher_providers.errors import RancherError


class MissingExtra(RancherError, ModuleNotFoundError):
    """Pulumi prints it without a traceback, and `except ImportError` catches it."""


def require_extra(extra: Literal["aws", "kubernetes"], needed_by: str) -> None:
    if find_spec(f"pulumi_{extra}") is None:
        raise MissingExtra(f"`{needed_by}` needs pulumi-{extra}: install `rancher-components[{extra}]`.")
