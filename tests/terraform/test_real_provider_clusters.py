"""The simulator's hosted clusters and operations, under OpenTofu with terraform-provider-rancher2."""

import shutil
from pathlib import Path

from tests.support.admin import eventually
from tests.support.tofu import Tofu
from tests.terraform.drivers import google_driver


def test_apply_change_restore_and_destroy(rancher_sim, tmp_path):
    sim, rancher = rancher_sim, rancher_sim.rancher
    shutil.copy(Path(__file__).with_name("clusters.tf"), tmp_path)
    sim.finish_startup()
    rancher.patch("settings", "server-url", {"value": sim.url})
    connection = {"url": sim.url, "ca_certs": sim.ca_certs, "token": sim.admin_token()}
    tofu = Tofu(tmp_path, timeout=90, variables=connection)
    tofu.init()

    def sizes():
        eks, aks, gke = map(rancher.in_cloud, ("eks", "aks", "gke"))
        return eks["nodeGroups"][0]["maxSize"], aks["nodePools"][0]["count"], gke["nodePools"][0]["initialNodeCount"]

    def carried_out():
        return [each.split()[0] for each in rancher.carried_out("prod")]

    with google_driver(sim):
        tofu.apply()
    eventually(lambda: all(map(rancher.in_cloud, ("eks", "aks", "gke"))), seconds=15)
    assert sizes() == (2, 2, 2)

    changes = ("-var=size=3", "-var=generation=1")
    tofu.apply(*changes)
    eventually(lambda: sizes() == (3, 3, 3) and carried_out() == ["snapshot", "certificates"])

    (snapshot,) = rancher.objects("etcdsnapshots")
    tofu.apply(*changes, f"-var=snapshot={snapshot['metadata']['name']}", "-target=rancher2_cluster_v2.prod")
    eventually(lambda: carried_out() == ["snapshot", "certificates", "restore"])

    tofu.destroy(*changes)
    assert [each["spec"]["displayName"] for each in rancher.objects("clusters.management.cattle.io")] == ["local"]
    assert rancher.in_cloud("registered")["nodeGroups"]
    assert [each for each in sim.requests if each.status == 501] == []
