"""Runs a real program against the real provider code, one resource at a time, with no CLI in between.

It stands in for Pulumi's engine only so that sweeps can afford thousands of runs. `test_through_cli.py` repeats a
sample of them on the real one.
"""

import asyncio
import contextvars
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pulumi
from pulumi.runtime import rpc, settings, stack

from rancher_providers.sdk.dispatch import Dispatcher, ProviderError
from tests.support.direct import over_the_wire

PROVIDER = "pulumi:providers:pulumi-python"


@dataclass
class Stored:
    id: str
    outputs: dict
    provider: str


class Engine(pulumi.runtime.Mocks):
    def __init__(self):
        self._state = {}
        self._configs = {"": {}}
        self._doomed = []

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
            read = self._dispatcher(each.provider).read(each.id, each.outputs)
            self._state[key] = Stored(read.id, over_the_wire(read.outs), each.provider)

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
        inputs = over_the_wire(_revealed(args.inputs))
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

    def _converge(self, key, provider, inputs):
        dispatcher, old = self._dispatcher(provider), self._state.get(key)
        diff = dispatcher.diff(old.outputs, inputs) if old else None
        if diff and not diff.changes:
            return old
        if diff and not diff.replaces:
            return Stored(old.id, over_the_wire(dispatcher.update(old.id, old.outputs, inputs).outs), provider)
        if diff and diff.delete_before_replace:
            dispatcher.delete(old.id, old.outputs)
            del self._state[key]
        created = dispatcher.create(inputs)
        if key in self._state:
            self._doomed.append(old)
        return Stored(created.id, over_the_wire(created.outs), provider)

    def _delete(self, keys):
        while self._doomed:
            self._dispatcher(self._doomed[-1].provider).delete(self._doomed[-1].id, self._doomed[-1].outputs)
            self._doomed.pop()
        for key in reversed(keys):
            self._dispatcher(self._state[key].provider).delete(self._state[key].id, self._state[key].outputs)
            del self._state[key]

    def _dispatcher(self, provider):
        if provider not in self._dispatchers:
            self._dispatchers[provider] = Dispatcher(self._configs[provider].get)
        return self._dispatchers[provider]


def _revealed(value):
    value = rpc.unwrap_rpc_secret(value)
    return {key: _revealed(item) for key, item in value.items()} if isinstance(value, dict) else value
