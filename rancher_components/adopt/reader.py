"""How the objects of one kind, in one place, become declarations."""

import functools
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from rancher_providers.errors import listing
from rancher_providers.lifecycle.object_kind import ObjectKind
from rancher_providers.lifecycle.ownership import OWN
from rancher_providers.rancher2.clusters.cluster_formats import Duration
from rancher_providers.schema.trees import Json
from rancher_providers.sdk.resource import Resource

from . import arguments, rehearsal
from .arguments import Spelling
from .program import ConfigSecret, Declaration, OutputOf
from .survey import NOT_PERMITTED, Skip, Survey
from .terraform.state_file import Managed

_UNSHOWN = "Rancher cannot confirm {}, so it is not set again. To change it, first take it out of `ignore_changes`."
_UNSPOKEN = ("values", "data", "answers", "secrets", "config")
"""Arguments whose names add nothing to a config key."""


@dataclass(frozen=True)
class Location:
    """A cluster, an environment, or with no id the server as a whole."""

    id: str = ""
    name: str = ""


@dataclass
class Candidate:
    """An object on its way into the program."""

    live: Json
    managed: Sequence[Managed]
    namesakes: Sequence[str]
    """The ids of all that `up` would find by the same arguments, its own among them."""
    notes: list[str] = field(default_factory=list)
    options: Json = field(default_factory=dict)
    kept_as: Json | None = None
    """The object that its kind works on, if that is not the one that was listed."""

    def attribute(self, name: str) -> Any:
        """What Terraform's state holds, or None."""
        return next((value for each in self.managed if (value := each.attributes.get(name)) is not None), None)


class Reader:
    """Supply `resource`, `noun`, `listing` and `identity`. Its kind's `observe` gives the other arguments."""

    resource: ClassVar[type[Resource]]
    noun: ClassVar[str]
    protects: ClassVar[bool] = False
    """Whether the object holds data or runs workloads."""
    offers: ClassVar[str] = "id"
    """The output that others refer to."""
    lookup: ClassVar[type[Resource] | None] = None
    """Finds one that is not taken, by its `identity`."""

    def __init__(self, survey: Survey, site: Location | None = None) -> None:
        self.survey = survey
        self.site = site or Location()
        self._namesakes: dict[Hashable, list[str]] = defaultdict(list)

    def listing(self) -> list[Json]:
        raise NotImplementedError

    def identity(self, live: Json) -> Json:
        """The arguments by which `up` finds it."""
        return {"name": self.name_of(live)}

    def id_of(self, live: Json) -> str:
        return str(live["id"])

    def name_of(self, live: Json) -> str:
        return str(live.get("name") or live["id"])

    def words_for(self, live: Json) -> list[str]:
        """What tells it from the others of its kind on the server."""
        return [word for word in (self.site.name, self.name_of(live)) if word]

    def pulumi_name(self, live: Json) -> str:
        return "-".join(self.words_for(live)[self.site.id == "local" :])

    def namesake_key(self, live: Json) -> Hashable:
        return repr(self.identity(live))

    def why_not(self, live: Json) -> str:
        """The reason to leave it out, unless a state manages it."""
        return ""

    def may_change(self, live: Json) -> bool:
        """Whether this key could write the mark, as far as reading can tell."""
        return True

    def arguments(self, kind: ObjectKind, candidate: Candidate) -> Json:
        """None takes an argument out. Raise `Skip` for an object that cannot be taken."""
        return arguments.worth_declaring(kind.resource, kind.seen(candidate.kept_as or candidate.live))

    def spelt(self, spelling: Spelling, name: str, value: Any) -> Any:
        return spelling.of(name, value)

    def refer(self, args: Json, key: str, value: str) -> OutputOf | None:
        """What to write for the value of an argument, or of a member, that may name another object."""
        return None

    def config_prefix(self, live: Json) -> list[str]:
        *place, name = self.words_for(live)
        return [*place, self.noun, name]

    def take(self, candidate: Candidate) -> Declaration:
        return self.declare(self.resource, candidate, self.identity(candidate.live))

    def offer(self, live: Json, declaration: Declaration) -> None:
        """Let others refer to it."""
        self.survey.references[self.resource, self.id_of(live)] = OutputOf(declaration, self.offers)

    def lookup_arguments(self, live: Json) -> Json | None:
        return self.identity(live)

    # Not for overriding.

    def read(self, listed: list[Json] | None = None) -> None:
        """`listed` stands in for `listing`, where one request has fetched the objects of all sites."""
        listed = self.listing() if listed is None else listed
        self.note_namesakes(listed)
        for live in listed:
            self.consider(live)

    def note_namesakes(self, listed: list[Json]) -> None:
        for live in listed:
            self._namesakes[self.namesake_key(live)].append(self.id_of(live))

    def consider(self, live: Json) -> None:
        survey, namesakes = self.survey, self._namesakes[self.namesake_key(live)]
        managed = survey.estate.managing(self.resource, self.id_of(live)) if survey.estate else []
        candidate, declaration = Candidate(live, managed, namesakes), None
        if managed or not survey.estate:
            with survey.considering(self.noun, "/".join(self.words_for(live)), managed):
                if not managed and (why := self.why_not(live)):
                    raise Skip(why)
                declaration = self.take(candidate)
        if declaration := declaration or self._look_up(candidate):
            self.offer(live, declaration)

    def protect(self, candidate: Candidate) -> None:
        """What is borrowed needs none, since a delete only releases it."""
        if not self.survey.borrows:
            candidate.options["protect"] = True

    def declare(self, resource: type[Resource], candidate: Candidate, identity: Json) -> Declaration:
        """`identity` has all that the kind needs to observe the object."""
        survey, live = self.survey, candidate.kept_as or candidate.live
        kind = rehearsal.kind_for(survey, resource, identity)
        rehearsal.require_free(survey, kind, live)
        if not self.may_change(candidate.live):
            raise Skip(NOT_PERMITTED)
        if self.protects:
            self.protect(candidate)
        if len(candidate.namesakes) > 1:
            if survey.borrows:
                raise Skip(f"it has a namesake ({listing(candidate.namesakes)}), and only an owner can choose by id")
            candidate.options["import_"] = kind.id_of(live)
            candidate.notes.append("It has a namesake, so `import_` says which. Drop that after the first `up`.")
        args, problems = arguments.declarable(resource, identity | self.arguments(kind, candidate))
        candidate.notes += [f"`{name}` is not declared: {problem}" for name, problem in problems.items()]
        ignored = candidate.options.get("ignore_changes", [])
        try:
            unshown = rehearsal.rehearse(survey, resource, args, live, ignored)
        except Skip:
            if problems:
                raise Skip(f"mend it in Rancher first, since {' '.join(problems.values())}") from None
            raise
        if unshown:
            candidate.options["ignore_changes"] = [*ignored, *unshown]
            candidate.notes.append(_UNSHOWN.format(" and ".join(f"`{name}`" for name in unshown)))
        args = self._spelt(resource, candidate, args) | _timeout(resource, candidate)
        args["adopt"] = True if survey.borrows else OWN
        name = candidate.managed[0].name if candidate.managed else self.pulumi_name(candidate.live)
        declaration = survey.program.declare(resource, name, args, survey.section)
        declaration.notes, declaration.options = candidate.notes, candidate.options
        return declaration

    def _spelt(self, resource: type[Resource], candidate: Candidate, args: Json) -> Json:
        prefix, identity = self.config_prefix(candidate.live), self.identity(candidate.live)

        def hide(path: Sequence[str], value: Any) -> ConfigSecret:
            is_unspoken = path[0] in _UNSPOKEN and len(path) > 1
            return self.survey.program.secret((*prefix, *path[is_unspoken:]), value, self.id_of(candidate.live))

        refer = functools.partial(self.refer, args)
        sensitive = {text for each in candidate.managed for text in each.sensitive}
        spelling = Spelling(resource, candidate.live, refer, hide, sensitive)
        return {
            name: refer(name, value) or value
            if name in identity and isinstance(value, str)
            else self.spelt(spelling, name, value)
            for name, value in arguments.in_reading_order(resource, args).items()
        }

    def _look_up(self, candidate: Candidate) -> Declaration | None:
        """It reaches the program only if something refers to it."""
        args = self.lookup_arguments(candidate.live) if self.lookup and len(candidate.namesakes) == 1 else None
        if not self.lookup or args is None:
            return None
        args = {name: self.refer(args, name, value) or value for name, value in args.items()}
        return self.survey.program.declare(self.lookup, self.pulumi_name(candidate.live), args, self.survey.section)


def _timeout(resource: type[Resource], candidate: Candidate) -> Json:
    """The longest of Terraform's three. It serves every operation, so it never shortens ours."""
    seconds = [Duration().from_wire(each) for each in (candidate.attribute("timeouts") or {}).values() if each]
    return {"timeout": max(seconds)} if max(seconds, default=0) > resource.arguments["timeout"].default else {}
