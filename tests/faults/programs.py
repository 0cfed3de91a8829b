"""The two main programs, each before and after an edit that also changes the password and rotates the token."""

import pulumi

import rancher_components as rancher
from rancher_components import cattle

FIRST_PASSWORD = "first-boot-password"
PASSWORDS = {False: "password-before-edit", True: "password-after-edit"}


def rancher2(url, ca_certs, edited, initial_password=FIRST_PASSWORD):
    admin = rancher.Bootstrap(
        "admin",
        url=url,
        ca_certs=ca_certs,
        initial_password=initial_password,
        password=PASSWORDS[edited],
        token_rotation=str(edited),
        timeout=60,
    )
    common = {"timeout": 60, "opts": pulumi.ResourceOptions(provider=admin.provider)}
    stage = {"edited": str(edited)}
    edge = rancher.Cluster("edge", labels=stage, **common)
    rancher.Secret("pull", project_id=edge.system_project_id, data=stage, **common)
    web = rancher.Project("web", cluster_id="local", labels=stage, **common)
    rancher.Namespace("web", project_id=web.id, labels=stage, **common)
    login = {"username": "me", "password": PASSWORDS[edited]}
    charts = rancher.Catalog("charts", cluster_id="local", url="https://charts.example.test", **login, **common)
    chart = {"catalog": charts.name, "chart": "csi-driver-nfs", "namespace": "kube-system"}
    rancher.App("nfs", cluster_id="local", **chart, system=True, values=stage, **common)


def rancher1(url, ca_certs, edited, initial_password=None):
    admin = cattle.Bootstrap(
        "admin",
        url=url,
        password=PASSWORDS[edited],
        initial_password=initial_password,
        key_rotation=str(edited),
        timeout=60,
    )
    common = {"timeout": 60, "opts": pulumi.ResourceOptions(provider=admin.provider)}
    prod = cattle.Environment("prod", description=str(edited), **common)
    answers = {"NFS_SERVER": "nfs.example.test", "MOUNT_DIR": "/", "RANCHER_DEBUG": edited}
    cattle.Stack("nfs", environment_id=prod.id, catalog_id="library:infra*nfs", answers=answers, **common)


BY_GENERATION = {1: rancher1, 2: rancher2}
