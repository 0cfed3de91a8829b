"""The engine's Diff: the paths that an update will write, or the replacement, or a refusal."""

import contextlib
from dataclasses import dataclass, replace
from typing import Any

from ..errors import ApiError, InputError, NotYet, TimedOut
from ..lifecycle import ownership, planning
from ..lifecycle.marks import Mark
from ..lifecycle.object_kind import ObjectKind
from ..lifecycle.operation import UNKNOWN_ID, Operation
from ..lifecycle.planning import Plan
from ..schema import masking, paths
from ..schema.comparing import Path
from ..schema.fields import UNKNOWN, holds
from ..schema.formats import Key
from .bags import Bag
from .proofs import prove_successor
from .run import Run


@dataclass(frozen=True)
class Diff:
    changes: bool
    replaces: list[str]
    delete_first: bool
    names: list[str]
    paths: dict[str, Any]
    """Pulumi's word for the change at each path, such as `ADD` or `UPDATE_REPLACE`."""


def diff(run: Run, op: Operation, id_: str, olds: Bag, news: Bag) -> Diff:
    plan = planning.plan_for(news.resource, op)
    if news.urn not in run.inputs:
        # This comes from a refresh, or asks whether a dependant must go before a delete-first replacement. For that,
        # the engine hides values that may well stay as they are; the real diff follows.
        in_doubt = [name for name in plan.replaces if _turns_on_unknown(news, name)]
        return _answer(
            op, olds, news, Plan(plan.changes, [each for each in plan.replaces if each not in in_doubt], False)
        )

    _glance(run, op, id_, olds, news)
    plan = _with_other_replacements(op, id_, olds, news, plan)
    if plan.replaces:
        _check_replacement(run, op, id_, news, plan)
        run.predecessors[news.urn] = op.as_predecessor()
    else:
        _check_update(run, op, id_, news)
        if key := news.resource.object_key(op.declared):
            run.keepers[key, id_] = op.mark
        if due := op.state.repair or (op.state.unfinished and f"its last {op.state.unfinished} did not finish"):
            op.waiter.inform(f"Due for an update: {due}.")
    mark_changes = issubclass(news.kind, ObjectKind) and op.mark != Mark.parse(op.state.mark)
    turns_secret = any(_shows_a_secret(olds, news, name) for name in news.secret & op.stored.keys())
    return _answer(op, olds, news, plan, bool(op.state.repair or op.state.unfinished or mark_changes or turns_secret))


def _glance(run: Run, op: Operation, id_: str, olds: Bag, news: Bag) -> None:
    """Read the object where the state is not enough.

    That refuses a provider that now points at another server, before the stack is split between the two.
    """
    variant = olds.kind.variant(op.stored)
    has_moved = op.session and op.state.server[:1] not in ([], [op.session.url]) and UNKNOWN not in op.declared.values()
    may_hide_fault = variant.may_hide_fault(op)
    if (has_moved or may_hide_fault) and issubclass(variant, ObjectKind):
        glance = replace(op, declared=op.stored, waiter=run.glancing(news).waiter)
        with contextlib.suppress(TimedOut, NotYet, ApiError), run.connected(glance):
            kind = variant(glance)
            if (live := ownership.locate(kind, id_)) and may_hide_fault:
                op.state.repair = kind.fault(live) or op.state.repair


def _check_update(run: Run, op: Operation, id_: str, news: Bag) -> None:
    """What is not known yet counts as unchanged here. `up` asks for the diff again once it is."""
    variant = news.kind.variant(op.stored)
    if not issubclass(variant, ObjectKind) or not variant.needs_checking(op):
        return
    unknown: list[list[Key]] = [[name] for name, value in op.declared.items() if value is UNKNOWN]
    declared = {name: op.stored.get(name) if value is UNKNOWN else value for name, value in op.declared.items()}
    known = {name: value for name, value in declared.items() if value is not None}
    kind = variant(replace(op, declared=known, ignored=op.ignored + unknown, waiter=run.glancing(news).waiter))
    with contextlib.suppress(TimedOut, NotYet, ApiError), run.connected(kind.op):
        kind.check_update(ownership.locate(kind, id_))
        return
    kind.check_update(None)


def _with_other_replacements(op: Operation, id_: str, olds: Bag, news: Bag, plan: Plan) -> Plan:
    """Those that no edit of a replacing argument asks for."""
    asked = planning.triggers(news.resource, news.paths("replace_on"), op.stored, op.declared)
    if not asked:
        planning.check(news.resource, op, plan)
    if plan.replaces:
        return plan
    if id_ == UNKNOWN_ID or news.meta.get("import", id_) != id_:
        return Plan(plan.changes, ["id"], delete_first=False)
    if asked or olds.kind.variant(op.stored).is_spent(op):
        if not asked:
            op.waiter.inform("Due for replacement: it has failed beyond repair, or its time for renewal has come.")
        # The new object would have the old one's name.
        return Plan(plan.changes, asked or ["id"], delete_first=issubclass(news.kind, ObjectKind))
    return plan


def _check_replacement(run: Run, op: Operation, id_: str, news: Bag, plan: Plan) -> None:
    if news.meta.get("import") == id_:
        raise InputError("This change replaces it, which cannot be done while it has `import_`; remove that option.")
    if plan.delete_first and op.mark.adopted and issubclass(news.kind, ObjectKind):
        raise InputError('This change rebuilds an object that is only borrowed; first apply `adopt="own"`.')
    for name in plan.replaces:
        is_news = isinstance(value := op.declared.get(name), str) and value in run.created_ids
        if is_news and not holds(news.resource.arguments[name].replaces, op.stored, op.declared | {name: UNKNOWN}):
            raise InputError(f"The new `{name}` replaces it, which the preview could not know; run `pulumi up` again.")
    if plan.delete_first or news.meta.get("delete_first"):
        prove_successor(run, news, op, id_)  # Now, because the engine deletes its dependants before it.


def _turns_on_unknown(news: Bag, name: str) -> bool:
    return news.values.get(name) is UNKNOWN and callable(news.resource.arguments[name].replaces)


def _shows_a_secret(olds: Bag, news: Bag, name: str) -> bool:
    """Whether the state has in plain text what the program now calls secret."""
    if name not in olds.secret:
        return True
    view = masking.view_in(olds.props[name])
    return view is not None and view != masking.within(olds.values[name], [view, news.view(name)])


def _listed_path(op: Operation, olds: Bag, news: Bag, path: Path) -> Path:
    name, record = str(path[0]), news.resource.record
    if name not in olds.secret | news.secret:
        return paths.in_state(record, op.stored, op.declared, path)
    if name not in olds.secret or masking.view_in(news.props.get(name)) is None:
        return path[:1]
    inside = paths.in_state(record, op.stored, op.declared, path, in_view=True)[1:]
    return (name, *masking.shown_part(inside, [olds.view(name), news.view(name)]))


def _answer(op: Operation, olds: Bag, news: Bag, plan: Plan, is_due: bool = False) -> Diff:
    listed = {}
    for change in plan.changes:
        name, path = str(change.path[0]), _listed_path(op, olds, news, change.path)
        verb = "ADD" if change.old is None else "DELETE" if change.new is None else "UPDATE"
        verb = verb if len(path) == len(change.path) else "UPDATE"
        listed[paths.path_text(path)] = f"{verb}_REPLACE" if name in plan.replaces else verb
    if (stored := Mark.parse(op.state.mark)) and stored.adopted != op.mark.adopted:
        listed["adopt"] = "UPDATE"
    names = sorted({str(paths.parse_path(path)[0]) for path in listed})
    return Diff(bool(listed or plan.replaces or is_due), plan.replaces, plan.delete_first, names, listed)
