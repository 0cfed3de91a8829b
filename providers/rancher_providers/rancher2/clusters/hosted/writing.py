"""What is sent for an edit of a hosted cluster. Rancher replaces a list or a map whole, and the cloud follows."""

from typing import Any

from ....schema.comparing import differences
from ....schema.paths import with_part_of
from ....schema.trees import Json, dig, equal, merge_patch, patched
from .settings import Cloud


def in_force(cloud: Cloud, cluster: Json) -> Json:
    """A field that is null in Rancher's spec is unmanaged, and is what Rancher last saw in the cloud."""
    given = {key: value for key, value in (cluster.get(cloud.field) or {}).items() if value is not None}
    return (upstream(cloud, cluster) or {}) | given


def upstream(cloud: Cloud, cluster: Json) -> Json | None:
    found: Json | None = dig(cluster, f"{cloud.argument}Status", "upstreamSpec")
    return found


def new_config(cloud: Cloud, settings: Json, name: str) -> Json:
    """A registration says only where the cluster is: the operator would delete each group that a list lacked."""
    settings = {cloud.name_key: name, "imported": False, **settings}
    if settings["imported"]:
        return cloud.to_wire(
            {key: settings[key] for key in (cloud.name_key, "imported", *cloud.place) if key in settings}
        )
    groups = [_new_group(cloud, group, settings) for group in settings.get(cloud.groups_key, [])]
    listed = {cloud.groups_key: groups} if groups else {}
    unlisted = {key: value for key, value in settings.items() if key != cloud.groups_key}
    return cloud.to_wire(cloud.new_cluster(unlisted, settings[cloud.name_key]) | listed)


def without_respellings(cloud: Cloud, before: Json, after: Json) -> Json:
    """`after`, with each value that the cloud already has in its own way left as it is."""
    for change in list(differences(cloud, before, after)):
        if change.old is not None and change.new is not None and change.format.matches(change.old, change.new):
            after = with_part_of(cloud, after, before, change.path)
    return after


def with_whole_groups(cloud: Cloud, before: Json, after: Json, declared: Json) -> Json:
    """`after`, with what its new and its edited groups need besides."""
    known, wanted = (by_name(each.get(cloud.groups_key)) for each in (before, declared))

    def completed(group: Json) -> Json:
        if group["name"] not in known:
            return _new_group(cloud, group, after)
        return group if group == known[group["name"]] else cloud.fitted(group, wanted.get(group["name"], {}))

    return after | {key: list(map(completed, after[key])) for key in after.keys() & {cloud.groups_key}}


def changed_config(cloud: Cloud, cluster: Json, before: Json, after: Json) -> Json:
    """The fields that change, each whole, with what this package does not know of carried along."""
    raw, old, new = in_force(cloud, cluster), cloud.to_wire(before), cloud.to_wire(after)
    (groups_field,) = cloud.to_wire({cloud.groups_key: []})
    changed = {
        key: _laid_over(raw.get(key), old.get(key), new.get(key))
        for key in old | new
        if not equal(old.get(key), new.get(key))
    }
    if groups_field in changed:
        names = [group["name"] for group in before.get(cloud.groups_key, [])]
        raws, olds = (dict(zip(names, each.get(groups_field) or [], strict=True)) for each in (raw, old))
        changed[groups_field] = [
            _laid_over(raws.get(group["name"]), olds.get(group["name"]), wire)
            for group, wire in zip(after[cloud.groups_key], new[groups_field], strict=True)
        ]
    return changed


def by_name(groups: list[Json] | None) -> dict[str, Json]:
    return {group["name"]: group for group in groups or []}


def _new_group(cloud: Cloud, group: Json, settings: Json) -> Json:
    return cloud.new_group({cloud.group_version: settings["kubernetes_version"]} | group)


def _laid_over(raw: Any, old: Any, new: Any) -> Any:
    return patched(raw, merge_patch(old, _with_emptied_maps(old, new)))


def _with_emptied_maps(old: Any, new: Any) -> Any:
    """A null would leave the map unmanaged, and its last keys in the cloud."""
    if not isinstance(old, dict):
        return new
    new = new or {}
    return new | {key: _with_emptied_maps(item, new.get(key)) for key, item in old.items() if isinstance(item, dict)}
