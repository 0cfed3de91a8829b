"""What a state file chooses and names, what stays in Terraform, and files that are no state."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rancher_components.adopt.terraform import state_file
from rancher_providers.errors import InputError
from rancher_sim.web import Response
from tests.adopt.states import block, state
from tests.adopt.test_rancher2 import add_namespace, in_project, install
from tests.support.admin import Admin
from tests.support.strategies import documents

FROM_STDIN = ("--terraform-state", "-")
FORBIDDEN = Response(403, b'{"kind": "Status", "reason": "Forbidden"}')


def project(sim, name, **more):
    return {"id": Admin.of(sim).post("/v3/projects", {"clusterId": "local", "name": name, **more})["id"]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (b"", "is empty or not whole JSON"),
        (b'resource "rancher2_user" "hunter2" {}', "is empty or not whole JSON"),
        (state(block("rancher2_user.a", {"password": "hunter2"}))[:-9], "is empty or not whole JSON"),
        (b"PK\x03\x04\xff\xfe", "is empty or not whole JSON"),
        (b"[" * 100_000, "is empty or not whole JSON"),
        (b"[]", "is not a Terraform state"),
        (b'{"version": 3, "deployment": {}}', "is not a Terraform state"),
        (b'{"version": 3, "modules": []}', "is a version 3 state"),
        (b'{"version": 3, "backend": {"type": "s3"}, "modules": []}', "only says which backend has the state"),
        (b'{"format_version": "1.0", "values": {}}', "is the output of `show -json`"),
        (b'{"encrypted_data": "x", "encryption_version": "v0"}', "is encrypted"),
        (b'{"version": 4, "resources": [{"mode": "managed"}]}', "has a damaged list of resources"),
        (state(block("rancher2_user.a }\nresource {", {"id": "u-1"})), "has a damaged list of resources"),
        (state(), "has nothing that can be taken from"),
        (state(block("rancher_stack.web", {"id": "1st5"})), "has nothing that can be taken from"),
        (state(block("rancher2_user.a", {"id": "u-other"})), "has nothing that can be taken from"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_file_that_is_no_state_of_this_server_gets_one_sentence(sim, adopt, text, expected):
    done = adopt(sim, *FROM_STDIN, stdin=text, fails=True)
    assert expected in done.err and done.err.count("\n") == 1 and "hunter2" not in done.err
    assert not done.folder.exists()


@given(st.dictionaries(st.sampled_from(["module", "type", "name", "provider", "instances"]), documents))
def test_no_damage_gives_a_traceback(tmp_path_factory, damage):
    (file := tmp_path_factory.getbasetemp() / "damaged").write_bytes(state(block("a.b", {}) | damage))
    try:
        assert all(each.address.endswith("a.b") for each in state_file.read(str(file)))
    except InputError as error:
        assert "damaged" in str(error)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_state_as_powershell_saves_it(sim, adopt, tmp_path, encoding):
    text = json.dumps(json.loads(state(block("rancher2_project.web", project(sim, "web")))), indent=2)
    (file := tmp_path / "pulled.json").write_text(text, encoding=encoding, newline="\r\n")
    assert adopt(sim, "--terraform-state", file).removed == ["rancher2_project.web"]


def test_what_cannot_be_taken_is_listed_and_terraform_keeps_it(sim, adopt):
    old = block("rancher2_project.old", project(sim, "old"))
    old["instances"][0]["deposed"] = "0a1b2c3d"
    text = state(
        block('module.a["x"].rancher2_project.team', ("web", project(sim, "web")), ("gone", {"id": "local:p-gone1"})),
        block('module.a["it\'s"].rancher2_project.team', ("data", project(sim, "data"))),
        block("rancher2_setting.name", {"id": "ui-pl"}, alias=".other"),
        block("rancher2_user.theirs", {"id": "u-other"}, alias=".other"),
        block("rancher2_node_pool.rke1", {"id": "c-1:np-1"}),
        block("rancher2_notifier.mail", {"id": "c-1:n-1"}),
        block("rancher2_namespace.unknown", {"id": "a"}),
        block("rancher2_auth_config_okta.off", {"id": "okta"}),
        block("aws_instance.node", (0, {"id": "i-1"}), (1, {"id": "i-2"})),
        block("rancher2_cluster_sync.local", {"id": "local"}),
        old,
    )
    done = adopt(sim, *FROM_STDIN, stdin=text)
    for expected in (
        "It takes over: 2 Projects.",
        'module.a["x"].rancher2_project.team["gone"]: Rancher does not show it',
        "rancher2_setting.name: its provider, rancher2.other, is for another Rancher",
        "rancher2_node_pool.rke1: it belongs to RKE1",
        "rancher2_notifier.mail: its type has no resource here",
        "rancher2_namespace.unknown: the state does not say which object it is",
        "rancher2_auth_config_okta.off: it is switched off",
        "rancher2_project.old: Terraform has yet to destroy",
        "other providers:\n  aws_instance.node\n",
    ):
        assert expected in done.out
    assert 'Project("a-x-team-web", cluster_id="local", name="web"' in done.flat
    assert done.removed == ["rancher2_cluster_sync.local"]
    assert """state rm 'module.a["x"].rancher2_project.team["web"]'\n""" in (done.folder / "removed.tf").read_text()


def test_what_the_state_only_refers_to_is_looked_up_and_what_it_calls_sensitive_is_hidden(sim, adopt):
    admin, theirs = Admin.of(sim), project(sim, "theirs")
    add_namespace(sim, "shop", **in_project(theirs["id"]))
    user = admin.post("/v3/users", {"username": "ann", "password": "long-enough-password"})
    role = admin.post("/v3/roletemplates", {"name": "Deployer", "context": "project"})
    grant = {"projectId": theirs["id"], "roleTemplateId": role["id"], "userId": user["id"]}
    binding = admin.post("/v3/projectroletemplatebindings", grant)
    web = block("rancher2_project.web", project(sim, "web", description="hunter2") | {"description": "hunter2"})
    web["instances"][0]["sensitive_attributes"] = [[{"type": "get_attr", "value": "description"}]]
    text = state(web, block("rancher2_project_role_template_binding.ann", {"id": binding["id"]}))
    done = adopt(sim, *FROM_STDIN, stdin=text)
    assert "It takes over: 1 Project, 1 RoleBinding." in done.out and "Left" not in done.out
    assert "project_id=theirs_project.id, role=deployer_role.id, user_id=ann_user.id" in done.flat
    assert done.program.count("Lookup(") == 3 and "hunter2" not in done.program


def test_a_key_that_cannot_read_a_secret_back_takes_the_states_and_never_writes_it(sim, adopt):
    admin = Admin.of(sim)
    fields = {"accessKey": "AKIA", "secretKey": "rotated-hunter2"}
    id_ = admin.post("/v3/cloudcredentials", {"name": "aws", "amazonec2credentialConfig": fields})["id"]
    attributes = {"id": id_, "amazonec2_credential_config": [{"access_key": "AKIA", "secret_key": "stale-hunter2"}]}
    text = state(block("rancher2_cloud_credential.aws", attributes))
    assert "ignore_changes" not in adopt(sim, *FROM_STDIN, stdin=text).program

    sim.faults.respond(FORBIDDEN, path="/secrets/cc-", times=None)
    assert 'ignore_changes=["secret_key"]' in adopt(sim, *FROM_STDIN, "--force", stdin=text).flat
    assert "credential aws: Rancher shows its secret only to an administrator" in adopt(sim, "--force").out


def test_a_provider_that_could_be_for_another_rancher_is_never_guessed(sim, adopt):
    text = state(
        block("rancher2_project.web", project(sim, "web")),
        block("rancher2_setting.staging", {"id": "ui-pl"}, alias=".staging"),
        block("rancher2_config_map_v2.qa", {"id": "c-other.default/env", "cluster_id": "c-other"}, alias=".qa"),
    )
    said = adopt(sim, *FROM_STDIN, stdin=text, fails=True).err
    assert "(rancher2, rancher2.staging); name each one that is with --terraform-provider" in said
    assert (
        "did you mean `rancher2`?"
        in adopt(sim, *FROM_STDIN, "--terraform-provider=rancher", stdin=text, fails=True).err
    )
    done = adopt(sim, *FROM_STDIN, "--terraform-provider", "rancher2", stdin=text)
    assert done.removed == ["rancher2_project.web"] and done.out.count("is for another Rancher") == 2


def test_an_apps_flags_and_timeout_come_along_and_its_sensitive_values_do_not(sim, adopt):
    install(sim, "web", values={"image": {"tag": "hunter2"}, "debug": True})
    attributes = {"id": "local.apps/web", "values": '"image":\n  "tag": "hunter2"\n', "cleanup_on_fail": True}
    app = block("rancher2_app_v2.web", attributes | {"timeouts": {"create": None, "update": "1h5m"}})
    app["instances"][0]["sensitive_attributes"] = [[{"type": "get_attr", "value": "values"}]]
    done = adopt(sim, *FROM_STDIN, stdin=state(app))
    assert "hunter2" not in done.program and '"debug": True' in done.flat
    assert "cleanup_on_fail=True, timeout=3900" in done.flat
