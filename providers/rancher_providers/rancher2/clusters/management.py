"""The imported form of a `Cluster`, and the base of the hosted one: a management cluster under `/v3`."""

from ...lifecycle import ownership
from ...lifecycle.edits import Edit
from ...lifecycle.operation import Operation
from ...schema.fields import Schema
from ...schema.trees import Json, merge_patch, patched
from ..api.kube import is_in_cluster
from ..api.norman import NormanKind
from .spec import Covered, uncovered
from .workspaces import Workspace, workspace_of

SHARED_ARGUMENTS = ("agent_env", "cluster_agent", "fleet_agent", "spec")
"""Those of the arguments in Rancher's spec that a cluster of any form takes."""


def covered_fields(resource: type[Schema]) -> Covered:
    wired = {resource.arguments[name].wire: name for name in (*SHARED_ARGUMENTS, "name", "description")}
    return {wire.removeprefix("spec."): name for wire, name in wired.items() if wire} | {
        "displayName": "name",
        "fleetWorkspaceName": "fleet_workspace",
        **{name: name for name in ("labels", "annotations")},
        **{f"{name}Config": name for name in ("eks", "aks", "gke")},
    }


class ManagementKind(NormanKind):
    """`/v3` shows the fields of the spec at the top."""

    collection = "clusters"
    in_every_put = ("name",)

    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        self._workspace = Workspace(self.api, workspace_of(self.declared))
        self._sent: Json = (self.stored or self.declared).get("spec", {})

    def body(self) -> Json:
        body = super().body()
        placed = {"fleetWorkspaceName": self.declared.get("fleet_workspace")}
        result: Json = patched(self.declared.get("spec", {}), body.pop("spec", {}) | body | placed)
        return result

    def create(self) -> Json:
        self._workspace.require()
        return super().create()

    def update(self, live: Json, edit: Edit) -> Json:
        patch = self.patch(live, edit)
        return self.write(live, patch) if patch else live

    def write(self, live: Json, patch: Json) -> Json:
        written = self.put(live, patch)
        self._sent = self.declared.get("spec", {})
        return written

    def patch(self, live: Json, edit: Edit) -> Json:
        patch = edit.patch()
        patch |= patch.pop("spec", {})
        if "spec" in edit.names:
            patch |= merge_patch(edit.before["spec"], edit.after.get("spec", {}))
        if "fleet_workspace" in edit.names:
            self._workspace.require()
            patch["fleetWorkspaceName"] = self._workspace.name
        if variables := patch.get("agentEnvVars"):  # Those of others may have a `valueFrom`.
            kept = {(each["name"], each.get("value", "")): each for each in live.get("agentEnvVars") or []}
            patch["agentEnvVars"] = [kept.get((each["name"], each["value"]), each) for each in variables]
        return patch

    def delete(self, live: Json) -> None:
        ownership.refuse_while_needed(self.op, lambda args: is_in_cluster(args, live["id"]))
        super().delete(live)

    def observe(self, live: Json) -> Json:
        return super().observe(live | {"spec": live}) | {
            "fleet_workspace": live.get("fleetWorkspaceName") or workspace_of({}),
            "spec": uncovered(live, covered_fields(self.resource), self._sent, self.op),
        }

    def pending(self, live: Json) -> str | None:
        return None
