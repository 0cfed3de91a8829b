"""An update writes the paths that the preview listed, and a declared zero is a value."""

import base64

import pytest

import rancher_components as rancher
from rancher_components import cattle
from rancher_sim import Simulator, Timing
from tests.rules.by_hand import CLUSTERS, HELLO, IN_DEFAULT, deploy, pool, running, scale, sizes
from tests.support.direct import Direct, ProviderError

READ_PODS = {"api_groups": [""], "resources": ["pods"], "verbs": ["get"]}


def test_a_secret_that_was_rotated_by_hand_survives_other_edits(sim, provider):
    secret = provider.create(rancher.Secret, "db", **IN_DEFAULT, data={"password": "first", "user": "app"})
    sim.rancher.patch("secrets", "default/db", {"data": {"password": base64.b64encode(b"rotated").decode()}})
    secret.update(labels={"a": "b"}, data={"password": "first", "user": "other"})
    assert secret["data"] == {"password": "rotated", "user": "other"}
    assert secret.update()["data"]["password"] == "first"  # The drift was in the next preview.


def test_an_edit_of_one_helm_value_keeps_the_live_version_and_the_other_values(sim, provider, admin):
    app = provider.create(rancher.App, "hello", **HELLO, version="1.0.0", values={"a": 1, "password": "first"})
    theirs = {"password": "rotated", "global": {"cattle": {"psp": True}}}
    deploy(sim, admin, "2.0.0", {"a": 1, **theirs})
    app.update(values={"a": 2, "password": "first"})
    assert running(sim) == ("2.0.0", {"a": 2, **theirs})
    assert "rotated" not in str(app.outputs)
    assert app.preview().names == ["values", "version"]


def test_an_edit_of_one_pool_keeps_the_live_size_of_another(sim, prod):
    scale(sim, auto=7)
    edit = {"machine_pools": [pool("servers", ["etcd", "controlplane"], quantity=5), pool("auto", quantity=2)]}
    assert prod.preview(**edit).paths == {"machine_pools[0].quantity": "UPDATE"}
    assert (sizes(sim) if prod.update(**edit) else None) == {"servers": 5, "auto": 7}
    assert prod.preview().paths == {"machine_pools[1].quantity": "UPDATE"}


def test_a_list_that_changed_outside_is_written_only_after_a_refresh(provider, admin):
    role = provider.create(rancher.RoleTemplate, "reader", context="project", rules=[READ_PODS])
    path, edit = f"/v3/roletemplates/{role.id}", {"rules": [READ_PODS | {"verbs": ["list"]}]}
    admin.put(path, {"rules": [*admin.get(path)["rules"], {"apiGroups": [""], "resources": ["x"], "verbs": ["*"]}]})
    with pytest.raises(ProviderError, match=r"`rules` has changed outside Pulumi.*--refresh"):
        role.update(**edit)
    assert role.refresh().preview(**edit).paths == {"rules[0].verbs[0]": "UPDATE", "rules[1]": "DELETE"}
    assert role.update(**edit)["rules"] == edit["rules"]


@pytest.mark.parametrize(
    ("resource", "args", "secret"),
    [
        (rancher.CloudCredential, {"access_key": "A", "secret_key": "not-sent-again"}, "not-sent-again"),
        (rancher.User, {"password": "not-sent-again-either"}, "not-sent-again-either"),
        (
            rancher.AuthConfig,
            {"name": "github", "settings": {"client_id": "a"}, "secrets": {"client_secret": "nor-this-one"}},
            "nor-this-one",
        ),
    ],
)
def test_a_value_that_rancher_hides_is_sent_only_when_it_is_edited(sim, provider, resource, args, secret):
    made, bodies = provider.create(resource, "one", **args), []
    sim.faults.before(lambda request: bodies.append(request.body), method="PUT|POST", times=None)
    made.update(**{"access_mode": "required"} if resource is rancher.AuthConfig else {"description": "edited"})
    assert bodies
    assert secret.encode() not in b"".join(bodies)


def test_declared_zeros_are_put_back(sim, provider, admin, prod):
    role = provider.create(rancher.RoleTemplate, "nothing", context="project", rules=[], description="")
    admin.put(
        f"/v3/roletemplates/{role.id}", {"description": "x", "rules": [{"verbs": ["*"], "nonResourceURLs": ["*"]}]}
    )
    role.refresh().update()
    assert not any(map(admin.get(f"/v3/roletemplates/{role.id}").get, ("rules", "description")))

    zeros = {"dns": {"enabled": False, "replicas": 0}}
    prod.update(chart_values=zeros)
    removal = {"chartValues": {"dns": {"enabled": None, "replicas": None}}}
    sim.rancher.patch(CLUSTERS, "fleet-default/prod", {"spec": {"rkeConfig": removal}})
    prod.refresh().update()
    assert sim.rancher.get(CLUSTERS, "fleet-default/prod")["spec"]["rkeConfig"]["chartValues"] == zeros


def test_a_false_in_a_manifest_is_written_and_its_loss_is_seen(sim, provider):
    bare = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "a"}}
    account = provider.create(rancher.Manifest, "a", cluster_id="local", manifest=bare)
    account.update(manifest=bare | {"automountServiceAccountToken": False})
    sim.rancher.patch("serviceaccounts", "default/a", {"automountServiceAccountToken": None})
    account.refresh().update()
    assert sim.rancher.get("serviceaccounts", "default/a")["automountServiceAccountToken"] is False


def test_a_login_that_is_put_back_gets_both_its_halves(sim, provider, admin):
    keys, bodies = provider.create(rancher.CloudCredential, "aws", access_key="OURS", secret_key="our-half"), []
    theirs = {"accessKey": "THEIRS", "secretKey": "their-half"}
    admin.put(f"/v3/cloudcredentials/{keys.id}", {"amazonec2credentialConfig": theirs})
    assert keys.refresh().preview().names == ["access_key", "secret_key"]
    sim.faults.before(lambda request: bodies.append(request.body), method="PUT", times=None)
    assert keys.update().refresh().plan() == "same"
    assert b"our-half" in bodies[-1]


def test_new_answers_redeploy_compose_text_only_in_the_open():
    with Simulator(generation=1, timing=Timing.instant()) as sim:
        args = {"environment_id": sim.cattle.default_environment_id, "docker_compose": "web: {image: nginx}"}
        stack = Direct.on(sim).create(cattle.Stack, "web", **args, answers={"A": "1"})
        assert stack.preview(answers={"A": "2"}).names == ["answers", "docker_compose"]
        stack.options = {"ignore": ["docker_compose"]}
        with pytest.raises(ProviderError, match="take `docker_compose` out of `ignore_changes`"):
            stack.update(answers={"A": "2"})
        assert sim.cattle.rows("stack", name="web")[0]["environment"] == {"A": "1"}
