"""Which object in Rancher each of Terraform's resource types stands for."""

from collections.abc import Callable

import rancher_components as rancher
from rancher_providers.rancher2.clusters.pools import ConfigId
from rancher_providers.schema.trees import Json
from rancher_providers.sdk.resource import Resource

from ... import cattle

Key = tuple[type[Resource], str]
"""A resource, and the id by which its reader knows an object."""

PREFIXES = {"rancher": "rancher2_", "cattle": "rancher_"}

NO_OBJECT = {"rancher2_cluster_sync"}
"""Terraform can forget these, since they only wait."""

_TOKEN = "Rancher shows a token's secret only once, so declare a new `Token`, switch to it, and destroy this one"
_RKE1 = "it belongs to RKE1, which has no resource here"
CANNOT_MOVE = {
    "rancher2_bootstrap": "the server is bootstrapped, and the program signs in with a key; keep the admin's password",
    "rancher2_cluster_sync": "nothing else of its provider is on this Rancher",
    "rancher2_token": _TOKEN,
    "rancher2_custom_user_token": _TOKEN,
    "rancher_registration_token": "Rancher cannot mark one, so declare a new `RegistrationToken` and destroy this one",
    **{f"rancher2_{name}": _RKE1 for name in ("node_pool", "node_template", "cluster_template", "etcd_backup")},
}


def _id(attributes: Json) -> str:
    return str(attributes["id"])


def _in_cluster(attributes: Json) -> str:
    """Terraform's id is `<cluster>.<namespace>/<name>`, or `<cluster>.<name>`."""
    return _id(attributes).replace(".", "/", 1)


def _cluster_of(attributes: Json) -> str:
    return str(attributes["project_id"]).partition(":")[0]


def _in_project(attributes: Json) -> str:
    if namespace := attributes.get("namespace_id"):
        return f"{_cluster_of(attributes)}/{namespace}/{attributes['name']}"
    return f"{attributes['project_id']}/{attributes['name']}"


def _machine_config(attributes: Json) -> str:
    workspace, _, name = _id(attributes).partition("/")
    return str(ConfigId(workspace, attributes["kind"].removesuffix("Config").lower(), name))


_TYPES: dict[str, tuple[type[Resource], Callable[[Json], str]]] = {
    "rancher2_app_v2": (rancher.App, _in_cluster),
    "rancher2_auth_config": (rancher.AuthConfig, _id),
    "rancher2_catalog_v2": (rancher.Catalog, _in_cluster),
    "rancher2_certificate": (rancher.Secret, _in_project),
    "rancher2_cloud_credential": (rancher.CloudCredential, _id),
    "rancher2_cluster": (rancher.Cluster, _id),
    "rancher2_cluster_driver": (rancher.ClusterDriver, _id),
    "rancher2_cluster_proxy_config_v2": (rancher.ClusterProxyConfig, _id),
    "rancher2_cluster_role_template_binding": (rancher.RoleBinding, lambda each: f"cluster/{each['id']}"),
    "rancher2_cluster_v2": (rancher.Cluster, lambda each: str(each["cluster_v1_id"])),
    "rancher2_config_map_v2": (rancher.ConfigMap, _in_cluster),
    "rancher2_feature": (rancher.Feature, _id),
    "rancher2_global_role": (rancher.GlobalRole, _id),
    "rancher2_global_role_binding": (rancher.RoleBinding, lambda each: f"global/{each['id']}"),
    "rancher2_machine_config_v2": (rancher.MachineConfig, _machine_config),
    "rancher2_namespace": (rancher.Namespace, lambda each: f"{_cluster_of(each)}/{each['id']}"),
    "rancher2_node_driver": (rancher.NodeDriver, _id),
    "rancher2_oidc_client": (rancher.OidcClient, _id),
    "rancher2_pod_security_admission_configuration_template": (rancher.PodSecurityAdmissionTemplate, _id),
    "rancher2_project": (rancher.Project, _id),
    "rancher2_project_role_template_binding": (rancher.RoleBinding, lambda each: f"project/{each['id']}"),
    "rancher2_registry": (rancher.Secret, _in_project),
    "rancher2_role_template": (rancher.RoleTemplate, _id),
    "rancher2_secret": (rancher.Secret, _in_project),
    "rancher2_secret_v2": (rancher.Secret, _in_cluster),
    "rancher2_setting": (rancher.Setting, _id),
    "rancher2_storage_class_v2": (rancher.StorageClass, _in_cluster),
    "rancher2_user": (rancher.User, _id),
    "rancher_certificate": (cattle.Certificate, _id),
    "rancher_environment": (cattle.Environment, _id),
    "rancher_host": (cattle.Host, _id),
    "rancher_registry": (cattle.Registry, _id),
    "rancher_registry_credential": (cattle.Registry, lambda each: str(each["registry_id"])),
    "rancher_secret": (cattle.Secret, _id),
    "rancher_stack": (cattle.Stack, _id),
    "rancher_volume": (cattle.Volume, _id),
}


def key_of(type_: str, attributes: Json) -> Key | None:
    """None for a type that has no resource here. Raises `KeyError` for attributes that do not identify an object."""
    mapped = _TYPES.get("rancher2_auth_config" if type_.startswith("rancher2_auth_config_") else type_)
    return (mapped[0], mapped[1](attributes)) if mapped else None
