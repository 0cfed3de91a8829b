"""Scheduled, encrypted backups of Rancher to S3."""

import hmac
import json
import re
from collections.abc import Mapping
from functools import partial
from typing import Any

import pulumi

from rancher_providers.errors import InputError
from rancher_providers.generated import GeneratedPassword
from rancher_providers.nodes.last_known import LastKnown
from rancher_providers.rancher2.api.provider import Provider
from rancher_providers.rancher2.apps.app import App
from rancher_providers.rancher2.objects.manifest import Manifest
from rancher_providers.rancher2.objects.secret import Secret
from rancher_providers.schema.formats import SECONDS, Whole
from rancher_providers.sdk.fields import NestedInput
from rancher_providers.sdk.inputs import parse_input
from rancher_providers.sdk.options import provider_in

from ..component import Component
from ..option_paths import Routes, same
from ..server.checks import Checks
from . import storage
from .operator import shared_operator
from .schedule import SCHEDULE, may_start_together

_ROUTES: dict[str, Routes] = {
    "operator": same("version", "values", "catalog", "timeout"),
    "schedule": {"schedule": "manifest.spec.schedule", "retention": "manifest.spec.retentionCount"},
    "object": same("timeout"),
}


class RancherBackup(Component):
    """Rancher's backup operator and a schedule of encrypted backups to S3. `up` waits for the first backup.

    Destroy leaves the stored backups, and the Secret that holds their key.

    :param s3: The bucket that they go to.
    :param schedule: Five cron fields, in UTC unless `CRON_TZ=<zone>` comes first; or `@daily`, `@every 6h` and so on.
    :param retention: How many backups to keep.
    :param encryption_key: Random text of 16 characters or more. Left out, one is generated.
    :param version: The operator's chart. Left out, the newest for this Rancher, which then stays put.
    :param values: Its Helm values.
    :param catalog: Where it comes from; `rancher-charts` if left out.
    :param timeout: Seconds, for the operator and for each backup that `up` waits for.
    """

    name: pulumi.Output[str]
    """The name of the Backup in Rancher, which is also in the name of each file."""
    encryption_key: pulumi.Output[str]
    """The key in use. No backup can be restored without it, so keep a copy outside the stack. Secret."""
    version: pulumi.Output[str]
    """The version of the operator's chart."""

    def __init__(
        self,
        resource_name: str,
        *,
        s3: NestedInput[storage.BackupBucket],
        schedule: pulumi.Input[str] = "0 3 * * *",
        retention: pulumi.Input[int] = 10,
        encryption_key: pulumi.Input[str] | None = None,
        version: pulumi.Input[str] | None = None,
        values: pulumi.Input[Mapping[str, Any] | str] | None = None,
        catalog: pulumi.Input[str] | None = None,
        timeout: pulumi.Input[int] = 900,
        opts: pulumi.ResourceOptions | None = None,
    ) -> None:
        subject, checks = f'RancherBackup "{resource_name}"', Checks()
        checked = partial(parse_input, subject)
        required = {
            "s3": checked("s3", storage.BUCKET, s3),
            "schedule": checked("schedule", SCHEDULE, schedule),
            "retention": checked("retention", Whole(1), retention),
        }
        for argument, value in required.items():
            checks.when_known(partial(_require, subject, argument), value)
        encryption_key = checked("encryption_key", storage.ENCRYPTION_KEY, encryption_key)
        self._timeout = checked("timeout", SECONDS, timeout)
        chart = {"version": version, "values": values, "catalog": catalog}
        for argument, value in chart.items():
            checks.when_known(lambda _: None, checked(argument, App.arguments[argument].format, value))
        opts = pulumi.ResourceOptions() if opts is None else opts
        provider = provider_in(opts) or Provider.shared(subject)
        timetables = vars(provider).setdefault("_backup_timetables", {})
        for other, theirs in timetables.items():
            checks.when_known(partial(_refuse_clash, subject, other), required["schedule"], encryption_key, *theirs)
        timetables[subject] = (required["schedule"], encryption_key)
        super().__init__(
            "rancher:index:RancherBackup", resource_name, checks.holding_back(opts), routes=_ROUTES, replaceable=_ROUTES
        )

        self._generated = GeneratedPassword(resource_name, opts=self.unretained_child())
        first_name = LastKnown(resource_name, value=resource_name, opts=self.unretained_child(ignore_changes=["value"]))
        # Retention deletes every file whose name ends in the Backup's, so `nightly` alone would take `db-nightly`'s.
        self.name = pulumi.Output.concat(pulumi.Output.unsecret(first_name.value).apply(_label), "-", self._digest())
        keys = pulumi.Output.all(encryption_key, self._generated.value)
        self.encryption_key = pulumi.Output.secret(keys.apply(lambda both: both[0] or both[1]))
        operator = shared_operator(
            subject,
            provider,
            chart | {"timeout": self._timeout},
            self.child("operator", protect=self._protect, depends_on=[self._generated]),
        )
        self.version = operator.app.version

        # Each Secret is named after its content, so the schedule keeps the old one until the new one has worked.
        in_namespace = partial(self.child, "object", depends_on=[operator.app])
        key_data = self.encryption_key.apply(storage.encryption_data)
        key = self._secret(f"{resource_name}-key", "key", key_data, in_namespace(retain_on_delete=True))
        place, login = storage.split_login(s3)
        login_name = "" if login is None else self._secret(f"{resource_name}-s3", "s3", login, in_namespace())
        destination = {
            "storageLocation": storage.storage_location(place, login, login_name),
            "encryptionConfigSecretName": key,
        }
        spec = {**destination, "resourceSetName": operator.resource_set}

        # The operator tries an edit of a schedule only at the next backup, so a single backup proves the destination.
        check_name = pulumi.Output.concat("check-", self._digest(destination), "-", self.name)
        after_operator = self.child("object", depends_on=[operator.last_step])
        check = self._backup(f"{resource_name}-check", check_name, spec, after_operator)
        # It would also keep the next time of the old schedule, which may be a month away.
        after_check = self.child(
            "object", "schedule", depends_on=[check], replace_on_changes=["manifest.spec.schedule"]
        )
        timetable = {"schedule": required["schedule"], "retentionCount": required["retention"]}
        operator.last_step = self._backup(resource_name, self.name, spec | timetable, after_check)
        self.register_outputs({"name": self.name})

    def _digest(self, *content: Any) -> pulumi.Output[str]:
        """It is keyed with the generated password, so it gives nothing away."""
        parts = pulumi.Output.all(self._generated.value, content)
        return pulumi.Output.unsecret(parts.apply(lambda known: _keyed_digest(*known)))

    def _secret(
        self, resource_name: str, purpose: str, data: pulumi.Output[dict[str, str]], opts: pulumi.ResourceOptions
    ) -> pulumi.Output[str]:
        name = pulumi.Output.concat(self.name, f"-{purpose}-", self._digest(data))
        place: dict[str, Any] = {"cluster_id": "local", "namespace": storage.NAMESPACE}
        return Secret(resource_name, **place, name=name, data=data, timeout=self._timeout, opts=opts).name

    def _backup(
        self, resource_name: str, name: pulumi.Output[str], spec: Mapping[str, Any], opts: pulumi.ResourceOptions
    ) -> Manifest:
        return Manifest(
            resource_name,
            cluster_id="local",
            manifest={"apiVersion": storage.API_VERSION, "kind": "Backup", "metadata": {"name": name}, "spec": spec},
            wait_for="Ready",
            fail_on="Reconciling=False",
            timeout=self._timeout,
            opts=opts,
        )


def _refuse_clash(subject: str, other: str, schedule: str, key: str | None, theirs: str, their_key: str | None) -> None:
    """The operator passes every key through one file, so a backup could be encrypted with the other's."""
    if schedule and theirs and not (key and key == their_key) and may_start_together(schedule, theirs):
        raise InputError(
            f"{subject}: it can start together with {other}, and the two would then swap keys; "
            "give its `schedule` another minute, or both the same `encryption_key`."
        )


def _require(subject: str, argument: str, value: object) -> None:
    if value is None:
        raise InputError(f"{subject}: `{argument}` is None; give it a value.")


def _label(resource_name: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", resource_name.lower()[:40])) or "backup"


def _keyed_digest(key: str, content: Any) -> str:
    return hmac.new(key.encode(), json.dumps(content, sort_keys=True).encode(), "sha256").hexdigest()[:8]
