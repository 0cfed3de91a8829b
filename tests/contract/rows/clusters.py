"""RKE2 clusters, what their machines are made from, and kubeconfigs."""

import os

import rancher_components as rancher
from tests.contract.row import Row

LOCAL = "/k8s/clusters/local/apis"


def cluster_url(out):
    return f"{LOCAL}/provisioning.cattle.io/v1/namespaces/fleet-default/clusters/{out['name']}"


def with_a_pool(given):
    keys = given.make(rancher.CloudCredential, "contract-given", access_key="GIVEN", secret_key="not-a-real-key")
    machines = given.make(rancher.MachineConfig, "contract-given")
    pool = {"name": "main", "machine_config_id": machines.id, "roles": ["etcd", "controlplane", "worker"]}
    return {"kubernetes_version": "v1.33.4+rke2r1", "cloud_credential_id": keys.id, "machine_pools": [pool]}


ROWS = [
    Row(
        "contract-custom-cluster",
        rancher.Cluster,
        lambda given: {"kubernetes_version": "v1.33.4+rke2r1", "cni": "canal", "config": {"debug": True}},
        url=cluster_url,
        edit={"etcd": {"snapshot_retention": 9}, "config": None},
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

# A real server would ask EC2 for machines.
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
