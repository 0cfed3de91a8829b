"""Drives the provider without the CLI: a hundred times quicker, for what is not about Pulumi's own behaviour."""

import json
from dataclasses import dataclass, field

import pulumi
import pytest
from pulumi.runtime import rpc

from rancher_providers.client.recent import RecentReadings
from rancher_providers.lifecycle.waiting import Console
from rancher_providers.sdk.bags import META, ProviderError
from rancher_providers.sdk.dispatch import Dispatcher

__all__ = ["Direct", "Managed", "ProviderError"]


def over_the_wire(props):
    """As the engine hands values over: every number a float, no nulls, and secrets in the clear."""

    def without_nulls(pairs):
        return rpc.unwrap_rpc_secret({key: value for key, value in pairs if value is not None})

    return json.loads(json.dumps(props), parse_int=float, object_pairs_hook=without_nulls)


class Direct:
    """A provider instance: `Direct()` is the default one, `Direct("rancher", url=..., token=...)` a configured one.

    Two with the same `stack` and another `lineage` are namesake stacks in two backends.
    """

    def __init__(self, family=None, *, stack="test", lineage="first", **settings):
        self.stack, self.lineage, self.console = stack, lineage, Console()
        self._config = {f"rancher:{k}": v for k, v in {**settings, "family": family}.items()}.get
        self._session = Dispatcher(self._config, self.console)._run._session

    @classmethod
    def on(cls, sim, **options):
        family = "rancher" if sim.generation == 2 else "cattle"
        return cls(family, **{"url": sim.url, "ca_certs": sim.ca_certs, "token": sim.admin_token(), **options})

    def new_run(self):
        """The runs share one connection, since a new one costs a TLS handshake."""
        dispatcher = Dispatcher(self._config, self.console)
        dispatcher._run._session = self._session
        if self._session:
            self._session.recent = RecentReadings()
        return dispatcher

    def inputs(self, resource, resource_name, args, options):
        urn = f"urn:pulumi:{self.stack}::tests::pulumi-python:dynamic/{resource.type_token}::{resource_name}"
        meta = {"kind": resource.type_token, "urn": urn, "secret": [], "lineage": self.lineage, **options}
        return over_the_wire({**resource.inputs_from(resource_name, args), META: meta})

    def declare(self, resource, resource_name, /, options=None, **args):
        """A resource that is in the program and not yet in the state. `options` are as the provider gets them."""
        return Managed(self, resource, resource_name, args, options or {})

    def fail(self, message, resource, resource_name, /, **args):
        """A create that must fail with this message. Gives the resource, which has an `id` if it left something."""
        managed = self.declare(resource, resource_name, **args)
        with pytest.raises(ProviderError, match=message):
            managed.up()
        return managed

    def create(self, resource, resource_name, /, **args):
        return self.declare(resource, resource_name, **args).up()


@dataclass
class Managed:
    """A resource in an imaginary state file. Edits are merged into its arguments; None drops one."""

    provider: Direct
    resource: type
    name: str
    args: dict
    options: dict
    id: str = ""
    inputs: dict = field(default_factory=dict)
    outputs: dict = field(default_factory=dict)
    replaced: tuple = ()
    """The old resources that a replacement has yet to delete."""

    def __getitem__(self, output):
        return self.resource.fields[output].format.from_state(self.outputs[output])

    def preview(self, **edit):
        """The provider's diff, or None for a create."""
        run, news = self.provider.new_run(), self._inputs(edit)
        checked = over_the_wire(run.check(self.inputs, news | {META: news[META] | {"applying": pulumi.UNKNOWN}}))
        return run.diff(self.id, self.outputs, self.inputs, checked) if self.id else None

    def plan(self, **edit):
        """What a preview would say: "create", "same", "update" or "replace"."""
        diff = self.preview(**edit)
        return "create" if not diff else "replace" if diff.replaces else "update" if diff.changes else "same"

    def update(self, **edit):
        assert self.plan(**edit) == "update"
        return self.up(**edit)

    def up(self, **edit):
        """Whatever the engine would do. After a failure the edit is not kept, as if the user had undone it."""
        run = self.provider.new_run()
        news = over_the_wire(run.check(self.inputs, self._inputs(edit)))
        diff = run.diff(self.id, self.outputs, self.inputs, news) if self.id else None
        if diff and not diff.replaces:
            if diff.changes:
                self._record(news, lambda: run.update(self.id, self.outputs, self.inputs, news))
            self.inputs = news
        else:
            if diff:
                news = over_the_wire(run.check({}, self._inputs(edit)))
            if diff and (diff.delete_first or self.options.get("delete_first")):
                run.delete(self.id, self.outputs, self.inputs)
                self.forget()
            self._record(news, lambda: run.create(news), replacing=bool(self.id))
        self._delete_replaced(run)
        self.args = self.args | edit
        return self

    def refresh(self):
        """Itself, or None if the refresh would drop it from the state."""
        found = self.provider.new_run().read(self.id, self.outputs, self.inputs)
        if found:
            self.outputs, self.inputs = over_the_wire(found)
        return self if found else None

    def delete(self):
        run = self.provider.new_run()
        run.delete(self.id, self.outputs, self.inputs)
        self._delete_replaced(run)

    def _record(self, news, operation, replacing=False):
        def save(id_, outputs):
            self.replaced += ((self.id, self.outputs, self.inputs),) if replacing else ()
            self.id, self.outputs, self.inputs = (
                id_ if replacing or not self.id else self.id,
                over_the_wire(outputs),
                news,
            )

        try:
            save(*operation())
        except ProviderError as error:
            if error.left:
                save(*error.left)
            raise

    def _delete_replaced(self, run):
        while self.replaced:
            run.delete(*self.replaced[-1])
            self.replaced = self.replaced[:-1]

    def forget(self):
        self.id, self.inputs, self.outputs = "", {}, {}

    def _inputs(self, edit):
        return self.provider.inputs(self.resource, self.name, self.args | edit, self.options)
