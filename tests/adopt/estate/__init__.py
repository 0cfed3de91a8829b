"""An estate of every kind, as a team on terraform-provider-rancher2 would write it. Each secret holds `hunter2`."""

import shutil
from pathlib import Path

import trustme

from rancher_sim import Simulator
from tests.support.tofu import Tofu
from tests.terraform.drivers import google_driver


def build(sim: Simulator, folder: Path) -> Tofu:
    """Applies the estate from `folder`, which then holds its configuration and `terraform.tfstate`."""
    shutil.copytree(Path(__file__).parent, folder, ignore=shutil.ignore_patterns("__*"), dirs_exist_ok=True)
    variables = {"url": sim.url, "ca_certs": sim.ca_certs or "", "token": sim.admin_token()}
    sim.rancher.patch("settings", "server-url", {"value": sim.url})
    sim.rancher.join_automatically()
    rsa = trustme.KeyType.RSA  # The provider takes no other.
    issued = trustme.CA().issue_cert("shop.example.test", common_name="shop.example.test", key_type=rsa)
    variables["tls_certificate"] = issued.cert_chain_pems[0].bytes().decode()
    variables["tls_key"] = issued.private_key_pem.bytes().decode()
    # The provider sleeps between its polls, so nothing is gained by making resources wait their turn.
    tofu = Tofu(folder, variables=variables, parallelism=64)
    tofu.init()
    with google_driver(sim):
        tofu.apply()
    return tofu
