"""What a kind of resource declares: its fields, and the rules that hold among them."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, ClassVar

from ..errors import InputError
from .comparing import Change, differences
from .formats import Format, Record
from .trees import UNKNOWN as UNKNOWN
from .trees import Json, Sentinel, is_empty

RESOURCE_NAME = Sentinel.RESOURCE_NAME
"""As a default: the Pulumi name that the resource had when it was made."""

Rule = bool | Callable[[Json, Json], bool]
"""True, false, or a function of the stored and the declared arguments."""


@dataclass
class Field:
    format: Format
    doc: str
    secret: bool = False
    wire: str | None = None
    """The dotted path of the value in the server's object, for the kinds that map it mechanically."""
    is_argument: bool = False
    default: Any = None
    replaces: Rule = False
    """Whether a change makes a new object."""
    delete_first: Rule = False
    """Whether that would collide with the old object, which must then go first."""
    sticky: bool = False
    """Left out, the server's choice stands and is reported as the output."""
    diff: bool = True
    """False for an argument whose change alone is no reason to update."""
    goes_with: tuple[str, ...] = ()
    """The arguments whose edit also writes this one, which the preview then lists."""
    fires: bool = False
    """Whether a new value makes an update do something once. A create or an adoption only records it."""
    readable: bool = False
    """Whether, once the program marks some members of this secret argument, the harmless others show."""
    name: str = ""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @property
    def required(self) -> bool:
        return self.default is Sentinel.REQUIRED

    @property
    def is_wholly_secret(self) -> bool:
        return self.secret and not self.readable

    def is_in(self, args: Json) -> bool:
        """Whether these arguments say what the value should be."""
        return self.name in args and not (self.sticky and is_empty(args[self.name]))

    def changes(self, stored: Json, declared: Json) -> list[Change]:
        # State that was written before an argument existed means its default.
        old = stored.get(self.name, None if isinstance(self.default, Sentinel) else self.default)
        new = declared.get(self.name)
        if new is UNKNOWN:
            return [Change((self.name,), old, new, self.format)]
        if is_empty(new) and (self.sticky or (is_empty(old) and (self.replaces or self.format.partial))):
            return []
        return list(differences(self.format, old, new, (self.name,)))


def holds(rule: Rule, stored: Json, declared: Json) -> bool:
    return rule(stored, declared) if callable(rule) else rule


class Schema:
    type_token: ClassVar[str]
    fields: ClassVar[dict[str, Field]]
    arguments: ClassVar[dict[str, Field]]
    computed: ClassVar[list[str]]
    """The fields whose value may come from the server alone."""
    record: ClassVar[Record]
    """The format of all the fields together, where every path starts."""
    irreplaceable: ClassVar[bool] = False
    """Whether an edit that would replace the object is refused, because of all that runs in it."""
    beside_id: ClassVar[tuple[str, ...]] = ()
    """The arguments that `get` takes, because the id does not tell them."""

    @classmethod
    def collect_fields(cls) -> None:
        # A class's own fields come first, as the reference lists them.
        names = [name for base in cls.__mro__ for name, value in vars(base).items() if isinstance(value, Field)]
        cls.fields = {name: field for name in names if isinstance(field := getattr(cls, name), Field)}
        cls.arguments = {name: field for name, field in cls.fields.items() if field.is_argument}
        cls.computed = [name for name, field in cls.fields.items() if not field.is_argument or field.sticky]
        cls.record = Record({name: field.format for name, field in cls.fields.items()})

    @classmethod
    def with_defaults(cls, args: Json) -> Json:
        defaults = {name: field.default for name, field in cls.arguments.items()}
        return {name: value for name, value in defaults.items() if not isinstance(value, Sentinel | None)} | args

    @classmethod
    def subject(cls, resource_name: str) -> str:
        return f'{cls.type_token.partition(":")[2]} "{resource_name}"'

    @classmethod
    def check(cls, resource_name: str, args: Json) -> None:
        """Runs in the constructor, and again in the provider once Outputs have resolved."""
        try:
            for name, field in cls.arguments.items():
                if field.required and name not in args:
                    raise InputError(f"`{name}` is required: {field.doc[0].lower()}{field.doc[1:]}")
            cls.validate({name: value for name, value in args.items() if not is_empty(value)})
        except InputError as error:
            raise InputError(f"{cls.subject(resource_name)}: {error}") from None

    @classmethod
    def validate(cls, args: Json) -> None:
        """Raise `InputError` for arguments that do not fit together.

        Empty ones are absent. Any may be `UNKNOWN`, and so may the values of one that is a mapping.
        """

    @classmethod
    def object_key(cls, args: Json) -> Hashable:
        """What object these arguments stand for, if it may pass between a stack's resources; None if not known."""
        return None

    @classmethod
    def check_edit(cls, stored: Json, declared: Json) -> None:
        """Raise `InputError` for an update that must not be made. It runs in the preview; any may be `UNKNOWN`."""

    @classmethod
    def check_replacement(cls, stored: Json) -> None:
        """Raise `InputError` if an edit must not replace it, since its delete would take more than the object."""

    @classmethod
    def check_create(cls, args: Json) -> None:
        """Raise `InputError` for arguments that only a later update could give. It runs in the preview too."""
