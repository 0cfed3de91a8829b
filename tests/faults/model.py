"""Two stacks with the same names in two backends, and a person at the UI, all acting on one contract row.

After each step it checks the three promises of a preview, without the provider's own comparison.
"""

import contextlib
import copy
import itertools
import json
import re
from types import SimpleNamespace

from hypothesis import strategies as st

from rancher_providers.errors import InputError
from rancher_providers.schema.fields import RESOURCE_NAME
from rancher_providers.sdk.bags import Bag
from rancher_sim import Response
from tests.contract.given import Given
from tests.faults.steering import MARK, contents
from tests.support.admin import Admin
from tests.support.direct import Direct, ProviderError

REFUSAL = Response.json({"type": "error", "status": 422, "code": "Invalid", "message": "refused"}, 422)

_FAILURES = st.none() | st.tuples(st.sampled_from(["refused", "interrupted", "killed"]), st.integers(1, 3))
_UP = st.tuples(st.just("up"), st.sampled_from(["edit", "one argument", "aside", "none", "replacement"]), _FAILURES)
_OTHERS = st.sampled_from(["outside_change", "refresh", "rename", "destroy", "stranger_up", "stranger_destroy"])
STEPS = st.lists(st.one_of(_UP, st.tuples(_OTHERS), st.just(("outside_change",))), min_size=4, max_size=12)

# An upgrade replaces containers, and a credential revokes what a lost reply or a killed run minted.
_COME_AND_GO = ("container", "instance", "tokens.management.cattle.io", "registrationToken")


class DirectGiven(Given):
    def __init__(self, provider):
        super().__init__(None, adopt=False)
        self._provider = provider

    def make(self, resource, name, **args):
        if (resource, name) not in self._made:
            made = self._provider.create(resource, name, **args)
            self._made[resource, name] = SimpleNamespace(id=made.id, name=made.outputs.get("name"))
        return self._made[resource, name]


class Model:
    def __init__(self, sim, row):
        self.sim, self.row, self.admin = sim, row, Admin.of(sim)
        provider = Direct.on(sim)
        self.base = row.args(DirectGiven(provider)) | {"timeout": 1}
        self.givens, _ = self._objects()
        names = [name for name, field in row.resource.arguments.items() if field.default is RESOURCE_NAME]
        options = {"defaulted": next((name for name in names if name not in self.base), None)}
        self.ours = provider.declare(row.resource, row.name, options, **self.base)
        self.theirs = Direct.on(sim, lineage="second").declare(row.resource, row.name, options, **self.base)
        self.strikes = 0
        self.counter = itertools.count()
        self.ours.up()

    def up(self, change, failure=None):
        managed, edit = self.ours, self._edit(change)
        try:
            diff = managed.preview(**edit)
        except (ProviderError, InputError):
            return
        saved, before = copy.copy(managed), self._observed() if diff and not diff.replaces else {}
        listed = self._listed(diff, edit) if before else []
        may_delete = bool((diff and diff.replaces) or managed.replaced)
        with self._watching(self.theirs, may_delete=may_delete), self._failing(*failure or (None, 0)):
            managed.up(**edit)
        if before and not saved.outputs["__state"]["repair"]:
            after = self._observed()
            written = [path for name in before.keys() & after for path in changed(before[name], after[name], (name,))]
            unlisted = [path for path in written if not any(overlap(path, each) for each in listed)]
            assert not unlisted, f"wrote {unlisted}, and the preview listed {listed}"
        if failure and failure[0] == "killed":
            self.ours = saved

    def rename(self):
        self.ours.name = f"renamed-{next(self.counter)}"
        if not self.ours.id or self.ours.plan() == "replace":
            return
        state = self.ours.outputs["__state"]
        is_only_a_rename = not (
            self.ours.preview().paths or state["repair"] or state["unfinished"] or self.ours.replaced
        )
        before = self._without_marks()
        self.up("none")
        assert not is_only_a_rename or self._without_marks() == before, "wrote more than the mark in a rename"

    def outside_change(self):
        if self.row.drift and self._raw(self.ours):
            with contextlib.suppress(AssertionError):  # The server may refuse it in the object's present state.
                self.row.drift(self.admin, self._path(self.ours))
            self.sim.clock.advance(5)

    def refresh(self):
        before = contents(self.sim)
        if self.ours.id and not self.ours.refresh():
            self.ours.forget()
        assert contents(self.sim) == before, "wrote in a refresh"

    def destroy(self):
        self._destroy(self.ours, self.theirs)

    def stranger_up(self):
        with self._watching(self.ours, may_delete=False), contextlib.suppress(ProviderError):
            self.theirs.up()

    def stranger_destroy(self):
        self._destroy(self.theirs, self.ours)

    def _destroy(self, managed, other):
        if managed.id:
            with self._watching(other, may_delete=True), contextlib.suppress(ProviderError):
                managed.delete()
                managed.forget()

    def _edit(self, change):
        """Each kind of edit switches back and forth."""
        aside = next(name for name in ("annotations", "description", "timeout") if name in self.row.resource.arguments)
        edit = {
            "edit": self.row.edit or {},
            "one argument": dict(list((self.row.edit or {}).items())[:1]),
            "aside": {aside: {"annotations": {"aside": "yes"}, "description": "aside", "timeout": 2}[aside]},
            "replacement": self.row.replacement or {},
            "none": {},
        }[change]
        undone = {name: self.base.get(name) for name, value in edit.items() if self.ours.args.get(name) == value}
        return edit | undone

    def _listed(self, diff, edit):
        """What Pulumi would print: where the stored and the declared value differ, in the arguments of the diff."""
        stored, declared = Bag(self.ours.outputs).values, Bag(self.ours._inputs(edit)).values
        differing = changed(*({name: each.get(name) for name in diff.names} for each in (stored, declared)))
        whole = [(name,) for name in diff.names if not any(path[0] == name for path in differing)]
        return differing + whole

    def _observed(self):
        """The arguments as the server has them, with all that others have added."""
        run, inputs = self.ours.provider.new_run()._run, Bag(self.ours.inputs)
        op = run.on_stored(Bag(self.ours.outputs), inputs, 5)
        kind = inputs.kind.variant(op.declared)(op)
        self.sim.clock.advance(5)
        with kind.connected():
            live = None if op.state.unseen else kind.get(self.ours.id)
            seen = kind.seen(live) if live else {}
        names = seen.keys() & inputs.resource.arguments
        return {name: _comparable(name, seen[name], self.base | (self.row.edit or {})) for name in names}

    @contextlib.contextmanager
    def _watching(self, other, *, may_delete):
        objects, text = self._objects()
        mark = other.id and other.outputs["__state"]["mark"].partition("+")[0]
        theirs = self._raw(other) if mark and mark in text else None
        yield
        gone = objects - self._objects()[0]
        assert not (gone & self.givens if may_delete else gone), f"deleted {gone}, which the preview did not list"
        assert not theirs or self._raw(other) == theirs, "touched a stranger's object"

    @contextlib.contextmanager
    def _failing(self, how, number):
        writes, cancelled = itertools.count(1), self.ours.provider.console.cancelled

        def strike(request, proceed):
            if cancelled.is_set():
                return None
            if not (how and request.method != "GET" and next(writes) == number):
                return proceed()
            self.strikes += 1
            if how == "refused":
                return REFUSAL
            proceed()
            return cancelled.set()

        self.sim.faults.inject(strike, times=None)
        with contextlib.suppress(ProviderError):
            yield
        self.sim.faults.clear()
        cancelled.clear()

    def _path(self, managed):
        return self.row.url({**managed.outputs, "id": managed.id})

    def _raw(self, managed):
        if not managed.id or managed.outputs["__state"]["unseen"]:
            return None
        self.sim.clock.advance(5)
        live = self.admin.get(self._path(managed))
        found = live and self.row.exists(live)  # One entry, where several share an object.
        return found if isinstance(found, dict) else live if found else None

    def _objects(self):
        """What identifies each object on the server, and all of them as text."""
        self.sim.clock.advance(5)
        found = contents(self.sim)
        lasting = [(kind, each) for kind, objects in found.items() if kind not in _COME_AND_GO for each in objects]
        lasting = [(kind, each) for kind, each in lasting if each.get("type") != "helm.sh/release.v1"]  # Pruned.
        ids = {
            (kind, each.get("uuid") or each.get("metadata", each).get("uid") or each["name"]) for kind, each in lasting
        }
        return ids, json.dumps(found)

    def _without_marks(self):
        def without_blanks(node):
            return {key: item for key, item in node.items() if item}

        text = MARK.sub("<mark>", self._objects()[1])
        return json.loads(re.sub(r" ?\[<mark>\]|<mark>", "", text), object_hook=without_blanks)


def _comparable(name, value, row_args):
    """Without the mark and the server's bookkeeping. A document may be the whole object, other arguments included."""
    if name in ("annotations", "driver_options"):
        return {key: item for key, item in (value or {}).items() if not re.search("cattle.io|rancher-|onRemove", key)}
    if value and (name in ("manifest", "body", "config") or (name == "spec" and "baseType" in value)):
        return {key: item for key, item in value.items() if key != "metadata" and key in str(row_args.get(name))}
    return value


def changed(old, new, path=()):
    """The paths at which two trees differ. Absent and empty count as the same."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [each for key in old | new for each in changed(old.get(key), new.get(key), (*path, key))]
    return [path] if old != new and (old or new) else []


def overlap(left, right):
    return left[: len(right)] == right[: len(left)]
