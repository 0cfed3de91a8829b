"""An edit beside a secret can be read in the preview, and the secret cannot."""

import re

from rancher_sim import Simulator, Timing
from tests.support.admin import Admin

RANCHER_2 = """
secret = pulumi.Output.secret(p.password)
on = pulumi.ResourceOptions(provider=rancher.Provider("rancher", url=p.url, token=p.token, ca_certs=p.ca))
ignoring = pulumi.ResourceOptions.merge(on, pulumi.ResourceOptions(ignore_changes=["values.ignored"]))
user = pulumi.Output.secret("user-marker") if p.hide_user else "user-marker"
auth = {"password": secret, "user": user, "more": pulumi.Output.secret({"key-marker": p.size})}
values = {"replicas": p.size, "ignored": p.size + 1, "auth": auth, "nothing": None, "large": 2**60 + 1}
app = rancher.App("db", cluster_id="local", chart="hello", namespace="db", values=values, opts=ignoring)
container = {"name": "web", "image": f"nginx:{p.size}", "env": [{"name": "LOGIN", "value": secret}]}
spec = {"template": {"spec": {"containers": [container]}}}
deployment = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": spec}
rancher.Manifest("web", cluster_id="local", manifest=deployment, opts=on)
rancher.Cluster(
    "prod",
    kubernetes_version="v1.33.5+rke2r1",
    config={"etcd-s3-secret-key": p.password, "etcd-snapshot-retention": p.size},
    selector_config=[{"config": {"node-label": [f"size={p.size}"], "vpn-auth": secret}}],
    opts=on,
)
pulumi.export("values", app.values)
"""

CATTLE = """
from rancher_components import cattle
access_key, _, secret_key = p.token.partition(":")
on = pulumi.ResourceOptions(provider=cattle.Provider("cattle", url=p.url, access_key=access_key, secret_key=secret_key))
pathlib.Path("answers.env").write_text(f"FILED=file-marker-{p.size}")
cattle.Stack(
    "web",
    environment_id="1a2",
    docker_compose="version: '2'\\nservices:\\n  web:\\n    image: nginx:${TAG}",
    answers={"TAG": p.size, "MARKED": pulumi.Output.secret("first-marker"), "DB_PASSWORD": "unmarked-marker"},
    answers_file="answers.env",
    wait=False,
    opts=on,
)
cattle.Stack(
    "unmarked",
    environment_id="1a2",
    docker_compose="version: '2'\\nservices:\\n  db:\\n    image: mysql",
    answers={"ROOT": f"root-marker-{p.size}"},
    wait=False,
    opts=on,
)
"""


def edits(run):
    """The lines of a diff that have an old and a new value."""
    lines = re.findall(r"(?m)^\s*~ (\S+?) *: (.* => .*)$", run.output.replace('"', ""))
    return {f"{key}: {change}" for key, change in lines}


def test_values_manifests_and_cluster_config(new_stack):
    with Simulator(timing=Timing.instant()) as sim:
        Admin.of(sim).put("/v3/settings/server-url", {"value": sim.url})
        server = {"url": sim.url, "token": sim.admin_token(), "ca": sim.ca_certs}
        stack = new_stack(RANCHER_2, **server, size=271, password="first-marker", hide_user=False)
        runs = [stack.up("--diff")]
        assert stack.outputs()["values"]["auth"]["password"] == "first-marker"
        assert stack.outputs()["values"]["nothing"] is None

        stack.set(size=314, password="second-marker")
        runs.append(stack.preview("--diff"))
        assert edits(runs[-1]) == {
            "replicas: 271 => 314",
            "password: [secret] => [secret]",
            "more: [secret] => [secret]",
            "image: nginx:271 => nginx:314",
            "value: [secret] => [secret]",
            "etcd-snapshot-retention: 271 => 314",
            "etcd-s3-secret-key: [secret] => [secret]",
            "[0]: size=271 => size=314",
            "vpn-auth: [secret] => [secret]",
        }
        runs.append(stack.up("--diff"))
        values = sim.rancher.releases("db", "db")[-1]["config"]
        assert (values["replicas"], values["ignored"], values["large"]) == (314, 272, 2**60 + 1)
        assert values["auth"]["password"] == "second-marker"

        # Someone puts a variable in front, which moves the secret to a place that the program does not hide.
        path = "/k8s/clusters/local/apis/apps/v1/namespaces/default/deployments/web"
        live = Admin.of(sim).get(path)
        (container,) = live["spec"]["template"]["spec"]["containers"]
        container |= {"image": "second-marker", "env": [{"name": "NEW", "value": "x"}, *container["env"]]}
        Admin.of(sim).put(path, live)
        runs.append(stack.up("--refresh", "--diff"))
        assert runs[-1].changes == {"Manifest:web": "update"}
        shown = "".join(run.output + str(run.events) for run in runs) + stack.state_text()
        assert not re.search("(first|second|key)-marker", shown)

        stack.set(hide_user=True)
        assert stack.up().changes == {"App:db": "update"}
        assert "user-marker" not in str(stack.resources())


def test_answers(new_stack, cattle_sim):
    stack = new_stack(CATTLE, url=cattle_sim.url, token=cattle_sim.admin_token(), size=271)
    first = stack.up("--diff")
    stack.set(size=314)
    second = stack.up("--diff")
    assert edits(second) >= {"TAG: 271 => 314", "FILED: [secret] => [secret]"}
    assert "-marker" not in first.output + second.output + stack.state_text()
