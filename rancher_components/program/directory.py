"""Finds the entry that a name stands for, and refuses a name that stands for none."""

import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest

from rancher_providers.errors import InputError, suggestion
from rancher_providers.schema.trees import key_text

from .entries import ConfigEntry
from .references import targets
from .sections import Generation

# What every Rancher 2 has, as far as people name it often.
_BUILT_IN = {
    "cluster": ("local",),
    "project": ("System", "Default"),
    "catalog": ("rancher-charts", "rancher-partner-charts", "rancher-rke2-charts"),
    "namespace": ("default", "kube-system", "cattle-system", "fleet-default", "fleet-local"),
    "pod_security_admission_template": ("rancher-privileged", "rancher-restricted"),
    "role": (
        *("admin", "user", "user-base", "cluster-owner", "cluster-member"),
        *("project-owner", "project-member", "read-only"),
    ),
}


def is_built_in(noun: str, name: str) -> bool:
    return name in _BUILT_IN.get(noun, ())


def as_name(where: str, value: object) -> str:
    if not isinstance(value, str | int):
        raise InputError(f"Stack config: `{where}` must be the name of an entry.")
    return key_text(value)


class Directory:
    def __init__(self, generation: Generation, entries: Iterable[ConfigEntry]) -> None:
        self.generation = generation
        self._sections: dict[str, dict[str, ConfigEntry]] = {key: {} for key in generation.sections}
        self._in_rancher: dict[str, dict[str, list[ConfigEntry]]] = {}
        for entry in entries:
            self.add(entry)

    def __iter__(self) -> Iterator[ConfigEntry]:
        return iter([entry for entries in self._sections.values() for entry in entries.values()])

    def __getitem__(self, section: str) -> dict[str, ConfigEntry]:
        return self._sections.get(section, {})

    def add(self, entry: ConfigEntry) -> ConfigEntry:
        """If its section has an entry of that name already, that one."""
        self._in_rancher.pop(entry.section.noun.removesuffix("_lookup"), None)
        return self._sections[entry.section.key].setdefault(entry.name, entry)

    def find(self, where: str, noun: str, name: str) -> ConfigEntry | None:
        """By the entry's name, or by `<section>.<name>`."""
        keys = [section.key for section in targets(self.generation, noun)]
        found = [self[key][name] for key in keys if name in self[key] and _can_be(self[key][name], noun)]
        if len(found) > 1:
            raise InputError(f"Stack config: `{where}` could mean `{found[0]}` or `{found[1]}`; write one of those.")
        key, _, rest = name.partition(".")
        if not found and key in keys and rest in self[key] and _can_be(self[key][rest], noun):
            return self[key][rest]
        return next(iter(found), None)

    def resolve(self, where: str, noun: str, name: str, otherwise: str | None) -> ConfigEntry | None:
        """For a name that must stand for an entry; None if it is built in."""
        if entry := self.find(where, noun, name):
            return entry
        if noun == "environment":
            return self._looked_up_environment(where, name)
        if not is_built_in(noun, name):
            raise self._unknown(where, noun, name, otherwise)
        return None

    def _looked_up_environment(self, where: str, name: str) -> ConfigEntry:
        # It may still be a declared one, by its name in Rancher or in another case.
        declared = self["environments"].values()
        namesakes = [each for each in declared if each.rancher_name.lower() == name.lower()]
        if not namesakes and name != self.generation.default_place:
            self.refuse_slip(where, "environment", name)
        section = self.generation.sections["environment_lookups"]
        return self.add(ConfigEntry(section, name, {}, is_implied=True, after=namesakes))

    def _unknown(self, where: str, noun: str, name: str, otherwise: str | None) -> InputError:
        """`otherwise` is the argument that takes an id."""
        known = [*(each.name for each in self._declared(noun)), *_BUILT_IN.get(noun, ())]
        hint = suggestion(name, known) if known else "declare it."
        ways = [f"list it under `{key}`" for key in self._lookups(noun)[:1]]
        ways = [f"{way} with `type: group`" if noun == "group" else way for way in ways]
        ways += [f"give `{otherwise}`"] if otherwise else []
        remedy = f" For one that exists already, {' or '.join(ways)}." if ways else ""
        return InputError(
            f'Stack config: `{where}` names "{name}", but no {_words(noun)} has that name here; {hint}{remedy}'
        )

    def require_path(self, where: str, path: str) -> ConfigEntry:
        """By `<section>.<name>` alone."""
        key, _, name = path.partition(".")
        entry = self[key].get(name) if name else next((each for each in self[key].values() if str(each) == key), None)
        if entry is None:
            known = [str(each) for each in self]
            namesake = next((each for each in known if each.partition(".")[2] == path), path)
            raise InputError(
                f'Stack config: `{where}` names "{path}", which is no entry; {suggestion(namesake, known)}'
            )
        return entry

    def called(self, noun: str, name: str) -> list[ConfigEntry]:
        """The entries that make something with this name in Rancher."""
        return self._by_rancher_name(noun).get(name, [])

    def refuse_slip(self, where: str, noun: str, name: str) -> None:
        """For a name that may well be that of something outside the config. Only a near miss is taken for a typo."""
        known = [*(each.name for each in self._declared(noun)), *_BUILT_IN.get(noun, ())]
        known += self._by_rancher_name(noun) if noun != "role" else []
        if name not in known and (meant := next((each for each in dict.fromkeys(known) if _is_slip(name, each)), None)):
            sections = " or ".join(f"`{each.key}`" for each in targets(self.generation, noun)[:2])
            raise InputError(
                f'Stack config: `{where}` names "{name}", which no entry declares; did you mean `{meant}`? '
                f"If it is another {_words(noun)}, list it under {sections}."
            )

    def _declared(self, noun: str) -> list[ConfigEntry]:
        entries = (entry for section in targets(self.generation, noun) for entry in self[section.key].values())
        return [entry for entry in entries if _can_be(entry, noun) and not entry.is_implied]

    def _lookups(self, noun: str) -> list[str]:
        return [each.key for each in targets(self.generation, noun) if each.noun.endswith("_lookup")]

    def _by_rancher_name(self, noun: str) -> dict[str, list[ConfigEntry]]:
        if noun not in self._in_rancher:
            index = self._in_rancher[noun] = {}
            for entry in (each for section in targets(self.generation, noun) for each in self[section.key].values()):
                for name in {entry.rancher_name, *([] if "name" in entry.arguments else entry.aliases)}:
                    index.setdefault(name, []).append(entry)
            for team in self["teams"].values() if noun == "namespace" else ():
                listed = team.arguments.get("namespaces")
                for name in listed if isinstance(listed, list) else ():
                    index.setdefault(str(name), []).append(team)
        return self._in_rancher[noun]


def _can_be(entry: ConfigEntry, noun: str) -> bool:
    is_person = entry.section.noun == "principal_lookup" and noun in ("user", "group")
    return not is_person or str(entry.arguments.get("type", "user")).lower() == noun


def _words(noun: str) -> str:
    return noun.replace("_", " ")


def _is_slip(typed: str, known: str) -> bool:
    """One letter wrong, missing, added or swapped. `prod2` and `dev-b` are no slips for `prod` and `dev-a`."""
    if abs(len(typed) - len(known)) > 1:
        return False
    if typed.lower() == known.lower():
        return True
    start = next(index for index, (ours, theirs) in enumerate(zip_longest(typed, known)) if ours != theirs)
    short, long = sorted((typed[start:], known[start:]), key=len)
    dropped, swapped, replaced = long[1:], long[1::-1] + long[2:], short[:1] + long[1:]
    if short not in (dropped, swapped, replaced):
        return False
    longer = max(typed, known, key=len)
    word = re.split(r"[-_.]", longer[:start])[-1] + re.split(r"[-_.]", longer[start:].lstrip("-_."))[0]
    is_digit = long[0].isdigit() or (len(short) == len(long) and short[0].isdigit())
    return len(word) > 3 and not is_digit
