"""Kubernetes objects, through Rancher's proxy."""

import rancher_components as rancher
from tests.contract.row import Row

LOCAL = "/k8s/clusters/local"


def account(name, **fields):
    return {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name}, **fields}


ROWS = [
    Row(
        "contract-manifest",
        rancher.Manifest,
        lambda given: {"cluster_id": "local", "manifest": account("contract", imagePullSecrets=[{"name": "pull"}])},
        url=lambda out: f"{LOCAL}/api/v1/namespaces/default/serviceaccounts/{out['name']}",
        edit={"manifest": account("contract", automountServiceAccountToken=True)},
        edited=lambda live: live.get("automountServiceAccountToken") and "imagePullSecrets" not in live,
        drift=lambda admin, path: admin.patch(path, {"automountServiceAccountToken": False}),
        replacement={"manifest": account("contract-2")},
    ),
    Row(
        "contract-config-map",
        rancher.ConfigMap,
        lambda given: {"cluster_id": "local", "namespace": given.namespace.name, "data": {"key": "one", "gone": "x"}},
        url=lambda out: f"{LOCAL}/api/v1/namespaces/{out['namespace']}/configmaps/{out['name']}",
        edit={"data": {"key": "two"}},
        edited=lambda live: live["data"] == {"key": "two"},
        drift=lambda admin, path: admin.patch(path, {"data": {"key": "three"}}),
        replacement={"name": "contract-config-map-2"},
    ),
    Row(
        "contract-storage-class",
        rancher.StorageClass,
        lambda given: {"cluster_id": "local", "provisioner": "nfs.csi.k8s.io", "parameters": {"share": "/one"}},
        url=lambda out: f"{LOCAL}/apis/storage.k8s.io/v1/storageclasses/{out['name']}",
        edit={"mount_options": ["hard"]},
        edited=lambda live: live.get("mountOptions") == ["hard"],
        drift=lambda admin, path: admin.patch(path, {"mountOptions": ["soft"]}),
        replacement={"parameters": {"share": "/two"}},
    ),
]
