"""What Rancher's UI tells a chart about its cluster, under `global.cattle`. The server adds none of it."""

import contextlib

from ...client.http import path
from ...errors import NotYet
from ...schema.trees import Json, dig
from ..api.kube import ClusterApi
from .app_namespace import system_project_id


def of(kube: ClusterApi) -> Json:
    """Those that are empty are left out."""
    cluster = kube.cluster()
    facts = {
        "clusterId": cluster["id"],
        "clusterName": cluster["name"],
        "url": _setting(kube, "server-url"),
        "systemDefaultRegistry": registry(kube),
        "rkePathPrefix": dig(cluster, "rancherKubernetesEngineConfig", "prefixPath"),
        "rkeWindowsPathPrefix": dig(cluster, "rancherKubernetesEngineConfig", "winPrefixPath"),
        "windows": cluster.get("windowsWorkerCount") and {"enabled": True},
    }
    with contextlib.suppress(NotYet):  # A member of one project cannot see the System project.
        facts["systemProjectId"] = system_project_id(kube).partition(":")[2]
    return {key: value for key, value in facts.items() if value}


def registry(kube: ClusterApi) -> str:
    """The cluster's own, or else the server's."""
    cluster = kube.cluster()
    of_rke1 = dig(cluster, "rancherKubernetesEngineConfig", "privateRegistries") or []
    return str(
        dig(cluster, "importedConfig", "privateRegistryURL")
        or next((each.get("url") for each in of_rke1 if each.get("isDefault")), None)
        or dig(cluster, "clusterSecrets", "privateRegistryURL")  # Rancher's copy of RKE2's `system-default-registry`.
        or _setting(kube, "system-default-registry")
    )


def _setting(kube: ClusterApi, name: str) -> str:
    url = path("v3", "settings", name)
    return kube.remember(url, lambda: str(kube.rancher.json("GET", url)["value"]))
