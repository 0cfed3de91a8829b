"""pulumi config set aws:region eu-west-1
pulumi config set --path 'rancher.admin_cidrs[0]' 203.0.113.7    # the address that Pulumi runs from
pulumi config set --path rancher.backup true                    # nightly, to a bucket of its own
"""

import pulumi

import rancher_components as rancher
from rancher_components.aws import EfsStorage, RancherOnAws, WorkloadCluster

config = pulumi.Config()

server = RancherOnAws("rancher", **config.require_object("rancher"))
apps = WorkloadCluster("apps", rancher=server, workers=config.get_int("workers", 1))
files = EfsStorage("files", cluster=apps, default_class=True, protect=config.get_bool("protect", True))

on_rancher = pulumi.ResourceOptions(provider=server.provider)
web = rancher.Project("web", cluster_id=apps.cluster_id, opts=on_rancher)
rancher.Namespace("web", project_id=web.id, opts=on_rancher)

pulumi.export("url", server.url)
pulumi.export("password", server.password)
pulumi.export("kubeconfig", server.kubeconfig)
pulumi.export("rancher_version", server.rancher_version)
pulumi.export("kubernetes_version", server.kubernetes_version)
pulumi.export("backup_bucket", server.backup_bucket)
pulumi.export("storage_class", files.storage_class)
