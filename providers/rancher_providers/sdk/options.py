"""Tells the provider what the engine keeps from it: the kind, the URN, and Pulumi's resource options."""

import asyncio
import copy
from collections.abc import Mapping

import pulumi

from ..errors import InputError
from ..schema.fields import Schema
from ..schema.formats import Invalid
from ..schema.paths import parse_path, resolve
from ..schema.trees import Json

META = "__rancher"
"""The input that holds all this. Pulumi hides keys that start with two underscores."""

STATE = "__state"
"""The output that holds the `State`."""

PACKAGE = "pulumi-python"


def provider_in(opts: pulumi.ResourceOptions) -> pulumi.ProviderResource | None:
    listed = opts.providers.values() if isinstance(opts.providers, Mapping) else opts.providers or ()
    inherited = opts.parent.get_provider(f"{PACKAGE}:dynamic:Resource") if opts.parent else None
    return next((each for each in (opts.provider, *listed, inherited) if each and each.package == PACKAGE), None)


def check_paths(subject: str, opts: pulumi.ResourceOptions) -> None:
    for option in ("ignore_changes", "replace_on_changes"):
        for path in getattr(opts, option) or []:
            try:
                parse_path(path)
            except Invalid as error:
                raise InputError(f"{subject}: `{option}` {error}") from None


def for_provider(opts: pulumi.ResourceOptions) -> Json:
    """What only `up` can know is unknown in a preview, so that an update plan fits the run that follows it."""
    provider = provider_in(opts)
    told = {
        "lineage": provider and asyncio.ensure_future(_id_of(provider)),
        "ignore": opts.ignore_changes,
        "replace_on": opts.replace_on_changes,
        "import": opts.import_,
        "delete_first": opts.delete_before_replace,
    }
    applying = pulumi.UNKNOWN if pulumi.runtime.is_dry_run() else True
    return {key: value for key, value in told.items() if value} | {"applying": applying}


async def _id_of(provider: pulumi.ProviderResource) -> object:
    """It is random and lives as long as its stack. As an Output it would add a dependency."""
    return await provider.id.future() or pulumi.UNKNOWN


def for_engine(resource: type[Schema], opts: pulumi.ResourceOptions) -> pulumi.ResourceOptions:
    """The engine cannot import a dynamic resource, and it fails on a path that the old inputs lack."""
    opts, everything = copy.copy(opts), dict.fromkeys(resource.arguments, "")
    whole = [steps for steps in map(parse_path, opts.ignore_changes or []) if not steps[1:]]
    opts.ignore_changes = [str(path[0]) for steps in whole for path in resolve(resource.record, steps, everything, {})]
    opts.import_ = None
    return opts
