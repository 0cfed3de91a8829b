"""The backup operator's work on Backups, after rancher/backup-restore-operator 11.0."""

from __future__ import annotations

import re

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.charts.buckets import Archive, Bucket
from rancher_sim.rancher2.charts.cron import next_time
from rancher_sim.rancher2.charts.library import BACKUP, BACKUP_CHART, BACKUP_NAMESPACE, RESOURCE_SET
from rancher_sim.rancher2.charts.resource_sets import gather
from rancher_sim.rancher2.controller import Controller
from rancher_sim.rancher2.errors import ApiError
from rancher_sim.rancher2.objects import decode, dig, epoch, name_of, section
from rancher_sim.web import Json

_DEFAULT_RETENTION = 10
_RETRY_SECONDS = 1


class _Failure(Exception):
    """What the operator reports in the condition `Reconciling`, and then retries."""


class Backups(Controller):
    """An edit of a recurring Backup is acknowledged at once, but tried only when the next backup is due."""

    def admit(self, obj: Json, old: Json | None, user: str | None) -> None:
        s3 = dig(obj, "spec", "storageLocation", "s3")
        required = ["resourceSetName", *(f"storageLocation.s3.{key}" for key in ("bucketName", "endpoint") if s3)]
        for path in required:
            if dig(obj, "spec", *path.split(".")) is None:
                raise self.invalid(obj, f"spec.{path}: Required value")
        if obj["spec"].get("retentionCount", 1) < 1:
            raise self.invalid(obj, "spec.retentionCount: Invalid value: should be greater than or equal to 1")

    def settle(self, obj: Json) -> None:
        if self.store is not self.world.local:
            return
        if not self.store.find(kinds.APP, BACKUP_CHART, BACKUP_NAMESPACE):
            self._again(obj, _RETRY_SECONDS)
            return
        section(obj, "status")["backupType"] = "Recurring" if obj["spec"].get("schedule") else "One-time"
        if self._is_due(obj):
            bucket = self.world.library.buckets[dig(obj, "spec", "storageLocation", "s3", "bucketName")]
            self.later(bucket.upload_seconds, obj, lambda draft: self._attempt(draft, bucket))
        else:
            obj["status"]["observedGeneration"] = obj["metadata"]["generation"]

    def _is_due(self, obj: Json) -> bool:
        status = obj["status"]
        if not obj["spec"].get("schedule"):
            return bool(status.get("observedGeneration") != obj["metadata"]["generation"])
        return "nextSnapshotAt" not in status or epoch(status["nextSnapshotAt"]) <= self.world.clock.now()

    def _attempt(self, obj: Json, bucket: Bucket) -> None:
        if not self._is_due(obj):  # An attempt that began earlier has done it.
            return
        try:
            self._back_up(obj, bucket)
        except (_Failure, ApiError) as error:
            conditions = obj["status"].get("conditions", [])
            ready = next((each["status"] for each in conditions if each["type"] == "Ready"), "Unknown")
            self.set_conditions(obj, "False", "Reconciling", message=str(error))
            self.set_conditions(obj, ready, "Ready", message="Retrying")  # It stays True after any earlier success.
            self._again(obj, _RETRY_SECONDS)

    def _back_up(self, obj: Json, bucket: Bucket) -> None:
        spec, status, clock = obj["spec"], obj["status"], self.world.clock
        try:
            due = next_time(spec["schedule"], clock.now()) if spec.get("schedule") else None
        except ValueError as error:
            raise _Failure(f"error parsing invalid cron string for schedule: {error}") from None
        encryption = self._encryption(spec)
        self.store.get(RESOURCE_SET, spec["resourceSetName"])
        if not (s3 := dig(spec, "storageLocation", "s3")):
            problem = "needs to specify S3 details, or configure storage location at the operator level"
            raise _Failure(f"backup {name_of(obj)} {problem}")
        if refusal := bucket.refusal(s3["bucketName"], self._login(s3)):
            raise _Failure(refusal)

        stem = f"{name_of(obj)}-{self.store.get(kinds.NAMESPACE, 'kube-system')['metadata']['uid']}-"
        ending = ".tar.gz.enc" if encryption else ".tar.gz"
        file = f"{stem}{clock.timestamp().replace(':', '-')}{ending}"
        objects = gather(self.store, with_secrets=not spec["resourceSetName"].endswith("-basic"))
        folder = s3.get("folder", "")
        bucket.files[f"{folder.rstrip('/')}/{file}".strip("/")] = Archive(
            objects, dict(self.world.passwords), encryption
        )

        status["conditions"] = []
        self.set_conditions(obj, "True", "Ready", message="Completed")
        self.set_conditions(obj, "True", "Uploaded")
        status.update(lastSnapshotTs=clock.timestamp(), storageLocation="S3", filename=file)
        status["observedGeneration"] = obj["metadata"]["generation"]
        if due is not None:
            # The pattern has no anchor at its start, so it also takes the files of a Backup with a longer name.
            own = [key for key in bucket.files if key.startswith(folder) and re.search(f"{stem}.*{ending}$", key)]
            for key in own[: -spec.get("retentionCount", _DEFAULT_RETENTION)]:
                del bucket.files[key]
            status["nextSnapshotAt"] = clock.timestamp(due)
            self._again(obj, max(due - clock.now(), _RETRY_SECONDS))

    def _encryption(self, spec: Json) -> str | None:
        if not (name := spec.get("encryptionConfigSecretName")):
            return None
        secret = self.store.get(kinds.SECRET, name, BACKUP_NAMESPACE)
        if not (text := dig(secret, "data", "encryption-provider-config.yaml")):
            raise _Failure("no encryptionConfig provided")
        return decode(text)

    def _login(self, s3: Json) -> tuple[str, str] | None:
        if not (name := s3.get("credentialSecretName")):
            return None
        namespace = s3.get("credentialSecretNamespace", "")
        data = self.store.get(kinds.SECRET, name, namespace).get("data") or {}
        if missing := [key for key in ("accessKey", "secretKey") if key not in data]:
            problem = f"the following keys were not found in the data field: [{','.join(missing)}]"
            raise _Failure(f"malformed secret [{name}] in namespace [{namespace}], {problem}")
        return decode(data["accessKey"]), decode(data["secretKey"])

    def _again(self, obj: Json, seconds: float) -> None:
        self.world.clock.again_after(seconds, lambda: self.store.apply(self.kind, obj, self.settle))


CONTROLLERS: dict[kinds.Kind | str, type[Controller]] = {BACKUP: Backups}
