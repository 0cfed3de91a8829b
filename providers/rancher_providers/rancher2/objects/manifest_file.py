"""A `Manifest` of several objects is a component with a `Manifest` for each.

So the engine itself lists, orders, protects and retains them. A child is named for its object, not its position, and
aliases carry an object between the component and the plain resource of the same name.
"""

import itertools
from dataclasses import dataclass
from typing import Any

import pulumi
from pulumi.runtime.resource import collapse_alias_to_urn

from ...errors import InputError
from ...schema.formats import Invalid
from ...schema.paths import ANY, parse_path, path_text
from ...schema.trees import UNKNOWN, Json, dig
from ...sdk import inputs, options
from ...sdk.resource import Resource
from . import manifest_order
from .manifest_format import MANIFEST, objects_in

_FILE_TYPE = "rancher:index:Manifests"
_OBJECT_TYPE = f"{options.PACKAGE}:dynamic/rancher:Manifest"


@dataclass(frozen=True)
class ListedObject:
    given: Any
    """The object as its `Manifest` takes it."""
    known: Json
    """The object as far as it is known now."""

    @property
    def key(self) -> str | None:
        """Such as `Deployment.apps/shop/web`. A namespace that is `default` or an Output is left out."""
        name, namespace = (dig(self.known, "metadata", part) for part in ("name", "namespace"))
        if not all(isinstance(part, str) for part in (self.known.get("apiVersion"), self.known.get("kind"), name)):
            return None
        group, kind = manifest_order.type_of(self.known)
        place = [] if namespace in (None, "default", UNKNOWN) else [namespace]
        return "/".join([f"{kind}.{group}".rstrip("."), *place, name])


def documents_in(subject: str, manifest: Any) -> list[ListedObject]:
    try:
        found = _unpacked(manifest, is_secret=False)
    except Invalid as error:
        raise InputError(f"{subject}: `manifest` {error}") from None
    documents = []
    for index, (each, is_secret) in enumerate(found):
        name = f"manifest[{index}]" if len(found) > 1 else "manifest"
        known = inputs.parse(subject, name, MANIFEST, inputs.known_part(each))
        given = pulumi.Output.secret(inputs.as_output(each)) if is_secret else each
        documents.append(ListedObject(given, {} if known is UNKNOWN else known))
    return documents


def _unpacked(value: Any, is_secret: bool) -> list[tuple[Any, bool]]:
    value, is_marked = inputs.at_hand(value)
    if isinstance(value, list | tuple):
        return [each for item in value for each in _unpacked(item, is_secret or is_marked)]
    return [(each, is_secret or is_marked) for each in objects_in(value)]


class Urns:
    """The URNs that a `Manifest` has now and had under each of its aliases, with one object and with several."""

    def __init__(self, resource_name: str, opts: pulumi.ResourceOptions) -> None:
        aliases = [pulumi.Alias(), *(opts.aliases or ())]
        self._urns = [collapse_alias_to_urn(each, resource_name, _OBJECT_TYPE, opts.parent) for each in aliases]

    def of_only_object(self) -> list[pulumi.Output[str]]:
        return self._as(_OBJECT_TYPE)

    def of_file(self) -> list[pulumi.Output[str]]:
        return self._as(_FILE_TYPE)

    def of_object_in_file(self, key: str) -> list[pulumi.Output[str]]:
        return self._as(f"{_FILE_TYPE}${_OBJECT_TYPE}", f"/{key}")

    def _as(self, types: str, suffix: str = "") -> list[pulumi.Output[str]]:
        def changed(urn: str) -> str:
            stack, project, chain, name = urn.split("::", 3)
            parents = chain.split("$")[:-1]
            parents = [] if parents == ["pulumi:pulumi:Stack"] else parents
            return "::".join((stack, project, "$".join([*parents, types]), name + suffix))

        return [urn.apply(changed) for urn in self._urns]


class ManifestFile(pulumi.ComponentResource):
    """It has a `Manifest`'s outputs, which are those of its first object once all are done."""

    def __init__(
        self,
        resource: type[Resource],
        resource_name: str,
        documents: list[ListedObject],
        given: Json,
        opts: pulumi.ResourceOptions,
    ) -> None:
        subject, known = resource.subject(resource_name), [each.known for each in documents]
        keys = _keys(subject, documents)
        if opts.import_:
            raise InputError(f'{subject}: `import_` takes over one object, and this is several; pass `adopt="own"`.')
        options.check_paths(subject, opts)
        resource.inputs_from(resource_name, given | {"manifest": documents[0].given})  # Errors name the whole.
        conditions = _conditions(subject, known, given.get("wait_for"))

        urns = Urns(resource_name, opts)
        own = pulumi.ResourceOptions(parent=opts.parent, aliases=urns.of_file()[1:], transforms=opts.transforms)
        super().__init__(_FILE_TYPE, resource_name, None, own)

        made: dict[str, Resource] = {}
        stage_of = manifest_order.stages(known).__getitem__
        earlier: list[pulumi.Resource] = []
        for _, stage in itertools.groupby(sorted(range(len(keys)), key=stage_of), key=stage_of):
            after, earlier = pulumi.ResourceOptions(parent=self, depends_on=earlier), []
            for index in stage:
                key, child = keys[index], pulumi.ResourceOptions.merge(opts, after)
                child.aliases = [*urns.of_object_in_file(key)[1:], *(urns.of_only_object() if index == 0 else ())]
                child.ignore_changes = _paths_for(index, opts.ignore_changes)
                child.replace_on_changes = _paths_for(index, opts.replace_on_changes)
                child.transforms = None
                args = given | {"manifest": documents[index].given, "wait_for": conditions[index]}
                made[key] = resource(f"{resource_name}/{key}", **args, opts=child)
                earlier.append(made[key])

        self.objects = {key: made[key] for key in keys}
        done = pulumi.Output.all(*(each.id for each in made.values()))
        for name in ("id", *resource.fields):
            setattr(self, name, pulumi.Output.all(getattr(made[keys[0]], name), done).apply(lambda pair: pair[0]))
        self.register_outputs({})


def _keys(subject: str, documents: list[ListedObject]) -> list[str]:
    positions: dict[str, int] = {}
    for index, document in enumerate(documents):
        if (key := document.key) is None:
            raise InputError(
                f"{subject}: `manifest[{index}]` names a resource, so its `apiVersion`, `kind` and `metadata.name` "
                "must be plain text, not Outputs."
            )
        if (first := positions.setdefault(key, index)) != index:
            raise InputError(f"{subject}: `manifest[{first}]` and `manifest[{index}]` are both {key}; keep one.")
    return list(positions)


def _conditions(subject: str, objects: list[Json], wait_for: Any) -> list[str | None]:
    """The `wait_for` of each object."""
    if (wait_for := inputs.at_hand(wait_for)[0]) is None:
        return [None] * len(objects)
    if inputs.is_deferred(wait_for):
        raise InputError(f"{subject}: with several objects, `wait_for` must be plain text, not an Output.")
    if not any(reports := manifest_order.reporting(objects, wait_for)):
        raise InputError(
            f"{subject}: none of these objects reports the condition in `wait_for`; "
            "leave it out, or name one such as a Deployment's `Available` or a Job's `Complete`."
        )
    return [wait_for if each else None for each in reports]


def _paths_for(index: int, paths: list[str] | None) -> list[str]:
    """`manifest[1].spec` is for the second object, and `manifest.spec` for every one."""
    found = []
    for steps in map(parse_path, paths or []):
        if steps[0] != "manifest" or not steps[1:] or not (isinstance(steps[1], int) or steps[1] == ANY):
            found.append(path_text(steps))
        elif steps[1] in (index, ANY):
            found.append(path_text([steps[0], *steps[2:]]))
    return found
