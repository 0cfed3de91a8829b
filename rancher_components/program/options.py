"""The keys that every entry takes besides its arguments."""

from collections.abc import Sequence

import pulumi

from rancher_providers.errors import suggestion
from rancher_providers.schema.formats import FLAG, SCALAR, TEXTS, Format, Invalid, Key, ListOf, MapOf, Record
from rancher_providers.schema.paths import ANY, parse_path, path_text
from rancher_providers.schema.trees import Json
from rancher_providers.sdk.inputs import parse

from .arguments import Argument
from .references import Reference, Route, references_in
from .sections import Generation, Section

OPTIONS = {
    "protect": Argument(FLAG, "Refuse to delete or replace it."),
    "retain_on_delete": Argument(FLAG, "A delete removes it from the stack and leaves it in Rancher."),
    "ignore_changes": Argument(TEXTS, "Paths whose changes are left alone, such as `values.image.tag`."),
    "aliases": Argument(ListOf(SCALAR), "Names that this entry had before, so that a rename changes nothing."),
    "depends_on": Argument(TEXTS, "Entries that come first and go last, each as `<section>.<name>`."),
}


def options_from(
    generation: Generation, section: Section, where: str, entry: Json
) -> tuple[Json, pulumi.ResourceOptions]:
    """The options as they were given, checked; and as Pulumi takes them, except for `depends_on`."""
    subject = f"Stack config `{where}`"
    given = {name: parse(subject, name, option.format, entry.get(name)) for name, option in OPTIONS.items()}
    paths = ListOf(_IgnoredPath(section.record, references_in(generation, section)))
    return given, pulumi.ResourceOptions(
        protect=given["protect"],
        retain_on_delete=given["retain_on_delete"],
        ignore_changes=parse(subject, "ignore_changes", paths, given["ignore_changes"]),
        aliases=given["aliases"] and [pulumi.Alias(name=name) for name in given["aliases"]],
    )


class _IgnoredPath(Format):
    """A path into an entry becomes one into the arguments: `cluster` is `cluster_id` there."""

    def __init__(self, record: Record, references: Sequence[Reference]) -> None:
        self._record = record
        self._arguments = {each.route: each.argument for each in references}

    def parse(self, value: str) -> str:
        steps = parse_path(value)
        translated = self._translated(self._record, steps, ())
        return value if translated == steps else path_text(translated)

    def _translated(self, format_: Format, steps: list[Key], route: Route) -> list[Key]:
        if not steps:
            return []
        step, *rest = steps
        if isinstance(format_, ListOf):
            return [step, *self._translated(format_.item, rest, route)]
        if isinstance(format_, MapOf):
            return [step, *self._translated(format_.member(str(step)), rest, (*route, ANY))]
        if not isinstance(format_, Record) or step == ANY:
            return steps
        try:
            key = format_.parse_key(self._arguments.get((*route, str(step)), str(step)))
        except Invalid:
            known = [*format_.members, *(each[-1] for each in self._arguments if each[:-1] == route)]
            raise Invalid(f"has the unknown key `{step}`; {suggestion(str(step), known)}") from None
        return [key, *self._translated(format_.member(key), rest, (*route, key))]
