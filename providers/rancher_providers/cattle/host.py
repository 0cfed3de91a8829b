"""Hosts, which appear by themselves when their agent registers."""

from ..errors import InputError, NotYet, listing
from ..lifecycle.marks import split_mark, with_mark
from ..schema.fields import RESOURCE_NAME
from ..schema.formats import FLAG, SECONDS, TEXT_MAP
from ..schema.trees import Json
from ..sdk.fields import Bool, Int, Str, StrMap, arg
from .objects import NAME, DescribedKind, InEnvironment, retire
from .scope import rows


class Host(InEnvironment, token="cattle:Host"):
    """The labels of a host, once its agent has registered. Destroy takes them off and leaves the host."""

    hostname: Str = arg(NAME, "The name its agent reports.", default=RESOURCE_NAME, replaces=True)
    name: Str = arg(NAME, "A display name.", default=None, wire="name")
    labels: StrMap = arg(TEXT_MAP, "Labels; those of the agent and of others are kept.", default=None, wire="labels")
    remove_on_destroy: Bool = arg(FLAG, "Have destroy remove the host, with its containers.", default=False)
    timeout: Int = arg(SECONDS, "Seconds to wait for the agent to register.", default=600)


class _Host(DescribedKind, resource=Host):
    """For us a host is there only while something of ours is on it."""

    collection = "hosts"
    at_rest = ("active", "inactive")

    def _registered(self) -> list[Json]:
        return rows(self.api, self.collection, hostname=self.declared["hostname"])

    def find(self) -> list[Json]:
        hosts = self._registered()
        if self.declared.get("adopt") and not hosts:
            raise self._unregistered()  # One that turns up after `create` has begun would pass for already written.
        return [host for host in hosts if self.mark_of(host) or self.declared.get("adopt")]

    def get(self, id_: str) -> Json | None:
        live = super().get(id_)
        labels = (live or {}).get("labels") or {}
        has_ours = live and (self.mark_of(live) or any(key in labels for key in self.stored.get("labels", {})))
        return live if has_ours or self._removes_host() else None

    def inspect(self, id_: str) -> Json | None:
        return super().get(id_)

    def observe(self, live: Json) -> Json:
        return super().observe(live) | ({"hostname": live.get("hostname")} if self.op.only_reads else {})

    def create(self) -> Json:
        hosts = self._registered()
        if len(hosts) > 1:
            ids = listing(host["id"] for host in hosts)
            raise InputError(f"Several hosts have this `hostname` ({ids}); remove the stale ones in Rancher.")
        if not hosts:
            raise self._unregistered()
        description = self.declared.get("description") or hosts[0].get("description")
        return self.put(hosts[0], {**self.body(), "description": with_mark(description, self.op.mark)})

    def delete(self, live: Json) -> None:
        if self._removes_host():
            retire(self.api, self.collection, live["id"])
            return
        labels = dict.fromkeys(self.ours.get("labels", {}))
        self.put(live, {"description": split_mark(live.get("description"))[0], "labels": labels})

    def _unregistered(self) -> NotYet:
        present = listing(host["hostname"] for host in rows(self.api, self.collection) if host.get("hostname"))
        return NotYet(f'the agent of "{self.declared["hostname"]}" to register (the hosts are: {present})')

    def _removes_host(self) -> bool:
        return bool(self.declared["remove_on_destroy"])
