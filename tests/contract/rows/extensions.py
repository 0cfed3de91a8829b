"""Rancher 2's drivers, proxy configs and OIDC clients."""

import os

import rancher_components as rancher
from tests.contract.row import Row

MANAGEMENT = "/k8s/clusters/local/apis/management.cattle.io/v3"
CALLBACK = "https://app.example.test/callback"


def driver_row(name, resource, plural, prefix):
    """Switched off, so that a real server downloads nothing."""
    url = f"https://drivers.example.test/{prefix}contract"
    return Row(
        name,
        resource,
        lambda given: {"url": url, "active": False, "whitelist_domains": ["api.example.test"]},
        url=lambda out: f"{MANAGEMENT}/{plural}/{out['id']}",
        edit={"checksum": "0" * 64, "whitelist_domains": None},
        edited=lambda live: live["spec"].get("checksum") == "0" * 64 and not live["spec"].get("whitelistDomains"),
        drift=lambda admin, path: admin.patch(path, {"spec": {"checksum": "1" * 64}}),
        replacement={"name": f"{name}-2"},
    )


def oidc_client(given):
    given.make(rancher.Feature, "oidc-provider", value=True)
    return {"redirect_uris": [CALLBACK], "description": "dropped soon"}


ROWS = [
    driver_row("contract-node-driver", rancher.NodeDriver, "nodedrivers", "docker-machine-driver-"),
    driver_row("contract-cluster-driver", rancher.ClusterDriver, "kontainerdrivers", "kontainer-engine-driver-"),
    Row(
        "contract-proxy-config",
        rancher.ClusterProxyConfig,
        lambda given: {"cluster_id": given.make(rancher.Cluster, "contract-given-people").id},
        url=lambda out: f"{MANAGEMENT}/namespaces/{out['id'].replace('/', '/clusterproxyconfigs/')}",
        edit={"enabled": False},
        edited=lambda live: not live["enabled"],
        drift=lambda admin, path: admin.patch(path, {"enabled": True}),
    ),
]

# Its feature restarts a real server.
if not os.environ.get("RANCHER_TEST_URL") or os.environ.get("RANCHER_TEST_SIGN_IN") == "true":
    ROWS.append(
        Row(
            "contract-oidc-client",
            rancher.OidcClient,
            oidc_client,
            url=lambda out: f"{MANAGEMENT}/oidcclients/{out['id']}",
            edit={"redirect_uris": [CALLBACK, f"{CALLBACK}2"], "token_expiration_seconds": 600, "description": None},
            edited=lambda live: (
                (len(live["spec"]["redirectURIs"]), live["spec"]["tokenExpirationSeconds"]) == (2, 600)
                and not live["spec"].get("description")
            ),
            drift=lambda admin, path: admin.patch(path, {"spec": {"tokenExpirationSeconds": 60}}),
            replacement={"name": "contract-oidc-client-2"},
        )
    )
