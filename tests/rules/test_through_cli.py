"""The rules that rest on Pulumi's engine: options, renames, partial state and secrets."""

import pytest

from rancher_sim import Simulator, Timing
from tests.rules.by_hand import deploy, running

ON = """
provider = rancher.Provider(p.provider, url=p.url, token=p.token, ca_certs=p.ca)
def on(**options):
    return pulumi.ResourceOptions(provider=provider, **options)
"""


@pytest.fixture
def stack_on(new_stack):
    def make(sim, program, name="test", **params):
        connection = {"provider": "r", "url": sim.url, "token": sim.admin_token(), "ca": sim.ca_certs}
        return new_stack(ON + program, name, **connection, **params)

    return make


def paths(run):
    steps = [event["resourcePreEvent"]["metadata"] for event in run.events if "resourcePreEvent" in event]
    return {path for step in steps for path in step.get("detailedDiff") or {}}


def test_renames_change_only_the_mark(sim, admin, stack_on):
    program = """
parent = pulumi.ComponentResource("tests:index:Group", "group") if p.renamed else None
def was(name):
    return on(parent=parent, ignore_changes=["version"], aliases=[pulumi.Alias(name=name, parent=None)])
rancher.Namespace("shop-ns" if p.renamed else "shop", cluster_id="local", opts=was("shop"))
app = dict(cluster_id="local", chart="hello", namespace="apps", version="1.0.0")
rancher.App("hello-app" if p.renamed else "hello", **app, opts=was("hello"))
"""
    stack = stack_on(sim, program, renamed=False)
    stack.up()
    deploy(sim, admin, "2.0.0", {})
    uid = sim.rancher.get("namespaces", "shop")["metadata"]["uid"]
    sim.requests.clear()

    stack.set(renamed=True)
    stack.up()
    stack.run("stack", "rename", "prod")
    stack.up()
    assert stack.preview().changes == {}
    assert {each.method for each in sim.requests if each.is_write} == {"PATCH"}
    metadata = sim.rancher.get("namespaces", "shop")["metadata"]
    assert (metadata["uid"], running(sim)[0]) == (uid, "2.0.0")
    assert "tests/prod/shop-ns" in metadata["annotations"]["rancher-components/owner"]


def test_paths_inside_documents_are_ignored_and_replaced_on(sim, admin, stack_on):
    program = """
values = {"replicas": p.number, "auth": {"password": "first"}}
app = dict(cluster_id="local", chart="hello", namespace="apps", version="1.0.0", values=values)
rancher.App("hello", **app, opts=on(ignore_changes=["values.auth.password"]))
job = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "job"}, "data": {"run": str(p.number)}}
rancher.Manifest("job", cluster_id="local", manifest=job, opts=on(replace_on_changes=["manifest.data.run"]))
rancher.Project("web", cluster_id="local", labels={"a.b/c": p.number, "same": "x"}, opts=on())
"""
    stack = stack_on(sim, program, number=1)
    stack.up()
    uid = sim.rancher.get("configmaps", "default/job")["metadata"]["uid"]
    deploy(sim, admin, "1.0.0", {"replicas": 1, "auth": {"password": "rotated"}})
    stack.refresh()
    assert stack.preview().changes == {}

    stack.set(number=2)
    preview = stack.preview("--diff")
    assert preview.changes == {"App:hello": "update", "Manifest:job": "replace", "Project:web": "update"}
    assert paths(preview) == {"values", "manifest", 'labels["a.b/c"]'}
    assert "first" not in preview.output
    stack.up()
    assert running(sim)[1] == {"replicas": 2, "auth": {"password": "rotated"}}
    assert sim.rancher.get("configmaps", "default/job")["metadata"]["uid"] != uid


def test_import_takes_over_by_id_and_the_preview_says_what_changes(sim, admin, stack_on):
    ids = [admin.post("/v3/projects", {"clusterId": "local", "name": "web", "description": "old"})["id"] for _ in "ab"]
    program = 'rancher.Project("web", cluster_id="local", description="new", opts=on(import_=p.id))'
    stack = stack_on(sim, program, id=ids[1])
    assert 'description: "old" => "new"' in stack.preview().output
    stack.up()
    stack.set(id=None)
    assert stack.preview().changes == {}
    stack.destroy()
    assert [each["id"] for each in admin.list("/v3/projects?name=web")] == ids[:1]


def test_a_namesake_in_another_backend_is_a_stranger_but_a_new_provider_is_not(sim, stack_on, tmp_path):
    program = 'rancher.User("ann", password="handed-out-at-first", opts=on())'
    stack = stack_on(sim, program)
    stack.up()
    sim.rancher.set_password("chosen-by-ann-herself", "ann")

    namesake = type(stack)(tmp_path / "elsewhere", ON + program, **stack.params)
    assert "It already exists" in namesake.up(fails=True).output
    namesake.destroy()
    stack.set(provider="renamed")
    stack.up()
    assert sim.rancher.password("ann") == "chosen-by-ann-herself"
    stack.destroy()
    assert "ann" not in [each.get("username") for each in sim.rancher.objects("users")]


def test_a_create_that_outlasts_its_custom_timeout_is_in_the_state(stack_on):
    program = """
opts = on(custom_timeouts=pulumi.CustomTimeouts(create="1s"))
rancher.App("hello", cluster_id="local", chart="hello", namespace="apps", opts=opts)
"""
    with Simulator(timing=Timing(startup=0, settle=0, app_install=60, removal=0)) as sim:
        stack = stack_on(sim, program)
        assert "Gave up after 1 s" in stack.up(fails=True).output
        assert stack.resources()["App:hello"]["id"] == "local/apps/hello"
        sim.clock.advance(60)
        stack.refresh()
        assert stack.up().changes == {"App:hello": "update"}
        assert (len(sim.rancher.releases("apps", "hello")), stack.preview().changes) == (1, {})


def test_logins_in_urls_are_secret_wherever_they_come_from(sim, stack_on):
    program = """
rancher.GitRepo("apps", repo="https://declared-token@git.example.test/apps", wait=False, opts=on())
rancher.MachineConfig("m", config={"secretKey": "driver-key"}, opts=on())
rancher.ConfigMap("db", cluster_id="local", namespace="default", data={"url": "postgres://db"}, opts=on())
"""
    stack = stack_on(sim, program)
    shown = stack.preview("--diff").output + stack.up("--diff").output
    sim.rancher.patch("configmaps", "default/db", {"data": {"url": "postgres://app:set-by-hand@db"}})
    shown += stack.refresh("--diff").output + stack.up("--diff").output + stack.state_text()
    assert [secret for secret in ("declared-token", "set-by-hand", "driver-key") if secret in shown] == []


def test_an_update_plan_fits_the_run_that_follows_it(sim, stack_on):
    stack = stack_on(sim, 'rancher.Project("web", cluster_id="local", description=p.text, opts=on())', text="a")
    stack.env["PULUMI_EXPERIMENTAL"] = "true"
    for text, step in (("a", "create"), ("a", None), ("b", "update")):
        stack.set(text=text)
        stack.preview("--save-plan", "plan.json")
        assert stack.up("--plan", "plan.json").changes.get("Project:web") == step


def test_a_forced_rebuild_that_cannot_work_deletes_no_dependant(new_stack):
    program = """
from rancher_components import cattle
provider = cattle.Provider("r", url=p.url, ca_certs=p.ca)
rebuilt = pulumi.ResourceOptions(provider=provider, delete_before_replace=True)
prod = cattle.Environment("prod", template=p.template, opts=rebuilt)
cattle.Secret("key", environment_id=prod.id, value="kept", opts=pulumi.ResourceOptions(provider=provider))
"""
    with Simulator(generation=1, timing=Timing.instant()) as sim:
        stack = new_stack(program, url=sim.url, ca=sim.ca_certs, template=None)
        stack.up()
        stack.set(template="Kubernets")
        assert "`up` will stop here" in stack.preview("--replace", "**::prod").output
        assert "did you mean `Kubernetes`" in stack.up("--replace", "**::prod", fails=True).output
        assert len(sim.cattle.rows("secret")) == 1
        stack.set(template="Kubernetes")
        assert stack.up("--replace", "**::prod").changes == {"Environment:prod": "replace", "Secret:key": "replace"}


def test_an_sdk_that_is_built_differently_is_refused(sim, stack_on):
    stack = stack_on(sim, 'rancher.Project("web", cluster_id="local", opts=on())')
    (stack.directory / "sitecustomize.py").write_text("import sys\nsys._current_frames = dict\n")
    stack.env["PYTHONPATH"] += f":{stack.directory}"
    assert "This Pulumi SDK is not one that rancher-components knows" in stack.up(fails=True).output
    assert not any(each.is_write for each in sim.requests)
