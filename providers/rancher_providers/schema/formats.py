"""Formats: how an argument is checked, stored, sent and compared."""

import re
from collections.abc import Mapping
from typing import Any

from ..errors import suggestion
from .trees import UNKNOWN, equal, is_empty, key_text


class Invalid(Exception):
    """Completes a sentence that starts with the argument's name. It never quotes a value, which may be secret."""

    def __init__(self, problem: str, path: str = "") -> None:
        super().__init__(problem)
        self.path = path


class Item(str):
    """The key of a list's item that is told from the others by a name, not by its position."""


Key = str | int
Parts = dict[Key, Any]


class Format:
    empty: Any = ""
    """What it means when the server leaves the value out."""
    partial = False
    """Whether members that were not declared belong to others. Otherwise they are drift."""
    ordered = True
    """Whether the order of a list's items matters."""
    omits_zeros = False
    """Whether the server leaves out a member that is empty, false or zero, as Go does in a struct."""
    stays = False
    """Whether the live value is kept when the program stops declaring it."""

    def parse(self, value: Any) -> Any:
        """Check and normalise what the user wrote, or raise `Invalid`. Any member of it may be `UNKNOWN`."""
        return value

    def holds_credential(self, value: Any) -> bool:
        """Whether this value is to be kept secret, although its field is not."""
        return False

    def to_state(self, value: Any) -> Any:
        return value

    def from_state(self, value: Any) -> Any:
        return value

    def to_wire(self, value: Any) -> Any:
        return value

    def from_wire(self, value: Any) -> Any:
        return value

    # What `comparing` asks about a single value.

    def same(self, left: Any, right: Any) -> bool:
        return equal(left, right)

    def matches(self, live: Any, declared: Any) -> bool:
        """Whether `live` is what the server makes of `declared`."""
        return self.same(live, declared)

    def is_write_only(self, declared: Any) -> bool:
        """Whether the live value says nothing about this declared one."""
        return False

    def is_less(self, new: Any, old: Any) -> bool:
        """Whether going from `old` to `new` is a downgrade or a reduction."""
        return False

    def conceal(self, live: Any, declared: Any) -> Any:
        """`live` as the state and a preview may show it."""
        return live

    # What `comparing` asks about a value with members.

    def split(self, *values: Any) -> list[Parts] | None:
        """The members of each value under keys that agree, or None for single values. The declared one is first."""
        return None

    def join(self, parts: Parts, like: Any) -> Any:
        return list(parts.values()) if isinstance(like, list) else parts

    def member(self, key: Any) -> "Format":
        raise NotImplementedError

    def is_foreign(self, key: Key) -> bool:
        """Whether this member belongs to others if it was not declared."""
        return self.partial and not is_item(key)

    def is_shared(self, value: Any) -> bool:
        """Whether each member stands alone, so that dropping the value removes only those that were declared."""
        return False


def is_item(key: Key) -> bool:
    return isinstance(key, int | Item)


def are_all(type_: type, values: tuple[Any, ...]) -> bool:
    """Whether some of the values are present, and all of those have this type."""
    present = [value for value in values if value is not None]
    return bool(present) and all(isinstance(value, type_) for value in present)


def parse_part(format_: Format, value: Any, step: object) -> Any:
    """Parse a member of a list or mapping, so that an error says which."""
    try:
        return value if value is UNKNOWN else format_.parse(value)
    except Invalid as error:
        raise Invalid(str(error), f"[{step!r}]{error.path}") from None


class Text(Format):
    def __init__(self, pattern: str | None = None, rule: str = "") -> None:
        self.pattern = pattern  # Compiled on first use: most are never used, and every run imports them three times.
        self.rule = rule

    def parse(self, value: Any) -> str:
        if not isinstance(value, str):
            remedy = "pass its `.id` or `.name`" if hasattr(type(value), "urn") else "put it in quotes"
            raise Invalid(f"must be text, not {type(value).__name__}; {remedy}.")
        if self.pattern and not re.fullmatch(self.pattern, value):
            raise Invalid(f"must be {self.rule}.")
        return value


class Scalar(Text):
    """Text on the wire, which people also write as a whole number or a boolean."""

    def parse(self, value: Any) -> str:
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        return super().parse(str(value).lower() if isinstance(value, int) else value)


class Choice(Format):
    def __init__(self, *options: str) -> None:
        self.options = options
        self._by_lower = {option.lower(): option for option in options}

    def parse(self, value: Any) -> str:
        if not isinstance(value, str) or value.lower() not in self._by_lower:
            choices = " or ".join(f'"{option}"' for option in self.options)
            raise Invalid(f"must be {choices}.")
        return self._by_lower[value.lower()]


class Flag(Format):
    empty = False

    def parse(self, value: Any) -> bool:
        # Config and environment variables give text, and the text "false" is truthy.
        word = str(value).strip().lower()
        if word not in ("true", "false", "1", "0"):
            raise Invalid("must be true or false.")
        return word in ("true", "1")


class Whole(Format):
    empty = 0

    def __init__(self, minimum: int = 0, unit: str = "") -> None:
        self.minimum = minimum
        self._unit = f" of {unit}" if unit else ""

    def parse(self, value: Any) -> int:
        digits = re.fullmatch(r"(-?[0-9]{1,15})(\.0)?", str(value).strip())
        if not digits or int(digits[1]) < self.minimum:
            raise Invalid(f"must be a whole number{self._unit}, {self.minimum} or more.")
        return int(digits[1])

    def from_state(self, value: Any) -> int:
        return int(value)  # Pulumi turns every number into a float.


class Size(Whole):
    """A number of things, where less is a loss."""

    def is_less(self, new: Any, old: Any) -> bool:
        return bool(new < old)


class ListOf(Format):
    def __init__(self, item: Format, *, ordered: bool = True) -> None:
        self.item = item
        self.ordered = ordered
        self.empty = []

    def parse(self, value: Any) -> list[Any]:
        if not isinstance(value, list | tuple):
            raise Invalid(f"must be a list, not {type(value).__name__}.")
        return [parse_part(self.item, item, index) for index, item in enumerate(value)]

    def holds_credential(self, value: Any) -> bool:
        return any(map(self.item.holds_credential, value))

    def to_state(self, value: Any) -> list[Any]:
        return [self.item.to_state(item) for item in value]

    def from_state(self, value: Any) -> list[Any]:
        return [self.item.from_state(item) for item in value]

    def to_wire(self, value: Any) -> list[Any]:
        return [self.item.to_wire(item) for item in value]

    def from_wire(self, value: Any) -> list[Any]:
        return [self.item.from_wire(item) for item in value]

    def split(self, *values: Any) -> list[Parts] | None:
        if not are_all(list, values):
            return None
        return [{self.key_of(index, item): item for index, item in enumerate(value or [])} for value in values]

    def key_of(self, index: int, item: Any) -> Key:
        return index if self.ordered else Item(item)

    def member(self, key: Key) -> Format:
        return self.item


class NamedList(ListOf):
    """Records that are matched by their `name`, so their order means nothing."""

    partial = True

    def __init__(self, item: Format, plural: str) -> None:
        super().__init__(item, ordered=False)
        self._plural = plural

    def key_of(self, index: int, item: Any) -> Key:
        return Item(item["name"])

    def parse(self, value: Any) -> list[Any]:
        items = super().parse(value)
        names = [item["name"] for item in items if item is not UNKNOWN and item["name"] is not UNKNOWN]
        if len({*names}) < len(names):
            raise Invalid(f"has two {self._plural} of one name; rename one.")
        return items


class _Keyed(Format):
    """A mapping of which we own only the declared keys."""

    partial = True

    def __init__(self) -> None:
        self.empty = {}

    def parse_key(self, key: str) -> str:
        raise NotImplementedError

    def parse(self, value: Any) -> dict[str, Any]:
        if not isinstance(value, Mapping):
            raise Invalid(f"must be a mapping, not {type(value).__name__}.")
        items = {self.parse_key(key_text(key)): item for key, item in value.items()}
        if len(items) < len(value):
            raise Invalid("has one key in two spellings; keep one.")
        return {key: parse_part(self.member(key), items[key], key) for key in sorted(items) if items[key] is not None}

    def to_state(self, value: Any) -> dict[str, Any]:
        return {key: self.member(key).to_state(item) for key, item in value.items()}

    def from_state(self, value: Any) -> dict[str, Any]:
        return {key: self.member(key).from_state(value[key]) for key in sorted(value)}

    def split(self, *values: Any) -> list[Parts] | None:
        return [dict(value or {}) for value in values] if are_all(dict, values) else None


class MapOf(_Keyed):
    """Keys of the user's choosing."""

    def __init__(self, value: Format, key: Format | None = None, *, partial: bool = True) -> None:
        super().__init__()
        self.partial = partial
        self._value = value
        self._key = key or Text()

    def member(self, key: str) -> Format:
        return self._value

    def parse_key(self, key: str) -> str:
        try:
            return str(self._key.parse(key))
        except Invalid as error:
            raise Invalid(f"has the key {key!r}, which {error}") from None

    def to_wire(self, value: Any) -> dict[str, Any]:
        return {key: self._value.to_wire(item) for key, item in value.items()}

    def from_wire(self, value: Any) -> dict[str, Any]:
        return {key: self._value.from_wire(item) for key, item in value.items() if item is not None}

    def is_shared(self, value: Any) -> bool:
        return True


class Record(_Keyed):
    """Known keys: `snake_case` in a program and `camelCase` on the wire, unless `wire` says otherwise."""

    omits_zeros = True

    def __init__(
        self,
        members: Mapping[str, Format],
        *,
        required: tuple[str, ...] = (),
        wire: Mapping[str, str] | None = None,
        typed_dict: type | None = None,
    ) -> None:
        super().__init__()
        self.members = members
        self.typed_dict = typed_dict
        """What it was read from, if a program can write it."""
        self.required = required
        self.wire = {key: (wire or {}).get(key, camel_case(key)) for key in members}

    def member(self, key: str) -> Format:
        return self.members[key]

    def parse_key(self, key: str) -> str:
        for name, wire_name in self.wire.items():
            if key in (name, wire_name):  # People paste keys from Rancher's YAML.
                return name
        raise Invalid(f"has the unknown key {key!r}; {suggestion(key, self.members)}")

    def parse(self, value: Any) -> dict[str, Any]:
        parsed = super().parse(value)
        if missing := [key for key in self.required if is_empty(parsed.get(key))]:
            raise Invalid(f"needs the key {missing[0]!r}.")
        return parsed

    def to_wire(self, value: Any) -> dict[str, Any]:
        return {self.wire[key]: self.members[key].to_wire(item) for key, item in value.items()}

    def from_wire(self, value: Any) -> dict[str, Any]:
        present = {key: value[name] for key, name in self.wire.items() if value.get(name) is not None}
        return {key: self.members[key].from_wire(item) for key, item in present.items()}


def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


TEXT = Text()
SCALAR = Scalar()
FLAG = Flag()
SECONDS = Whole(1, "seconds")
TEXTS = ListOf(TEXT)
TEXT_SET = ListOf(TEXT, ordered=False)
TEXT_MAP = MapOf(SCALAR)
