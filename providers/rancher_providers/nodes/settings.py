"""From a cluster's arguments to the files of one node. Pure functions."""

import hashlib
from dataclasses import dataclass, field

import yaml

from ..schema.trees import Json

# RKE2's agent configuration reference, less what `config` may not set and what only tunes a control plane.
# The rest stays off the agents: it may be secret, and changing it should not restart them.
_AGENT_KEYS = frozenset(
    """
    bind-address cloud-provider-config cloud-provider-name container-runtime-endpoint debug default-runtime
    disable-default-registry-endpoint enable-pprof image-credential-provider-bin-dir image-credential-provider-config
    kube-proxy-arg kube-proxy-extra-env kube-proxy-extra-mount kube-proxy-image kubelet-arg kubelet-path lb-server-port
    node-external-dns node-external-ip node-internal-dns node-label node-name-from-cloud-provider-metadata node-taint
    nonroot-devices pause-image profile protect-kernel-defaults resolv-conf runtime-image selinux snapshotter
    """.split()  # noqa: SIM905
)
_SNAPSHOT_KEYS = {
    "schedule": "etcd-snapshot-schedule-cron",
    "retention": "etcd-snapshot-retention",
    "directory": "etcd-snapshot-dir",
    "compress": "etcd-snapshot-compress",
}
SUPERVISOR_PORT = 9345


@dataclass(frozen=True)
class NodeSettings:
    """All that takes a restart to change."""

    version: str
    config: Json = field(repr=False)
    registries: Json = field(repr=False)
    restart: str

    @property
    def digest(self) -> str:
        return hashlib.sha256(as_yaml(vars(self)).encode()).hexdigest()


def settings_for(cluster: Json, node: Json, name: str) -> NodeSettings:
    extra = cluster.get("config", {})
    if node["roles"] == ["server"]:
        # Only its own address, so that adding a server restarts no other.
        names = {node["address"], cluster.get("api_address"), *cluster.get("tls_san", [])}
        config = {
            **extra,
            **snapshot_config(cluster.get("etcd_snapshots", {})),
            "cni": cluster["cni"],
            "ingress-controller": cluster.get("ingress") or None,
            "tls-san": sorted(filter(None, names)),
        }
    else:
        config = {key: value for key, value in extra.items() if key in _AGENT_KEYS}
    config |= {"node-name": name, "node-ip": node.get("internal_address")}
    given = {key: value for key, value in config.items() if value is not None}
    return NodeSettings(cluster["version"], given, cluster.get("registries", {}), cluster.get("restart", ""))


def snapshot_config(snapshots: Json) -> Json:
    config = {theirs: snapshots[ours] for ours, theirs in _SNAPSHOT_KEYS.items() if ours in snapshots}
    if "enabled" in snapshots:
        config["etcd-disable-snapshots"] = not snapshots["enabled"]
    if isinstance(s3 := snapshots.get("s3"), dict):
        config |= {"etcd-s3": True} | {f"etcd-s3-{key.replace('_', '-')}": value for key, value in s3.items()}
    return config


def flag_items(value: object) -> list[str]:
    """As RKE2 reads a flag with several values, where a list and text with commas are the same."""
    items = [] if value is None else value if isinstance(value, list) else [value]
    return [part.strip() for item in items for part in str(item).split(",") if part.strip()]


def supervisor_url(server: Json) -> str:
    return https_url(server.get("internal_address") or server["address"], SUPERVISOR_PORT)


def https_url(host: str, port: int | None) -> str:
    return f"https://[{host}]:{port}" if ":" in host else f"https://{host}:{port}"


def as_yaml(document: Json) -> str:
    """Every text is quoted: PyYAML leaves `1e3` and `y` bare, which Go's parser reads as a number and a boolean."""
    return yaml.dump(document, Dumper=_QuotingDumper, width=1 << 30) if document else ""


class _QuotingDumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


_QuotingDumper.add_representer(str, lambda dumper, text: dumper.represent_scalar(dumper.DEFAULT_SCALAR_TAG, text, '"'))
