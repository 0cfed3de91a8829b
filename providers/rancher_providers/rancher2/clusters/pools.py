"""The `machine_pools` of a `Cluster`."""

from typing import Annotated, Any, Literal, NamedTuple, Required, Self, TypeAlias, TypedDict

from pulumi import Input

from ...errors import InputError, listing
from ...schema.formats import SCALAR, Choice, Invalid, ListOf, NamedList, Record, Size, Text, Whole
from ...schema.trees import UNKNOWN, Json, dig, holds_unknown
from ...schema.typed_dicts import Wire, record_of
from ...sdk.fields import (
    ChoiceInput,
    Choices,
    Maybe,
    MaybeChoice,
    MaybeList,
    MaybeMap,
)
from ..api.formats import ANNOTATIONS, DNS_LABEL, LABELS
from .cluster_formats import CREDENTIAL_ID, Duration, Share
from .workspaces import DEFAULT_WORKSPACE, workspace_of

ROLES = {"etcd": "etcdRole", "controlplane": "controlPlaneRole", "worker": "workerRole"}
_BOUNDS = {"min": "autoscalingMinSize", "max": "autoscalingMaxSize"}


def machine_config_kind(driver: str) -> str:
    return f"{driver.capitalize()}Config"


class ConfigId(NamedTuple):
    """`<driver>/<name>`, with the workspace in front unless it is the default one."""

    workspace: str
    driver: str
    name: str

    @classmethod
    def parse(cls, text: str) -> Self:
        return cls(*[DEFAULT_WORKSPACE, *text.split("/")][-3:])

    def __str__(self) -> str:
        return "/".join(self[1:] if self.workspace == DEFAULT_WORKSPACE else self)


class _ConfigReference(Text):
    """On the wire it has no workspace, since that is the cluster's."""

    def __init__(self) -> None:
        pattern = r"([-a-z0-9]+/)?[a-z0-9]+/[-.a-z0-9]+"
        super().__init__(pattern, "a MachineConfig's `.id`, such as `amazonec2/workers`")

    def to_wire(self, value: Any) -> Json:
        config = ConfigId.parse(value)
        return {"kind": machine_config_kind(config.driver), "name": config.name}

    def from_wire(self, value: Any) -> str:
        return f"{value.get('kind', '').removesuffix('Config').lower()}/{value.get('name')}"

    def matches(self, live: Any, declared: Any) -> bool:
        return ConfigId.parse(live)[1:] == ConfigId.parse(declared)[1:]


class _Quantity(Size):
    empty = 1
    stays = True  # Removing it would shrink the pool to one machine.


class _Os(Choice):
    empty = "linux"


TaintEffect: TypeAlias = Literal["NoSchedule", "PreferNoSchedule", "NoExecute"]
_Seconds: TypeAlias = Annotated[Maybe[int], Duration(0, "seconds")]
_Step: TypeAlias = Annotated[Maybe[int | str], Share(numeric=True)]


class PoolAutoscale(TypedDict):
    """The bounds within which the cluster autoscaler sizes a pool."""

    min: Required[Annotated[Input[int], Size(0)]]
    """The fewest machines. Only a pool of workers may have 0."""
    max: Required[Annotated[Input[int], Size(1)]]
    """The most machines."""


class PoolTaint(TypedDict, total=False):
    """A taint on each node of a pool."""

    key: Required[Input[str]]
    """What a toleration names."""
    value: Annotated[Maybe[str], SCALAR]
    """Its value."""
    effect: Required[ChoiceInput[TaintEffect]]
    """What it does to a pod that does not tolerate it."""


class RollingUpdate(TypedDict, total=False):
    """How fast a pool's machines are replaced. Each key is a count, or a percentage such as `25%`."""

    max_surge: _Step
    """How many machines there may be above the pool's size."""
    max_unavailable: _Step
    """How many may be missing from it."""


class MachinePool(TypedDict, total=False):
    """Machines that Rancher makes from one `MachineConfig`."""

    name: Required[Annotated[Input[str], DNS_LABEL]]
    """Pools are matched by it, so a new name replaces the machines."""
    machine_config_id: Required[Annotated[Input[str], _ConfigReference(), Wire("machineConfigRef")]]
    """The `.id` of a `MachineConfig` in the cluster's workspace."""
    roles: Required[
        Annotated[Choices[Literal["etcd", "controlplane", "worker"]], ListOf(Choice(*ROLES), ordered=False)]
    ]
    """What its machines run. The cluster needs a Linux machine in each role."""
    quantity: Annotated[Maybe[int], _Quantity()]
    """How many machines. Left out, a new pool has one, and one that exists keeps its size."""
    autoscale: Maybe[PoolAutoscale]
    """In place of `quantity`."""
    os: Annotated[MaybeChoice[Literal["linux", "windows"]], _Os("linux", "windows"), Wire("machineOS")]
    """Linux if left out. Windows is for RKE2 workers."""
    cloud_credential_id: Annotated[Maybe[str], CREDENTIAL_ID, Wire("cloudCredentialSecretName")]
    """The `.id` of a `CloudCredential`, in place of the cluster's."""
    labels: Annotated[MaybeMap[str], LABELS]
    """Labels of its nodes."""
    taints: MaybeList[PoolTaint]
    """Taints of its nodes."""
    annotations: Annotated[MaybeMap[str], ANNOTATIONS, Wire("machineDeploymentAnnotations")]
    """Annotations of its MachineDeployment."""
    machine_deployment_labels: Annotated[MaybeMap[str], LABELS]
    """Labels of its MachineDeployment."""
    paused: Maybe[bool]
    """Stop replacing its machines."""
    rolling_update: Maybe[RollingUpdate]
    """How fast its machines are replaced."""
    drain_before_delete: Maybe[bool]
    """Drain a machine's node before the machine is deleted."""
    drain_before_delete_timeout: _Seconds
    """Seconds that such a drain may take."""
    node_startup_timeout: _Seconds
    """Seconds after which a machine that has not joined counts as unhealthy."""
    unhealthy_node_timeout: _Seconds
    """Seconds after which a machine whose node is not ready is replaced."""
    max_unhealthy: Annotated[Maybe[int | str], Share()]
    """Replace none while more than this count or percentage are unhealthy."""
    unhealthy_range: Annotated[Maybe[str], Text(r"\[[0-9]+-[0-9]+\]", "a range of machines, such as `[2-5]`")]
    """Replace unhealthy machines only while their number is in this range, such as `[2-5]`."""
    hostname_length_limit: Annotated[Maybe[int], Whole(10)]
    """The most characters in a machine's host name."""


class _Pool(Record):
    def parse(self, value: Any) -> Json:
        pool = super().parse(value)
        if "autoscale" in pool and "quantity" in pool:
            raise Invalid("has both `quantity` and `autoscale`; drop `quantity`, and the pool keeps its present size.")
        if (bounds := pool.get("autoscale")) and not holds_unknown(bounds) and bounds["min"] > bounds["max"]:
            raise Invalid("must have a `min` that is no more than its `max`.", "['autoscale']")
        if holds_unknown(pool["roles"]):
            return pool
        is_vital = {*pool["roles"]} != {"worker"}
        if is_vital and pool.get("os") == "windows":
            raise Invalid('is a Windows pool, so its `roles` must be ["worker"].')
        if is_vital and dig(pool, "autoscale", "min") == 0:
            raise Invalid("must have a `min` of 1 or more in an etcd or controlplane pool.", "['autoscale']")
        return pool | {"roles": [role for role in ROLES if role in pool["roles"]]}

    def to_wire(self, value: Any) -> Json:
        pool = super().to_wire(value)
        roles, bounds = pool.pop("roles", []), pool.pop("autoscale", {})
        return pool | {ROLES[role]: True for role in roles} | {_BOUNDS[key]: size for key, size in bounds.items()}

    def from_wire(self, value: Any) -> Json:
        roles = [role for role, flag in ROLES.items() if value.get(flag)]
        bounds = {key: value[name] for key, name in _BOUNDS.items() if value.get(name) is not None}
        return super().from_wire({**value, "roles": roles, "autoscale": bounds or None})


class _Pools(NamedList):
    def parse(self, value: Any) -> list[Json]:
        pools = super().parse(value)
        if not pools:
            raise Invalid("must hold at least one pool; leave it out for a cluster of your own nodes.")
        if any(pool is UNKNOWN or holds_unknown(pool["roles"]) for pool in pools):
            return pools
        for role in ROLES:
            if not any(role in pool["roles"] and _is_staffed(pool) and not _is_windows(pool) for pool in pools):
                raise Invalid(
                    f"leaves the cluster with no {role} machine; give that role to a Linux pool of 1 or more."
                )
        return pools


POOLS = _Pools(record_of(MachinePool, _Pool), "pools")


def _is_staffed(pool: Json) -> bool:
    return bool(pool.get("quantity", dig(pool, "autoscale", "min")) != 0)


def _is_windows(pool: Json) -> bool:
    return pool.get("os") == "windows"


def check_pools(args: Json) -> None:
    """Against the cluster's other arguments."""
    if not isinstance(pools := args.get("machine_pools"), list):
        return
    version, cni, workspace = args["kubernetes_version"], args.get("cni"), workspace_of(args)
    for pool in pools:
        if _is_windows(pool) and "+k3s" in str(version):
            raise InputError("`machine_pools` has a Windows pool, which K3s cannot run; use an RKE2 version.")
        if _is_windows(pool) and isinstance(cni, str) and not cni.endswith(("calico", "flannel", "none")):
            raise InputError("`cni` must be calico or flannel in a cluster with a Windows pool.")
        if isinstance(workspace, str) and (other := ConfigId.parse(pool["machine_config_id"]).workspace) != workspace:
            raise InputError(
                f'The machine config of pool "{pool["name"]}" is in the workspace "{other}", and the cluster in '
                f'"{workspace}"; give both the same `fleet_workspace`.'
            )


def check_etcd_stays(stored: Json, declared: Json) -> None:
    if declared.get("machine_pools") is UNKNOWN:
        return
    if (old := _etcd_pools(stored)) and not old & _etcd_pools(declared):
        raise InputError(
            f"`machine_pools` would remove every etcd machine at once ({listing(sorted(old))}); "
            "add the new pool in one run, and remove the old one in the next."
        )


def _etcd_pools(args: Json) -> set[str]:
    return {pool["name"] for pool in args.get("machine_pools", []) if "etcd" in pool["roles"] and _is_staffed(pool)}
