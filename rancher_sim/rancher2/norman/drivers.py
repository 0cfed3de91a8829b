"""Node drivers and cluster drivers."""

from __future__ import annotations

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.errors import ApiError, not_allowed
from rancher_sim.rancher2.norman.fields import Field
from rancher_sim.rancher2.norman.resource import Actions, Resource
from rancher_sim.rancher2.objects import is_removing, name_of
from rancher_sim.rancher2.summary import Summary
from rancher_sim.web import Json, Response


class NodeDriver(Resource):
    type, kind, prefix, stateful = "nodeDriver", kinds.NODE_DRIVER, "nd-", True
    fields = (
        Field("name", "spec.displayName"),
        Field("url", "spec.url", required=True),
        *(Field(name, f"spec.{name}", default="") for name in ("description", "externalId", "checksum", "uiUrl")),
        *(Field(name, f"spec.{name}", bool, default=False) for name in ("active", "builtin", "addCloudCredential")),
        Field("whitelistDomains", "spec.whitelistDomains", list),
        Field("status", computed=True),
    )

    def summary(self, obj: Json) -> Summary:
        if obj["spec"].get("active") or is_removing(obj):
            return super().summary(obj)
        is_going = kinds.machine_config(obj["spec"].get("displayName", "")).resource in self.store.kinds
        return Summary("deactivating", transitioning=True) if is_going else Summary("inactive")

    def actions(self, obj: Json) -> Actions:
        active = not obj["spec"].get("active")
        name = "activate" if active else "deactivate"
        return {name: lambda body: Response.json(self.update(name_of(obj), {"active": active}))}


class ClusterDriver(Resource):
    type, kind, prefix, stateful = "kontainerDriver", kinds.CLUSTER_DRIVER, "kd-", True
    fields = (
        Field("url", "spec.url", required=True),
        *(Field(name, f"spec.{name}", default="") for name in ("checksum", "uiUrl")),
        Field("active", "spec.active", bool, default=False),
        Field("builtIn", "spec.builtIn", bool, default=False, fixed=True),
        Field("whitelistDomains", "spec.whitelistDomains", list),
        Field("name", "status.displayName"),
        *(Field(name, f"status.{name}", default="", computed=True) for name in ("actualUrl", "executablePath")),
        Field("conditions", "status.conditions", computed=True, reference=True),
    )

    def prepare(self, obj: Json, body: Json, old: Json | None) -> None:
        url = body.get("url") or ""
        if any(each["spec"]["url"] == url and name_of(each) != name_of(obj) for each in self.store.select(self.kind)):
            raise ApiError(409, "Conflict", f"Driver URL already in use: {url}")

    def check_removal(self, obj: Json) -> None:
        if obj["spec"].get("builtIn"):
            raise not_allowed("builtin cluster drivers may not be removed")

    def summary(self, obj: Json) -> Summary:
        return super().summary(obj) if obj["spec"].get("active") or is_removing(obj) else Summary("inactive")

    def actions(self, obj: Json) -> Actions:
        active = not obj["spec"].get("active")
        return {"activate" if active else "deactivate": lambda body: self._switch(obj, active)}

    def _switch(self, obj: Json, active: bool) -> Response:
        self.store.update(self.kind, obj | {"spec": obj["spec"] | {"active": active}})
        return Response(200)
