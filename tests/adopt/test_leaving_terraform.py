"""An estate that the real Terraform provider built moves in from its state, and Terraform lets go of it."""

import json
import re
import shutil

from rancher_components import __all__ as exported
from tests.adopt import estate
from tests.adopt.moving import assert_no_plain_secret, everything, move_in, settle, writes
from tests.support.admin import Admin

STAYS = """
resource "rancher2_token" "ci" {
  description = "CI"
  ttl         = 2592000
}
resource "rancher2_custom_user_token" "robot" {
  username    = "robot-0"
  password    = "robot-0-hunter2-long-enough"
  description = "Deploys"
  ttl         = 2592000
}
"""


def test_an_estate_of_every_kind(sim, tmp_path):
    tofu, admin = estate.build(sim, tmp_path / "terraform"), Admin.of(sim)
    admin.post("/v3/projects", {"clusterId": "local", "name": "made-by-hand"})
    (ann,) = admin.list("/v3/users?username=ann")
    admin.post(f"/v3/users/{ann['id']}?action=setpassword", {"newPassword": "one-that-ann-chose"})
    credentials = {"RANCHER_TOKEN_KEY": sim.admin_token(), "RANCHER_CA_CERTS": sim.ca_certs}
    pulled = tofu.run("state pull").stdout
    settle(sim)
    before, _ = everything(sim)

    stack, report = move_in(sim, tmp_path, credentials, "--terraform-state", "-", stdin=pulled)
    program = (stack.directory / "__main__.py").read_text()
    left = re.findall(r"^  ([\w.]+)(?::|$)", report.partition("Left in Terraform")[2].partition("Next")[0], re.M)
    assert left == ["rancher2_custom_user_token.robot", "rancher2_token.ci", "terraform_data.release"]
    assert "made-by-hand" not in program
    assert not re.findall(r'"(?:c-m-\w+|c-\w{5}|\S+:p-\w{5}|u-\w{5}|[gr][rt]-\w{5}|cattle-global-data:\S+)"', program)

    up = stack.up()
    taken = {name for name in up.changes if name.partition(":")[0] in exported and "Lookup:" not in name}
    blocks = [each for each in json.loads(pulled)["resources"] if each["mode"] == "managed"]
    waits_or_stays = ("rancher2_cluster_sync", "rancher2_token", "rancher2_custom_user_token", "terraform_data")
    objects = sum(len(each["instances"]) for each in blocks if each["type"] not in waits_or_stays)
    assert len(taken - {"Provider:rancher"}) == len(writes(sim)) == objects
    assert {"Namespace:team-r-d-zurich-lab-namespace-research", "User:robot-1", "RoleBinding:ann-cluster"} <= taken
    after, marked = everything(sim)
    assert after == before and len(marked) >= objects
    assert sim.rancher.password("ann") == "one-that-ann-chose"
    assert stack.preview("--expect-no-changes").changes == {}
    assert stack.preview("--refresh", "--expect-no-changes").changes == {}
    assert_no_plain_secret(stack, report, up.output)
    protected = {name.partition(":")[0] for name, each in stack.resources().items() if each.get("protect")}
    assert protected >= {"Cluster", "Project", "Namespace", "App", "Secret"} and "RoleBinding" not in protected

    for file in tofu.directory.glob("*.tf"):
        if file.name != "main.tf":
            file.unlink()
    (tofu.directory / "stays.tf").write_text(STAYS)
    shutil.copy(stack.directory / "removed.tf", tofu.directory)
    assert "0 added, 0 changed, 0 destroyed" in tofu.apply().stdout
    assert everything(sim)[0].items() >= before.items()
    assert tofu.plan().returncode == 0
    assert [each for each in tofu.run("state list").stdout.split() if not each.startswith("data.")] == left

    team = "/v3/projectroletemplatebindings?groupPrincipalId=github_team://42"
    assert admin.list(team)
    without, count = re.subn(r'(?s)rancher\.RoleBinding\(\n    "team",.*?\n\)\n', "", program)
    (stack.directory / "__main__.py").write_text(without)
    assert count == 1 and stack.up().changes == {"RoleBinding:team": "delete"}
    assert admin.list(team) == []
