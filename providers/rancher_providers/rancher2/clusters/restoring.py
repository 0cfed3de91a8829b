"""What a `Cluster`'s `restore=` names, and what Rancher then does to the cluster's spec."""

import copy
from typing import Annotated, Literal, Required, TypedDict

from pulumi import Input

from ...errors import InputError, listing
from ...lifecycle import planning
from ...lifecycle.edits import or_empty
from ...lifecycle.object_kind import ObjectKind
from ...schema.addresses import Trimmed
from ...schema.comparing import differences, our_part
from ...schema.formats import SCALAR
from ...schema.paths import path_text
from ...schema.trees import Json, dig, equal, plant
from ...schema.typed_dicts import record_of
from ...sdk.fields import Maybe, MaybeChoice
from .snapshots import Snapshot

MODES = {"etcd": "none", "kubernetes_version": "kubernetesVersion", "all": "all"}
"""Rancher's word for each `include`."""

_RKE_FIELDS = ("machineGlobalConfig", "machineSelectorConfig", "chartValues", "registries", "upgradeStrategy")
_RESTORED = {
    "etcd": (),
    "kubernetes_version": ("kubernetesVersion",),
    "all": (
        "kubernetesVersion",
        "defaultPodSecurityAdmissionConfigurationTemplateName",
        *(f"{each}DeploymentCustomization" for each in ("clusterAgent", "fleetAgent", "webhook")),
        *(f"rkeConfig.{each}" for each in (*_RKE_FIELDS, "additionalManifest", "networking")),
    ),
}


class SnapshotRestore(TypedDict, total=False):
    """The etcd snapshot that a cluster goes back to."""

    snapshot: Required[Annotated[Input[str], Trimmed()]]
    """Its name, as `SnapshotLookup` gives it, or the name of its file."""
    include: MaybeChoice[Literal["etcd", "kubernetes_version", "all"]]
    """Only etcd (if left out); also the version; or also the version and the cluster's config."""
    attempt: Annotated[Maybe[int | str], SCALAR]
    """A new value restores the same snapshot again."""


RESTORE = record_of(SnapshotRestore)


def included(restore: Json) -> str:
    return str(restore.get("include", "etcd"))


def chosen_snapshot(restore: Json, snapshots: list[Snapshot]) -> Snapshot:
    """Rancher would stop the whole cluster before it found out. Its UI shows a snapshot by the name of its file."""
    typed, usable = restore["snapshot"], [each for each in snapshots if not each.problem]
    named = [each for each in snapshots if typed in (each.name, each.file_name)]
    matches = [each for each in named if each in usable]
    if len(matches) > 1:
        raise InputError(f'`restore`: "{typed}" has several copies; name one of: {_described(matches)}.')
    if not matches:
        problem = f"cannot be restored ({named[0].problem})" if named else "is no snapshot of this cluster"
        others = f"choose from: {_described(usable)}" if usable else "it has none that can be restored"
        raise InputError(f'`restore`: "{typed}" {problem}; {others}.')
    if included(restore) != "etcd" and not matches[0].cluster_spec:
        raise InputError(f'`restore`: "{typed}" has no record of the cluster\'s spec; set `include` to "etcd".')
    return matches[0]


def check_program(kind: ObjectKind, cluster: Json, snapshot: Snapshot) -> None:
    """The program must already say what the restore puts back, or the next `up` would undo part of it."""
    wanted = kind.body()["spec"]
    restored = _restored(wanted, snapshot, included(kind.declared["restore"]))
    before, after = (kind.observe(cluster | {"spec": spec}) for spec in (wanted, restored))
    declared, clashes = planning.ignoring(kind.resource, kind.op.ignored, kind.declared, after), []
    for name, field in kind.resource.arguments.items():
        if field.is_in(declared) and not equal(before.get(name), after.get(name)):
            found = our_part(field.format, or_empty(field, after[name]), declared[name])
            clashes += [
                f"`{path_text(each.path)}`" for each in differences(field.format, found, declared[name], (name,))
            ]
    if clashes:
        version = f" (its version is {after['kubernetes_version']})" if "`kubernetes_version`" in clashes else ""
        raise InputError(
            f"`restore` would put back another {listing(clashes)} than the program has; make the program match "
            f'the snapshot in the same edit{version}, or set `include` to "etcd".'
        )


def announcement(spec: Json, snapshot: Snapshot, include: str) -> str:
    recorded = snapshot.cluster_spec
    changed = [each for each in _RESTORED[include] if dig(spec, *each.split(".")) != dig(recorded, *each.split("."))]
    also = f" It also puts back {listing(changed)} in Rancher's spec." if changed else ""
    return f"Stops the cluster, and takes all that its etcd holds back to {snapshot.created}.{also}"


def _restored(spec: Json, snapshot: Snapshot, include: str) -> Json:
    result, recorded = copy.deepcopy(spec), snapshot.cluster_spec
    for dotted in _RESTORED[include]:
        plant(result, dotted.split("."), dig(recorded, *dotted.split(".")))
    return result


def _described(snapshots: list[Snapshot]) -> str:
    return listing(f"{each.name} ({each.created})" for each in snapshots)
