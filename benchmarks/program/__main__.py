"""The workload, for our package or for the floor. `../main.tf` declares the same for Terraform."""

import importlib
import json
from pathlib import Path

import pulumi

params = json.loads(Path("params.json").read_text())
rancher = importlib.import_module(params["package"])

admin = rancher.Bootstrap(
    "admin",
    url=params["url"],
    ca_certs=params["ca_certs"],
    initial_password=params["initial_password"],
    password=params["password"],
)
opts = pulumi.ResourceOptions(provider=admin.provider)
catalog = rancher.Catalog("bench", cluster_id="local", name="bench", url="https://charts.example.test", opts=opts)

for index in range(params["size"]):
    name = f"bench-{index}"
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
        chart="csi-driver-nfs",
        version="4.11.0",
        values={"controller": {"replicas": 2}},
        opts=opts,
    )
