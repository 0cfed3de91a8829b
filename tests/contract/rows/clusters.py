"""RKE2 clusters, what their machines are made from, and kubeconfigs."""

import os
from functools import partial

import rancher_components as rancher
from tests.contract.row import Row

LOCAL = "/k8s/clusters/local/apis"


def cluster_url(out):
    return f"{LOCAL}/provisioning.cattle.io/v1/namespaces/fleet-default/clusters/{out['name']}"


def with_a_pool(given, config="contract-given"):
    keys = given.make(rancher.CloudCredential, "contract-given", access_key="GIVEN", secret_key="not-a-real-key")
    machines = given.make(rancher.MachineConfig, config)
    pool = {"name": "main", "machine_config_id": machines.id, "roles": ["etcd", "controlplane", "worker"]}
    return {"kubernetes_version": "v1.33.4+rke2r1", "cloud_credential_id": keys.id, "machine_pools": [pool]}


def hosted_row(cloud, keys, settings, edit, field, before, after):
    """`field` is one of the first group's, which the edit takes from `before` to `after`."""
    groups = "nodeGroups" if cloud == "eks" else "nodePools"

    def args(given):
        credential = given.make(rancher.CloudCredential, f"contract-given-{cloud}", **keys)
        return {"cloud_credential_id": credential.id, cloud: settings}

    def drift(admin, path):
        live = admin.get(path)
        first, *others = live[f"{cloud}Config"][groups]
        admin.put(path, {"name": live["name"], f"{cloud}Config": {groups: [first | {field: before}, *others]}})

    return Row(
        f"contract-{cloud}",
        rancher.Cluster,
        args,
        url=lambda out: f"/v3/clusters/{out['id']}",
        edit={cloud: settings | edit},
        edited=lambda live: live[f"{cloud}Config"][groups][0][field] == after,
        drift=drift,
    )


AWS_KEYS = {"access_key": "GIVEN", "secret_key": "not-a-real-key"}
AZURE_KEYS = {"driver": "azure", "client_id": "given", "client_secret": "not-a-real-key", "subscription_id": "one"}
GOOGLE_KEYS = {"driver": "google", "auth_encoded_json": '{"type": "service_account", "private_key": "not-a-real-key"}'}
EKS = {"region": "eu-west-1", "kubernetes_version": "1.33", "node_groups": [{"name": "main", "max_size": 4}]}
AKS = {"resource_group": "shop", "resource_location": "westeurope", "kubernetes_version": "1.33.2"}
AKS |= {"node_pools": [{"name": "main", "count": 1}]}
GKE = {"project_id": "shop", "zone": "europe-west1-b", "kubernetes_version": "1.33.2-gke.1"}
GKE |= {"node_pools": [{"name": "main", "initial_node_count": 1}]}

ROWS = [
    Row(
        "contract-custom-cluster",
        rancher.Cluster,
        lambda given: {"kubernetes_version": "v1.33.4+rke2r1", "cni": "canal", "config": {"debug": True}},
        url=cluster_url,
        edit={
            "etcd": {"snapshot_retention": 9},
            "config": None,
            "cluster_agent": {"tolerations": [{"key": "infra", "operator": "Exists"}]},
            "spec": {"enableNetworkPolicy": True},
        },
        edited=lambda live: (
            live["spec"]["rkeConfig"].get("etcd") == {"snapshotRetention": 9}
            and live["spec"]["rkeConfig"]["machineGlobalConfig"] == {"cni": "canal"}
        ),
        drift=lambda admin, path: admin.patch(path, {"spec": {"rkeConfig": {"etcd": {"snapshotRetention": 2}}}}),
        replacement={"cni": "cilium"},
    ),
    Row(
        "contract-cloud-credential",
        rancher.CloudCredential,
        lambda given: {"access_key": "FIRST", "secret_key": "not-a-real-key", "default_region": "eu-west-1"},
        url=lambda out: f"/v3/cloudcredentials/{out['id']}",
        edit={"access_key": "SECOND", "secret_key": "nor-is-this-one"},
        edited=lambda live: live["amazonec2credentialConfig"]["accessKey"] == "SECOND",
        drift=lambda admin, path: admin.put(path, {"amazonec2credentialConfig": {"accessKey": "OTHER"}}),
        replacement={"driver": "s3"},
    ),
    Row(
        "contract-machine-config",
        rancher.MachineConfig,
        lambda given: {"instance_type": "t3.large", "root_size": 40, "tags": {"team": "web"}, "config": {"retries": 9}},
        url=lambda out: (
            f"{LOCAL}/rke-machine-config.cattle.io/v1/namespaces/fleet-default/amazonec2configs/{out['name']}"
        ),
        edit={"root_size": 80, "config": None},
        edited=lambda live: (live["rootSize"], live["retries"]) == ("80", "5"),
        drift=lambda admin, path: admin.patch(path, {"rootSize": "20"}),
        replacement={"name": "contract-machine-config-2"},
    ),
    Row(
        "contract-kubeconfig",
        rancher.Kubeconfig,
        lambda given: {"cluster_id": "local", "ttl": 3600},
        url=lambda out: f"/v3/tokens/{out['id']}",
        replacement={"rotation": "now"},
    ),
]

# A real server would ask a cloud for machines.
if not os.environ.get("RANCHER_TEST_URL"):
    ROWS.append(
        Row(
            "contract-pool-cluster",
            rancher.Cluster,
            with_a_pool,
            url=cluster_url,
            # On an instant simulator an edit of the spec would wait out `STALE_SECONDS` at each step of the sweep.
            edit={"labels": {"tier": "edge"}},
            edited=lambda live: live["metadata"].get("labels", {}).get("tier") == "edge",
            drift=lambda admin, path: admin.patch(path, {"metadata": {"labels": {"tier": "core"}}}),
            replacement={"name": "contract-pool-cluster-2"},
        )
    )
    ROWS += [
        Row(
            "contract-cluster-operations",
            rancher.Cluster,
            partial(with_a_pool, config="contract-given-operations"),
            url=cluster_url,
            edit={"snapshot": "now", "certificate_rotation": "now", "encryption_key_rotation": "now"},
            edited=lambda live: "rotateEncryptionKeys" in live["spec"]["rkeConfig"],
        ),
        hosted_row(
            "eks", AWS_KEYS, EKS, {"node_groups": [{"name": "main", "max_size": 6}, {"name": "new"}]}, "maxSize", 4, 6
        ),
        hosted_row("aks", AZURE_KEYS, AKS, {"node_pools": [{"name": "main", "count": 2}]}, "count", 1, 2),
        hosted_row(
            "gke",
            GOOGLE_KEYS,
            GKE,
            {"node_pools": [{"name": "main", "initial_node_count": 2}]},
            "initialNodeCount",
            1,
            2,
        ),
    ]
