"""The estate that moving in is tested on is whole, and at rest."""

import json

from rancher_sim import Simulator, Timing
from tests.adopt.estate import build

LEFT_OUT = {"rancher2_bootstrap", "rancher2_node_pool"}


def test_it_has_every_type_and_plans_no_change(tmp_path):
    with Simulator(timing=Timing.instant()) as sim:
        tofu = build(sim, tmp_path)
        plan = tofu.plan()
        assert plan.returncode == 0, plan.stdout
        assert [each for each in sim.requests if each.status == 501] == []

    schemas = json.loads(tofu.run("providers schema", "-json").stdout)["provider_schemas"]
    known = schemas[tofu.PROVIDER_SOURCE]["resource_schemas"].keys()
    resources = json.loads((tmp_path / "terraform.tfstate").read_text())["resources"]
    missing = known - {each["type"] for each in resources if each["mode"] == "managed"}
    other_sign_ins = {name for name in known if "_auth_config_" in name} - {"rancher2_auth_config_github"}
    assert missing == LEFT_OUT | other_sign_ins
