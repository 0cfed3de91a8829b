"""Among the objects of one file: which are made first, and which `wait_for` is about."""

from collections.abc import Sequence

from ...schema.trees import Json, dig

CRD = ("apiextensions.k8s.io", "CustomResourceDefinition")
NAMESPACE = ("", "Namespace")

_GROUNDWORK = {
    *("ServiceAccount", "Role", "ClusterRole", "ConfigMap", "Secret", "Service", "NetworkPolicy"),
    *("ResourceQuota", "LimitRange", "PriorityClass", "RuntimeClass", "IngressClass", "StorageClass"),
    "PersistentVolume",
}
_GRANTS_AND_CLAIMS = {"RoleBinding", "ClusterRoleBinding", "PersistentVolumeClaim"}
_INTERCEPTORS = {"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "APIService"}
"""These fail other requests for as long as the workload behind them is not there."""

_CONDITIONS = {
    "APIService": ("available",),
    "CustomResourceDefinition": ("established", "namesaccepted"),
    "Deployment": ("available", "progressing"),
    "HorizontalPodAutoscaler": ("abletoscale", "scalingactive", "scalinglimited"),
    "Job": ("complete", "failed", "suspended"),
    "Pod": ("ready", "containersready", "initialized", "podscheduled"),
    "PodDisruptionBudget": ("disruptionallowed",),
}


def type_of(manifest: Json) -> tuple[str, str]:
    """Its group and kind."""
    return manifest["apiVersion"].rpartition("/")[0], manifest["kind"]


def stages(objects: Sequence[Json]) -> list[int]:
    """A number for each. An object is made after those with a lower one, and deleted before them."""
    crds = [each.get("spec") for each in objects if type_of(each) == CRD]
    defined = [(dig(spec, "group"), dig(spec, "names", "kind")) for spec in crds]

    def stage(manifest: Json) -> int:
        if type_of(manifest) in defined:
            return 5  # Its controller is likely to be in the file too, and has to outlast its finalizers.
        if type_of(manifest) in (CRD, NAMESPACE):
            return 0
        kind = manifest["kind"] if _is_built_in(manifest) else None
        return 1 if kind in _GROUNDWORK else 2 if kind in _GRANTS_AND_CLAIMS else 4 if kind in _INTERCEPTORS else 3

    return [stage(each) for each in objects]


def reporting(objects: Sequence[Json], condition: str) -> list[bool]:
    """For each, whether it can report the condition: Kubernetes' own kinds that do, or else the custom resources."""
    type_ = condition.partition("=")[0].lower()
    built_in = [_is_built_in(each) and type_ in _CONDITIONS.get(each["kind"], ()) for each in objects]
    return built_in if any(built_in) else [not _is_built_in(each) for each in objects]


def _is_built_in(manifest: Json) -> bool:
    group = type_of(manifest)[0]
    is_add_on = group in ("gateway.networking.k8s.io", "snapshot.storage.k8s.io", "autoscaling.k8s.io")
    return "." not in group or (group.endswith(".k8s.io") and not is_add_on)
