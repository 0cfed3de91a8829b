"""The engine's Check: the inputs as they will be stored, and what an adoption would change."""

from dataclasses import replace

from pulumi.output import contains_unknowns

from ..errors import InputError, RancherError, listing
from ..lifecycle import adoption, planning
from ..lifecycle.marks import Mark
from ..lifecycle.object_kind import ObjectKind
from ..lifecycle.operation import Predecessor
from ..schema.documents import Document
from ..schema.fields import UNKNOWN
from ..schema.trees import Json
from .bags import META, Bag
from .proofs import prove_possible_successor
from .run import Run


def check(run: Run, olds: Bag | None, given: Bag) -> Json:
    """The engine checks a resource that it replaces a second time, with no old inputs."""
    run.is_preview = contains_unknowns(given.meta.get("applying"))
    props = given.props | {META: given.meta | {"applying": True}}
    if earlier := olds or run.inputs.get(given.urn):
        props |= _kept_name(earlier, given)
    news = Bag(props)
    news.resource.check(news.name, news.values)
    if olds:  # First, since a create in another thread would take a declared resource with no predecessor for new.
        owners = frozenset({olds.new_mark().owner, Mark.new(olds.urn).owner})  # Format 1 had no lineage.
        run.predecessors[news.urn] = Predecessor(olds.values, owners)
    else:
        run.newcomers.add(news.urn)
    run.inputs[news.urn], run.declared[news.urn] = news, news.values
    _refuse_twin(run, news)
    if olds:
        return with_ignored_parts(news, olds.values, olds.secret, olds)
    run.awaiting_create.add(news.urn)
    if not news.values.get("adopt"):
        news.resource.check_create(news.values)
    if news.meta.get("delete_first"):
        prove_possible_successor(run, news)
    if run.is_preview and news.values.get("adopt"):
        _preview_adoption(run, news)
    return props


def with_ignored_parts(inputs: Bag, source: Json, secret: set[str], earlier: Bag) -> Json:
    """Pulumi cannot follow a path into a document, which it sees as text, and would show an ignored part changing."""
    resource, props = inputs.resource, dict(inputs.props)
    kept = planning.ignoring(resource, [path for path in inputs.paths("ignore") if path[1:]], inputs.values, source)
    for name, value in inputs.values.items():
        format_ = resource.fields[name].format
        if isinstance(format_, Document) and kept.get(name, value) != value:
            is_secret = name in secret | inputs.secret
            props[name] = (
                inputs.stored_as_secret(name, kept[name], earlier) if is_secret else format_.to_state(kept[name])
            )
    return props


def _refuse_twin(run: Run, news: Bag) -> None:
    """Two resources for one object: removing either would take it from the other. A pair in the state is let be."""
    if (key := news.resource.object_key(news.values)) is None:
        return
    twin = run.inputs[run.declarers.setdefault(key, news.urn)]
    if twin.urn != news.urn and any(each.urn in run.newcomers and not each.values["adopt"] for each in (twin, news)):
        raise InputError(f'{news.resource.subject(news.name)}: "{twin.name}" declares the same object; keep one.')


def _kept_name(earlier: Bag, news: Bag) -> Json:
    """A name that was left to default stays what it was when the resource is renamed."""
    name = news.meta.get("defaulted")
    was_defaulted = earlier.meta.get("defaulted") == name or earlier.props.get(name or "") == earlier.name
    return {name: earlier.props[name]} if name and was_defaulted else {}


def _preview_adoption(run: Run, news: Bag) -> None:
    op, arguments = run.glancing(news), news.resource.arguments
    unknown = [name for name, value in news.values.items() if value is UNKNOWN]
    known = {name: value for name, value in news.values.items() if name not in unknown}
    try:
        if not any(arguments[name].required or arguments[name].replaces is True for name in unknown):
            kind = news.kind.variant(news.values)(replace(op, declared=known))
            assert isinstance(kind, ObjectKind)
            with run.connected(op):
                adoption.preview(kind, {name: news.view(name) for name in news.secret})
    except InputError as error:
        raise InputError(op.waiter.redact(f"{news.resource.subject(news.name)}: {error}")) from None
    except RancherError as error:
        op.waiter.inform(f"Could not find out what adoption would change: {error}")
    except KeyError:  # The kind cannot find the object without an argument that is not known yet.
        if not unknown:
            raise
    if unknown:
        names = listing(f"`{name}`" for name in unknown)
        op.waiter.inform(f"Until {names} is known, not all that adoption would change can be listed.")
