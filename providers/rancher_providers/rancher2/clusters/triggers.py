"""Snapshots, restores and rotations. Each is asked for by raising a generation in the cluster's spec.

The same write notes in an annotation which value it was for. So a retry, or a later run, waits for that operation's
verdict and does not start another.
"""

import hashlib
import json
from typing import ClassVar

from ...client.sessions import Api
from ...errors import Failed, InputError, NotYet, listing
from ...lifecycle.operation import Operation
from ...lifecycle.waiting import Grace
from ...schema.trees import Json, dig
from ..api.kube import ClusterApi, kube_path
from ..api.norman import condition
from .control_plane import ControlPlane, unsettled
from .restoring import MODES, chosen_snapshot
from .snapshots import Snapshot, snapshots_of

FAILING_SECONDS = 60
"""How long a node may fail a step before that is the verdict. Its agent tries again, and may yet succeed."""
AFTERMATH_SECONDS = 30
"""How long to allow, after the verdict, for a snapshot to be listed and for the cluster to settle."""


class Trigger:
    """One new value of an argument, from the request to the verdict."""

    argument: ClassVar[str]
    field: ClassVar[str]
    """In the cluster's `rkeConfig`, and in the status of its control plane."""
    noun: ClassVar[str]
    advice: ClassVar[str] = "mend the node and run `pulumi up` again"
    precedes_the_edit: ClassVar[bool] = False

    def __init__(self, op: Operation, rancher: Api) -> None:
        self.op, self.rancher, self.value = op, rancher, op.declared[self.argument]
        salted = json.dumps([op.mark.claim, self.value], sort_keys=True)
        self._digest = hashlib.sha256(salted.encode()).hexdigest()[:16]
        self._failing, self._aftermath = Grace(op.waiter, FAILING_SECONDS), Grace(op.waiter, AFTERMATH_SECONDS)
        self._is_over = False

    @classmethod
    def is_due(cls, op: Operation) -> bool:
        value = op.declared.get(cls.argument)
        return bool(value) and value != op.stored.get(cls.argument) and not op.is_new

    @classmethod
    def annotation(cls) -> str:
        return f"rancher-components/{cls.argument.replace('_', '-')}"

    def has_begun(self, cluster: Json) -> bool:
        return self.note(cluster).startswith(self._digest)

    def see_through(self, cluster: Json) -> None:
        """Returns once the operation has succeeded. Until then it raises `NotYet`, and wants a fresh reading."""
        if self._is_over:
            return
        control_plane = ControlPlane(self.rancher, cluster)
        status = control_plane.status()
        if not self.has_begun(cluster):
            self._begin(cluster, status)
            raise NotYet(f"the {self.noun} to begin")
        if not self._asked(cluster):
            raise Failed(f"The {self.noun} was called off outside Pulumi; change or remove `{self.argument}`.")
        # Until Rancher has seen the request, its status is that of the operation before.
        phase = self.phase(status) if self.reached(status) == self._asked(cluster) else ""
        message = condition(status.get("conditions"), "Ready").get("message")
        if phase == "Failed":
            raise self.failure(self.problem(cluster) or control_plane.machine_failure() or message)
        if phase not in ("Finished", "Done"):
            if self._failing.outlasted_by(failure := control_plane.machine_failure()):
                raise self.failure(failure)
            raise NotYet(f"the {self.noun} ({': '.join(filter(None, (phase, failure or message))) or 'not begun'})")
        if problem := self.problem(cluster):
            raise self.failure(problem)
        if (reason := self.aftermath(cluster)) and not self._aftermath.over():
            raise NotYet(reason)
        self.report(cluster)
        self._is_over = True

    def check(self, cluster: Json) -> None:
        """Refuse what Rancher would accept, and then never answer or fail half way."""
        if not dig(cluster, "status", "ready"):
            raise InputError(f"`{self.argument}` needs a cluster that has been up; undo that edit until it has nodes.")

    def request(self, cluster: Json) -> Json:
        """What goes beside the generation."""
        return {}

    def remark(self, cluster: Json) -> str:
        """What goes in the note, after the digest."""
        return ""

    def reached(self, status: Json) -> int:
        return dig(status, self.field, "generation") or 0

    def phase(self, status: Json) -> str:
        return status.get(f"{self.field}Phase") or ""

    def problem(self, cluster: Json) -> str | None:
        """A failure that the phase does not show."""
        return None

    def aftermath(self, cluster: Json) -> str | None:
        return unsettled(cluster)

    def report(self, cluster: Json) -> None:
        """Tell the operator what came of it."""

    def failure(self, reason: str | None) -> Failed:
        return Failed(f"The {self.noun} failed ({(reason or 'Rancher gives no reason').rstrip('.')}); {self.advice}.")

    def note(self, cluster: Json) -> str:
        return dig(cluster, "metadata", "annotations", self.annotation()) or ""

    def snapshots(self, cluster: Json) -> list[Snapshot]:
        return snapshots_of(self.rancher, cluster["metadata"]["namespace"], cluster["metadata"]["name"])

    def _begin(self, cluster: Json, status: Json) -> None:
        request = self.request(cluster) | {"generation": 1 + max(self._asked(cluster), self.reached(status))}
        noted = {"annotations": {self.annotation(): f"{self._digest} {self.remark(cluster)}".strip()}}
        url = kube_path(cluster["apiVersion"], "clusters", *map(cluster["metadata"].get, ("namespace", "name")))
        ClusterApi(self.rancher, "local").merge(url, {"metadata": noted, "spec": {"rkeConfig": {self.field: request}}})

    def _asked(self, cluster: Json) -> int:
        return dig(cluster, "spec", "rkeConfig", self.field, "generation") or 0


class TakeSnapshot(Trigger):
    argument, field, noun, precedes_the_edit = "snapshot", "etcdSnapshotCreate", "snapshot", True
    advice = "give `snapshot` a new text to try again, or remove it to go on without one"

    def remark(self, cluster: Json) -> str:
        """The time of the newest snapshot so far, by which ours is told from the earlier ones."""
        return max((each.created for each in self.snapshots(cluster)), default="")

    def problem(self, cluster: Json) -> str | None:
        """One that could not be uploaded is `Finished` all the same."""
        return next((f"{each.name}: {each.problem}" for each in self._taken(cluster) if each.problem), None)

    def aftermath(self, cluster: Json) -> str | None:
        return super().aftermath(cluster) if self._taken(cluster) else "the snapshot to be listed"

    def report(self, cluster: Json) -> None:
        if taken := self._taken(cluster):
            self.op.waiter.inform(f"Took the snapshot {listing(each.name for each in taken)}.")

    def _taken(self, cluster: Json) -> list[Snapshot]:
        since = self.note(cluster).partition(" ")[2]
        return [each for each in self.snapshots(cluster) if each.is_on_demand and each.created > since]


class Restore(Trigger):
    argument, field, noun, precedes_the_edit = "restore", "etcdSnapshotRestore", "restore", True
    advice = "mend the node and run `pulumi up` again, or restore another snapshot"

    def check(self, cluster: Json) -> None:
        """A cluster that is down is what a restore is for."""

    def snapshot(self, cluster: Json) -> Snapshot:
        return chosen_snapshot(self.value, self.snapshots(cluster))

    def request(self, cluster: Json) -> Json:
        return {"name": self.snapshot(cluster).name, "restoreRKEConfig": MODES[self.value["include"]]}


class RotateCertificates(Trigger):
    argument, field, noun = "certificate_rotation", "rotateCertificates", "certificate rotation"

    def request(self, cluster: Json) -> Json:
        """A rotation of only some services, made in the UI, leaves their names behind."""
        return {"services": dig(self.op.declared, "spec", "rkeConfig", self.field, "services")}

    def reached(self, status: Json) -> int:
        return status.get("certificateRotationGeneration") or 0

    def phase(self, status: Json) -> str:
        return "Done"  # Its generation is recorded only at the end.


class RotateKeys(Trigger):
    argument, field, noun = "encryption_key_rotation", "rotateEncryptionKeys", "encryption key rotation"
    advice = "check that Rancher offers this version, or restore a snapshot if a node has failed half way"

    def check(self, cluster: Json) -> None:
        super().check(cluster)
        live, declared = cluster["spec"]["rkeConfig"], self.op.declared
        selected = [*(live.get("machineSelectorConfig") or []), *declared.get("selector_config", [])]
        configs = [live.get("machineGlobalConfig"), declared.get("config"), *(each.get("config") for each in selected)]
        is_encrypted = any(str(dig(each, "secrets-encryption")).lower() == "true" for each in configs)
        if "+k3s" in cluster["spec"]["kubernetesVersion"] and not is_encrypted:
            raise InputError(f"`{self.argument}` needs `secrets-encryption` in `config`, without which K3s has no key.")


TRIGGERS: tuple[type[Trigger], ...] = (TakeSnapshot, Restore, RotateCertificates, RotateKeys)
