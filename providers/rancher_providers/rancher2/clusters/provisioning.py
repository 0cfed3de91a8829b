"""The RKE2 or K3s form of a `Cluster`: an object in the local cluster, from which Rancher derives the rest."""

from collections.abc import Collection
from dataclasses import replace

from ...client.http import path
from ...client.sessions import Api
from ...errors import InputError, NotYet
from ...lifecycle import ownership
from ...lifecycle.edits import Edit, wire_value
from ...lifecycle.operation import Operation
from ...lifecycle.state import State
from ...lifecycle.waiting import Grace
from ...schema.fields import UNKNOWN, Field, Schema
from ...schema.trees import Json, dig, equal, patched, plant
from ...schema.versions import check_step, is_older
from ..api import cloud_config
from ..api.described import DESCRIPTION
from ..api.kept_secrets import read_if_permitted
from ..api.kube import KubeKind, is_in_cluster, kube_path
from ..api.kube_document import write_edit
from ..api.norman import condition
from . import drains, restoring
from .control_plane import unsettled
from .pool_configs import check_configs, disown_configs, existing_config, pools_of
from .spec import Covered, uncovered
from .triggers import TRIGGERS, RestoreSnapshot, RotateCertificates
from .upgrades import check_upgrade
from .workspaces import Workspace, workspace_of

DEFAULT_CNI = "calico"
_FIRST_WITH_INGRESS_CHOICE = "v2.11.0"

STALE_SECONDS = 15
"""How long the conditions from before an edit may outlast it. Some edits never disturb them."""

_OUR_POOLS = "rancher-components/pools"
"""Names the pools that we wrote, so that one from a run that never finished is not taken for someone else's."""


def is_spec(field: Field) -> bool:
    """Whether an edit of this argument is something that Rancher has to carry out."""
    return field.fires or field.name in ("cni", "spec") or (field.wire or "").startswith("spec.")


def covered_fields(resource: type[Schema]) -> Covered:
    wired = {field.wire: name for name, field in resource.arguments.items() if field.wire and is_spec(field)}
    fired = {
        f"rkeConfig.{each.field}" + (".generation" if each is RotateCertificates else ""): each.argument
        for each in TRIGGERS
    }
    cni = {"rkeConfig.machineGlobalConfig.cni": "cni"}
    return cni | {wire.removeprefix("spec."): name for wire, name in wired.items()} | fired


class ProvisioningKind(KubeKind):
    api_version, kind, plural = "provisioning.cattle.io/v1", "Cluster", "clusters"

    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        self._before_edit: Json | None = None
        self._disturbed = self._is_written = self._is_checked = False
        self._stale = Grace(op.waiter, STALE_SECONDS)
        self._workspace = Workspace(self.api, workspace_of(self.declared))
        self._triggers = [trigger(op, self.api) for trigger in TRIGGERS if trigger.is_due(op)]

    def cluster_id(self) -> str:
        return "local"

    def namespace(self) -> str:
        return self._workspace.name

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
        self._check_ingress()
        check_configs(self.kube, self.declared)
        with self._workspace.once_it_exists():
            return super().create()

    def prove(self) -> None:
        """The dry run goes under another name, since the old cluster still has ours."""
        for pool in self.declared.get("machine_pools", []):
            existing_config(self.kube, pool)
        manifest = patched(self.manifest(), {"metadata": {"name": f"dry-run-{self.op.mark.claim}"}})
        with self._workspace.once_it_exists():
            self.kube.dry_run(self.url(), manifest)

    def body(self) -> Json:
        cni = {"machineGlobalConfig": {"cni": self.declared["cni"]}} if self.declared.get("cni") else {}
        args = drains.with_defaults(self.declared, {}, self.declared)
        body: Json = patched(self._layout(args, args), {"spec": {"rkeConfig": cni}})
        return body

    @classmethod
    def needs_checking(cls, op: Operation) -> bool:
        if op.declared.get("restore") is UNKNOWN:  # It may be one that takes the version back.
            return False
        return _changes_version(op) or any(trigger.is_due(op) for trigger in TRIGGERS)

    def check_update(self, live: Json | None) -> None:
        if live:
            self._check(live, say=True)
        elif self._upgrades() and not self.op.state.unfinished:
            check_step("kubernetes_version", self.stored["kubernetes_version"], self.declared["kubernetes_version"])

    def update(self, live: Json, edit: Edit) -> Json:
        """Snapshot, restore, the edit itself, rotations. Each step waits for the one before, by raising `NotYet`."""
        if not self._is_checked:
            self._check(live, say=False)
            if "machine_pools" in edit.names:
                check_configs(self.kube, self.declared)
            self._is_checked = True
        for trigger in [each for each in self._triggers if each.precedes_the_edit]:
            trigger.see_through(live)
        live = live if self._is_written else self._write(live, edit)
        for trigger in [each for each in self._triggers if not each.precedes_the_edit]:
            if self._is_reconfigured() and not trigger.has_begun(live) and (reason := self._unsettled(live)):
                raise NotYet(reason)
            trigger.see_through(live)
        return live

    def delete(self, live: Json) -> None:
        """Machine configs would go with the cluster, but they are resources of their own, and its successor's."""
        ownership.refuse_while_needed(self.op, lambda args: is_in_cluster(args, self.id_of(live)))
        disown_configs(self.kube, live)  # In case the cluster goes at once.
        super().delete(live)
        disown_configs(self.kube, live)  # Until now Rancher was free to take them back.

    def observe(self, live: Json) -> Json:
        metadata, sent = live["metadata"], self._last_sent()
        view = cloud_config.with_texts(_without_pod_security_file(live), self._layout(sent, ["selector_config"]))
        view = patched(view, {"spec": {"rkeConfig": {"machinePools": self._our_pools(live)}}})
        cni = dig(live, "spec", "rkeConfig", "machineGlobalConfig", "cni")
        is_rke2 = "rke2" in (dig(live, "spec", "kubernetesVersion") or "")
        return super().observe({**view, **metadata, "description": dig(metadata, "annotations", DESCRIPTION)}) | {
            "cni": ",".join(cni) if isinstance(cni, list) else cni or (DEFAULT_CNI if is_rke2 else ""),
            "fleet_workspace": metadata["namespace"],
            "spec": uncovered(view["spec"], covered_fields(self.resource), sent.get("spec", {}), self.op),
        }

    def pending(self, live: Json) -> str | None:
        if not self.id_of(live) or not self.api.get(path("v3", "clusters", self.id_of(live))):
            return "Rancher to give the cluster its id"
        return self._unsettled(live) if self._waits_for_machines(live) else None

    def fault(self, live: Json) -> str | None:
        harmful = drains.harmful_drains(self.declared, self.seen(live))
        return f"`{harmful[0]}` would kill pods at once, and gets the defaults of Rancher's UI" if harmful else None

    def _check(self, live: Json, *, say: bool) -> None:
        if self._upgrades():
            new = self.declared["kubernetes_version"]
            check_upgrade(self.api, live, new, may_call_off=bool(self.op.state.unfinished))
        for trigger in [each for each in self._triggers if not each.has_begun(live)]:
            trigger.check(live)
            if isinstance(trigger, RestoreSnapshot):
                snapshot, scratch = trigger.snapshot(live), type(self)(replace(self.op, state=State()))
                restoring.check_program(scratch, live, snapshot)
                if say:
                    self.op.waiter.inform(
                        restoring.announcement(live["spec"], snapshot, restoring.included(trigger.value))
                    )

    def _upgrades(self) -> bool:
        restores_version = RestoreSnapshot.is_due(self.op) and restoring.included(self.declared["restore"]) != "etcd"
        return _changes_version(self.op) and not restores_version

    def _write(self, live: Json, edit: Edit) -> Json:
        view, sent = _without_pod_security_file(live), self._layout(self._last_sent(), ["selector_config"])
        names = edit.names | {"upgrade_strategy"} if edit.repair else edit.names
        before, after = (
            cloud_config.with_references(self._layout(args, names), live, sent)
            for args in (edit.before, drains.with_defaults(self.declared, edit.before, edit.after, repair=edit.repair))
        )
        if not equal(before["spec"], after["spec"]):
            self._before_edit = live
        for trigger in TRIGGERS:
            if trigger.argument in edit.names and not trigger.is_due(self.op):  # So that the value can fire again.
                before = patched(before, {"metadata": {"annotations": {trigger.annotation(): ""}}})
        written = write_edit(self.kube, self.url(live["metadata"]["name"]), view, before, after)
        self._is_written = True
        return written

    def _waits_for_machines(self, live: Json) -> bool:
        """Nodes of the user's own cannot join until we return, so only an edit to running ones is waited for."""
        pooled = bool(self.declared.get("machine_pools"))
        if self.op.is_new:
            return pooled
        is_busy = self._is_reconfigured() or bool(self._triggers or self.op.state.unfinished)
        return is_busy and (pooled or bool(dig(live, "status", "ready")))

    def _is_reconfigured(self) -> bool:
        """An edit counts even if an earlier run, which was killed, has written it already."""
        edited = [field for field in self.resource.arguments.values() if field.changes(self.stored, self.declared)]
        return bool(self._before_edit) or any(is_spec(field) and not field.fires for field in edited)

    def _unsettled(self, live: Json) -> str | None:
        generation = live["metadata"]["generation"]
        if reason := unsettled(live):
            self._disturbed |= dig(live, "status", "observedGeneration") == generation
            return reason
        if self._before_edit and not self._disturbed and generation != self._before_edit["metadata"]["generation"]:
            before = condition(dig(self._before_edit, "status", "conditions"), "Updated")
            if condition(dig(live, "status", "conditions"), "Updated") == before and not self._stale.over():
                return "the machines to take up the change"
        return None

    def _layout(self, args: Json, names: Collection[str]) -> Json:
        """These arguments as a Kubernetes object. The imported form keeps at the top what this keeps in `metadata`."""
        # With no `rkeConfig` at all it would be an imported cluster.
        tree: Json = {"spec": patched({"rkeConfig": {}}, args.get("spec", {}) if "spec" in names else {})}
        for name in names:
            field = self.resource.arguments[name]
            if field.wire and name not in ("name", "description") and (value := wire_value(field, args)) is not None:
                keys = field.wire.split(".")
                plant(tree, keys if is_spec(field) else ["metadata", *keys], value)
        notes = {}
        if "description" in names and args.get("description"):
            notes[DESCRIPTION] = args["description"]
        if pools := pools_of(tree):
            notes[_OUR_POOLS] = ",".join(pool["name"] for pool in pools)
        result: Json = patched(tree, {"metadata": {"annotations": notes}}) if notes else tree
        return result

    def _last_sent(self) -> Json:
        return self.declared if self._is_written else self.stored or self.declared

    def _our_pools(self, live: Json) -> list[Json]:
        declared = [pool["name"] for args in (self.stored, self.declared) for pool in args.get("machine_pools", [])]
        written = (dig(live, "metadata", "annotations", _OUR_POOLS) or "").split(",")
        return [pool for pool in pools_of(live) if self.op.only_reads or pool["name"] in (*declared, *written)]

    def _check_ingress(self) -> None:
        if dig(self.declared, "config", "ingress-controller") != "traefik":
            return
        version = self.api.json("GET", path("v3", "settings", "server-version"))["value"]
        if is_older(version, _FIRST_WITH_INGRESS_CHOICE):
            raise InputError(
                f"Rancher {version} ignores `ingress-controller`, and its upgrade would then switch the running "
                'cluster to Traefik; set that key of `config` to "ingress-nginx", or upgrade Rancher first.'
            )

    def _check_name_is_free(self) -> None:
        """Kubernetes would accept the name of an imported cluster, and Rancher would then show two."""
        name = self.declared["name"]
        for other in self.api.list("/v3/clusters", {"name": name}):
            if other["name"] != name:
                continue
            if other.get("removed") or other.get("state") == "removing" or self.find():
                raise NotYet(f"the earlier cluster of this name ({other['id']}) to go")
            if (workspace := other.get("fleetWorkspaceName")) not in (None, "", self.namespace()):
                raise InputError(
                    f'The workspace "{workspace}" has a cluster "{name}" ({other["id"]}); '
                    "use another `name`, or that `fleet_workspace` to adopt it."
                )
            raise InputError(f'Another kind of cluster ({other["id"]}) is called "{name}"; use another `name`.')


def _changes_version(op: Operation) -> bool:
    """In an adoption nothing is stored, so any version is new."""
    is_ignored = ["kubernetes_version"] in op.ignored
    return not is_ignored and op.stored.get("kubernetes_version") != op.declared["kubernetes_version"]


def _without_pod_security_file(cluster: Json) -> Json:
    """The webhook puts it among the user's own files, and puts it back after each write."""
    files = dig(cluster, "spec", "rkeConfig", "machineSelectorFiles") or []
    secret = f"{cluster['metadata']['name']}-admission-configuration-psact"
    own = [each for each in files if all(dig(s, "secret", "name") != secret for s in each.get("fileSources") or [])]
    result: Json = patched(cluster, {"spec": {"rkeConfig": {"machineSelectorFiles": own or None}}})
    return cluster if own == files else result


def spec_of(api: Api, cluster: Json) -> Json:
    """Of a cluster in `/v3`. It is empty unless Rancher made that with RKE2 or K3s, and we may see how."""
    if not cluster["id"].startswith("c-m-") or not (workspace := cluster.get("fleetWorkspaceName")):
        return {}
    target = kube_path(ProvisioningKind.api_version, ProvisioningKind.plural, workspace, cluster["name"])
    found = read_if_permitted(api, target) or {}
    return dict(found["spec"]) if dig(found, "status", "clusterName") == cluster["id"] else {}
