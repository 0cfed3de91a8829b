"""The structured arguments of an RKE2 or K3s `Cluster`."""

import re
from typing import Any

from ...schema.addresses import CERTIFICATES, Certificates
from ...schema.formats import (
    FLAG,
    SCALAR,
    TEXT,
    TEXTS,
    Choice,
    Invalid,
    Item,
    Key,
    ListOf,
    MapOf,
    Record,
    Scalar,
    Size,
    Text,
    Whole,
)
from ...schema.trees import UNKNOWN, Json, holds_unknown
from ...schema.versions import SemanticVersion
from ..api.formats import DNS_LABEL, DNS_NAME, LABELS, Base64

ROLES = {"etcd": "etcdRole", "controlplane": "controlPlaneRole", "worker": "workerRole"}

VERSION = SemanticVersion(r"v1\.[0-9]+\.[0-9]+(-\w+)?\+(rke2r|k3s)[0-9]+", "a whole release, such as `v1.33.4+rke2r1`")
CNI = Text(r"(multus,)?(calico|canal|cilium|flannel|none)", "calico, canal, cilium, flannel or none, or `multus,<one>`")
CREDENTIAL_ID = Text(r"(cattle-global-data:)?[-.a-z0-9]+", "a CloudCredential's `.id`")


def machine_config_kind(driver: str) -> str:
    return f"{driver.capitalize()}Config"


class _ConfigId(Text):
    """`<driver>/<name>` in a program, a reference on the wire."""

    def __init__(self) -> None:
        super().__init__(r"[a-z0-9]+/[-.a-z0-9]+", "a MachineConfig's `.id`, such as `amazonec2/workers`")

    def to_wire(self, value: Any) -> Json:
        driver, name = value.split("/")
        return {"kind": machine_config_kind(driver), "name": name}

    def from_wire(self, value: Any) -> str:
        return f"{value.get('kind', '').removesuffix('Config').lower()}/{value.get('name')}"


class Duration(Whole):
    """Seconds in a program. Rancher rewrites `600s` as `10m0s`."""

    def to_wire(self, value: Any) -> str:
        return f"{value}s"

    def from_wire(self, value: Any) -> int:
        units = {"h": 3600, "m": 60, "s": 1, "ms": 0}
        return int(sum(float(number) * units[unit] for number, unit in re.findall(r"([0-9.]+)(ms|[hms])", value)))


class _Share(Scalar):
    """A count or a percentage. Some fields want a count as a number, others as text."""

    def __init__(self, *, numeric: bool = False) -> None:
        super().__init__(r"[0-9]{1,9}%?", "a count or a percentage, such as 1 or `10%`")
        self._numeric = numeric

    def to_wire(self, value: Any) -> Any:
        return int(value) if self._numeric and value.isdigit() else value

    def from_wire(self, value: Any) -> str:
        return str(value)


class _CaBundle(Base64, Certificates):
    """PEM text in a program, base64 on the wire."""


CA_BUNDLE = _CaBundle()


class _Quantity(Size):
    empty = 1
    stays = True  # Removing it would shrink the pool to one machine.


class _Pool(Record):
    def __init__(self) -> None:
        effect = Choice("NoSchedule", "PreferNoSchedule", "NoExecute")
        timeouts = ("drain_before_delete_timeout", "node_startup_timeout", "unhealthy_node_timeout")
        super().__init__(
            {
                "name": DNS_LABEL,
                "machine_config_id": _ConfigId(),
                "roles": ListOf(Choice(*ROLES), ordered=False),
                "quantity": _Quantity(),
                "cloud_credential_id": CREDENTIAL_ID,
                "labels": LABELS,
                "taints": ListOf(Record({"key": TEXT, "value": SCALAR, "effect": effect}, required=("key", "effect"))),
                "paused": FLAG,
                "rolling_update": Record(dict.fromkeys(("max_surge", "max_unavailable"), _Share(numeric=True))),
                "drain_before_delete": FLAG,
                **dict.fromkeys(timeouts, Duration(0, "seconds")),
                "max_unhealthy": _Share(),
            },
            required=("name", "machine_config_id", "roles"),
            wire={"machine_config_id": "machineConfigRef", "cloud_credential_id": "cloudCredentialSecretName"},
        )

    def parse(self, value: Any) -> Json:
        pool = super().parse(value)
        if holds_unknown(pool["roles"]):
            return pool
        return pool | {"roles": [role for role in ROLES if role in pool["roles"]]}

    def to_wire(self, value: Any) -> Json:
        pool = super().to_wire(value)
        roles = pool.pop("roles", [])
        return pool | {ROLES[role]: True for role in roles}

    def from_wire(self, value: Any) -> Json:
        return super().from_wire({**value, "roles": [role for role, flag in ROLES.items() if value.get(flag)]})


class _Pools(ListOf):
    """Matched by name, so their order means nothing."""

    partial = True

    def key_of(self, index: int, item: Any) -> Key:
        return Item(item["name"])

    def parse(self, value: Any) -> list[Json]:
        pools = super().parse(value)
        if not pools:
            raise Invalid("must hold at least one pool; leave it out for a cluster of your own nodes.")
        names = [pool["name"] for pool in pools if pool is not UNKNOWN and pool["name"] is not UNKNOWN]
        if len({*names}) < len(names):
            raise Invalid("has two pools of one name; rename one.")
        if any(pool is UNKNOWN or holds_unknown(pool["roles"]) for pool in pools):
            return pools
        staffed = {role for pool in pools if pool.get("quantity", 1) for role in pool["roles"]}
        if missing := [role for role in ROLES if role not in staffed]:
            raise Invalid(f"leaves the cluster with no {missing[0]} machine; give that role to a pool of 1 or more.")
        return pools


class _Variables(MapOf):
    def to_wire(self, value: Any) -> Any:
        return [{"name": name, "value": text} for name, text in value.items()]

    def from_wire(self, value: Any) -> Json:
        return {each["name"]: each.get("value", "") for each in value}


_S3 = Record(
    {
        **dict.fromkeys(("bucket", "folder", "region", "endpoint"), TEXT),
        "ca_certs": CERTIFICATES,
        "insecure": FLAG,
        "retention": Size(0),
        "cloud_credential_id": CREDENTIAL_ID,
    },
    wire={"ca_certs": "endpointCA", "insecure": "skipSSLVerify", "cloud_credential_id": "cloudCredentialName"},
)
_MIRROR = Record({"endpoints": TEXTS, "rewrites": MapOf(TEXT)}, wire={"endpoints": "endpoint", "rewrites": "rewrite"})
_REGISTRY = Record(
    {"auth_secret": DNS_NAME, "tls_secret": DNS_NAME, "ca_certs": CA_BUNDLE, "insecure": FLAG},
    wire={
        "auth_secret": "authConfigSecretName",
        "tls_secret": "tlsSecretName",
        "ca_certs": "caBundle",
        "insecure": "insecureSkipVerify",
    },
)
_DRAIN = Record(
    {
        **dict.fromkeys(("enabled", "force", "ignore_daemon_sets", "delete_empty_dir_data", "disable_eviction"), FLAG),
        "grace_period": Whole(-1, "seconds"),
        **dict.fromkeys(("timeout", "skip_wait_for_delete_timeout_seconds"), Whole(0, "seconds")),
    }
)

POOLS = _Pools(_Pool(), ordered=False)
ENVIRONMENT = _Variables(SCALAR)
ETCD = Record({"disable_snapshots": FLAG, "snapshot_schedule_cron": TEXT, "snapshot_retention": Size(1), "s3": _S3})
REGISTRIES = Record({"mirrors": MapOf(_MIRROR), "configs": MapOf(_REGISTRY)})
UPGRADE_STRATEGY = Record(
    {
        **dict.fromkeys(("control_plane_concurrency", "worker_concurrency"), _Share()),
        **dict.fromkeys(("control_plane_drain_options", "worker_drain_options"), _DRAIN),
    }
)
AUTHORIZED_ENDPOINT = Record({"enabled": FLAG, "fqdn": TEXT, "ca_certs": CERTIFICATES})
DATA_DIRECTORIES = Record(dict.fromkeys(("system_agent", "provisioning", "k8s_distro"), Text("/.+", "a full path")))
