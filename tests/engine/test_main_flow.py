"""The design's program, from before the server exists to after `destroy`. The tests share one stack, in order."""

import base64
import json

import pytest

from rancher_sim import Simulator
from tests.support.admin import Admin
from tests.support.pulumi_cli import Stack

PROGRAM = """
from rancher_providers.generated import GeneratedPassword

def later(name, value):
    '''As if another resource made it: unknown until that resource exists.'''
    return GeneratedPassword(name).id.apply(lambda _: value)

admin = rancher.Bootstrap(
    "admin", url=later("server", p.url + "/dashboard/"), ca_certs=p.ca_certs, initial_password=p.initial_password,
    password=later(p.password_source, p.password), token_rotation=p.rotation,
)
on_rancher = pulumi.ResourceOptions(provider=admin.provider)

edge = rancher.Cluster("edge", labels={"tier": p.tier}, opts=on_rancher)
rancher.Secret("pull", project_id=edge.system_project_id, data={"key": p.secret}, opts=on_rancher)

web = rancher.Project("web", cluster_id="local", labels={"team": "web"}, opts=on_rancher)
home = rancher.Project("api", cluster_id="local", opts=on_rancher) if p.moved else web
ns = rancher.Namespace("web", project_id=home.id, opts=on_rancher)
rancher.Secret("env", project_id=home.id, namespace=ns.name, data={"key": p.secret}, opts=on_rancher)
charts = rancher.Catalog(
    "charts", cluster_id="local", url="https://charts.example.test", username="me", password=p.repo_password,
    opts=on_rancher,
)
app = rancher.App(
    "nfs", cluster_id="local", catalog=charts.name, chart="csi-driver-nfs", namespace="kube-system", system=True,
    values={"controller": {"replicas": 2}, "unset": None, "auth": pulumi.Output.secret(p.value)}, opts=on_rancher,
)

local = rancher.ClusterLookup("local", opts=on_rancher)
default = rancher.ProjectLookup("Default", cluster_id=local.id, opts=on_rancher)
server_url = rancher.SettingLookup("server-url", opts=on_rancher)
rancher.Secret("where", project_id=default.id, data={"url": server_url.value}, opts=on_rancher)

pulumi.export("out", {
    "token": admin.token, "command": edge.registration_command, "manifest": edge.manifest_url, "version": app.version,
    "values": app.values, "lookups_agree": pulumi.Output.all(local.default_project_id, default.id),
})
"""
MARKERS = {name: f"{name}-marker-0123456789" for name in ("password", "secret", "repo_password", "value")}
OURS = ["Cluster:edge", "Project:web", "Namespace:web", "Secret:pull", "Secret:env", "Catalog:charts", "App:nfs"]


@pytest.fixture(scope="module")
def sim():
    with Simulator(initial_password="initial-marker-0123456789") as simulator:
        yield simulator


@pytest.fixture(scope="module")
def stack(sim, tmp_path_factory):
    server = {"url": sim.url, "ca_certs": sim.ca_certs, "initial_password": sim.initial_password}
    choices = {"tier": "edge", "rotation": None, "password_source": "first", "moved": False}
    return Stack(tmp_path_factory.mktemp("flow"), PROGRAM, **server, **choices, **MARKERS)


def object_writes(sim):
    sign_in = ("/v3/tokens", "/v1-public", "/v3/users")
    return [(each.method, each.path) for each in sim.requests if each.is_write and not each.path.startswith(sign_in)]


def test_the_first_preview_lists_everything_and_sends_nothing(sim, stack):
    steps = stack.preview().steps
    assert {steps[name] for name in [*OURS, "Secret:where", "AdminToken:admin"]} == {"create"}
    assert sim.requests == []


def test_one_up_from_a_server_that_is_still_starting(sim, stack):
    sim.reinstall()
    sim.faults.bad_gateway(times=3)
    sim.rancher.require_repo_login("https://charts.example.test", "me", MARKERS["repo_password"])
    run = stack.up()
    out = stack.outputs()["out"]

    assert sim.rancher.password() == MARKERS["password"]
    assert sim.rancher.get("settings", "server-url")["value"] == sim.url
    assert [token["metadata"]["name"] for token in sim.rancher.tokens()] == [out["token"].partition(":")[0]]
    assert out["manifest"].startswith(f"{sim.url}/v3/import/")
    assert out["manifest"] in out["command"]
    assert out["version"] == "4.11.0"
    assert len(set(out["lookups_agree"])) == 1
    (release,) = sim.rancher.releases("kube-system", "nfs")
    assert json.dumps(release["config"]["controller"]) == '{"replicas": 2}'
    assert release["config"]["unset"] is None
    assert {"AdminSetup:admin", "App:nfs"} <= {name for name, text in run.statuses if text.startswith("waiting for")}


def test_refresh_then_preview_shows_nothing(sim, stack):
    sim.rancher.publish_chart("csi-driver-nfs", "5.0.0", {})
    sim.clock.advance(7200)
    sim.rancher.patch("namespaces", "web", {"metadata": {"labels": {"added": "outside"}}})
    stack.refresh("--expect-no-changes")
    sim.requests.clear()
    stack.preview("--expect-no-changes")
    assert stack.up().changes == {}
    assert sim.requests == []


def test_editing_a_clusters_label_is_one_update(stack):
    stack.set(tier="core")
    assert stack.preview().changes == {"Cluster:edge": "update"}
    stack.set(tier="edge")


def test_a_new_password_changes_nothing_outside_the_bootstrap(sim, stack):
    stack.set(password="second-marker-0123456789", password_source="second")  # Unknown in the preview.
    changed = {name for name in stack.preview().changes if not name.startswith("GeneratedPassword")}
    assert changed == {"AdminSetup:admin", "Provider:admin"}
    sim.requests.clear()
    stack.up()
    assert sim.rancher.password() == "second-marker-0123456789"
    assert object_writes(sim) == []


def test_rotating_the_token_touches_no_object(sim, stack):
    (old,) = sim.rancher.tokens()
    stack.set(rotation="1")
    expected = {"AdminToken:admin": "replace", "Provider:admin": "update"}
    assert stack.preview().changes == expected
    sim.requests.clear()
    assert stack.up().changes == expected

    (new,) = sim.rancher.tokens()
    assert new["metadata"]["name"] != old["metadata"]["name"]
    assert object_writes(sim) == []
    writes = [each.method for each in sim.requests if each.path.startswith("/v3/tokens") and each.status in (201, 204)]
    assert writes[0] == "POST"
    assert "DELETE" in writes


def test_a_namespace_moves_in_place_to_a_project_that_is_new(sim, stack):
    before = sim.rancher.get("namespaces", "web")["metadata"]
    stack.set(moved=True)
    assert stack.preview().changes == {"Project:api": "create", "Namespace:web": "update", "Secret:env": "update"}
    stack.up()
    after = sim.rancher.get("namespaces", "web")["metadata"]
    assert after["uid"] == before["uid"]
    assert after["annotations"]["field.cattle.io/projectId"] == stack.resources()["Project:api"]["id"]
    assert after["labels"]["added"] == "outside"


def test_no_secret_shows_even_when_the_server_echoes_it(sim, stack):
    kept = dict(stack.params)
    stack.set(**{name: f'{name}-marker-"new"-<é>' for name in ("secret", "repo_password", "value")})
    sim.faults.echo(method="POST|PUT|PATCH", path="secrets|action=upgrade", times=None)
    output = stack.up("--diff", "--continue-on-error", fails=True).output
    stack.set(repo_password=kept["repo_password"])
    output += stack.up("--diff", "--continue-on-error", fails=True).output
    sim.faults.clear()

    assert "rejected" in output
    assert "csi-driver-nfs" in output
    assert "Traceback" not in output
    (token,) = sim.rancher.tokens()
    registration = stack.outputs()["out"]["manifest"].rpartition("/")[2]
    encoded = [base64.b64encode(each.encode()).decode() for each in (stack.params["secret"], kept["secret"])]
    for text in (output, stack.state_text()):
        assert [each for each in ("-marker-", token["token"], registration, *encoded) if each in text] == []
    stack.set(**kept)


def test_destroy_leaves_nothing_of_ours(sim, stack):
    stack.destroy()
    assert sim.rancher.tokens() == []
    assert sim.rancher.password() == "second-marker-0123456789"
    assert [cluster["id"] for cluster in Admin.of(sim).list("/v3/clusters")] == ["local"]
    for kind in ("projects", "namespaces", "secrets", "clusterrepos", "apps"):
        assert [each for each in sim.rancher.objects(kind) if "rancher-components" in json.dumps(each)] == []
