"""The operator of a hosted cluster, and Rancher's refresher, which copies the cloud's state back into the spec."""

from __future__ import annotations

from collections.abc import Callable

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.controller import Controller
from rancher_sim.rancher2.controllers.clouds import Provider
from rancher_sim.rancher2.objects import clone, dig, name_of, new_object, section
from rancher_sim.rancher2.store import Store
from rancher_sim.web import Json

REFRESH_SECONDS = 300
_GLOBAL_DATA = "cattle-global-data"


class Operator(Controller):
    """It keeps an object of its own for each cluster, which stays until the cloud has deleted that."""

    def __init__(self, store: Store, provider: Provider, connect: Callable[[str], None]) -> None:
        super().__init__(store, kinds.CLUSTER)
        self._provider, self._connect = provider, connect

    def reconcile(self, cluster: Json) -> None:
        """One pass. Until an edit has had one, the conditions are those from before it."""
        provider, spec = self._provider, cluster["spec"][self._provider.field]
        self.store.kinds.setdefault(provider.kind.resource, provider.kind)
        self.store.ensure(provider.kind, self._own_object(cluster))
        section(cluster, "status")["driver"] = provider.name.upper()
        with self.store.editing(provider.kind, self._own_object(cluster)) as config:
            status = section(config, "status")
            phase = (
                "updating" if status.get("phase") == "active" and config["spec"] != spec else status.get("phase", "")
            )
            is_new_edit, config["spec"] = phase != status.get("phase", ""), clone(spec)
            stage = "Provisioned" if phase in ("", "creating") else "Updated"
            status["phase"], status["failureMessage"] = phase, self._problem(spec, phase)
            if phase == "active":
                self._report(cluster, spec)
                return
            if status["failureMessage"]:
                self.set_conditions(cluster, "False", stage, message=status["failureMessage"])
                return
            self.set_conditions(cluster, "Unknown", stage)
            if self._obstacle(spec) is None:
                status["phase"] = phase if is_new_edit else self._carry_out(cluster, spec, phase)
                self.later(self.world.settle_time, cluster, self.reconcile)

    def refresh(self, cluster: Json) -> None:
        """Only a field that is not null is copied, and nothing while an edit is being carried out."""
        field, status = self._provider.field, section(cluster, "status")
        spec = cluster["spec"][field]
        if (upstream := self.world.cloud.get(self._name(spec))) is None or "appliedSpec" not in status:
            return
        identity = ("imported", self._provider.credential)
        seen = section(status, f"{self._provider.name}Status")["upstreamSpec"] = clone(upstream)
        if spec == status["appliedSpec"][field]:
            spec |= {key: seen[key] for key in seen if spec.get(key) is not None and key not in identity}
            status["appliedSpec"][field] = clone(spec)
            with self.store.editing(self._provider.kind, self._own_object(cluster)) as config:
                config["spec"] = clone(spec)

    def remove(self, cluster: Json) -> None:
        """It begins only once Rancher's cluster has gone, and it needs the credential to the end."""
        config = self.store.find(self._provider.kind, name_of(cluster), _GLOBAL_DATA)

        def delete_in_the_cloud() -> None:
            assert config
            spec = config["spec"]
            if self._obstacle(spec) is not None or not self._has_credential(spec):
                self.world.clock.again_after(max(self.world.timing.removal, 0.1), delete_in_the_cloud)
                return
            if not spec["imported"] and dig(config, "status", "phase"):
                self.world.cloud.pop(self._name(spec), None)
            self.store.discard(self._provider.kind, [config])

        if config:
            self.world.clock.after(3 * self.world.timing.removal, delete_in_the_cloud)

    def _carry_out(self, cluster: Json, spec: Json, phase: str) -> str:
        provider, cloud, name = self._provider, self.world.cloud, self._name(spec)
        if phase == "":
            if name not in cloud:
                cloud[name] = provider.made(_set_fields(spec) | provider.existing if spec["imported"] else spec)
            return "updating" if spec["imported"] else "creating"
        self.set_conditions(cluster, "True", "Provisioned")
        if phase == "creating":
            return "updating"
        cloud[name] = provider.updated(cloud[name], spec)
        return "active"

    def _report(self, cluster: Json, spec: Json) -> None:
        """Rancher deploys its agent by itself. If it cannot reach the cluster, it stops until the user has."""
        status, upstream = section(cluster, "status"), self.world.cloud[self._name(spec)]
        section(status, f"{self._provider.name}Status").setdefault("upstreamSpec", clone(upstream))
        is_private = upstream.get("publicAccess") is False or upstream.get("privateCluster")
        if name_of(cluster) not in self.world.clusters:
            if is_private or dig(upstream, "privateClusterConfig", "enablePrivateEndpoint"):
                self.set_conditions(cluster, "Unknown", "Waiting", message="waiting for cluster agent to be deployed")
                return
            self.world.clock.after(self.world.settle_time, lambda: self._connect(name_of(cluster)))
        if dig(status, "appliedSpec", self._provider.field) != spec:
            self.later(REFRESH_SECONDS if "appliedSpec" in status else 0, cluster, self.refresh)
        status["appliedSpec"] = {self._provider.field: clone(spec)}
        self.set_conditions(cluster, "True", "Updated")

    def _problem(self, spec: Json, phase: str) -> str:
        provider, name = self._provider, self._name(spec)
        if self._obstacle(spec) == "":
            return ""
        if not self._has_credential(spec):
            return f"error getting secret {spec.get(provider.credential)}"
        if not phase and not spec["imported"]:
            if name in self.world.cloud:
                return f"cannot create cluster [{name}] because a cluster in {provider.name.upper()} has the same name"
            if problem := next(provider.problems_of_new(spec), ""):
                return problem
        return self._obstacle(spec) or next(provider.problems(spec), "")

    def _has_credential(self, spec: Json) -> bool:
        namespace, _, name = (spec.get(self._provider.credential) or "").rpartition(":")
        return self.store.find(kinds.SECRET, name, namespace) is not None

    def _obstacle(self, spec: Json) -> str | None:
        return self.world.obstacles.get((self._name(spec), "cloud"))

    def _name(self, spec: Json) -> str:
        return str(spec.get(self._provider.name_field))

    def _own_object(self, cluster: Json) -> Json:
        return new_object(name_of(cluster), _GLOBAL_DATA, spec=cluster["spec"][self._provider.field])


def _set_fields(config: Json) -> Json:
    return {key: value for key, value in config.items() if value is not None}
