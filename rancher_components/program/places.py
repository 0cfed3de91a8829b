"""Settles which cluster or 1.6 environment each entry is in."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from rancher_providers.errors import InputError
from rancher_providers.schema.trees import key_text

from .directory import Directory, as_name, is_built_in
from .entries import ConfigEntry
from .references import Reference, references_in


@dataclass(frozen=True)
class Place:
    """A cluster or a 1.6 environment. Two are the same if the config calls them the same."""

    label: str
    entry: ConfigEntry | None = field(default=None, compare=False)
    """None if the label is its id."""


class Places:
    def __init__(self, directory: Directory) -> None:
        self._directory, self._generation = directory, directory.generation
        self._place_key, self._place_id = self._generation.place, f"{self._generation.place}_id"
        self._places: dict[ConfigEntry, Place | None] = {}

    def of(self, entry: ConfigEntry) -> Place | None:
        """None for what is global."""
        if entry not in self._places:
            self._places[entry] = None  # A circle is reported later, with all its members.
            if self._place_id in entry.section.arguments:
                self._places[entry] = self._given_place(entry) or self._implied_place(entry)
        return self._places[entry]

    def _given_place(self, entry: ConfigEntry) -> Place | None:
        """Its own, or that of the project or the stack that it names."""
        arguments, place = entry.arguments, None
        if self._place_key in arguments:
            where = f"{entry}.{self._place_key}"
            place = self._named_place(where, as_name(where, arguments[self._place_key]))
        elif self._place_id in arguments:
            place = Place(str(arguments[self._place_id]))
        elif isinstance(project_id := arguments.get("project_id"), str) and ":" in project_id:
            place = Place(project_id.partition(":")[0])
        for reference, where, name in self._names_in(entry):
            is_holder = not reference.is_open and not reference.route[1:]
            target = self._directory.find(where, reference.noun, name) if is_holder else None
            if target and (theirs := self._passed_on(target, to=entry)):
                if place not in (None, theirs):
                    raise self.elsewhere(where, target, place)
                place = theirs
        return place

    def _implied_place(self, entry: ConfigEntry) -> Place | None:
        """That of a namespace, or else a catalog or a secret, that it names; or else the default."""
        names = [each for each in self._names_in(entry) if each[0].is_open and each[0].output == "name"]
        for reference, where, name in sorted(names, key=lambda each: each[0].noun != "namespace"):
            by_key = self._directory.find(where, reference.noun, name)
            holders = [by_key] if by_key and not by_key.is_implied else self._directory.called(reference.noun, name)
            clear = [each for each in holders if not self._is_unclear(each, to=entry)]
            places = [self._passed_on(each, to=entry) for each in clear or holders]
            found = list(dict.fromkeys(each for each in places if each))
            if len(found) > 1:
                raise InputError(
                    f'Stack config: `{where}` names "{name}", which both {found[0].label} and {found[1].label} have; '
                    f"say which with `{self._place_key}`."
                )
            if found and not clear:
                raise InputError(
                    f'Stack config: `{where}` names "{name}", which is in {found[0].label}; '
                    f"give `{entry}` that `cluster_id` too, or `cluster: local`."
                )
            if found:
                return found[0]
        is_in_built_in = is_built_in("project", str(entry.arguments.get("project")))
        if is_in_built_in or self._cannot_be_global(entry):
            return self._named_place(str(entry), self._generation.default_place)
        return None

    def _passed_on(self, holder: ConfigEntry, *, to: ConfigEntry) -> Place | None:
        if self._place_id in (holder.opts.ignore_changes or ()):
            raise InputError(
                f"Stack config: `{holder}` ignores changes of its `{self._place_key}`, but `{to}` would follow them "
                "and be replaced; take that out of `ignore_changes`."
            )
        return self.of(holder)

    def _is_unclear(self, target: ConfigEntry, *, to: ConfigEntry) -> bool:
        """Such an app or catalog may be deployed in `local`, and following the `cluster_id` would uninstall it."""
        place = self.of(target)
        is_by_id = bool(place and not place.entry and place.label != self._generation.default_place)
        is_listed = target.is_implied or target.section.key == "catalogs"
        return is_by_id and is_listed and to.section.key in ("apps", "catalogs")

    def _cannot_be_global(self, entry: ConfigEntry) -> bool:
        is_namespaced = "namespace" in (*entry.arguments, entry.section.noun.removesuffix("_lookup"))
        return is_namespaced or entry.section.arguments[self._place_id].required

    def _named_place(self, where: str, name: str) -> Place:
        entry = self._directory.resolve(where, self._place_key, name, self._place_id)
        return Place(entry.name, entry) if entry else Place(name)

    def fill_in(self, entry: ConfigEntry) -> None:
        """Give the entry its `cluster_id` or `environment_id`."""
        if (place := self.of(entry)) is None:
            return
        arguments, is_needed = entry.arguments, self._cannot_be_global(entry)
        is_named = arguments.pop(self._place_key, None) is not None
        if "project" in arguments and not is_needed:
            # A binding takes a project or a cluster. There the cluster only says whose project it is.
            arguments.pop(self._place_id, None)
        elif place.entry:
            arguments[self._place_id] = entry.link_id(place.entry, self._place_key)
        elif is_named or is_needed:
            arguments.setdefault(self._place_id, place.label)

    def home(self, entry: ConfigEntry) -> Place:
        """Rancher keeps what is global in its own cluster."""
        return self.of(entry) or Place(self._generation.default_place)

    def beside(self, entry: ConfigEntry, others: list[ConfigEntry]) -> list[ConfigEntry]:
        """Those that are global or where the entry is."""
        return [each for each in others if self.of(each) in (None, self.home(entry))]

    def elsewhere(self, where: str, target: ConfigEntry, place: Place | None) -> InputError:
        return InputError(
            f"Stack config: `{where}` names `{target}`, which is in {self.home(target).label} and not in "
            f"{place and place.label}; give both the same `{self._place_key}`, or name another."
        )

    def _names_in(self, entry: ConfigEntry) -> Iterator[tuple[Reference, str, str]]:
        """Each single name, other than the place's."""
        for reference in references_in(self._generation, entry.section):
            for holder, inside in reference.holders(entry.arguments) if reference.noun != self._place_key else ():
                if isinstance(name := holder.get(reference.key), str | int):
                    yield reference, f"{entry}{inside}.{reference.key}", key_text(name)
