"""A Rancher in use, filled over raw HTTP. Each cluster is the same."""

from rancher_sim import Simulator
from tests.support.admin import Admin, eventually

TEAMS = 9
PER_CLUSTER = 1 + TEAMS * 11
"""The cluster; and for each team a project, a user, two bindings, two namespaces with a secret and a config map each,
and an app."""


def fill(sim: Simulator, clusters: int) -> None:
    admin = Admin.of(sim)
    for number in range(clusters):
        id_ = admin.post("/v3/clusters", {"name": f"site-{number}"})["id"]
        sim.rancher.connect_agent(id_)
        eventually(lambda id_=id_: admin.get(f"/v3/clusters/{id_}")["state"] == "active")
        for team in range(TEAMS):
            _add_team(admin, id_, f"team-{team}")


def _add_team(admin: Admin, cluster_id: str, name: str) -> None:
    project = admin.post("/v3/projects", {"clusterId": cluster_id, "name": name})["id"]
    user = admin.post("/v3/users", {"username": f"{cluster_id}-{name}", "password": "long-enough-password"})["id"]
    for grant in ({"userId": user}, {"groupPrincipalId": f"github_team://{name}"}):
        admin.post(
            "/v3/projectroletemplatebindings", {"projectId": project, "roleTemplateId": "project-member"} | grant
        )
    kube = f"/k8s/clusters/{cluster_id}"
    for namespace in (name, f"{name}-jobs"):
        metadata = {"name": namespace, "annotations": {"field.cattle.io/projectId": project}}
        admin.post(f"{kube}/api/v1/namespaces", {"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
        for kind, data in (("Secret", {"token": "c2VjcmV0"}), ("ConfigMap", {"level": "info"})):
            manifest = {"apiVersion": "v1", "kind": kind, "metadata": {"name": "settings"}, "data": data}
            admin.post(f"{kube}/api/v1/namespaces/{namespace}/{kind.lower()}s", manifest)
    chart = {"chartName": "hello", "version": "1.0.0", "releaseName": name, "values": {"replicas": 2}}
    install = f"{kube}/v1/catalog.cattle.io.clusterrepos/rancher-charts?action=install"
    admin.post(install, {"namespace": name, "charts": [chart]})
