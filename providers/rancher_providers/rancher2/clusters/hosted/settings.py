"""What the settings of the three clouds share: which can change, and how the cloud respells them."""

import copy
import ipaddress
import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar, TypeAlias

from ....errors import InputError
from ....schema.addresses import Trimmed
from ....schema.comparing import Change, Path, differences, has_drifted
from ....schema.formats import Choice, Format, Invalid, Item, Key, ListOf, MapOf, NamedList, Record, Size
from ....schema.paths import path_text
from ....schema.trees import UNKNOWN, Json, holds_unknown
from ....schema.typed_dicts import Trait, keys_with
from ....schema.versions import check_step, is_older, minor_of
from ....sdk.fields import (
    Maybe,
    MaybeMap,
)
from ...api.formats import NORMAN_TEXT

TAGS = MapOf(NORMAN_TEXT)
NAMES = ListOf(NORMAN_TEXT, ordered=False)


class Chosen(Trimmed):
    """The cloud fills it in if it is empty, and may answer in another case or without the path before a name."""

    def matches(self, live: Any, declared: Any) -> bool:
        return not declared or live.lower() in (declared.lower(), declared.lower().rpartition("/")[2])


class Option(Choice):
    def matches(self, live: Any, declared: Any) -> bool:
        return bool(live.lower() == declared.lower())


class ChosenNames(ListOf):
    """The cloud fills them in if there are none."""

    def __init__(self) -> None:
        super().__init__(NORMAN_TEXT, ordered=False)

    def is_write_only(self, declared: Any) -> bool:
        return not declared


class _Range(Trimmed):
    def parse(self, value: Any) -> str:
        try:
            return str(ipaddress.ip_network(super().parse(value)))
        except ValueError:
            raise Invalid("must be a range that starts at its first address, such as `203.0.113.0/24`.") from None

    def same(self, left: Any, right: Any) -> bool:
        return bool(left.removesuffix("/32") == right.removesuffix("/32"))


RANGE = _Range()


class Ranges(ListOf):
    def __init__(self) -> None:
        super().__init__(RANGE, ordered=False)

    def key_of(self, index: int, item: Any) -> Key:
        return Item(item.removesuffix("/32"))


class KeyedBy(ListOf):
    """Records that some of their members tell apart."""

    def __init__(self, item: Format, *keys: str) -> None:
        super().__init__(item, ordered=False)
        self._keys = keys

    def key_of(self, index: int, item: Any) -> Key:
        return Item(":".join(item.get(key, "") for key in self._keys))


class CloudVersion(Trimmed):
    def __init__(self, pattern: str, example: str) -> None:
        super().__init__(f"v?{pattern}", f'a version such as "{example}"')

    def parse(self, value: Any) -> str:
        return super().parse(value).removeprefix("v")

    def matches(self, live: Any, declared: Any) -> bool:
        """The cloud applies patch releases by itself."""
        is_version = re.match(r"[0-9]+\.[0-9]+", live)
        return bool(is_version) and minor_of(live) == minor_of(declared) and not self.is_less(live, declared)

    def is_less(self, new: Any, old: Any) -> bool:
        return is_older(new, old)


CHOSEN = Chosen()
FIXED = Trait("Cannot change.")
"""Rancher or its operator would ignore a change of the key."""

FixedFlag: TypeAlias = Annotated[Maybe[bool], FIXED]
FixedText: TypeAlias = Annotated[Maybe[str], CHOSEN, FIXED]
FreeText: TypeAlias = Annotated[Maybe[str], NORMAN_TEXT]
Tags: TypeAlias = Annotated[MaybeMap[str], TAGS]
NodeCount: TypeAlias = Annotated[Maybe[int], Size(0)]


class CloudRecord(Record):
    """A dropped member keeps its value."""

    def __init__(self, members: Mapping[str, Format], *, typed_dict: type, **options: Any) -> None:
        members = {key: copy.copy(format_) for key, format_ in members.items()}
        for format_ in members.values():
            format_.stays = not isinstance(format_, MapOf)
        super().__init__(members, typed_dict=typed_dict, **options)
        self.fixed = frozenset(keys_with(typed_dict, FIXED))


class Groups(NamedList):
    """Those that the program never declared belong to others, and are carried through every write."""

    def is_foreign(self, key: Key) -> bool:
        return True


class Cloud(CloudRecord):
    """One of the arguments `eks`, `aks` and `gke`."""

    argument: ClassVar[str]
    driver: ClassVar[str]
    """Of its cloud credentials."""
    credential_field: ClassVar[str]
    name_key: ClassVar[str]
    """The member that is the cluster's name in the cloud."""
    place: ClassVar[tuple[str, ...]]
    """The members that, with the name, find an existing cluster."""
    groups_key: ClassVar[str]
    group_version: ClassVar[str]

    @property
    def field(self) -> str:
        return f"{self.argument}Config"

    def parse(self, value: Any) -> Json:
        """Groups follow the cluster's version as an argument, so that the preview of an upgrade lists them."""
        settings = super().parse(value)
        version, groups = settings.get("kubernetes_version"), settings.get(self.groups_key)
        if version and isinstance(groups, list) and not settings.get("imported"):
            settings[self.groups_key] = [
                {self.group_version: version} | group if group is not UNKNOWN and self.follows(group) else group
                for group in groups
            ]
        if not holds_unknown(settings):
            self._check_versions(settings)
            self.check(settings)
        return settings

    def follows(self, group: Json) -> bool:
        """Whether Rancher can upgrade the group by its version."""
        return True

    def check(self, settings: Json) -> None:
        """Raise `Invalid` for declared members that do not fit together."""

    def check_whole(self, settings: Json) -> None:
        """Raise `Invalid` for a cluster that the cloud cannot have. `settings` has all of its groups."""
        if not settings.get(self.groups_key):
            raise Invalid("must keep at least one, since Rancher's agent needs a node.", f"[{self.groups_key!r}]")

    def check_group_edit(self, before: Json, after: Json, settings: Json, status: Json) -> None:
        """Raise `Invalid` for an edit of a group that the operator would ignore."""

    def new_cluster(self, settings: Json, name: str) -> Json:
        """With what the operator insists on and the program left out, mostly as Rancher's UI has it."""
        raise NotImplementedError

    def new_group(self, group: Json) -> Json:
        raise NotImplementedError

    def fitted(self, group: Json, declared: Json) -> Json:
        """An edited group, with its undeclared sizes moved as far as the cloud insists."""
        return group

    def check_first(self, settings: Json) -> None:
        """Raise `Invalid` for what the operator accepts in an update, but not in a cluster that it is to make."""

    def check_complete(self, settings: Json) -> None:
        if "kubernetes_version" not in settings:
            raise Invalid("needs the key 'kubernetes_version', or 'imported' to register a cluster that exists.")
        self.check_whole(settings)

    def cannot_become(self, old: Json, new: Json) -> bool:
        """Whether a setting of the whole cluster that cannot change is another in each."""
        changes = _fixed_changes(self, {"imported": False} | old, {"imported": False} | new)
        return any(change.old is not None and change.path[0] != self.groups_key for change in changes)

    def check_edit(self, old: Json, new: Json, *, is_live: bool) -> None:
        """`old` is live, or else stored, and then says nothing about what it lacks."""
        for change in _fixed_changes(self, old, new):
            if change.old is None and not is_live:
                continue
            path, now = path_text((self.argument, *change.path)), f" from {change.old!r}" if change.old else ""
            if change.path[0] == self.groups_key:
                raise InputError(f"`{path}` cannot change{now}; add one under a new name, and then drop this one.")
            raise InputError(f"`{path}` cannot change{now} in a cluster that exists; undo the edit.")

    def check_upgrade(self, old: Json, new: Json) -> None:
        """Only the control plane has to take each minor version in turn."""
        for change in differences(self, old, new, (self.argument,)):
            if not (isinstance(change.format, CloudVersion) and change.old and change.new):
                continue
            if len(change.path) == 2 or minor_of(change.new) < minor_of(change.old):
                check_step(path_text(change.path), change.old, change.new)

    def without_following(self, settings: Any) -> Any:
        """For a cluster whose version is ignored, so that its groups' versions are too."""

        def freed(group: Json) -> Json:
            follower = (self.group_version, settings.get("kubernetes_version"))
            return {key: value for key, value in group.items() if (key, value) != follower}

        return settings and settings | {
            key: list(map(freed, settings[key])) for key in settings.keys() & {self.groups_key}
        }

    def _check_versions(self, settings: Json) -> None:
        version = settings.get("kubernetes_version")
        for index, group in enumerate(settings.get(self.groups_key, []) if version else []):
            if minor_of(group.get(self.group_version, version)) > minor_of(str(version)):
                raise self.in_group(index, f"must not have a later `{self.group_version}` than the cluster.")

    def in_group(self, index: int, problem: str) -> Invalid:
        return Invalid(problem, f"[{self.groups_key!r}][{index}]")


def check_order(group: Json, *keys: str) -> None:
    sizes = [group[key] for key in keys if key in group]
    if not holds_unknown(sizes) and sizes != sorted(sizes):
        raise Invalid(f"must have {' <= '.join(f'`{key}`' for key in keys if key in group)}.")


def within(size: int, least: int | None, most: int | None) -> int:
    return max(least or 0, size if most is None else min(size, most))


def _fixed_changes(format_: Format, old: Any, new: Any, path: Path = ()) -> Iterator[Change]:
    """What the program has dropped keeps its value, and a new group has nothing to change, so neither is listed."""
    wanted, known = format_.split(new, old) or ({}, {})
    for key in [key for key in wanted if key in known or isinstance(format_, CloudRecord)]:
        member = format_.member(key)
        if not isinstance(format_, CloudRecord) or key not in format_.fixed:
            yield from _fixed_changes(member, known.get(key), wanted[key], (*path, key))
        elif has_drifted(member, known.get(key), wanted[key]):
            yield Change((*path, key), known.get(key), wanted[key], member)
