"""The sweeps prove no more than the census notices."""

import pytest

from rancher_sim import Simulator, Timing
from tests.faults.steering import census
from tests.support.admin import Admin

NAMESPACES = "/k8s/clusters/local/api/v1/namespaces"
MARK = "pulumi:tests/test/web:0123456789ab:01234567"


def rancher2(admin, value, mark, parent):
    projects = {name: admin.post("/v3/projects", {"clusterId": "local", "name": name})["id"] for name in ("a", "b")}
    annotations = {"rancher-components/owner": mark, "field.cattle.io/projectId": projects[parent]}
    admin.post(NAMESPACES, {"metadata": {"name": "web", "annotations": annotations}})
    admin.post(f"{NAMESPACES}/web/secrets", {"metadata": {"name": "web"}, "stringData": {"key": value}})


def rancher1(admin, value, mark, parent):
    environments = {name: admin.post("/v2-beta/projects", {"name": name})["id"] for name in ("a", "b")}
    stack = {"name": "web", "description": f"[{mark}]", "environment": {"KEY": value}}
    admin.post(f"/v2-beta/projects/{environments[parent]}/stacks", stack)


def census_of(generation, value="right", mark=MARK, parent="a"):
    with Simulator(generation, timing=Timing.instant(), initial_password="first-boot") as sim:
        {1: rancher1, 2: rancher2}[generation](Admin.of(sim), value, mark, parent)
        return census(sim)


@pytest.mark.parametrize("generation", [2, 1])
def test_two_runs_that_did_the_same_are_equal(generation):
    assert census_of(generation) == census_of(generation, mark="pulumi:tests/test/web:ba9876543210:76543210")


@pytest.mark.parametrize("generation", [2, 1])
@pytest.mark.parametrize(
    "mistake",
    [{"value": "wrong"}, {"mark": f"{MARK}:adopted"}, {"mark": ""}, {"parent": "b"}],
    ids=["a wrong value", "marked as adopted", "no mark", "a wrong reference"],
)
def test_a_mistake_that_keeps_the_number_of_objects_shows(generation, mistake):
    expected, found = census_of(generation), census_of(generation, **mistake)
    assert found != expected
    assert {kind: len(each) for kind, each in found.items()} == {kind: len(each) for kind, each in expected.items()}
