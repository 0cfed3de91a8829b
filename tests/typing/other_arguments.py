"""A program that is only type-checked. It has the nested arguments that no example has, and Outputs at every depth."""

import pulumi

import rancher_components as rancher
from rancher_components import aws

text = pulumi.Output.from_input("text")
number = text.apply(len)
texts = text.apply(str.split)

servers: rancher.MachinePool = {"name": "servers", "machine_config_id": text, "roles": texts, "quantity": None}
first = rancher.Cluster(
    "first",
    machine_pools=[
        servers,
        {"name": text, "machine_config_id": text, "roles": [text], "os": text, "autoscale": {"min": 1, "max": number}},
    ],
    selector_config=[{"machine_label_selector": {"match_expressions": [{"key": text, "operator": "Exists"}]}}],
    authorized_endpoint={"enabled": True},
    data_directories={"k8s_distro": text},
    cluster_agent={"tolerations": [{"operator": "Exists"}]},
    restore={"snapshot": text, "include": "all"},
)
rancher.Cluster("copy", machine_pools=first.machine_pools, etcd=first.etcd, data_directories=first.data_directories)
rancher.Cluster("aks", aks={"resource_group": text, "resource_location": text, "node_pools": [{"name": text}]})
rancher.Cluster("gke", gke={"project_id": text, "node_pools": [{"name": text, "config": {"disk_size_gb": number}}]})

rancher.AuthConfig("github", settings={"client_id": text}, secrets={"client_secret": text})
rancher.AuthConfig("okta", settings={"sp_cert": text}, group_search={"servers": [text]})
rancher.RoleTemplate("logs", context="project", rules=[{"verbs": texts, "resources": [text]}])
rancher.GlobalRole("logs", namespaced_rules={"web": [{"verbs": ["get"]}]})
rancher.RegistrySecret("pull", registries={"ghcr.io": {"username": text, "password": text}})
rancher.Catalog("charts", cluster_id=text, client_secret={"namespace": text, "name": text})

rancher.Rke2Cluster(
    "main",
    nodes=[{"address": text, "user": text, "private_key": text, "roles": ["server"]}],
    bastion={"address": text, "user": text, "private_key": text},
    etcd_snapshots={"s3": {"bucket": text}},
)
rancher.RancherBackup("nightly", s3={"bucket": text})
rancher.RancherServer(
    "rancher", kubeconfig=text, hostname=text, restore={"file": text, "s3": {"bucket": text}, "encryption_key": text}
)
aws.RancherOnAws(
    "aws",
    admin_cidrs=[],
    rke2_args={"cni": "calico"},
    server_args={"restore": {"file": text}},
    backup_args={"retention": number},
)
aws.WorkloadCluster("apps", cluster_args={"etcd": {"snapshot_retention": number}})
aws.EfsStorage("files", nfs_args={"volumes": ["a"]})
