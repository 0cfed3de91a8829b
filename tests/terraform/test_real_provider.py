"""A client that we did not write must work on the simulator: OpenTofu with terraform-provider-rancher2."""

import base64
import shutil
from pathlib import Path

from rancher_sim import Simulator
from tests.support.tofu import Tofu


def names(sim: Simulator, kind: str) -> set[str]:
    return {obj["metadata"]["name"] for obj in sim.rancher.objects(kind)}


def test_apply_change_and_destroy(rancher_sim: Simulator, tmp_path: Path) -> None:
    sim, rancher = rancher_sim, rancher_sim.rancher
    assert sim.ca_certs and sim.initial_password
    shutil.copy(Path(__file__).with_name("main.tf"), tmp_path)
    tofu = Tofu(
        tmp_path, variables={"url": sim.url, "ca_certs": sim.ca_certs, "initial_password": sim.initial_password}
    )
    tofu.init()
    # The provider does not retry a write that the webhook is not yet there to admit.
    sim.finish_startup()

    tofu.apply()
    project_id = tofu.outputs()["project_id"]
    assert rancher.password() == "chosen-by-terraform"
    assert (namespace := rancher.get("namespaces", "web"))
    assert namespace["metadata"]["annotations"]["field.cattle.io/projectId"] == project_id
    assert names(sim, "apps") == {"nfs", "rancher-monitoring", "rancher-monitoring-crd"}
    assert rancher.releases("web", "nfs")[-1]["config"]["controller"] == {"replicas": 2}
    plan = tofu.plan()
    assert plan.returncode == 0, plan.stdout

    changes = ("-var=edition=second", "-var=chart_version=4.11.0")
    tofu.apply(*changes)
    assert (project := rancher.get("projects", project_id))
    assert project["spec"]["description"] == "second"
    assert (secret := rancher.get("secrets", "web/login"))
    assert base64.b64decode(secret["data"]["password"]) == b"second"
    assert [each["chart"]["metadata"]["version"] for each in rancher.releases("web", "nfs")] == ["4.10.0", "4.11.0"]

    tofu.destroy(*changes)
    assert rancher.get("projects", project_id) is None
    assert "web" not in names(sim, "namespaces")
    assert "charts" not in names(sim, "clusterrepos")
    assert names(sim, "apps") == {"rancher-monitoring-crd"}
    assert [each for each in sim.requests if each.status == 501] == []
