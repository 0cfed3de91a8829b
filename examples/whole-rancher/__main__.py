"""From Rancher's first boot to a cluster on EC2, a team that can sign in, and a Fleet repository."""

import pulumi

import rancher_components as rancher

config = pulumi.Config()

admin = rancher.Bootstrap(
    "admin",
    url=config.require("url"),
    ca_certs=config.get("ca_certs"),
    initial_password=config.require_secret("initial_password"),
)
on_rancher = pulumi.ResourceOptions(provider=admin.provider)

aws = rancher.CloudCredential(
    "aws",
    access_key=config.require("aws_access_key"),
    secret_key=config.require_secret("aws_secret_key"),
    opts=on_rancher,
)
machines = rancher.MachineConfig(
    "prod",
    region=config.require("region"),
    vpc_id=config.require("vpc_id"),
    subnet_id=config.require("subnet_id"),
    zone=config.get("zone"),
    instance_type="t3.large",
    root_size=40,
    opts=on_rancher,
)
prod = rancher.Cluster(
    "prod",
    kubernetes_version=config.require("kubernetes_version"),
    cloud_credential_id=aws.id,
    machine_pools=[
        {"name": "all", "machine_config_id": machines.id, "roles": ["etcd", "controlplane", "worker"], "quantity": 3}
    ],
    labels={"env": "prod"},
    opts=on_rancher,
)

developer = rancher.User(
    "developer", password=config.require_secret("developer_password"), must_change_password=True, opts=on_rancher
)
rancher.RoleBinding("developer-sign-in", role="user-base", user_id=developer.id, opts=on_rancher)
web = rancher.Team(
    "web",
    cluster_id=prod.id,
    resource_quota={"pods": 100},
    namespace_default_resource_quota={"pods": 50},
    namespaces=["web", "web-staging"],
    members={"developer": {"user_id": developer.id, "role": "project-member"}},
    opts=on_rancher,
)

rancher.GitRepo(
    "web",
    repo=config.require("git_repo"),
    branch=config.get("git_branch") or "main",
    target_namespace=web.namespaces["web"].name,
    targets=[{"cluster_selector": {"match_labels": {"env": "prod"}}}],
    opts=on_rancher,
)

pulumi.export("admin_password", admin.password)
pulumi.export("cluster_id", prod.id)
pulumi.export("project_id", web.project_id)
