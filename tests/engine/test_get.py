"""`Resource.get` through the CLI. The contract suite reads every kind; this has what they share."""

import pytest

from rancher_sim import Simulator, Timing
from tests.support.admin import Admin

PROGRAM = """
on = pulumi.ResourceOptions(provider=rancher.Provider("rancher", url=p.url, token=p.token, ca_certs=p.ca))
if p.takes_over:
    project = rancher.Project("legacy", cluster_id="local", opts=on.merge(pulumi.ResourceOptions(import_=p.id)))
    pulumi.export("id", project.id.apply(lambda known: f"known as {known}"))
else:
    project = rancher.Project.get("legacy", p.id, on)
    pulumi.export("description", project.description)
    pulumi.export("system", rancher.Cluster.get("local", project.cluster_id, on).system_project_id)
    pulumi.export("default", rancher.Setting.get("default", "password-min-length", on).value)
    pulumi.export("unshown", project.timeout.apply(lambda value: f"known as {value}"))
    pulumi.export("wide", rancher.Secret.get("wide", f"{p.id}:wide", on).name)
    pulumi.export("data", rancher.ConfigMap.get("db", "local/default/db", on).data)
"""
CONFIG_MAPS = "/k8s/clusters/local/api/v1/namespaces/default/configmaps"


@pytest.fixture
def sim():
    with Simulator(timing=Timing.instant()) as started:
        yield started


def test_it_reads_in_every_run_and_never_writes(new_stack, sim):
    admin = Admin.of(sim)
    id_ = admin.post("/v3/projects", {"clusterId": "local", "name": "legacy", "description": "old words"})["id"]
    admin.post(CONFIG_MAPS, {"metadata": {"name": "db"}, "data": {"password": "unmarked-marker"}})
    admin.post(f"/v3/project/{id_}/secrets", {"name": "wide", "projectId": id_, "data": {"a": "Yg=="}})
    stack = new_stack(PROGRAM, url=sim.url, token=sim.admin_token(), ca=sim.ca_certs, id=id_, takes_over=False)
    before = len(sim.requests)

    shown = stack.preview().output
    assert "old words" in shown and "known as None" in shown
    stack.up()
    outputs = stack.outputs()
    assert (outputs["default"], outputs["data"]) == ("12", {"password": "unmarked-marker"})
    assert outputs["system"].startswith("local:p-")
    stack.preview("--expect-no-changes")
    assert "-marker" not in stack.state_text()
    assert {each.method for each in sim.requests[before:]} == {"GET"}

    admin.put(f"/v3/projects/{id_}", {"description": "new words"})
    admin.delete(f"{CONFIG_MAPS}/db")
    stack.refresh()
    assert stack.resources()["Project:legacy"]["outputs"]["description"] == "new words"
    assert "ConfigMap:db" not in stack.resources()
    assert 'Nothing has the id "local/default/db"' in stack.preview(fails=True).output

    stack.set(takes_over=True)
    assert f"known as {id_}" in stack.preview().output  # So what lies in it previews no change.
    stack.up()
    assert stack.resources()["Project:legacy"]["id"] == id_
    assert admin.get(f"/v3/projects/{id_}")["state"] == "active"


def test_an_id_may_come_from_a_resource_that_is_yet_to_be_made(new_stack, sim):
    program = """
on = pulumi.ResourceOptions(provider=rancher.Provider("rancher", url=p.url, token=p.token, ca_certs=p.ca))
made = rancher.Namespace("web", cluster_id="local", opts=on)
pulumi.export("name", rancher.Namespace.get("again", p.id or made.id, on).name)
"""
    stack = new_stack(program, url=sim.url, token=sim.admin_token(), ca=sim.ca_certs, id=None)
    stack.run("up", "--yes")
    assert stack.outputs() == {"name": "web"}
    stack.set(id="web")
    assert "The id must be like `<cluster_id>/<name>`" in stack.preview(fails=True).output
