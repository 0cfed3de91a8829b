"""The workload, for our package or for the floor. `../main.tf` declares the same for Terraform."""

import importlib
import json
from pathlib import Path

import pulumi

params = json.loads(Path("params.json").read_text())
rancher = importlib.import_module(params["package"])

server = {"url": params["url"], "ca_certs": params["ca_certs"] or None}
if "token" in params:
    provider = rancher.Provider("admin", **server, token=params["token"], insecure=params["insecure"] == "true")
else:
    passwords = {"initial_password": params["initial_password"], "password": params["password"]}
    provider = rancher.Bootstrap("admin", **server, **passwords).provider
opts = pulumi.ResourceOptions(provider=provider)
catalog = rancher.Catalog("bench", cluster_id="local", name=params["prefix"], url=params["charts"], opts=opts)

for index in range(params["size"]):
    name = f"{params['prefix']}-{index}"
    project = rancher.Project(name, cluster_id="local", name=name, opts=opts)
    namespace = rancher.Namespace(name, project_id=project.id, name=name, opts=opts)
    rancher.Secret(
        name,
        cluster_id="local",
        namespace=namespace.name,
        name=name,
        data=pulumi.Output.secret({"key": f"value-{index}"}),
        opts=opts,
    )
    rancher.App(
        name,
        cluster_id="local",
        namespace=namespace.name,
        name=name,
        catalog=catalog.name,
        chart=params["chart"],
        version=params["chart_version"],
        values={"controller": {"replicas": 2}},
        opts=opts,
    )
