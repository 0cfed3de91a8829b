"""Runs a real program against the real provider code, one resource at a time, with no CLI in between.

It stands in for Pulumi's engine only so that sweeps can afford thousands of runs. `test_through_cli.py` repeats a
sample of them on the real one.
"""

import asyncio
import contextvars
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pulumi
from pulumi.runtime import settings, stack

from rancher_providers.lifecycle.waiting import Console
from rancher_providers.sdk.dispatch import Dispatcher
from tests.support.direct import ProviderError, over_the_wire

PROVIDER = "pulumi:providers:pulumi-python"


@dataclass
class Stored:
    id: str
    outputs: dict
    inputs: dict
    provider: str


class Engine(pulumi.runtime.Mocks):
    def __init__(self):
        self._state = {}
        self._configs = {"": {}}
        self._doomed = []
        self.console = Console()
        self.is_killed = False
        """While it is set, the result of a failed operation is not saved."""

    def up(self, program):
        self._dispatchers, self._seen, self._failure = {}, {}, None
        try:
            contextvars.Context().run(asyncio.run, self._run(program))
        finally:
            self._state = self._seen | {key: each for key, each in self._state.items() if key not in self._seen}
            if self._failure:
                raise self._failure
        self._delete([key for key in self._state if key not in self._seen])

    def destroy(self):
        self._dispatchers = {}
        self._delete(list(self._state))

    def refresh(self):
        self._dispatchers = {}
        for key, each in self._state.items():
            outputs, inputs = over_the_wire(self._dispatcher(each.provider).read(each.id, each.outputs, each.inputs))
            self._state[key] = Stored(each.id, outputs, inputs, each.provider)

    def up_unrecorded(self, program):
        """As when Pulumi dies just before it saves the result."""
        before = dict(self._state)
        self.up(program)
        self._state = before

    def outputs(self, resource, name):
        stored = self._state[f"pulumi-python:dynamic/{resource.type_token}", name]
        return {**stored.outputs, "id": stored.id}

    async def _run(self, program):
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))  # So that request n is always the same.
        pulumi.runtime.set_mocks(self, project="tests", stack="faults", preview=False)
        settings.SETTINGS.outputs = set()  # Otherwise shared by all runs, and a failed one leaves some pending.
        await stack.run_pulumi_func(program)

    def call(self, args):
        raise NotImplementedError(args.token)

    def new_resource(self, args):
        inputs = over_the_wire(args.inputs)
        if args.typ == PROVIDER:
            self._configs[args.name] = inputs
        if not args.typ.startswith("pulumi-python:") or self._failure:
            return args.name, {}
        key, provider = (args.typ, args.name), args.provider.rpartition("::")[2]
        try:
            self._seen[key] = self._converge(key, provider, inputs)
        except ProviderError as error:
            self._failure = error
            return args.name, {}
        return self._seen[key].id, self._seen[key].outputs

    def _converge(self, key, provider, given):
        dispatcher, old = self._dispatcher(provider), self._state.get(key)
        inputs = over_the_wire(dispatcher.check(old.inputs if old else {}, given))
        diff = dispatcher.diff(old.id, old.outputs, old.inputs, inputs) if old else None
        if diff and not diff.changes:
            return Stored(old.id, old.outputs, inputs, provider)
        is_update = diff and not diff.replaces
        if diff and diff.delete_first:
            dispatcher.delete(old.id, old.outputs, old.inputs)
            del self._state[key]

        def saved(id_, outputs):
            if key in self._state and not is_update:
                self._doomed.append(old)
            return Stored(old.id if is_update else id_, over_the_wire(outputs), inputs, provider)

        try:
            if is_update:
                return saved(*dispatcher.update(old.id, old.outputs, old.inputs, inputs))
            return saved(*dispatcher.create(inputs))
        except ProviderError as error:
            if error.left and not self.is_killed:
                self._seen[key] = saved(*error.left)
            raise

    def _delete(self, keys):
        while self._doomed:
            self._delete_one(self._doomed[-1])
            self._doomed.pop()
        for key in reversed(keys):
            self._delete_one(self._state[key])
            del self._state[key]

    def _delete_one(self, stored):
        self._dispatcher(stored.provider).delete(stored.id, stored.outputs, stored.inputs)

    def _dispatcher(self, provider):
        if provider not in self._dispatchers:
            self._dispatchers[provider] = Dispatcher(self._configs[provider].get, self.console)
        return self._dispatchers[provider]
