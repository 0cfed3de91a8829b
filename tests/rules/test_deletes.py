"""A delete takes nothing that was not listed, a replacement proves its successor, and only proof means gone."""

import pytest

import rancher_components as rancher
from rancher_components import cattle
from rancher_providers.sdk import dispatch
from rancher_sim import Response, Simulator, Timing
from tests.rules.by_hand import HELLO, IN_DEFAULT, running
from tests.support.admin import Admin
from tests.support.direct import Direct, ProviderError


def test_a_project_lets_go_of_the_namespaces_that_rancher_would_delete(sim, provider, admin):
    project = provider.create(rancher.Project, "web", cluster_id="local")
    admin.post("/v3/cluster/local/namespaces", {"name": "theirs", "projectId": project.id})
    project.delete()
    assert "field.cattle.io/projectId" not in sim.rancher.get("namespaces", "theirs")["metadata"]["annotations"]


def test_a_global_role_is_not_deleted_from_under_its_holders(provider, admin):
    role = provider.create(rancher.GlobalRole, "auditor")
    admin.post("/v3/globalrolebindings", {"globalRoleId": role.id, "groupPrincipalId": "github_team://1"})
    with pytest.raises(ProviderError, match="would take the role from github_team://1"):
        role.delete()
    assert role.refresh()


@pytest.mark.parametrize(
    ("resource", "args", "inside"),
    [
        (rancher.Namespace, {"cluster_id": "local"}, lambda _: {"cluster_id": "local", "namespace": "shop"}),
        (rancher.Project, {"cluster_id": "local"}, lambda id_: {"project_id": id_}),
        (rancher.Cluster, {}, lambda id_: {"cluster_id": id_, "namespace": "default"}),
    ],
)
def test_what_holds_a_declared_resource_is_not_deleted(provider, resource, args, inside):
    holder, run = provider.create(resource, "shop", **args), provider.new_run()
    run.check({}, provider.inputs(rancher.Secret, "key", {"data": {"a": "b"}, **inside(holder.id)}, {}))
    with pytest.raises(ProviderError, match='still declares: Secret "key"'):
        run.delete(holder.id, holder.outputs, holder.inputs)
    assert holder.refresh()


@pytest.mark.parametrize(
    ("edit", "options", "message"),
    [
        ({"namespace": "other", "version": "9.9.9"}, {}, 'no `version` "9.9.9"'),
        ({"chart": "helo"}, {"delete_first": True}, "it offers: hello"),
    ],
)
def test_an_app_stays_if_its_successor_cannot_be_made(sim, provider, warnings, edit, options, message):
    app = provider.create(rancher.App, "hello", options=options, **HELLO)
    with pytest.raises(ProviderError, match=f"its replacement cannot be made.*{message}"):
        app.up(**edit)
    assert running(sim) == ("2.0.0", {})


def test_an_object_stays_if_a_stranger_has_its_successors_name(sim, provider):
    app = provider.create(rancher.App, "hello", **HELLO)
    Direct.on(sim, stack="other").create(rancher.App, "hello", **HELLO | {"namespace": "other"})
    with pytest.raises(ProviderError, match="cannot be made: It already exists"):
        app.up(namespace="other")
    assert running(sim)


def test_a_secret_that_is_narrowed_to_a_namespace_stays_in_it(sim, provider):
    project = provider.create(rancher.Project, "web", cluster_id="local")
    provider.create(rancher.Namespace, "shop", project_id=project.id)
    secret = provider.create(rancher.Secret, "key", project_id=project.id, data={"a": "b"})
    assert secret.up(namespace="shop").refresh()["data"] == {"a": "b"}


def test_a_replacement_that_the_preview_could_not_know_of_waits_for_the_next_preview(sim, provider):
    sim.rancher.join_automatically()
    edge = provider.create(rancher.Cluster, "edge")
    namespace, run = provider.create(rancher.Namespace, "shop", cluster_id="local"), provider.new_run()
    project_id, _ = run.create(provider.inputs(rancher.Project, "web", {"cluster_id": edge.id}, {}))
    moved = {"cluster_id": None, "project_id": project_id}
    news = run.check(namespace.inputs, namespace._inputs(moved))
    with pytest.raises(ProviderError, match="which the preview could not know"):
        run.diff(namespace.id, namespace.outputs, namespace.inputs, news)
    assert namespace.plan(**moved) == "replace"


def test_an_environment_is_not_replaced_by_an_edit_or_by_drift():
    with Simulator(generation=1, timing=Timing.instant()) as sim:
        admin = Admin.of(sim)
        template = admin.post("/v2-beta/projecttemplates", {"name": "Ours", "isPublic": True, "stacks": []})
        environment = Direct.on(sim).create(cattle.Environment, "prod", template="Ours")
        admin.put(f"/v2-beta/projecttemplates/{template['id']}", {"name": "Renamed"})
        assert environment.refresh().plan() == environment.plan(template="Renamed") == "same"
        with pytest.raises(ProviderError, match="change of `template` would delete it"):
            environment.plan(template="Cattle")


@pytest.mark.parametrize("reply", [Response(200), Response.json({"status": "ok"}), Response.json([])])
def test_a_reply_that_is_not_the_apis_proves_nothing(sim, provider, monkeypatch, reply):
    monkeypatch.setattr(dispatch, "READ_SECONDS", 0.2)
    made = [
        provider.create(each, "web", cluster_id="local", timeout=1) for each in (rancher.Project, rancher.Namespace)
    ]
    sim.faults.respond(reply, times=None)
    for operation in (made[0].refresh, made[1].refresh, made[0].delete):
        with pytest.raises(ProviderError, match="not as its API does"):
            operation()
    provider.fail("not as its API does", rancher.Project, "other", cluster_id="local", timeout=1)


def test_another_server_proves_nothing_and_its_namesake_is_left_alone(provider):
    ours = provider.create(rancher.ConfigMap, "settings", **IN_DEFAULT)
    with Simulator(timing=Timing.instant()) as other:
        ours.provider = Direct.on(other)
        for has_namesake in (False, True):
            if has_namesake:
                Direct.on(other, lineage="other").create(rancher.ConfigMap, "settings", **IN_DEFAULT)
            for operation in (ours.refresh, ours.delete, ours.plan, lambda: ours.up(data={"a": "b"})):
                with pytest.raises(ProviderError, match="is another server"):
                    operation()
        assert not other.rancher.get("configmaps", "default/settings").get("data")


def test_the_same_server_at_another_address_can_prove_an_object_gone(sim, provider, admin):
    ours = provider.create(rancher.ConfigMap, "settings", **IN_DEFAULT)
    admin.delete("/k8s/clusters/local/api/v1/namespaces/default/configmaps/settings")
    ours.provider = Direct.on(sim, url=sim.url.replace("127.0.0.1", "localhost"))
    assert ours.provider._session.url != provider._session.url
    assert ours.refresh() is None


def test_state_from_a_later_release_is_refused(provider):
    ours = provider.create(rancher.ConfigMap, "settings", **IN_DEFAULT)
    assert ours.outputs["__state"]["format"] == 2
    ours.outputs["__state"]["format"] = 3
    with pytest.raises(ProviderError, match="A later release wrote this state"):
        ours.plan()


def test_a_refresh_does_not_change_what_a_delete_keeps(sim, provider):
    repo = provider.create(rancher.GitRepo, "apps", repo="https://git.example.test/a", keep_resources=True, wait=False)
    sim.rancher.patch("gitrepos", "fleet-default/apps", {"spec": {"keepResources": False}})
    kept = []
    sim.faults.before(lambda _: kept.append(sim.rancher.get("gitrepos", "fleet-default/apps")["spec"]), method="DELETE")
    repo.refresh().delete()
    assert [spec["keepResources"] for spec in kept] == [True]


def test_a_cluster_that_is_rebuilt_on_purpose_stays_if_rancher_would_refuse_its_successor(sim, prod):
    prod.options = {"replace_on": ["cni"]}
    with pytest.raises(ProviderError, match=r'cannot be made.*"nope" not found'):
        prod.up(cni="cilium", pod_security_template="nope")
    assert prod.refresh()


def test_a_storage_stack_is_not_removed_from_under_a_declared_volume():
    with Simulator(generation=1, timing=Timing.instant()) as sim:
        provider, here = Direct.on(sim), {"environment_id": sim.cattle.default_environment_id}
        answers = {"NFS_SERVER": "nfs.example.test", "MOUNT_DIR": "/"}
        nfs = provider.create(cattle.Stack, "nfs", **here, catalog_id="library:infra*nfs", answers=answers)
        volume, run = provider.create(cattle.Volume, "data", **here, driver="rancher-nfs"), provider.new_run()
        run.check(volume.inputs, volume.inputs)
        with pytest.raises(ProviderError, match='still declares: Volume "data"'):
            run.delete(nfs.id, nfs.outputs, nfs.inputs)
