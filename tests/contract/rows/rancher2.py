"""Rancher 2's clusters, projects, secrets, catalogs and apps."""

import base64

import rancher_components as rancher
from tests.contract.row import Row

LOCAL = "/k8s/clusters/local"
ONE, TWO = (base64.b64encode(text).decode() for text in (b"one", b"two"))


def upgrade_by_hand(admin, path):
    app = admin.get(path)
    chart = app["spec"]["chart"]["metadata"]
    release = {"chartName": chart["name"], "version": chart["version"], "releaseName": app["metadata"]["name"]}
    body = {
        "namespace": app["metadata"]["namespace"],
        "charts": [{**release, "values": {"controller": {"logLevel": 1}}}],
    }
    admin.post(f"{LOCAL}/v1/catalog.cattle.io.clusterrepos/contract-given?action=upgrade", body)


def uninstall_by_hand(admin, path):
    namespace, _, name = path.split("/")[-3:]
    admin.post(f"{LOCAL}/v1/catalog.cattle.io.apps/{namespace}/{name}?action=uninstall")


ROWS = [
    Row(
        "contract-cluster",
        rancher.Cluster,
        lambda given: {"labels": {"tier": "edge", "dropped": "soon"}},
        url=lambda out: f"/v3/clusters/{out['id']}",
        edit={"labels": {"tier": "core"}, "agent_env": {"NO_PROXY": "a.test"}, "spec": {"enableNetworkPolicy": True}},
        edited=lambda live: (
            live["labels"].get("tier") == "core" and "dropped" not in live["labels"] and live["enableNetworkPolicy"]
        ),
        drift=lambda admin, path: admin.put(path, {"name": "contract-cluster", "labels": {"tier": "other"}}),
    ),
    Row(
        "contract-project",
        rancher.Project,
        lambda given: {
            "cluster_id": "local",
            "description": "first",
            "resource_quota": {"pods": 10, "limits_memory": "2Gi"},
            "namespace_default_resource_quota": {"pods": 5, "limits_memory": "1Gi"},
        },
        url=lambda out: f"/v3/projects/{out['id']}",
        edit={"description": "second", "resource_quota": {"pods": 20}, "namespace_default_resource_quota": {"pods": 5}},
        edited=lambda live: live["description"] == "second" and not live["resourceQuota"]["limit"].get("limitsMemory"),
        drift=lambda admin, path: admin.put(path, {"description": "x", "annotations": admin.get(path)["annotations"]}),
    ),
    Row(
        "contract-namespace",
        rancher.Namespace,
        lambda given: {"project_id": given.project.id, "labels": {"team": "web"}, "description": "first"},
        url=lambda out: f"{LOCAL}/api/v1/namespaces/{out['name']}",
        edit={"labels": {"team": "api"}, "description": "second"},
        edited=lambda live: live["metadata"]["labels"].get("team") == "api",
        drift=lambda admin, path: admin.patch(path, {"metadata": {"labels": {"team": None}}}),
        replacement={"name": "contract-namespace-2"},
    ),
    Row(
        "contract-project-secret",
        rancher.Secret,
        lambda given: {"project_id": given.project.id, "data": {"key": "one", "dropped": "soon"}, "description": "a"},
        url=lambda out: f"/v3/project/{out['project_id']}/secrets/{out['id']}",
        edit={"data": {"key": "two"}},
        edited=lambda live: live["data"] == {"key": TWO},
        drift=lambda admin, path: admin.put(path, {"data": {"key": ONE}}),
        replacement={"name": "contract-project-secret-2"},
    ),
    Row(
        "contract-namespaced-secret",
        rancher.Secret,
        lambda given: {"cluster_id": "local", "namespace": given.namespace.name, "data": {"key": "one", "gone": "x"}},
        url=lambda out: f"{LOCAL}/api/v1/namespaces/{out['namespace']}/secrets/{out['name']}",
        edit={"data": {"key": "two"}},
        edited=lambda live: live["data"] == {"key": TWO},
        drift=lambda admin, path: admin.patch(path, {"data": {"key": ONE}}),
        replacement={"type": "example.com/custom"},
    ),
    Row(
        "contract-setting",
        rancher.Setting,
        lambda given: {"name": "ui-pl", "value": "One"},
        url=lambda out: f"/v3/settings/{out['id']}",
        edit={"value": "Two"},
        edited=lambda live: live["value"] == "Two",
        drift=lambda admin, path: admin.put(path, {"value": "Three"}),
        replacement={"name": "contract-custom-setting"},
        remove=lambda admin, path: admin.put(path, {"value": "", "annotations": {}}),
        exists=lambda live: live["customized"],
    ),
    Row(
        "contract-token",
        rancher.Token,
        lambda given: {"description": "contract", "ttl": 3600},
        url=lambda out: f"/v3/tokens/{out['id']}",
        replacement={"rotation": "now"},
    ),
    Row(
        "contract-catalog",
        rancher.Catalog,
        lambda given: {"cluster_id": "local", "url": given.charts},
        url=lambda out: f"{LOCAL}/apis/catalog.cattle.io/v1/clusterrepos/{out['name']}",
        edit={"refresh_interval": 7200, "enabled": True, "exponential_backoff_max_retries": 3},
        edited=lambda live: live["spec"].get("refreshInterval") == 7200,
        drift=lambda admin, path: admin.patch(path, {"spec": {"refreshInterval": 600}}),
        replacement={"name": "contract-catalog-2"},
    ),
    Row(
        "contract-app",
        rancher.App,
        lambda given: {
            "cluster_id": "local",
            "catalog": given.make(rancher.Catalog, "contract-given", cluster_id="local", url=given.charts).name,
            "chart": "csi-driver-nfs",
            "namespace": given.namespace.name,
            "values": "controller:\n  logLevel: 2\n",
            "wait": False,
            "cleanup_on_fail": True,
            "annotations": {"example.com/team": "web"},
        },
        url=lambda out: f"{LOCAL}/apis/catalog.cattle.io/v1/namespaces/{out['namespace']}/apps/{out['name']}",
        edit={"values": {"controller": {"logLevel": 3}}},
        edited=lambda live: live["spec"]["version"] % 2 == 0,  # Install, ours, by hand, ours.
        drift=upgrade_by_hand,
        replacement={"name": "contract-app-2"},
        remove=uninstall_by_hand,
    ),
]
