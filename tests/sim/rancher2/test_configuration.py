"""Settings, features and the plainer management types."""

import pytest

from tests.sim.rancher2.wire import Wire


def test_an_empty_value_resets_a_setting(admin: Wire) -> None:
    assert admin.put("/v3/settings/ui-pl", value="acme")["source"] == "db"
    reset = admin.put("/v3/settings/ui-pl", value="")
    assert (reset["value"], reset["source"]) == ("rancher", "default")


@pytest.mark.parametrize(("version", "statuses"), [("v2.8.5", [404, 200]), ("v2.12.3", [200, 404])])
def test_settings_come_and_go_with_releases(admin: Wire, statuses: list[int]) -> None:
    assert [admin.status("GET", f"/v3/settings/{name}") for name in ("agent-tls-mode", "telemetry-opt")] == statuses


def test_a_feature_takes_only_a_boolean_and_only_if_unlocked(admin: Wire) -> None:
    assert admin.put("/v3/features/harvester", value=False)["value"] is False
    assert admin.status("PUT", "/v3/features/harvester", {"value": "yes"}) == 422
    assert admin.status("PUT", "/v3/features/multi-cluster-management", {"value": False}) == 422
    assert admin.status("DELETE", "/v3/features/harvester") == 405


def test_a_pod_security_template_in_use_cannot_be_deleted(admin: Wire) -> None:
    configuration = {"defaults": {"enforce": "baseline"}}
    template = admin.post("/v3/podsecurityadmissionconfigurationtemplates", name="ours", configuration=configuration)
    cluster = admin.post("/v3/clusters", name="edge", defaultPodSecurityAdmissionConfigurationTemplateName="ours")
    assert admin.status("DELETE", template["links"]["self"]) == 400
    admin.ok("DELETE", cluster["links"]["self"])
    assert admin.status("DELETE", template["links"]["self"]) == 204


def test_a_node_driver_drops_unknown_fields_and_follows_its_switch(admin: Wire) -> None:
    driver = admin.post("/v3/nodedrivers", name="acme", url="https://drivers.example.test/acme", colour="red")
    assert (driver["state"], "colour" in driver) == ("inactive", False)
    assert admin.put(driver["links"]["self"], active=True)["state"] == "active"


def test_v3_guards_cluster_drivers(admin: Wire) -> None:
    driver = admin.post("/v3/kontainerdrivers", name="acme", url="https://drivers.example.test/acme", builtIn=True)
    assert (driver["name"], driver["state"]) == ("acme", "inactive")
    admin.ok("POST", driver["actions"]["activate"])
    assert admin.get(driver["links"]["self"])["state"] == "active"
    assert admin.status("POST", "/v3/kontainerdrivers", {"url": driver["url"]}) == 409
    assert admin.status("DELETE", driver["links"]["self"]) == 405


def test_a_fleet_workspace_brings_its_namespace(admin: Wire) -> None:
    workspace = admin.post("/v3/fleetworkspaces", name="edge")
    assert admin.status("GET", "/api/v1/namespaces/edge") == 200
    admin.ok("DELETE", workspace["links"]["self"])
    assert admin.status("GET", "/api/v1/namespaces/edge") == 404
