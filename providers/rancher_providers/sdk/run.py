"""What a provider process learns in the course of one run, and the operations that it sets up from that."""

import contextlib
import os
import traceback
from collections.abc import Callable, Hashable, Iterator
from typing import Any

from .. import kinds
from ..client.sessions import Settings
from ..errors import RancherError
from ..lifecycle import ownership, planning
from ..lifecycle.marks import Mark
from ..lifecycle.operation import Operation, Predecessor, Unfinished
from ..lifecycle.state import State
from ..lifecycle.waiting import SLOW_STAGE, Console, Waiter
from ..schema.fields import UNKNOWN
from ..schema.trees import Json
from .bags import STATE, Bag, ProviderError

DEBUG_VARIABLE = "RANCHER_COMPONENTS_DEBUG"
_LONGEST_ERROR = 6000
_GLANCE_SECONDS = 10


class Run:
    def __init__(self, config: Callable[[str], Any], console: Console) -> None:
        family = config("rancher:family")
        self._session = kinds.session_of(family)(Settings.from_config(config)) if family else None
        self._console = console
        self.is_preview = False
        self.inputs: dict[str, Bag] = {}
        """Of each resource that the engine has checked, by URN."""
        self.declared: dict[str, Json] = {}
        """Their arguments."""
        self.declarers: dict[Hashable, str] = {}
        """Their URNs, by `object_key`."""
        self.keepers: dict[tuple[Hashable, str], Mark] = {}
        self.newcomers: set[str] = set()
        """The URNs of those that this run makes or replaces."""
        self.predecessors: dict[str, Predecessor] = {}
        self.awaiting_create: set[str] = set()
        self.proven: set[str] = set()
        self.created_ids: set[str] = set()

    def creating(self, news: Bag, seconds: float = 0) -> Operation:
        """`seconds` overrides `timeout=`."""
        mark, timeout = news.new_mark(), news.values.get("timeout", UNKNOWN)
        waiter = Waiter(seconds or (_GLANCE_SECONDS if timeout is UNKNOWN else timeout), news.urn, self._console)
        if not seconds and timeout == news.resource.arguments["timeout"].default:
            waiter.slow_stage = max(timeout, SLOW_STAGE)
        waiter.redact.add([news.values.get(name) for name in news.secret])
        op = Operation(news.values, mark, waiter, self._session, mark.owner, news.lineage, state=State(str(mark)))
        op.ignored, op.import_id = news.paths("ignore"), news.meta.get("import", "")
        op.predecessor, op.program = self.predecessors.get(news.urn), self.declared
        op.earlier, op.keepers = self.predecessors, self.keepers
        return op

    def on_stored(self, olds: Bag, inputs: Bag, seconds: float = 0) -> Operation:
        op = self.creating(inputs, seconds)
        op.stored, op.state, op.predecessor, op.import_id = olds.values, State.load(olds.props[STATE]), None, ""
        op.mark = Mark.parse(op.state.mark) or op.mark
        op.waiter.redact.add([olds.values.get(name) for name in olds.secret])
        return op

    def editing(self, olds: Bag, previous: Bag, news: Bag, seconds: float = 0) -> Operation:
        """The same for a diff as for the update that follows it, so that the two cannot disagree."""
        op, resource = self.on_stored(olds, news, seconds), news.resource
        if not op.is_new:
            op.ignored += planning.fixed_drift(resource, op.stored, previous.values, op.declared)
        op.declared = planning.ignoring(resource, op.ignored, op.declared, op.stored)
        renamed = news.new_mark() if olds.urn != news.urn else None
        op.mark = ownership.mark_after_edit(op.mark, renamed, previous.values, op.declared)
        return op

    def glancing(self, news: Bag) -> Operation:
        """For a preview, which neither writes nor waits."""
        op = self.creating(news, _GLANCE_SECONDS)
        op.waiter.may_write = op.waiter.may_wait = False
        return op

    @contextlib.contextmanager
    def connected(self, op: Operation) -> Iterator[None]:
        with self._session.borrowed(op.waiter) if self._session else contextlib.nullcontext():
            yield
        op.waiter.finish()


def worded(error: BaseException, waiter: Waiter, left: tuple[str, Json] | None = None) -> ProviderError:
    error = (error.__cause__ or error) if isinstance(error, Unfinished) else error
    if os.environ.get(DEBUG_VARIABLE):
        text = "".join(reversed(traceback.format_exception(error, limit=100)))
    elif isinstance(error, RancherError):
        text = str(error)
    else:
        text = f"Unexpected {type(error).__name__}: {error}. Set {DEBUG_VARIABLE}=1 for a traceback to report."
    return ProviderError(waiter.redact(text)[:_LONGEST_ERROR], left)
