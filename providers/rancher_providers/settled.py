"""Records in Pulumi state what a component's machines were made with, and refuses an edit that they cannot follow."""

from .errors import InputError
from .lifecycle.values import GeneratedKind
from .schema.formats import TEXT, TEXTS, MapOf
from .schema.trees import UNKNOWN, Json
from .sdk.fields import Arg, arg
from .sdk.resource import StateOnly


class Settled(StateOnly, token="local:Settled"):
    """Other providers would plan such an edit, and fail halfway through it."""

    facts: Arg[dict[str, object], dict[str, list[str]]] = arg(
        MapOf(TEXTS, TEXT), "By what a message calls each. A list may only grow at its end."
    )

    @classmethod
    def check_edit(cls, stored: Json, declared: Json) -> None:
        for fact, now in ({} if declared["facts"] is UNKNOWN else declared["facts"]).items():
            if now[: len(was := stored["facts"].get(fact, []))] != was:
                raise InputError(
                    f"Its nodes cannot follow a change of {fact} from {', '.join(was)} to {', '.join(now)}; undo the "
                    "edit, and make a new component beside it. If the nodes are gone, `--replace` this resource."
                )


class _Settled(GeneratedKind, resource=Settled):
    def obtain(self) -> Json:
        return {"id": "settled"}
