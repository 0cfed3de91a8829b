"""Config: rancher:url, rancher:token, the secret kubeconfig of the cluster to import, and optionally proxy."""

import pulumi
import pulumi_kubernetes as k8s

import rancher_components as rancher

config = pulumi.Config()

cluster = rancher.Cluster("edge", agent_env={"HTTPS_PROXY": config.get("proxy")})


def left_to_rancher(args: pulumi.ResourceTransformArgs) -> pulumi.ResourceTransformResult:
    """Rancher removes its agent itself when the cluster is deleted, and needs it running for that."""
    retained = pulumi.ResourceOptions.merge(args.opts, pulumi.ResourceOptions(retain_on_delete=True))
    return pulumi.ResourceTransformResult(args.props, retained)


# Rancher also edits the agent, and server-side apply would then report a conflict.
kube = k8s.Provider("edge", kubeconfig=config.require_secret("kubeconfig"), enable_server_side_apply=False)
agent = k8s.yaml.v2.ConfigGroup(
    "agent",
    yaml=cluster.registration_manifest,
    skip_await=True,
    opts=pulumi.ResourceOptions(provider=kube, transforms=[left_to_rancher]),
)

# It waits until the agent has connected.
rancher.Namespace(
    "web", cluster_id=cluster.id, project_id=cluster.default_project_id, opts=pulumi.ResourceOptions(depends_on=[agent])
)

pulumi.export("cluster_id", cluster.id)
