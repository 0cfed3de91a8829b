"""From Rancher's first boot to a system app, in one `pulumi up`."""

import pulumi

import rancher_components as rancher

config = pulumi.Config()

admin = rancher.Bootstrap(
    "admin",
    url=config.require("url"),
    ca_certs=config.get("ca_certs"),
    initial_password=config.require_secret("initial_password"),
    password=config.get_secret("password"),  # Left unset, one is generated.
)
on_rancher = pulumi.ResourceOptions(provider=admin.provider)

# An imported cluster joins later, but its System project can take secrets now.
edge = rancher.Cluster("edge", labels={"tier": "edge"}, opts=on_rancher)
rancher.Secret("pull", project_id=edge.system_project_id, data={"key": "example"}, opts=on_rancher)

web = rancher.Project("web", cluster_id="local", labels={"team": "web"}, opts=on_rancher)
rancher.Namespace("web", project_id=web.id, opts=on_rancher)

charts = rancher.Catalog(
    "charts",
    cluster_id="local",
    url="https://raw.githubusercontent.com/kubernetes-csi/csi-driver-nfs/master/charts",
    opts=on_rancher,
)
rancher.App(
    "nfs",
    cluster_id="local",
    catalog=charts.name,
    chart="csi-driver-nfs",
    namespace="kube-system",
    system=True,
    values={"controller": {"replicas": 2}},
    opts=on_rancher,
)

pulumi.export("password", admin.password)
pulumi.export("join_edge", edge.registration_command)
