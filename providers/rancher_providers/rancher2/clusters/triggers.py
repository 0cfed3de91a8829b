"""Snapshots, restores and rotations. Each is asked for by raising a generation in the cluster's spec.

The same write notes in an annotation which value it was for. So a retry, or a later run, waits for that operation's
verdict and does not start another.
"""

import hashlib
import json
from typing import Any, ClassVar

from ...client.sessions import Api
from ...errors import Failed, InputError, NotYet, listing
from ...lifecycle.operation import Operation
from ...lifecycle.waiting import Grace
from ...schema.formats import Invalid, Scalar
from ...schema.trees import Json, dig
from ..api.kube import ClusterApi, kube_path
from ..api.norman import condition
from .capi_machines import machines_of
from .control_plane import control_plane_status, place_of, unsettled
from .restoring import MODES, chosen_snapshot, included
from .snapshots import Snapshot, snapshots_of

FAILING_SECONDS = 60
"""How long a node's failure must last to be the verdict. It may be left over from an earlier operation."""
SETTLING_SECONDS = 30
"""How long to allow, after the verdict, for the cluster to settle. It may need the next step for that."""
LISTING_SECONDS = 150
"""How long to allow for a finished snapshot to be listed. Rancher tries once a minute."""


class _Occasion(Scalar):
    def parse(self, value: Any) -> str:
        if isinstance(value, bool):
            raise Invalid("must be text such as a date, or None; it is no switch, and each new value fires once.")
        return super().parse(value)


OCCASION = _Occasion()


class Trigger:
    """One new value of an argument, from the request to the verdict."""

    argument: ClassVar[str]
    field: ClassVar[str]
    """In the cluster's `rkeConfig`, and in the status of its control plane."""
    noun: ClassVar[str]
    advice: ClassVar[str]
    """The way on after a failure. A node does not try a failed step again by itself."""
    precedes_the_edit: ClassVar[bool] = False

    def __init__(self, op: Operation, rancher: Api) -> None:
        self.op, self.rancher, self.value = op, rancher, op.declared[self.argument]
        salted = json.dumps([op.mark.claim, self.value], sort_keys=True)
        self._digest = hashlib.sha256(salted.encode()).hexdigest()[:16]
        self._failing, self._settling = Grace(op.waiter, FAILING_SECONDS), Grace(op.waiter, SETTLING_SECONDS)
        self._node_failure: str | None = None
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
        status = control_plane_status(self.rancher, cluster)
        if not self.has_begun(cluster):
            self._begin(cluster, status)
            raise NotYet(f"the {self.noun} to begin")
        if not self._asked(cluster):
            raise Failed(f"The {self.noun} was called off outside Pulumi; change or remove `{self.argument}`.")
        # Until Rancher has seen the request, its status is that of the operation before.
        phase = self.phase(status) if self.reached(status) == self._asked(cluster) else ""
        if phase not in ("Finished", "Done"):
            raise self._unfinished(cluster, phase, condition(status.get("conditions"), "Ready").get("message") or "")
        if problem := self.problem(cluster):
            raise self.failure(problem)
        self.await_result(cluster)
        if (reason := unsettled(cluster)) and not self._settling.over():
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

    def await_result(self, cluster: Json) -> None:
        """Raise `NotYet` for what comes after the verdict."""

    def report(self, cluster: Json) -> None:
        """Tell the operator what came of it."""

    def failure(self, reason: str | None) -> Failed:
        reason = reason or "Rancher has kept no reason, but the nodes' rancher-system-agent log has it"
        return Failed(f"The {self.noun} failed ({reason.rstrip('.')}); {self.advice}.")

    def note(self, cluster: Json) -> str:
        return dig(cluster, "metadata", "annotations", self.annotation()) or ""

    def snapshots(self, cluster: Json) -> list[Snapshot]:
        return snapshots_of(self.rancher, *place_of(cluster))

    def _unfinished(self, cluster: Json, phase: str, message: str) -> Failed | NotYet:
        """When a node fails a rotation or a restore, the control plane goes on waiting, and only the Machine tells."""
        failure = next(filter(None, (each.failure for each in machines_of(self.rancher, *place_of(cluster)))), None)
        self._node_failure = failure or self._node_failure  # Rancher clears it as soon as it moves on.
        if phase == "Failed":
            return self.failure(self.problem(cluster) or (message if "failed" in message else self._node_failure))
        if self._failing.outlasted_by(failure):
            return self.failure(failure)
        return NotYet(f"the {self.noun} ({': '.join(filter(None, (phase, failure or message))) or 'not begun'})")

    def _begin(self, cluster: Json, status: Json) -> None:
        request = self.request(cluster) | {"generation": 1 + max(self._asked(cluster), self.reached(status))}
        noted = {"annotations": {self.annotation(): f"{self._digest} {self.remark(cluster)}".strip()}}
        url = kube_path(cluster["apiVersion"], "clusters", *place_of(cluster))
        ClusterApi(self.rancher, "local").merge(url, {"metadata": noted, "spec": {"rkeConfig": {self.field: request}}})

    def _asked(self, cluster: Json) -> int:
        return dig(cluster, "spec", "rkeConfig", self.field, "generation") or 0


class TakeSnapshot(Trigger):
    argument, field, noun, precedes_the_edit = "snapshot", "etcdSnapshotCreate", "snapshot", True
    advice = "give `snapshot` a new text to try again, or remove it to go on without one"

    def __init__(self, op: Operation, rancher: Api) -> None:
        super().__init__(op, rancher)
        self._listing = Grace(op.waiter, LISTING_SECONDS)
        self._taken: list[Snapshot] = []
        """As `problem` last listed them; it is asked before `await_result` and `report`."""

    def remark(self, cluster: Json) -> str:
        """The time of the newest snapshot so far, by which ours is told from the earlier ones."""
        return max((each.created for each in self.snapshots(cluster)), default="")

    def problem(self, cluster: Json) -> str | None:
        """One that could not be uploaded is `Finished` all the same."""
        since = self.note(cluster).partition(" ")[2]
        self._taken = [each for each in self.snapshots(cluster) if each.is_on_demand and each.created > since]
        return next((f"{each.name}: {each.problem}" for each in self._taken if each.problem), None)

    def await_result(self, cluster: Json) -> None:
        if not self._taken and not self._listing.over():
            raise NotYet("the snapshot to be listed")

    def report(self, cluster: Json) -> None:
        if self._taken:
            self.op.waiter.inform(f"Took the snapshot {listing(each.name for each in self._taken)}.")
        else:
            self.op.waiter.warn("Rancher says that the snapshot is done, but has not listed it yet.")


class RestoreSnapshot(Trigger):
    argument, field, noun, precedes_the_edit = "restore", "etcdSnapshotRestore", "restore", True
    advice = "the cluster is down until one succeeds, so mend the node and give `restore` a new `attempt` or snapshot"

    @classmethod
    def is_due(cls, op: Operation) -> bool:
        """Dropping a key, or spelling out the default, is tidying and no new request."""
        stored = op.stored.get(cls.argument, {})
        known = stored | {"include": included(stored)}
        return super().is_due(op) and not op.declared[cls.argument].items() <= known.items()

    def check(self, cluster: Json) -> None:
        """A cluster that is down is what a restore is for."""

    def snapshot(self, cluster: Json) -> Snapshot:
        return chosen_snapshot(self.value, self.snapshots(cluster))

    def request(self, cluster: Json) -> Json:
        return {"name": self.snapshot(cluster).name, "restoreRKEConfig": MODES[included(self.value)]}


class RotateCertificates(Trigger):
    argument, field, noun = "certificate_rotation", "rotateCertificates", "certificate rotation"
    advice = "mend the node and give `certificate_rotation` a new text, since the cluster is paused until one succeeds"

    def request(self, cluster: Json) -> Json:
        """A rotation of only some services, made in the UI, leaves their names behind."""
        return {"services": dig(self.op.declared, "spec", "rkeConfig", self.field, "services")}

    def reached(self, status: Json) -> int:
        return status.get("certificateRotationGeneration") or 0

    def phase(self, status: Json) -> str:
        return "Done"  # Its generation is recorded only at the end.


class RotateKeys(Trigger):
    argument, field, noun = "encryption_key_rotation", "rotateEncryptionKeys", "encryption key rotation"
    advice = "if a node failed, restore a snapshot; otherwise check that Rancher offers this version"

    def check(self, cluster: Json) -> None:
        super().check(cluster)
        live, declared = cluster["spec"]["rkeConfig"], self.op.declared
        selected = [*(live.get("machineSelectorConfig") or []), *declared.get("selector_config", [])]
        configs = [live.get("machineGlobalConfig"), declared.get("config"), *(each.get("config") for each in selected)]
        is_encrypted = any(str(dig(each, "secrets-encryption")).lower() == "true" for each in configs)
        if "+k3s" in cluster["spec"]["kubernetesVersion"] and not is_encrypted:
            raise InputError(f"`{self.argument}` needs `secrets-encryption` in `config`, without which K3s has no key.")


TRIGGERS: tuple[type[Trigger], ...] = (TakeSnapshot, RestoreSnapshot, RotateCertificates, RotateKeys)
