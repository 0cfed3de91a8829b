"""Drives the provider without the CLI: a hundred times quicker, for what is not about Pulumi's own behaviour."""

import json
from dataclasses import dataclass

from rancher_providers.sdk.dispatch import Dispatcher, ProviderError
from rancher_providers.sdk.resource import META

__all__ = ["Direct", "Managed", "ProviderError"]


def over_the_wire(props):
    """As the engine hands values over: every number a float, and no nulls."""

    def without_nulls(pairs):
        return {key: value for key, value in pairs if value is not None}

    return json.loads(json.dumps(props), parse_int=float, object_pairs_hook=without_nulls)


class Direct:
    """A provider instance: `Direct()` is the default one, `Direct("rancher", url=..., token=...)` a configured one."""

    def __init__(self, family=None, *, stack="test", **settings):
        self.stack = stack
        self.dispatcher = Dispatcher({f"rancher:{k}": v for k, v in {**settings, "family": family}.items()}.get)

    @classmethod
    def on(cls, sim, **options):
        family = "rancher" if sim.generation == 2 else "cattle"
        return cls(family, **{"url": sim.url, "ca_certs": sim.ca_certs, "token": sim.admin_token(), **options})

    def inputs(self, resource, resource_name, args):
        urn = f"urn:pulumi:{self.stack}::tests::pulumi-python:dynamic/{resource.type_token}::{resource_name}"
        meta = {"kind": resource.type_token, "urn": urn, "secret": []}
        return over_the_wire({**resource.inputs_from(resource_name, args), META: meta})

    def create(self, resource, resource_name, /, **args):
        result = self.dispatcher.create(self.inputs(resource, resource_name, args))
        return Managed(self, resource, resource_name, args, result.id, over_the_wire(result.outs))


@dataclass
class Managed:
    """A resource in an imaginary state file. Edits are merged into its arguments; None drops one."""

    provider: Direct
    resource: type
    name: str
    args: dict
    id: str
    outputs: dict

    def __getitem__(self, output):
        return self.resource.fields[output].format.from_state(self.outputs[output])

    def plan(self, **edit):
        """What a preview would say: "same", "update" or "replace"."""
        diff = self.provider.dispatcher.diff(self.outputs, self._inputs(edit))
        return "replace" if diff.replaces else "update" if diff.changes else "same"

    def update(self, **edit):
        assert self.plan(**edit) == "update"
        self.outputs = over_the_wire(self.provider.dispatcher.update(self.id, self.outputs, self._inputs(edit)).outs)
        self.args = self.args | edit
        return self

    def refresh(self):
        """Itself, or None if the refresh would drop it from the state."""
        result = self.provider.dispatcher.read(self.id, self.outputs)
        self.outputs = over_the_wire(result.outs) if result.id else self.outputs
        return self if result.id else None

    def delete(self):
        self.provider.dispatcher.delete(self.id, self.outputs)

    def _inputs(self, edit):
        return self.provider.inputs(self.resource, self.name, self.args | edit)
