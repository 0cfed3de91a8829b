"""The hosted form of a `Cluster`."""

from typing import Any

from ....client.http import path
from ....errors import Failed, InputError, NotYet
from ....lifecycle import adoption, edits, reading
from ....lifecycle.edits import Edit
from ....lifecycle.operation import Operation
from ....lifecycle.waiting import Grace
from ....schema.trees import UNKNOWN, Json, dig
from ....schema.versions import is_older
from ...api.norman import condition, progress
from ..management import ManagementKind
from . import writing
from .clouds import check_new, cloud_of, naming
from .operators import operator_configs, unwatched_deletions

FAILING_SECONDS = 60
"""How long the operator may report an error before that is the verdict. It tries again, and IAM is slow to agree."""

_AWAITS_THE_USER = ("waiting for cluster agent to be deployed", "must have at least one managed nodegroup")


class HostedKind(ManagementKind):
    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        if (cloud := cloud_of(self.declared)) is None:
            raise KeyError("cloud")  # As for any argument that the preview of an adoption does not know yet.
        self._cloud, self._argument = cloud, cloud.argument
        self._failing = Grace(op.waiter, FAILING_SECONDS)
        self._has_written = False

    def create(self) -> Json:
        self.prove()
        self._has_written = True
        return super().create()

    def prove(self) -> None:
        check_new(self.declared)
        self._check_credential()

    def body(self) -> Json:
        config = writing.new_config(self._cloud, self.declared[self._argument], self.declared["name"])
        body = {key: value for key, value in super().body().items() if key != "cloudCredentialSecretName"}
        return body | {self._cloud.field: config | {self._cloud.credential_field: self.declared["cloud_credential_id"]}}

    def find(self) -> list[Json]:
        name = self.declared["name"]
        return [live for live in self.api.list(self.url(), {"name": name}) if live["name"] == name]

    def finish_create(self, live: Json) -> Json:
        """A registered cluster is brought into line as an adopted one is, once Rancher has read it from the cloud."""
        if not self.declared[self._argument].get("imported"):
            return live

        def fit() -> Json:
            current = reading.await_ready(self, self.get(live["id"]) or live)
            if objected := adoption.objection(self, current):
                raise Failed(f"It is registered as it is, since it {objected}. The next preview shows that change.")
            edit = edits.edit_for(self, current, adoption.as_if_stored(self, current))
            return self.update(current, edit) if edit.names else current

        return self.op.waiter.until(fit)

    @classmethod
    def needs_checking(cls, op: Operation) -> bool:
        cloud = cloud_of(op.stored)
        new = op.declared.get(cloud.argument) if cloud else None
        return bool(cloud and new not in (None, UNKNOWN, op.stored[cloud.argument]))

    def check_update(self, live: Json | None) -> None:
        if live and not self._is_unread(live):
            self._checked_settings(live, edits.edit_for(self, live, self.stored or adoption.as_if_stored(self, live)))
        elif self.stored:
            stored, declared = self.stored[self._argument], self.declared[self._argument]
            self._cloud.check_edit(stored, declared, is_live=False)
            if not self.op.state.unfinished:
                self._cloud.check_upgrade(stored, declared)

    def update(self, live: Json, edit: Edit) -> Json:
        patch, config = self.patch(live, edit), {}
        patch.pop("cloudCredentialSecretName", None)
        if "cloud_credential_id" in edit.names:
            self._check_credential()
            config[self._cloud.credential_field] = self.declared["cloud_credential_id"]
        must_wait = self._argument in edit.names and self._is_unread(live)
        if self._argument in edit.names and not must_wait:
            after = self._checked_settings(live, edit)
            config |= writing.changed_config(self._cloud, live, edit.before[self._argument], after)
        if config:
            self._has_written, patch[self._cloud.field] = True, config
        live = self.write(live | {self._cloud.field: None}, patch) if patch else live  # Only the changed fields go.
        if must_wait:
            raise NotYet(self._operator_progress(live) or "Rancher to read the cluster from the cloud")
        return live

    def clean_up(self) -> None:
        """The cloud's deletion needs the credential, which Pulumi deletes next."""
        if self.declared[self._argument].get("imported") or "id" not in self.op.memo:
            return
        name, configs = self._argument.upper(), operator_configs(self.api, self._cloud)
        if configs is None:
            unwatched_deletions(self.api)[self.declared["cloud_credential_id"]] = self.declared["name"]
            self.op.waiter.warn(f"{name} goes on deleting it, which only an administrator of Rancher can watch.")
        elif any(config["metadata"]["name"] == self.op.memo["id"] for config in configs):
            raise NotYet(f"{name} to delete the cluster")

    def observe(self, live: Json) -> Json:
        self.op.memo["id"] = live["id"]
        config = writing.in_force(self._cloud, live)
        return super().observe(live) | {
            self._argument: self._cloud.from_wire(config) if config else None,
            "cloud_credential_id": config.get(self._cloud.credential_field),
        }

    def pending(self, live: Json) -> str | None:
        is_resumed = self.op.state.unfinished or (self.op.is_new and not self.declared.get("adopt"))
        is_edited = self.stored and any(
            self.resource.arguments[name].changes(self.stored, self.declared)
            for name in (self._argument, "cloud_credential_id")
        )
        if not (self._has_written or is_resumed or is_edited):
            return None
        if reason := self._operator_progress(live):
            return reason
        is_up = condition(live.get("conditions"), "Ready").get("status") == "True"
        is_done = is_up or not self.op.is_new or _awaits_the_user(live)
        return None if is_done else f"Rancher's agent to connect ({progress(live)})"

    def _operator_progress(self, live: Json) -> str | None:
        """Until the operator has taken up an edit, the conditions are those from before it."""
        provisioned, updated = (condition(live.get("conditions"), each) for each in ("Provisioned", "Updated"))
        name, failure = self._argument.upper(), _failure(live)
        if self._failing.outlasted_by(failure):
            raise Failed(f"{name} reports: {failure}. Rancher keeps trying; mend that, and run `pulumi up`.")
        if failure or provisioned.get("status") != "True" or self._is_unread(live):
            return f"{name} ({failure or provisioned.get('message') or 'provisioning'})"
        if _awaits_the_user(live):  # Rancher reports no more until it can reach the cluster.
            return None
        asked, applied = (_without_zeros(each.get(self._cloud.field)) for each in (live, live.get("appliedSpec") or {}))
        return None if updated.get("status") == "True" and asked == applied else f"{name} (updating)"

    def _is_unread(self, live: Json) -> bool:
        """Whether it is a registered cluster of which Rancher does not yet know the groups."""
        return bool(dig(live, self._cloud.field, "imported")) and not writing.upstream(self._cloud, live)

    def _checked_settings(self, live: Json, edit: Edit) -> Json:
        cloud, before = self._cloud, edit.before[self._argument]
        after, declared = edit.after[self._argument], self.declared[self._argument]
        if self.op.state.unfinished and _failure(live):  # What the cloud has refused can be taken back.
            cloud.check_upgrade(cloud.from_wire(writing.upstream(cloud, live) or {}), after)
        else:
            cloud.check_upgrade(before, after)
            self._refuse_lower_patch(declared)
            after = writing.without_respellings(cloud, before, after)
        after = writing.with_whole_groups(cloud, before, after, declared)
        cloud.check_edit(before, after, is_live=True)
        old, new = (writing.by_name(each.get(cloud.groups_key)) for each in (before, after))
        with naming(cloud):
            if old and old != new:
                cloud.check_whole(after)
            for name in old.keys() & new:
                cloud.check_group_edit(old[name], new[name], after, live.get(f"{self._argument}Status") or {})
        return after

    def _refuse_lower_patch(self, declared: Json) -> None:
        """Lower than the cloud's is normal, since that patches itself. Lower than the program's last is a mistake."""
        old, new = dig(self.stored, self._argument, "kubernetes_version"), declared.get("kubernetes_version")
        if old and new and new.count(".") > 1 and is_older(new, old):
            raise InputError(
                f"`{self._argument}.kubernetes_version` cannot go back from {old} to {new}; undo the edit."
            )

    def _check_credential(self) -> None:
        """Rancher accepts another cloud's, and leaves the operator to fail."""
        id_ = self.declared["cloud_credential_id"]
        credential = self.api.get(path("v3", "cloudcredentials", id_))
        if not credential or credential.get(f"{self._cloud.driver}credentialConfig") is None:
            problem = "is for another cloud" if credential else "does not exist"
            raise InputError(
                f'`cloud_credential_id`: {id_} {problem}; give a CloudCredential with `driver="{self._cloud.driver}"`.'
            )


def _failure(live: Json) -> str | None:
    states = (condition(live.get("conditions"), each) for each in ("Provisioned", "Updated"))
    return next(
        ((each.get("message") or "it failed").rstrip(".") for each in states if each.get("status") == "False"), None
    )


def _awaits_the_user(live: Json) -> bool:
    """Rancher cannot deploy its agent to a private cluster, nor to one with no nodes."""
    waiting = condition(live.get("conditions"), "Waiting")
    return waiting.get("status") != "True" and any(each in waiting.get("message", "") for each in _AWAITS_THE_USER)


def _without_zeros(config: Any) -> Any:
    """What was applied has been through Go's types, which add some zeros and drop others."""
    if isinstance(config, list):
        return list(map(_without_zeros, config))
    if not isinstance(config, dict):
        return config
    members = {key: _without_zeros(item) for key, item in config.items() if not str(item).startswith("/v3/schemas/")}
    return {key: item for key, item in members.items() if item}
