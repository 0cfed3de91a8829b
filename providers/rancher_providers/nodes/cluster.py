"""The whole cluster as one resource, because only one plan can order its servers."""

from collections import Counter

from ..errors import Cancelled, InputError, TimedOut, listing
from ..lifecycle.edits import Edit, changed_outside
from ..lifecycle.marks import Mark
from ..lifecycle.object_kind import ObjectKind
from ..lifecycle.operation import Operation
from ..schema.comparing import differs
from ..schema.fields import UNKNOWN
from ..schema.formats import SECONDS, TEXT, ListOf
from ..schema.trees import Json
from ..sdk.fields import Arg, Doc, Int, Nested, NestedList, Out, Str, StrList, arg, out
from ..sdk.resource import SelfConnecting
from . import defaults, fixed, formats, kubeconfig, refusals
from .fleet import Fleet
from .keys import PRIVATE_KEY
from .machine import Machine, in_parallel
from .rollout import Rollout
from .settings import snapshot_config

DEFAULT_VERSION = "v1.35.7+rke2r1"
"""What a new cluster gets, in every component."""


class Rke2Nodes(SelfConnecting, token="nodes:Rke2Nodes"):
    """The machines of an `Rke2Cluster`, which is what a program declares."""

    nodes: NestedList[formats.KeylessNode] = arg(ListOf(formats.NODE), "The machines.")
    # Apart from `nodes`, or previews and errors would mask every address.
    private_keys: StrList = arg(ListOf(PRIVATE_KEY), "The SSH key of each node, in the same order.", secret=True)
    bastion: Nested[formats.KeylessHost] = arg(formats.BASTION, "The jump host.", default=None)
    bastion_key: Str = arg(PRIVATE_KEY, "Its SSH key.", default=None, secret=True)
    version: Str = arg(formats.VERSION, "The RKE2 release.", default=None, sticky=True)
    default_version: Str = arg(
        formats.VERSION, "A new cluster's release. With it, `version` is only for previews.", default=None, diff=False
    )
    cni: Arg[str | list[str], list[str]] = arg(formats.CNI, "The network plugin.", default=["canal"])
    ingress: Arg[str | list[str], list[str]] = arg(
        formats.INGRESS, "The ingress controller.", default=None, sticky=True
    )
    tls_san: StrList = arg(formats.SUBJECT_NAMES, "More names for the API's certificate.", default=None)
    api_address: Str = arg(formats.HOST, "The host in the kubeconfig.", default=None)
    etcd_snapshots: Nested[formats.Rke2Snapshots] = arg(
        formats.SNAPSHOTS, "When and where etcd is saved.", default=None, secret=True
    )
    registries: Doc = arg(formats.REGISTRIES, "RKE2's registries.yaml.", default=None, secret=True)
    config: Doc = arg(formats.CONFIG, "More of RKE2's config.yaml.", default=None)
    restart: Str = arg(TEXT, "Change this text to restart every node in turn.", default=None)
    timeout: Int = arg(SECONDS, "Seconds that one create, update or delete may take.", default=3600)
    admin_kubeconfig: Out[str] = out("The kubeconfig as a server has it, pointing at loopback.", secret=True)
    endpoint: Out[Json] = out("The host that the component points it at.", kubeconfig.ENDPOINT)
    token: Out[str] = out("The server token.", secret=True)

    @classmethod
    def subject(cls, resource_name: str) -> str:
        return f'Rke2Cluster "{resource_name}"'

    @classmethod
    def validate(cls, args: Json) -> None:
        known = {name: value for name, value in args.items() if value is not UNKNOWN}
        if args.get("nodes") is not UNKNOWN:
            _validate_nodes(args.get("nodes", []))
        cni = known.get("cni", ["canal"])
        if cni[-1] == "multus" or cni[:-1] not in ([], ["multus"]):
            raise InputError('`cni` must be one plugin, or "multus" followed by one.')
        if not defaults.is_unpinned(known):
            defaults.check_ingress(known.get("ingress", []), known["version"])
        for key in snapshot_config(known.get("etcd_snapshots", {})).keys() & known.get("config", {}).keys():
            raise InputError(f"`config` sets `{key}`, and so does `etcd_snapshots`; keep one.")

    @classmethod
    def check_edit(cls, stored: Json, declared: Json) -> None:
        if stored.get("token"):  # Until a server has run there is none, and anything may still change.
            refusals.check_edit(stored, declared)


def _validate_nodes(nodes: list[Json]) -> None:
    if not any(node["roles"] == ["server"] for node in nodes):
        raise InputError('`nodes` needs at least one with "roles": ["server"].')
    values = Counter(
        (key, node[key], node.get("port", 22) if key == "address" else None)
        for node in nodes
        for key in ("address", "internal_address", "name")
        if key in node
    )
    for (key, value, _), count in values.items():
        if count > 1:
            raise InputError(f"`nodes` has the {key} {value} more than once; list each machine once.")


class _Rke2Nodes(ObjectKind, resource=Rke2Nodes):
    """What is live is in the fleet's facts; the `live` value only stands for one look at them."""

    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        self._fleet = Fleet(op, DEFAULT_VERSION)
        self._rolled_out = False
        self._wiped = False
        self._cut_short: Cancelled | TimedOut | None = None

    def find(self) -> list[Json]:
        with self._fleet as fleet:
            fleet.survey()
            fleet.await_declared()
        return [self._live()] if fleet.ours else []

    def get(self, id_: str) -> Json | None:
        if self._wiped:
            return None
        with self._fleet as fleet:
            try:
                fleet.survey()
            except (Cancelled, TimedOut) as error:
                self._cut_short = error  # An update that ends this way must still be recorded.
        silent = [machine for machine in fleet.everyone if machine.problem]
        return self._live() if fleet.ours or silent or self._cut_short else None

    def expected_id(self) -> str:
        return self.op.mark.owner

    def update(self, live: Json, edit: Edit) -> Json:
        """Every node gets all that is declared, so a change by hand can only be previewed or refused."""
        if self._cut_short:
            raise self._cut_short
        for name in () if self.op.is_new or self.op.state.repair or self.op.state.unfinished else self.seen(live):
            field = Rke2Nodes.arguments.get(name)
            if field and differs(field.format, edit.after.get(name) or None, self._fleet.args.get(name) or None):
                raise changed_outside(name)
        return self.create()

    def create(self) -> Json:
        with self._fleet as fleet:
            fleet.await_declared()
            fleet.check()
            self.write_mark({}, self.op.mark)  # On those that were slow to answer.
            try:
                Rollout(self.op, fleet).run()
            except Exception:
                fleet.store_claimed()
                raise
            fleet.remember()
        self._rolled_out = True
        return self._live()

    def delete(self, live: Json) -> None:
        if self._cut_short:
            raise self._cut_short
        with self._fleet as fleet:
            in_parallel(fleet.wipe, fleet.everyone)
        self._wiped = True

    def mark_of(self, live: Json) -> Mark | None:
        marks = [machine.mark for machine in self._fleet.ours]
        return next((mark for mark in marks if mark != self.op.mark), self.op.mark)

    def write_mark(self, live: Json, mark: Mark | None) -> Json:
        with self._fleet as fleet:
            in_parallel(lambda machine: machine.claim(self.op.mark), [m for m in fleet.ours if m.mark != self.op.mark])
        return live

    def fault(self, live: Json) -> str | None:
        if self._cut_short:
            return self.op.state.repair or None
        answering = [] if self._rolled_out else [machine for machine in self._fleet.declared if not machine.problem]
        unsettled = [str(machine) for machine in answering if not self._fleet.is_settled(machine)]
        return f"these nodes do not run as declared: {listing(unsettled)}" if unsettled else None

    def observe(self, live: Json) -> Json:
        fleet = self._fleet
        if self._cut_short:
            return {}
        for machine in fleet.declared:
            if machine.problem and machine.known_as:
                self.op.waiter.warn(f"Could not look at {machine}: {machine.problem}.")
        members = [machine for machine in fleet.declared if fleet.owns(machine) and machine.file("config")]
        readings = [self._reading(machine) for machine in members]
        # One node that differs is drift. Agreement is left out, so that an edit is always rolled out: a silent machine
        # shows no difference, and the edit must not pass for applied on that account.
        observed = {
            name: value for each in readings for name, value in each.items() if value != self.declared.get(name)
        }
        return observed | self._left_to_default() | self._credentials() | self._endpoint()

    def _endpoint(self) -> Json:
        if not self._rolled_out:
            return {}
        last = {} if self.op.is_new else kubeconfig.stored_endpoint(self.stored)
        servers = kubeconfig.server_addresses(self.declared["nodes"])
        return {"endpoint": kubeconfig.next_endpoint(last, self.declared.get("api_address"), servers)}

    def _left_to_default(self) -> Json:
        args = self._fleet.args
        kept = {} if self.declared.get("ingress") else {"ingress": args["ingress"]}
        if defaults.is_unpinned(self.declared):  # So that an upgrade made by hand is never undone.
            kept["version"] = defaults.newest_version(self._fleet.datastores) or args["version"]
        return kept

    def _credentials(self) -> Json:
        """Each server has a certificate of its own, so keep to the one we have while it may still be current."""
        servers = [machine for machine in self._fleet.declared if machine.role == "server"]
        offers = {each.fact("kubeconfig"): each.fact("token") for each in servers if self._fleet.owns(each)}
        offers.pop("", None)
        kept = self.stored.get("admin_kubeconfig", "")
        if not offers or (kept not in offers and any(server.problem for server in servers)):
            return {}
        chosen = kept if kept in offers else next(iter(offers))
        return {"admin_kubeconfig": chosen, "token": offers[chosen]}

    def _reading(self, machine: Machine) -> Json:
        """The arguments that can be read back from one node. Any other difference shows as a `fault`."""
        reading: Json = {"version": machine.fact("version") or self._fleet.args["version"]}
        reading["registries"] = machine.file("registries")
        if machine.role == "server":
            found = machine.file("config")
            # Drift in a fixed key would make putting it back look like an edit, which is refused.
            found |= {key: value for key, value in self.declared.get("config", {}).items() if key in fixed.KEYS}
            reading["config"] = {key: found[key] for key in self.declared.get("config", {}) if key in found}
        return reading

    def _live(self) -> Json:
        return {"id": self.op.mark.owner}
