"""Config: rancher:url, rancher:token, version, region, vpc_id, subnet_id, bucket, access_key and secret_key.

Later: a new `snapshot` takes one, ahead of a new `version`; `restore` names one of the output `snapshots`.
"""

import pulumi

import rancher_components as rancher

config = pulumi.Config()
region = config.require("region")
access_key, secret_key = config.require("access_key"), config.require_secret("secret_key")

ec2 = rancher.CloudCredential("ec2", access_key=access_key, secret_key=secret_key)
s3 = rancher.CloudCredential("snapshots", driver="s3", access_key=access_key, secret_key=secret_key)
machines = rancher.MachineConfig(
    "prod",
    region=region,
    zone=config.get("zone", "a"),
    vpc_id=config.require("vpc_id"),
    subnet_id=config.require("subnet_id"),
    instance_type=config.get("instance_type", "t3.large"),
    root_size=40,
    encrypt_volume=True,
    http_tokens="required",
)
cluster = rancher.Cluster(
    "prod",
    kubernetes_version=config.require("version"),
    cni=config.get("cni"),
    cloud_credential_id=ec2.id,
    machine_pools=[
        {"name": "servers", "machine_config_id": machines.id, "roles": ["etcd", "controlplane"], "quantity": 3},
        {
            "name": "workers",
            "machine_config_id": machines.id,
            "roles": ["worker"],
            "quantity": config.get_int("workers", 2),
            "drain_before_delete": True,
        },
    ],
    etcd={"s3": {"bucket": config.require("bucket"), "region": region, "cloud_credential_id": s3.id}},
    upgrade_strategy={"worker_concurrency": "25%", "worker_drain_options": {"enabled": True, "timeout": 300}},
    snapshot=config.get("snapshot"),
    restore=config.get_object("restore"),
    certificate_rotation=config.get("certificate_rotation"),
)

pulumi.export("cluster_id", cluster.id)
pulumi.export("snapshots", rancher.SnapshotLookup("prod", cluster_id=cluster.id, after=cluster.snapshot).snapshots)
pulumi.export("kubeconfig", rancher.Kubeconfig("prod", cluster_id=cluster.id).kubeconfig)
