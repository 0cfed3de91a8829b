"""The namespace that an App installs into."""

from ...errors import InputError, NotYet
from ...schema.trees import Json, patched
from ..api.kube import ClusterApi, finalizers_left, kube_path
from ..objects.project import built_in_project, existing_project, in_project, project_of


def prepare_namespace(kube: ClusterApi, name: str, args: Json, moved_from: str = "") -> None:
    """Put it in the project that an App's `args` name. It is taken from no project but `moved_from`.

    Rancher makes a missing namespace by itself, but can put only a new one in a project, and slowly.
    """
    url = kube_path("v1", "namespaces", None, name)
    namespace = kube.get(url)
    if namespace and (blocker := finalizers_left(namespace)):
        raise NotYet(f'the old namespace "{name}" to go: {blocker}')
    project = system_project_id(kube) if args.get("system") else args.get("project_id")
    if not project or project == project_of(namespace or {}):
        return
    existing_project(kube.rancher, project)  # Kubernetes would accept any annotation.
    if namespace is None:
        manifest: Json = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}
        kube.request("POST", kube_path("v1", "namespaces"), patched(manifest, in_project(project)))
    elif project_of(namespace) in ("", moved_from):
        kube.merge(url, in_project(project))
    else:
        argument = "system=True" if args.get("system") else "project_id"
        raise InputError(
            f'`{argument}` would take the namespace "{name}" from the project {project_of(namespace)}; '
            "move it yourself, or use another `namespace`."
        )


def project_of_namespace(kube: ClusterApi, name: str) -> str:
    return project_of(kube.get(kube_path("v1", "namespaces", None, name)) or {})


def system_project_id(kube: ClusterApi) -> str:
    key = ("system project", kube.cluster_id)
    return kube.remember(key, lambda: str(built_in_project(kube.rancher, kube.cluster_id, "system")["id"]))
