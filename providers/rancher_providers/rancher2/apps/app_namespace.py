"""The namespace that an App installs into."""

from ...errors import InputError, NotYet
from ...schema.trees import Json, patched
from ..api.kube import ClusterApi, finalizers_left, kube_path
from ..objects.project import built_in_project, in_project, project_of


def prepare_namespace(kube: ClusterApi, name: str, system: bool) -> None:
    """Rancher makes a missing namespace by itself, but can put only a new one in a project, and slowly."""
    url = kube_path("v1", "namespaces", None, name)
    namespace = kube.get(url)
    if namespace and (blocker := finalizers_left(namespace)):
        raise NotYet(f'the old namespace "{name}" to go: {blocker}')
    if not system:
        return
    system_project = system_project_id(kube)
    if namespace is None:
        manifest: Json = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}
        kube.request("POST", kube_path("v1", "namespaces"), patched(manifest, in_project(system_project)))
    elif not project_of(namespace):
        kube.merge(url, in_project(system_project))
    elif project_of(namespace) != system_project:
        raise InputError(
            f'`system=True` would take the namespace "{name}" from the project {project_of(namespace)}; '
            "move it to System yourself, or use another `namespace`."
        )


def is_system_namespace(kube: ClusterApi, name: str) -> bool:
    return project_of(kube.get(kube_path("v1", "namespaces", None, name)) or {}) == system_project_id(kube)


def system_project_id(kube: ClusterApi) -> str:
    key = ("system project", kube.cluster_id)
    return kube.remember(key, lambda: str(built_in_project(kube.rancher, kube.cluster_id, "system")["id"]))
