"""What goes into the state after an operation: our part of the live object, drift included."""

from ..errors import Failed, NotYet
from ..schema.comparing import our_part
from ..schema.trees import Json
from . import attempts
from .edits import or_empty
from .kind import Kind
from .operation import Outcome


def await_ready(kind: Kind, live: Json) -> Json:
    """`live` is the reply to the write, which spares the first poll."""

    def read() -> Json | None:
        return kind.get(kind.id_of(live))

    def ready(current: Json | None) -> Json:
        if current is None:
            raise Failed("It was deleted while we waited for it to become ready.")
        if reason := kind.pending(current):
            raise NotYet(reason)
        return current

    if poll := kind.poll(live):
        return poll.until(ready, read, is_over=lambda listed: not kind.pending(listed), first=live)
    in_hand = [live]
    return kind.op.waiter.until(lambda: ready(in_hand.pop() if in_hand else read()))


def written(kind: Kind, live: Json, lost: str = "") -> Outcome:
    """After a success. What the server never shows is as declared."""
    return _outcome(kind, live, kind.declared, kind.declared, lost)


def found(kind: Kind, live: Json, lost: str = "") -> Outcome:
    """After a refresh or a failure. What the server never shows is as stored, and dropped values are still ours."""
    return _outcome(kind, live, kind.ours, kind.stored or kind.declared, lost)


def _outcome(kind: Kind, live: Json, ours: Json, unobserved: Json, lost: str) -> Outcome:
    resource, observed = kind.resource, kind.seen(live)
    ours = attempts.with_additions(resource, observed, ours, lost)
    outputs = {
        name: or_empty(resource.fields[name], observed.get(name, kind.stored.get(name))) for name in resource.computed
    }
    for name, field in resource.arguments.items():
        if name in observed and field.is_in(ours):
            part = our_part(field.format, or_empty(field, observed[name]), ours[name])
            outputs[name] = field.format.conceal(part, kind.declared.get(name))
        elif name not in observed and field.is_in(unobserved):
            outputs[name] = unobserved[name]
    kind.op.state.repair = kind.op.waiter.until(lambda: kind.fault(live)) or ""
    return Outcome(kind.id_of(live), outputs)
