"""Whether a namespace has got its quota. Kubernetes accepts one that its project has no room for."""

import json

from ...client.http import path
from ...errors import Failed
from ...lifecycle.waiting import Grace
from ...schema.quantities import QUANTITY
from ...schema.trees import Json, dig
from ..api.kube import ClusterApi, kube_path
from .project import QUOTA, project_of

OWN_QUOTA = "field.cattle.io/resourceQuota"
ROOM_SECONDS = 15
"""How long to allow for another namespace in the same run to give up some of its share."""

_KEPT_BY_RANCHER = {"labelSelector": "resourcequota.management.cattle.io/default-resource-quota=true"}


class NamespaceQuota:
    def __init__(self, kube: ClusterApi) -> None:
        self._kube = kube
        self._projects: dict[str, Json | None] = {}
        self._room = Grace(kube.waiter, ROOM_SECONDS)

    def project(self, project_id: str) -> Json | None:
        if project_id not in self._projects:
            self._projects[project_id] = self._kube.rancher.get(path("v3", "projects", project_id))
        return self._projects[project_id]

    def pending(self, namespace: Json) -> str | None:
        """Rancher's verdict can be left over from an earlier quota, so only the ResourceQuota proves success."""
        project = self.project(project_of(namespace)) if project_of(namespace) else None
        if not (default := default_quota(project)):
            return None
        own = QUOTA.from_wire(json_note(namespace, OWN_QUOTA))
        wanted = _as_hard({key: own.get(key, value) for key, value in default.items()})
        target = kube_path("v1", "resourcequotas", namespace["metadata"]["name"])
        for quota in self._kube.json("GET", target, params=_KEPT_BY_RANCHER)["items"]:
            if all(QUANTITY.same(dig(quota, "spec", "hard", key), value) for key, value in wanted.items()):
                return None
        conditions = {each["Type"]: each for each in json_note(namespace, "cattle.io/status").get("Conditions") or []}
        if not (problem := dig(conditions, "ResourceQuotaValidated", "Message")):
            return "Rancher to apply the quota"
        if self._room.over():
            raise Failed(f"{problem}; raise the project's `resource_quota`, or give its namespaces smaller shares.")
        return f"room in the project's quota ({problem})"


def default_quota(project: Json | None) -> Json:
    return QUOTA.from_wire(dig(project, "namespaceDefaultResourceQuota") or {})


def json_note(namespace: Json, annotation: str) -> Json:
    """An annotation that holds JSON. Anyone can write one, so anything else counts as nothing."""
    try:
        value = json.loads(dig(namespace, "metadata", "annotations", annotation) or "")
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def _as_hard(limits: Json) -> Json:
    """In Kubernetes' names: `config_maps` is `configmaps`, and `services_node_ports` is `services.nodeports`."""
    hard = dict(limits.pop("extended", {}))
    for key, value in limits.items():
        is_dotted = key.startswith(("requests_", "limits_", "services_"))
        hard[key.replace("_", ".", int(is_dotted)).replace("_", "")] = value
    return hard
