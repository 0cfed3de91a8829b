"""What makes Rancher copy a project-wide secret into the project's namespaces."""

from ...lifecycle.edits import Edit
from ...lifecycle.operation import Operation
from ...schema.trees import Json, patched
from ..api.kube import MERGE_PATCH, kube_path
from ..api.norman import NormanKind

_LABEL = "management.cattle.io/project-scoped-secret"
_SEEN_BY_OLDER_RANCHER = "lifecycle.cattle.io/create.secretsController_"


class CopiedKind(NormanKind):
    """From 2.12 a secret without the label is not copied until one of the namespaces happens to change."""

    @classmethod
    def may_hide_fault(cls, op: Operation) -> bool:
        return "is_copied" not in op.memo

    def post(self, body: Json) -> Json:
        return super().post(patched(body, self._label()))

    def update(self, live: Json, edit: Edit) -> Json:
        return super().update(self.repaired(live, edit), edit)

    def repaired(self, live: Json, edit: Edit) -> Json:
        """An update through `/v3` ignores Rancher's own labels."""
        if _is_copied(live) or not (edit.repair or edit.names):
            return live
        target = "/k8s/clusters/local" + kube_path("v1", "secrets", *live["id"].split(":"))
        self.api.request("PATCH", target, {"metadata": self._label()}, headers=MERGE_PATCH)
        labelled: Json = patched(live, self._label())
        return labelled

    def fault(self, live: Json) -> str | None:
        """An adopted one stays as it was, until its first edit or until Rancher labels it."""
        if _is_copied(live):
            self.op.memo["is_copied"] = True
            return None
        return None if self.declared.get("adopt") else "it has not reached the project's namespaces"

    def _label(self) -> Json:
        return {"labels": {_LABEL: self.declared["project_id"].partition(":")[2]}}


def _is_copied(secret: Json) -> bool:
    keys = [*(secret.get("labels") or {}), *(secret.get("annotations") or {})]
    return any(key == _LABEL or key.startswith(_SEEN_BY_OLDER_RANCHER) for key in keys)
