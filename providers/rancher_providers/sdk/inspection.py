"""The provider's side of `Resource.get`, which Pulumi serves by a Read with no state."""

from ..errors import InputError
from ..lifecycle import inspection
from ..lifecycle.object_kind import ObjectKind
from ..lifecycle.state import State
from ..schema import suspicion
from ..schema.documents import Document
from ..schema.fields import Field
from ..schema.trees import Json
from .bags import META, STATE, Bag, as_secret, holds_login
from .run import Run, worded


def read(run: Run, id_: str, bag: Bag, seconds: float) -> Json | None:
    """The outputs. In a refresh, `bag` holds the last ones, and None says that the object has gone since."""
    op, fields = run.creating(bag, seconds), bag.resource.fields
    op.declared = {name: bag.values[name] for name in bag.resource.beside_id if bag.values.get(name)}
    op.waiter.may_write = False
    assert issubclass(bag.kind, ObjectKind)
    try:
        with run.connected(op):
            found = inspection.read(bag.kind, op, id_)
        if found is None and STATE not in bag.props:
            raise InputError(f'Nothing has the id "{id_}"; check it, or find the object by name with a lookup.')
    except Exception as error:
        raise worded(error, op.waiter) from None
    if found is None:
        return None
    outputs = {name: _stored(fields[name], value) for name, value in found.items()}
    return outputs | {META: bag.meta, STATE: State().save()}  # With a new mark, each run would count as a change.


def _stored(field: Field, value: object) -> object:
    """Nobody has marked the secrets in someone else's object, so whatever may hold one is encrypted."""
    format_, is_a_name = field.format, field.replaces is True and isinstance(value, str)
    is_suspect = isinstance(format_, Document) or (not is_a_name and suspicion.may_hold_secret(value))
    is_secret = field.secret or holds_login(field, value) or (field.is_argument and is_suspect)
    return as_secret(format_.to_state(value)) if is_secret else format_.to_state(value)
