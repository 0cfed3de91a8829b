"""`Resource.get`: the whole of an object that is known only by its id. Nothing is written, and nothing is owned."""

from dataclasses import replace

from ..errors import NotFound
from ..schema.trees import Json
from .edits import or_empty
from .marks import unmarked
from .object_kind import NoSuchObject, ObjectKind
from .operation import Operation


def read(sort: type[ObjectKind], op: Operation, id_: str) -> Json | None:
    """Its fields, or None if there is no such object. `op.declared` has what the program gave beside the id."""

    def look() -> Json | None:
        try:
            place = op.declared | sort.arguments_for(op, id_)
        except (NoSuchObject, NotFound):
            return None
        args = sort.resource.with_defaults(place)
        kind = sort.variant(args)(replace(op, declared=args, only_reads=True))
        assert isinstance(kind, ObjectKind)
        live = kind.inspect(id_)
        return None if live is None or kind.removing(live) else place | kind.observe(live)

    if (observed := op.waiter.until(look)) is None:
        return None
    fields = sort.resource.fields
    outputs = {name: or_empty(fields[name], value) for name, value in observed.items() if name in fields}
    if "annotations" in outputs:
        outputs["annotations"] = unmarked(outputs["annotations"])
    return outputs
