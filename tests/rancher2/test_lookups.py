"""Each lookup finds what its resource made, under the same id and with the same values."""

import pytest

import rancher_components as rancher
from tests.people.pairs import pair
from tests.rules.by_hand import pool

LOCAL = {"cluster_id": "local"}
IN_DEFAULT = LOCAL | {"namespace": "default"}
IN_PROJECT = {"project_id": None}
LOGIN = {"ghcr.io": {"username": "robot", "password": "correct-horse"}}
READ_PODS = [{"api_groups": [""], "resources": ["pods"], "verbs": ["get"]}]
QUOTA = {"resource_quota": {"pods": "9"}, "namespace_default_resource_quota": {"pods": "3"}}

CASES = [
    ("Catalog", LOCAL, {"url": "https://charts.example.test", "refresh_interval": 60, "enabled": True}),
    ("Certificate", IN_DEFAULT, pair(1)),
    ("Certificate", IN_PROJECT, pair(1) | {"description": "ours"}),
    ("CloudCredential", {}, {"driver": "s3", "access_key": "AKIA", "secret_key": "hush", "description": "ours"}),
    ("Cluster", {}, {"description": "ours", "agent_env": {"A": "b"}}),
    ("ClusterProxyConfig", LOCAL, {"enabled": True}),
    ("ConfigMap", IN_DEFAULT, {"data": {"a": "b"}, "binary_data": {"c": "/w=="}, "immutable": True}),
    ("Namespace", IN_PROJECT, {"container_default_resource_limit": {"limits_cpu": "1"}, "description": "ours"}),
    ("PodSecurityAdmissionTemplate", {}, {"enforce": "baseline", "exempt_namespaces": ["a"]}),
    ("Project", LOCAL, QUOTA),
    ("RegistrySecret", IN_DEFAULT, {"registries": LOGIN}),
    ("RoleBinding", IN_PROJECT | {"role": "read-only"}, {"group_id": "github_team://1"}),
    ("RoleBinding", LOCAL | {"user_id": "github_user://1"}, {"role": "cluster-member"}),
    ("RoleBinding", {"group_id": "github_team://1"}, {"role": "user"}),
    ("Secret", IN_DEFAULT, {"data": {"a": "hush"}, "type": "example.test/own"}),
    ("Secret", IN_PROJECT, {"data": {"a": "hush"}}),
    ("StorageClass", LOCAL, {"provisioner": "nfs", "parameters": {"a": "b"}, "default": True}),
    ("User", {}, {"password": "a long password", "display_name": "Web", "enabled": True}),
    ("GlobalRole", {}, {"rules": READ_PODS, "new_user_default": True}),
    ("RoleTemplate", {}, {"context": "project", "rules": READ_PODS, "inherits": ["read-only"]}),
]


@pytest.fixture(autouse=True)
def no_grace(monkeypatch):
    monkeypatch.setattr("rancher_providers.lifecycle.values.APPEAR_SECONDS", 0)


@pytest.fixture
def project_id(provider):
    return provider.create(rancher.Project, "home", **LOCAL).id


@pytest.mark.parametrize(("kind", "place", "args"), CASES, ids=[f"{kind}-{'-'.join(at)}" for kind, at, _ in CASES])
def test_a_lookup_gives_what_the_resource_made(sim, provider, project_id, kind, place, args):
    resource, lookup = getattr(rancher, kind), getattr(rancher, f"{kind}Lookup", rancher.RoleLookup)
    place = place | ({"project_id": project_id} if "project_id" in place else {})
    provider.fail("Nothing matches", lookup, "web", **place)

    args = args | {"labels": {"tier": "web"}, "annotations": {"note": "kept"}}
    made = provider.create(resource, "web", **place, **args)
    sim.requests.clear()
    found = provider.create(lookup, "web", **place).refresh()

    assert (found.id, found.plan()) == (made.id, "same")
    assert (found["labels"]["tier"], found["annotations"]["note"]) == ("web", "kept")
    assert "pulumi:tests" not in str(found["annotations"])
    for name in (args.keys() & lookup.fields) - {"labels", "annotations"}:
        assert found[name] == made[name] or found[name] == made[name].strip(), name  # `/v3` trims text.
        assert lookup.fields[name].secret or not resource.fields[name].secret
    assert set(lookup.computed) <= found.outputs.keys()
    found.delete()
    assert not any(each.is_write for each in sim.requests)

    made.delete()
    assert found.refresh() is None


@pytest.mark.parametrize(
    ("lookup", "name"),
    [(rancher.NodeDriverLookup, "amazonec2"), (rancher.ClusterDriverLookup, "oraclecontainerengine")],
)
def test_a_built_in_driver_is_found(provider, lookup, name):
    found = provider.create(lookup, name).refresh()
    assert (found.id, found["builtin"]) == (name, True)
    provider.fail("Nothing matches", lookup, name, url="https://example.test/other")


def test_a_provisioned_cluster_shows_its_spec(provider, monkeypatch):
    monkeypatch.setattr("rancher_providers.rancher2.clusters.provisioning.STALE_SECONDS", 0)
    provider.create(rancher.MachineConfig, "nodes")
    pools = [pool("all", ["etcd", "controlplane", "worker"], quantity=3)]
    provider.create(rancher.Cluster, "prod", kubernetes_version="v1.33.4+rke2r1", machine_pools=pools, cni="cilium")

    found = provider.create(rancher.ClusterLookup, "prod")
    assert (found["kubernetes_version"], found["fleet_workspace"]) == ("v1.33.4+rke2r1", "fleet-default")
    assert (found["machine_pools"][0]["quantity"], found["rke_config"]["machineGlobalConfig"]["cni"]) == (3, "cilium")


def test_none_and_several_are_each_one_sentence(provider, project_id):
    for team in "12":
        provider.create(
            rancher.RoleBinding, team, role="read-only", group_id=f"github_team://{team}", project_id=project_id
        )
    provider.fail(
        'Several match .*`role` "read-only"', rancher.RoleBindingLookup, "x", role="read-only", project_id=project_id
    )

    provider.create(rancher.Secret, "web", data={"a": "b"}, **IN_DEFAULT)
    provider.create(rancher.Secret, "web", data={"a": "b"}, project_id=project_id)
    for place in (IN_DEFAULT, {"project_id": project_id}):
        provider.fail('Nothing matches .*`name` "web"', rancher.CertificateLookup, "web", **place)
    provider.fail("Nothing matches", rancher.NamespaceLookup, "default", project_id=project_id)
    provider.fail('Nothing matches `cluster_id` "c-none"', rancher.ConfigMapLookup, "web", cluster_id="c-none")


def test_a_projects_registry_shows_no_password(provider, project_id):
    made = provider.create(rancher.RegistrySecret, "web", project_id=project_id, registries=LOGIN)
    found = provider.create(rancher.RegistrySecretLookup, "web", project_id=project_id)
    assert (found.id, found["registries"]) == (made.id, {"ghcr.io": {"username": "robot"}})


PROGRAM = """
    opts = pulumi.ResourceOptions(provider=rancher.Provider("r", url=p.url, token=p.token, ca_certs=p.ca))
    found = rancher.SecretLookup("db", cluster_id="local", namespace="default", opts=opts)
    pulumi.export("password", found.data["password"])
    rancher.ConfigMapLookup("db", cluster_id="local", opts=opts)
    pulumi.export("join", rancher.ClusterLookup("edge", opts=opts).registration.command)
"""


def test_secrets_stay_secret_and_older_state_asks_for_a_refresh(sim, admin, provider, new_stack):
    applied = {"kubectl.kubernetes.io/last-applied-configuration": '{"stringData": {"password": "correct-horse"}}'}
    secret = {"metadata": {"name": "db", "annotations": applied}, "stringData": {"password": "correct-horse"}}
    admin.post("/k8s/clusters/local/api/v1/namespaces/default/secrets", secret)
    config_map = {"metadata": secret["metadata"], "data": secret["stringData"]}
    admin.post("/k8s/clusters/local/api/v1/namespaces/default/configmaps", config_map)
    sim.rancher.patch("settings", "server-url", {"value": sim.url})
    provider.create(rancher.Cluster, "edge")
    stack = new_stack(PROGRAM, url=sim.url, token=sim.admin_token(), ca=sim.ca_certs)
    shown = stack.up("--diff").output + stack.state_text()

    assert [text for text in ("correct-horse", "Y29ycmVjdC1ob3JzZQ", "/v3/import/") if text in shown] == []
    assert stack.outputs()["password"] == "correct-horse"

    (checkpoint,) = stack.directory.glob("state/.pulumi/stacks/*/test.json")
    checkpoint.write_text(checkpoint.read_text().replace('"data":', '"lost":'))
    assert "has no `data` yet; run `pulumi refresh`" in stack.up(fails=True).output
