"""Clusters through the real CLI."""

from tests.support.pulumi_cli import ROOT, Stack

KIND = "clusters.provisioning.cattle.io"
VERSION, LATER = "v1.33.4+rke2r1", "v1.34.1+rke2r1"


def test_the_machine_pools_example(tmp_path, rancher_sim):
    sim, token = rancher_sim, rancher_sim.admin_token()
    sim.rancher.patch("settings", "server-url", {"value": sim.url})
    env = {"RANCHER_URL": sim.url, "RANCHER_TOKEN_KEY": token, "RANCHER_CA_CERTS": sim.ca_certs}
    stack = Stack(tmp_path, ROOT / "examples" / "machine-pools", env=env)
    plain = {"version": VERSION, "region": "eu-west-1", "vpc_id": "vpc-1", "subnet_id": "subnet-1", "bucket": "etcd"}
    stack.configure({**plain, "access_key": "ACCESS"}, secrets={"secret_key": "not-a-real-key"})
    tokens = len(sim.rancher.tokens())
    stack.up()
    first = stack.resources()["Cluster:prod"]["id"]
    assert stack.preview("--refresh").changes == {}

    stack.configure({"workers": 5, "instance_type": "t3.xlarge"})
    assert stack.preview().changes == {"Cluster:prod": "update", "MachineConfig:prod": "update"}

    stack.configure({"cni": "cilium"})
    assert "change of `cni` would delete it" in stack.preview(fails=True).output
    stack.configure({"cni": "calico"})
    stack.up()
    cluster = sim.rancher.get(KIND, "fleet-default/prod")
    assert cluster["status"]["ready"]
    assert cluster["status"]["clusterName"] == stack.resources()["Cluster:prod"]["id"] == first
    assert "not-a-real-key" not in stack.state_text()

    stack.configure({"snapshot": "before-1.34", "version": LATER, "certificate_rotation": "2027-01"})
    assert any("waiting for the snapshot" in line for _, line in stack.up().statuses)
    assert sim.rancher.carried_out("prod") == [
        f"snapshot at {VERSION}",
        f"upgrade at {LATER}",
        f"certificates at {LATER}",
    ]
    name = next(each["name"] for each in stack.outputs()["snapshots"] if each["in_s3"])

    stack.configure({"restore.snapshot": name, "restore.include": "kubernetes_version"})
    assert f"(its version is {VERSION})" in stack.preview(fails=True).output
    stack.configure({"version": VERSION})
    assert "Stops the cluster" in stack.up().output
    assert f"restore at {VERSION}" in sim.rancher.carried_out("prod")

    stack.preview("--expect-no-changes")
    stack.destroy()
    assert sim.rancher.get(KIND, "fleet-default/prod") is None
    assert (sim.rancher.objects("amazonec2configs"), len(sim.rancher.tokens())) == ([], tokens)


def test_the_hosted_example(tmp_path, rancher_sim):
    sim = rancher_sim
    sim.rancher.patch("settings", "server-url", {"value": sim.url})
    env = {"RANCHER_URL": sim.url, "RANCHER_TOKEN_KEY": sim.admin_token(), "RANCHER_CA_CERTS": sim.ca_certs}
    stack = Stack(tmp_path, ROOT / "examples" / "hosted-eks", env=env)
    stack.configure({"region": "eu-west-1", "version": "1.33", "access_key": "A"}, {"secret_key": "not-a-real-key"})
    stack.up()
    assert sim.rancher.get("namespaces", "web", cluster="shop")
    (main,) = sim.rancher.in_cloud("shop")["nodeGroups"]
    sim.rancher.change_in_cloud("shop", {"nodeGroups": [main | {"desiredSize": 5}]})

    stack.configure({"version": "1.34"})
    assert stack.up("--refresh").changes == {"Cluster:shop": "update"}
    assert sim.rancher.in_cloud("shop")["nodeGroups"] == [main | {"desiredSize": 5, "version": "1.34"}]
    stack.configure({"region": "us-east-1"})
    assert "change of `eks.region` would delete it" in stack.preview(fails=True).output
    stack.destroy()
    assert sim.rancher.in_cloud("shop") is None


PROGRAM = """
    from rancher_providers.generated import GeneratedPassword

    def later(value):
        return GeneratedPassword("late").id.apply(lambda _: value) if p.edit else value

    opts = pulumi.ResourceOptions(provider=rancher.Provider("r", **p.connection))
    version = later(p.version)
    custom = rancher.Cluster("custom", kubernetes_version=p.version, labels={"edited": p.edit}, opts=opts)
    rancher.Secret("pull", project_id=custom.system_project_id, data={"join": custom.node_command}, opts=opts)
    rancher.Cluster("unknown", kubernetes_version=version, opts=opts)
    rancher.Cluster("imported", kubernetes_version=version if p.edit else None, opts=opts)

    names = ["first", "second"] if p.edit else ["first"]
    configs = {name: rancher.MachineConfig(name, opts=opts).id for name in names}
    roles = ["etcd", "controlplane", "worker"]
    pools = [{"name": name, "machine_config_id": id_, "roles": roles} for name, id_ in configs.items()]
    rancher.Cluster("pooled", kubernetes_version=p.version, machine_pools=pools, opts=opts)
    pulumi.export("commands", [custom.node_command, custom.insecure_node_command])
    pulumi.export("windows", [custom.windows_node_command, custom.insecure_windows_node_command])
    pulumi.export("token", custom.registration_token)
"""


def test_what_a_preview_knows(new_stack, rancher_sim):
    connection = {"url": rancher_sim.url, "token": rancher_sim.admin_token(), "ca_certs": rancher_sim.ca_certs}
    rancher_sim.rancher.patch("settings", "server-url", {"value": rancher_sim.url})
    stack = new_stack(PROGRAM, connection=connection, version=VERSION, edit=False)
    stack.up()
    secure, insecure = stack.outputs()["commands"]
    assert "system-agent-install.sh" in secure
    assert ("--insecure" in secure, "--insecure" in insecure, "--worker" in secure) == (False, True, False)
    assert "system-agent-install.sh" not in stack.state_text()
    windows, token = stack.outputs()["windows"], stack.outputs()["token"]
    assert [(each.startswith("curl.exe"), "--insecure" in each) for each in windows] == [(True, False), (True, True)]
    assert (f"--token {token} " in f"{secure} ", token in stack.state_text()) == (True, False)

    stack.set(edit=True)
    changes = stack.preview().changes
    assert {name: step for name, step in changes.items() if name.startswith(("Cluster:", "Secret:"))} == {
        "Cluster:custom": "update",
        "Cluster:pooled": "update",
        "Cluster:unknown": "update",
        "Cluster:imported": "update",
    }
    run = stack.up("--continue-on-error", fails=True)
    assert "change of `kubernetes_version` would delete it" in run.output
    assert not run.changes.keys() & {"Cluster:unknown", "Cluster:imported"}
