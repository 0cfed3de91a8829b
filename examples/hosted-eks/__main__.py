"""Config: rancher:url, rancher:token, region, version, access_key and secret_key."""

import pulumi

import rancher_components as rancher

config = pulumi.Config()

keys = rancher.CloudCredential(
    "eks", access_key=config.require("access_key"), secret_key=config.require_secret("secret_key")
)
cluster = rancher.Cluster(
    "shop",
    cloud_credential_id=keys.id,
    eks={
        "region": config.require("region"),
        "kubernetes_version": config.require("version"),
        # With no `desired_size`, an autoscaler may set it.
        "node_groups": [{"name": "main", "instance_type": "t3.large", "min_size": 2, "max_size": 6}],
    },
)
rancher.Namespace("web", cluster_id=cluster.id, project_id=cluster.default_project_id)

pulumi.export("cluster_id", cluster.id)
