"""What a person does in Rancher's UI."""

from tests.support.admin import eventually

HELLO = {"cluster_id": "local", "chart": "hello", "namespace": "apps"}
IN_DEFAULT = {"cluster_id": "local", "namespace": "default"}
CLUSTERS = "clusters.provisioning.cattle.io"


def deploy(sim, admin, version, values):
    before = len(sim.rancher.releases("apps", "hello"))
    chart = {"chartName": "hello", "version": version, "releaseName": "hello", "resetValues": True, "values": values}
    body = {"namespace": "apps", "charts": [chart]}
    admin.post("/v1/catalog.cattle.io.clusterrepos/rancher-charts?action=upgrade", body)
    eventually(lambda: len(sim.rancher.releases("apps", "hello")) > before and running(sim) == (version, values))


def running(sim):
    """The version and the values of the revision that is deployed."""
    deployed = [each for each in sim.rancher.releases("apps", "hello") if each["info"]["status"] == "deployed"]
    return deployed and (deployed[-1]["chart"]["metadata"]["version"], deployed[-1].get("config", {}))


def pool(name, roles=("worker",), **more):
    return {"name": name, "machine_config_id": "amazonec2/nodes", "roles": list(roles), **more}


def sizes(sim):
    pools = sim.rancher.get(CLUSTERS, "fleet-default/prod")["spec"]["rkeConfig"]["machinePools"]
    return {each["name"]: each.get("quantity") for each in pools}


def scale(sim, **quantities):
    pools = sim.rancher.get(CLUSTERS, "fleet-default/prod")["spec"]["rkeConfig"]["machinePools"]
    pools = [each | ({"quantity": quantities[each["name"]]} if each["name"] in quantities else {}) for each in pools]
    sim.rancher.patch(CLUSTERS, "fleet-default/prod", {"spec": {"rkeConfig": {"machinePools": pools}}})
