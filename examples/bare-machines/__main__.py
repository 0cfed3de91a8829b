"""From machines with SSH to RKE2, Rancher and an app, in one `pulumi up`.

pulumi config set --path 'nodes[0].address' 192.0.2.10
pulumi config set --path 'nodes[0].roles[0]' server
pulumi config set --secret private_key < ~/.ssh/id_ed25519
pulumi config set --path server.hostname rancher.example.com   # And any other argument of RancherServer.
"""

import pulumi

import rancher_components as rancher

config = pulumi.Config()
login = {"user": config.get("user", "root"), "private_key": config.require_secret("private_key")}

cluster = rancher.Rke2Cluster(
    "main",
    nodes=[login | node for node in config.require_object("nodes")],
    version=config.get("version"),
    api_address=config.get("api_address"),
)
server = rancher.RancherServer(
    "rancher",
    kubeconfig=cluster.kubeconfig,
    kubernetes_version=cluster.version,
    cluster_identifier="main",  # So that an edit of `api_address` is not taken for another cluster.
    **config.require_object("server"),
)
on_rancher = pulumi.ResourceOptions(provider=server.provider)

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
    opts=on_rancher,
)

pulumi.export("url", server.url)
pulumi.export("password", server.password)
pulumi.export("kubeconfig", cluster.kubeconfig)
