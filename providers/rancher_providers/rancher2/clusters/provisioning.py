"""The RKE2 or K3s form of a `Cluster`: an object in the local cluster, from which Rancher derives the rest."""

import contextlib
from collections.abc import Collection

from ...client.http import path
from ...errors import InputError, NotFound, NotYet
from ...lifecycle import ownership, planning
from ...lifecycle.edits import Edit, wire_value
from ...lifecycle.operation import Operation
from ...lifecycle.waiting import Grace
from ...schema.fields import Field
from ...schema.trees import Json, dig, equal, patched, plant
from ..api import cloud_config
from ..api.discovery import locate
from ..api.kube import KubeKind, is_in_cluster, kube_path
from ..api.kube_document import write_edit
from ..api.norman import condition
from .cluster_formats import POOLS, machine_config_kind

WORKSPACE = "fleet-default"
MACHINE_CONFIG_API = "rke-machine-config.cattle.io/v1"
DEFAULT_CNI = "calico"

STALE_SECONDS = 15
"""How long the conditions from before an edit may outlast it. Some edits never disturb them."""

_DESCRIPTION = "field.cattle.io/description"
_OUR_POOLS = "rancher-components/pools"
"""Names the pools that we wrote, so that one from a run that never finished is not taken for someone else's."""


def machine_config_url(driver: str, *name: str) -> str:
    return kube_path(MACHINE_CONFIG_API, f"{driver}configs", WORKSPACE, *name)


def is_spec(field: Field) -> bool:
    """Whether an argument configures the machines, and so belongs to this form alone."""
    return field.name == "cni" or (field.wire or "").startswith("spec.")


class ProvisioningKind(KubeKind):
    api_version, kind, plural = "provisioning.cattle.io/v1", "Cluster", "clusters"

    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        self._before_edit: Json | None = None
        self._disturbed = self._is_written = False
        self._stale = Grace(op.waiter, STALE_SECONDS)

    def cluster_id(self) -> str:
        return "local"

    def namespace(self) -> str:
        return WORKSPACE

    def id_of(self, live: Json) -> str:
        """The management cluster's id, which is empty until a controller has seen the object."""
        return str(dig(live, "status", "clusterName") or "")

    def expected_id(self) -> str:
        return ""

    def get(self, id_: str) -> Json | None:
        live = super().get(id_)
        return live if live and id_ in ("", self.id_of(live)) else None  # Otherwise a later cluster of this name.

    def create(self) -> Json:
        self._check_name_is_free()
        self._check_machine_configs()
        return super().create()

    def prove(self) -> None:
        """The dry run goes under another name, since the old cluster still has ours."""
        for pool in self.declared.get("machine_pools", []):
            self._existing_machine_config(pool)
        manifest = patched(self.manifest(), {"metadata": {"name": f"dry-run-{self.op.mark.claim}"}})
        self.kube.dry_run(self.url(), manifest)

    def body(self) -> Json:
        cni = {"machineGlobalConfig": {"cni": self.declared["cni"]}} if self.declared.get("cni") else {}
        body: Json = patched(self._layout(self.declared, self.declared), {"spec": {"rkeConfig": cni}})
        return body

    def update(self, live: Json, edit: Edit) -> Json:
        if "machine_pools" in edit.names:
            self._check_machine_configs()
        before, after = (
            cloud_config.with_references(self._layout(args, edit.names), live, self._last_sent())
            for args in (edit.before, edit.after)
        )
        if not equal(before["spec"], after["spec"]):
            self._before_edit = live
        written = write_edit(self.kube, self.url(live["metadata"]["name"]), live, before, after)
        self._is_written = True
        return written

    def delete(self, live: Json) -> None:
        """Machine configs would go with the cluster, but they are resources of their own, and its successor's."""
        ownership.refuse_while_needed(self.op, lambda args: is_in_cluster(args, self.id_of(live)))
        self._disown_machine_configs(live)  # In case the cluster goes at once.
        super().delete(live)
        self._disown_machine_configs(live)  # Until now Rancher was free to take them back.

    def observe(self, live: Json) -> Json:
        metadata = live["metadata"]
        view = cloud_config.with_texts(live, self._last_sent())
        view = patched(view, {"spec": {"rkeConfig": {"machinePools": self._our_pools(live)}}})
        cni = dig(live, "spec", "rkeConfig", "machineGlobalConfig", "cni")
        is_rke2 = "rke2" in (dig(live, "spec", "kubernetesVersion") or "")
        return super().observe({**view, **metadata, "description": dig(metadata, "annotations", _DESCRIPTION)}) | {
            "cni": ",".join(cni) if isinstance(cni, list) else cni or (DEFAULT_CNI if is_rke2 else "")
        }

    def pending(self, live: Json) -> str | None:
        if not self.id_of(live) or not self.api.get(path("v3", "clusters", self.id_of(live))):
            return "Rancher to give the cluster its id"
        return self._unsettled(live) if self._waits_for_machines(live) else None

    def _waits_for_machines(self, live: Json) -> bool:
        """Nodes of the user's own cannot join until we return, so only an edit to running ones is waited for."""
        pooled = bool(self.declared.get("machine_pools"))
        if self.op.is_new:
            return pooled
        # An edit counts even if an earlier run, which gave up waiting, has written it already.
        edited = planning.plan(self.resource, self.stored, self.declared).names
        reconfigured = bool(self._before_edit or self.op.state.unfinished) or any(
            is_spec(self.resource.arguments[name]) for name in edited
        )
        return reconfigured and (pooled or bool(dig(live, "status", "ready")))

    def _unsettled(self, live: Json) -> str | None:
        """`status.ready` is no use here: it never turns false again."""
        generation, conditions = live["metadata"]["generation"], dig(live, "status", "conditions")
        if dig(live, "status", "observedGeneration") != generation:
            return "Rancher to take up the change"
        for type_ in ("Updated", "Ready"):
            if (state := condition(conditions, type_)).get("status") != "True":
                self._disturbed = True
                return f"the cluster to settle ({state.get('message') or f'not {type_} yet'})"
        if self._before_edit and not self._disturbed and generation != self._before_edit["metadata"]["generation"]:
            before = condition(dig(self._before_edit, "status", "conditions"), "Updated")
            if condition(conditions, "Updated") == before and not self._stale.over():
                return "the machines to take up the change"
        return None

    def _layout(self, args: Json, names: Collection[str]) -> Json:
        """These arguments as a Kubernetes object. The imported form keeps at the top what this keeps in `metadata`."""
        tree: Json = {"spec": {"rkeConfig": {}}}  # With no `rkeConfig` at all it would be an imported cluster.
        for name in names:
            field = self.resource.arguments[name]
            if field.wire and name not in ("name", "description") and (value := wire_value(field, args)) is not None:
                keys = field.wire.split(".")
                plant(tree, keys if is_spec(field) else ["metadata", *keys], value)
        notes = {}
        if "description" in names and args.get("description"):
            notes[_DESCRIPTION] = args["description"]
        if pools := _pools(tree):
            notes[_OUR_POOLS] = ",".join(pool["name"] for pool in pools)
        result: Json = patched(tree, {"metadata": {"annotations": notes}}) if notes else tree
        return result

    def _last_sent(self) -> Json:
        return self._layout(self.declared if self._is_written else self.stored or self.declared, ["selector_config"])

    def _our_pools(self, live: Json) -> list[Json]:
        declared = [pool["name"] for args in (self.stored, self.declared) for pool in args.get("machine_pools", [])]
        written = (dig(live, "metadata", "annotations", _OUR_POOLS) or "").split(",")
        return [pool for pool in _pools(live) if pool["name"] in (*declared, *written)]

    def _check_name_is_free(self) -> None:
        """Kubernetes would accept the name of an imported cluster, and Rancher would then show two."""
        name = self.declared["name"]
        for other in self.api.list("/v3/clusters", {"name": name}):
            if other["name"] != name:
                continue
            if other.get("removed") or other.get("state") == "removing" or self.find():
                raise NotYet(f"the earlier cluster of this name ({other['id']}) to go")
            raise InputError(f'Another kind of cluster ({other["id"]}) is called "{name}"; use another `name`.')

    def _check_machine_configs(self) -> None:
        """Rancher accepts a pool that can never start, and leaves us to wait for it."""
        for pool in self.declared.get("machine_pools", []):
            for owner in self._existing_machine_config(pool)["metadata"].get("ownerReferences") or []:
                if owner["kind"] == "Cluster" and owner["name"] != self.declared["name"]:
                    raise InputError(
                        f'{_config_of(pool)} belongs to cluster "{owner["name"]}"; give each cluster its own.'
                    )

    def _existing_machine_config(self, pool: Json) -> Json:
        if config := self._machine_config(*pool["machine_config_id"].split("/")):
            return config
        raise InputError(f"{_config_of(pool)} does not exist; if it was deleted, run `pulumi up --refresh`.")

    def _disown_machine_configs(self, cluster: Json) -> None:
        for pool in POOLS.from_wire([each for each in _pools(cluster) if each.get("machineConfigRef")]):
            driver, name = pool["machine_config_id"].split("/")
            owners = dig(self._machine_config(driver, name), "metadata", "ownerReferences") or []
            others = [owner for owner in owners if owner["uid"] != cluster["metadata"]["uid"]]
            if others != owners:
                with contextlib.suppress(NotFound):
                    self.kube.merge(machine_config_url(driver, name), {"metadata": {"ownerReferences": others or None}})

    def _machine_config(self, driver: str, name: str) -> Json | None:
        served = locate(self.kube, MACHINE_CONFIG_API, machine_config_kind(driver))
        return self.kube.get(machine_config_url(driver, name)) if served else None


def _config_of(pool: Json) -> str:
    return f'The machine config {pool["machine_config_id"]} of pool "{pool["name"]}"'


def _pools(cluster: Json) -> list[Json]:
    return dig(cluster, "spec", "rkeConfig", "machinePools") or []
