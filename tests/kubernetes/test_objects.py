"""Manifest, ConfigMap and StorageClass against a real kube-apiserver and etcd, behind the simulator's proxy."""

import base64
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

import rancher_components as rancher
from rancher_sim import Simulator, Timing
from rancher_sim.web import Response
from tests.support.admin import Admin, eventually
from tests.support.direct import Direct, ProviderError
from tests.support.kube import kube_api_server
from tests.support.pulumi_cli import ROOT, Stack
from tests.support.tools import require

CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
CONFIG_MAPS = "/api/v1/namespaces/default/configmaps"
SECRETS = "/api/v1/namespaces/default/secrets"
STORAGE_CLASSES = "/apis/storage.k8s.io/v1/storageclasses"


@pytest.fixture(scope="module")
def kube():
    with kube_api_server() as server:
        yield server


class Site:
    """A simulator with one cluster, which is the real API server."""

    def __init__(self, sim, kube):
        self.sim, self.provider, self.admin = sim, Direct.on(sim), Admin.of(sim)
        self.cluster_id = self.provider.create(rancher.Cluster, "real").id
        sim.rancher.proxy_to(self.cluster_id, kube.url, kube.ca_certs, kube.token)
        self._prefix = f"/k8s/clusters/{self.cluster_id}"

    def create(self, resource, name, **args):
        return self.provider.create(resource, name, **{"cluster_id": self.cluster_id, "timeout": 30, **args})

    def apply(self, manifest, **args):
        return self.create(rancher.Manifest, manifest["metadata"]["name"], manifest=manifest, **args)

    def get(self, path):
        return self.admin.get(self._prefix + path)

    def patch(self, path, body):
        return self.admin.patch(self._prefix + path, body)


@pytest.fixture
def site(kube):
    with Simulator(timing=Timing.instant()) as sim:
        yield Site(sim, kube)


def obj(api_version, kind, name, **fields):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields}


def crd(group, *versions):
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {
        "group": group,
        "scope": "Namespaced",
        "names": {"kind": "Mouse", "plural": "mice"},
        "versions": [{"served": True, "storage": False, "schema": schema, **version} for version in versions],
    }
    return obj("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"mice.{group}", spec=spec)


V1 = {"name": "v1", "storage": True}


def deployment(**container):
    pod = {"containers": [{"name": "web", "image": "web:1", **container}]}
    template = {"metadata": {"labels": {"app": "web"}, "creationTimestamp": None}, "spec": pod}
    return obj("apps/v1", "Deployment", "web", spec={"selector": {"matchLabels": {"app": "web"}}, "template": template})


def test_rewrites_defaults_and_the_fields_of_others_are_no_drift(site):
    path = "/apis/apps/v1/namespaces/default/deployments/web"
    resources = {"requests": {"cpu": 0.5, "memory": "1024Mi"}, "limits": {"cpu": 2, "memory": "1.5Gi"}}
    probe = {"httpGet": {"port": 80}}
    web = site.apply(
        deployment(resources=resources, livenessProbe=probe, stdin=False, env=[{"name": "A", "value": ""}])
    )
    (container,) = site.get(path)["spec"]["template"]["spec"]["containers"]
    assert container["resources"]["requests"] == {"cpu": "500m", "memory": "1Gi"}

    container["env"].insert(0, {"name": "THEIRS", "value": "1"})
    theirs = {"replicas": 4, "template": {"spec": {"containers": [{"name": "mesh", "image": "mesh:1"}, container]}}}
    site.patch(path, {"metadata": {"finalizers": ["example.test/hold"]}, "spec": theirs})
    assert web.refresh().plan() == "same"

    web.update(manifest=deployment(image="web:2"))
    live = site.get(path)
    mesh, container = live["spec"]["template"]["spec"]["containers"]
    assert (live["spec"]["replicas"], mesh["name"], container["image"]) == (4, "mesh", "web:2")
    assert (container["env"], "livenessProbe" in container) == ([{"name": "THEIRS", "value": "1"}], False)

    site.patch(path, {"spec": {"template": {"spec": {"containers": [mesh, container | {"image": "web:3"}]}}}})
    web.refresh().update(timeout=1)
    assert "web:3" not in str(site.get(path)["spec"])
    with pytest.raises(ProviderError, match=r"held by the finalizers example\.test/hold"):
        web.delete()


@pytest.mark.parametrize(
    "manifest",
    [
        obj("v1", "Service", "plain", spec={"type": "NodePort", "ports": [{"port": 80}]}),
        obj("v1", "ResourceQuota", "plain", spec={"hard": {"pods": 1000, "cpu": "0.25"}}),
        obj("v1", "Pod", "plain", spec={"containers": [{"name": "a", "image": "a"}], "tolerations": [{"key": "gpu"}]}),
        obj("v1", "Secret", "plain", data={"a": "b25l\ndHdv\n"}, stringData={"b": "pass phrase", "c": ""}),
        obj("rbac.authorization.k8s.io/v1", "ClusterRole", "x:y", rules=[], metadata={"name": "x:y", "namespace": "a"}),
    ],
    ids=lambda manifest: manifest["kind"],
)
def test_an_object_is_stable_through_an_edit(site, manifest):
    made = site.apply(manifest)
    assert made.refresh().plan() == "same"
    made.update(manifest=manifest | {"metadata": manifest["metadata"] | {"labels": {"edited": "yes"}}})
    assert made.refresh().plan() == "same"
    made.delete()
    assert made.refresh() is None


def test_an_object_waits_for_its_crd_and_is_gone_only_by_discovery(site):
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(site.apply, obj("late.test/v1", "Mouse", "jerry", spec={"size": 1}))
        eventually(lambda: any(request.path.endswith("/apis/") for request in site.sim.requests))
        definition = site.apply(crd("late.test", V1))
        mouse = waiting.result()
    assert mouse.id == f"{site.cluster_id}/Mouse.late.test/default/jerry"

    mouse.update(timeout=1)
    site.sim.faults.respond(Response.text("404 page not found", 404), path="/apis", times=None)
    with pytest.raises(ProviderError, match="404"):
        mouse.refresh()
    site.sim.faults.clear()

    mouse.update(timeout=30)
    definition.delete()
    assert mouse.refresh() is None
    mouse.delete()


def test_an_edit_writes_nulls_into_a_custom_resource_as_a_create_does(site):
    def mouse(**values):
        return obj("nulls.test/v1", "Mouse", "jerry", spec={"values": values})

    path = "/apis/nulls.test/v1/namespaces/default/mice/jerry"
    site.apply(crd("nulls.test", V1))
    jerry = site.apply(mouse(cpu=1, jobs=[{"size": 1, "limit": None}]))
    site.patch(path, {"spec": {"theirs": 1}})
    for values in ({"cpu": 1, "jobs": [{"size": 2, "limit": None}]}, {"cpu": None, "memory": None}, {"cpu": None}):
        jerry.update(manifest=mouse(**values))
        assert site.get(path)["spec"] == {"theirs": 1, "values": values}
        assert jerry.refresh().plan() == "same"


@pytest.mark.parametrize(
    ("collection", "manifest"),
    [
        ("/api/v1/namespaces/default/services", obj("v1", "Service", "first", spec={"ports": [{"port": 80}]})),
        (
            "/apis/batch/v1/namespaces/default/jobs",
            obj(
                "batch/v1",
                "Job",
                "first",
                spec={"template": {"spec": {"restartPolicy": "Never", "containers": [{"name": "a", "image": "a"}]}}},
            ),
        ),
    ],
    ids=["Service", "Job"],
)
def test_an_export_can_be_made_again_beside_its_original(site, collection, manifest):
    site.apply(manifest)
    exported = site.get(f"{collection}/first")
    exported["metadata"]["name"] = "second"
    assert site.apply(exported).refresh().plan() == "same"


def test_a_failing_proxy_is_no_proof_but_a_deleted_cluster_is(site):
    account = site.apply(obj("v1", "ServiceAccount", "stranded")).update(timeout=1)
    site.sim.rancher.break_proxy(site.cluster_id)
    with pytest.raises(ProviderError, match="Gave up"):
        account.refresh()
    site.sim.rancher.delete("clusters", site.cluster_id)
    eventually(lambda: site.admin.get(f"/v3/clusters/{site.cluster_id}") is None)
    assert account.refresh() is None
    account.delete()


def test_a_version_that_is_no_longer_served_loses_no_object(site):
    definition = site.apply(crd("moving.test", {"name": "v1beta1"}, V1))
    mouse = site.apply(obj("moving.test/v1beta1", "Mouse", "jerry"))
    definition.update(manifest=crd("moving.test", {"name": "v1beta1", "served": False}, V1))
    eventually(lambda: mouse.refresh()["manifest"]["apiVersion"] == "moving.test/v1")
    uid = mouse["uid"]
    assert mouse.update(manifest=obj("moving.test/v1", "Mouse", "jerry", spec={"size": 2}))["uid"] == uid


def test_a_condition_counts_only_for_the_present_generation(site):
    path = "/apis/ready.test/v1/namespaces/default/mice/jerry"
    site.apply(crd("ready.test", V1 | {"subresources": {"status": {}}}))
    jerry = obj("ready.test/v1", "Mouse", "jerry", spec={"size": 1})
    site.apply(jerry)  # The API server holds the first create of a new kind for a while.
    with pytest.raises(ProviderError, match=r"the condition ready \(not reported yet\)"):
        site.apply(jerry, wait_for="ready", timeout=1)

    site.patch(
        f"{path}/status", {"status": {"observedGeneration": 1, "conditions": [{"type": "Ready", "status": "True"}]}}
    )
    mouse = site.apply(jerry, wait_for="ready")
    assert mouse["status"]["observedGeneration"] == 1
    with pytest.raises(ProviderError, match="its controller to take up the change"):
        mouse.update(manifest=jerry | {"spec": {"size": 2}}, timeout=1)


def test_refusals_name_the_field_and_never_the_secret(site):
    with pytest.raises(ProviderError, match='unknown field "datta"'):
        site.apply(obj("v1", "ConfigMap", "typo", datta={}))
    site.sim.faults.echo(method="POST")
    with pytest.raises(ProviderError, match="rejected") as error:
        site.apply(obj("v1", "Secret", "echoed", stringData={"password": "correct-horse"}))
    assert base64.b64encode(b"correct-horse").decode() not in str(error.value)


def test_config_maps(site):
    settings = site.create(rancher.ConfigMap, "settings", namespace="default", data={"n": 1}, binary_data={"b": "/w=="})
    site.patch(f"{CONFIG_MAPS}/settings", {"data": {"theirs": "x"}})
    settings.update(data={"empty": ""}, binary_data=None, immutable=True)
    live = site.get(f"{CONFIG_MAPS}/settings")
    assert (live["data"], "binaryData" in live) == ({"theirs": "x", "empty": ""}, False)
    plans = [settings.refresh().plan(**edit) for edit in ({}, {"labels": {"a": "b"}}, {"data": {"n": 2}})]
    assert plans == ["same", "update", "replace"]


def test_the_answers_to_a_create_and_a_delete_spare_a_read(site):
    args = {"cluster_id": site.cluster_id, "namespace": "default", "name": "spared", "data": {"key": "value"}}
    secret = site.provider.create(rancher.Secret, "ours", **args)
    site.sim.requests.clear()
    assert not site.provider.fail("It already exists", rancher.Secret, "another", **args).id
    secret.delete()
    sent = [(request.method, request.status) for request in site.sim.requests if "/secrets" in request.path]
    assert sent == [("POST", 409), ("GET", 200), ("GET", 200), ("DELETE", 200)]
    assert secret.refresh() is None


def test_storage_classes(site):
    def annotations():
        return site.get(f"{STORAGE_CLASSES}/efs")["metadata"]["annotations"]

    efs = site.create(rancher.StorageClass, "efs", provisioner="efs.csi.aws.com", parameters={"uid": 0}, default=True)
    assert annotations()["storageclass.kubernetes.io/is-default-class"] == "true"
    efs.update(default=False, mount_options=["tls"], allow_volume_expansion=True, annotations={"a": "b"})
    assert annotations().keys() == {"a", "rancher-components/owner"}
    plans = [efs.refresh().plan(**edit) for edit in ({}, {"reclaim_policy": "retain"}, {"parameters": None})]
    assert plans == ["same", "replace", "replace"]


PROGRAM = """
    import pulumi_kubernetes as k8s
    from rancher_components.clusters.kubeconfig import Kubeconfig
    from rancher_providers.generated import GeneratedPassword

    opts = pulumi.ResourceOptions(provider=rancher.Provider("r", **p.connection))
    cluster = rancher.Cluster("joining", opts=opts)
    unknown = GeneratedPassword(f"round-{p.round}").id.apply(lambda _: f"round {p.round}")
    for name, manifest in p.manifests.items():
        if name != "text":
            manifest["metadata"]["annotations"] = {"round": unknown}
        rancher.Manifest(name, cluster_id=cluster.id, manifest=manifest, opts=opts)
    rancher.ConfigMap("chain", cluster_id=cluster.id, namespace="default", data={"a": "b"}, opts=opts)
    rancher.StorageClass("chain", cluster_id=cluster.id, provisioner="nfs.csi.k8s.io", opts=opts)

    access = Kubeconfig("access", cluster_id=cluster.id, rotation=str(p.round), opts=opts)
    k8s.core.v1.ConfigMap("native", metadata={"name": "native"}, opts=pulumi.ResourceOptions(provider=access.provider))
"""


def test_a_cluster_a_crd_its_object_and_a_kubernetes_provider_in_one_run(new_stack, kube, rancher_sim):
    sim, passwords = rancher_sim, ("first-pass-phrase", "second-pass-phrase")
    manifests = {
        "object": obj("chain.test/v1", "Mouse", "jerry"),
        "crd": crd("chain.test", V1),
        "text": yaml.safe_dump(obj("v1", "Secret", "text", stringData={"password": passwords[0]})),
        "deferred": obj("v1", "Secret", "deferred", stringData={"password": passwords[1]}),
    }
    connection = {"url": sim.url, "token": sim.admin_token(), "ca_certs": sim.ca_certs}
    stack = new_stack(PROGRAM, env={"KUBECONFIG": os.devnull}, connection=connection, manifests=manifests, round=1)
    stack.env["PATH"] += os.pathsep + str(require("pulumi-resource-kubernetes").parent)
    runs = [stack.preview("--diff")]
    assert (runs[0].changes["Manifest:object"], sim.requests) == ("create", [])

    sim.rancher.patch("settings", "server-url", {"value": sim.url})
    join = lambda _: sim.rancher.proxy_to("joining", kube.url, kube.ca_certs, kube.token)  # noqa: E731
    sim.faults.before(join, path="clusterregistrationtokens")
    tokens = len(sim.rancher.tokens())
    runs.append(stack.up())
    paths = ("/apis/chain.test/v1/namespaces/default/mice/jerry", f"{CONFIG_MAPS}/native", f"{STORAGE_CLASSES}/chain")
    with kube.client() as api:
        assert [api.get(path).status_code for path in paths] == [200] * 3
        assert base64.b64decode(api.get(f"{SECRETS}/text").json()["data"]["password"]).decode() == passwords[0]
        runs.append(stack.refresh())

        stack.set(round=2)
        runs.append(stack.preview("--diff"))
        changes = {name: step for name, step in runs[-1].changes.items() if not name.startswith("Generated")}
        updated = ("Manifest:object", "Manifest:crd", "Manifest:deferred", "kubernetes:access")
        assert changes.pop("ConfigMap:native", "update") == "update"
        assert changes == {**dict.fromkeys(updated, "update"), "Kubeconfig:access": "replace"}
        runs.append(stack.up("--diff"))
        assert "ConfigMap:native" not in runs[-1].changes
        assert len(sim.rancher.tokens()) == tokens + 1

        written = stack.state_text() + "".join(run.output for run in runs)
        for password in passwords:
            assert password not in written
            assert base64.b64encode(password.encode()).decode() not in written
        assert "current-context" not in written

        stack.destroy()
        assert [api.get(path).status_code for path in paths] == [404] * 3
    assert len(sim.rancher.tokens()) == tokens


def test_the_custom_resources_example(tmp_path, rancher_sim):
    sim = rancher_sim
    env = {"RANCHER_URL": sim.url, "RANCHER_TOKEN_KEY": sim.admin_token(), "RANCHER_CA_CERTS": sim.ca_certs}
    stack, admin = Stack(tmp_path, ROOT / "examples" / "custom-resources", env=env), Admin.of(sim)
    stack.up()
    report = admin.get("/k8s/clusters/local/apis/example.com/v1/namespaces/reports/reports/nightly")
    assert report["spec"] == {"schedule": "0 3 * * *", "template": "template"}
    stack.preview("--expect-no-changes")
    stack.destroy()
    assert admin.get(f"/k8s/clusters/local{CRDS}/reports.example.com") is None
