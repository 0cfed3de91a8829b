"""Settings, features and the plainer server-wide types."""

from __future__ import annotations

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.errors import bad_body, not_allowed, server_error
from rancher_sim.rancher2.norman.fields import Field, Struct
from rancher_sim.rancher2.norman.resource import NAME, Resource
from rancher_sim.rancher2.objects import dig, name_of
from rancher_sim.web import Json

_POD_SECURITY = Struct(
    "podSecurityAdmissionConfigurationTemplateSpec",
    {
        "defaults": Struct(
            "podSecurityAdmissionConfigurationTemplateDefaults",
            dict.fromkeys(f"{mode}{suffix}" for mode in ("enforce", "audit", "warn") for suffix in ("", "-version")),
        ),
        "exemptions": Struct(
            "podSecurityAdmissionConfigurationTemplateExemptions",
            dict.fromkeys(("usernames", "runtimeClasses", "namespaces")),
        ),
    },
)


class Setting(Resource):
    type, kind, prefix = "setting", kinds.SETTING, "s-"
    fields = (NAME, Field("value"), Field("default", computed=True))

    def prepare(self, obj: Json, body: Json, old: Json | None) -> None:
        if old and (reason := _read_only_reason(old)):
            raise not_allowed(reason)
        if old and "value" not in body:
            raise server_error("value not found")

    def check_removal(self, obj: Json) -> None:
        if "default" in obj:
            raise not_allowed(f"{name_of(obj)} is built in and cannot be deleted")

    def present(self, obj: Json, shown: Json) -> None:
        source = obj.get("source") or ("db" if obj.get("value") else "default")
        shown.update(value=self.world.setting(name_of(obj)), source=source, customized=source == "db")
        if _read_only_reason(obj) or not self.caller.may("update", self.store, self.kind, name_of(obj)):
            del shown["links"]["update"]


class Feature(Resource):
    type, kind, stateful = "feature", kinds.FEATURE, True
    collection_methods, resource_methods = ("GET",), ("GET", "PUT")
    fields = (NAME, Field("value", "spec.value", bool), Field("status", computed=True))

    def prepare(self, obj: Json, body: Json, old: Json | None) -> None:
        if body.get("value") is None:
            raise bad_body("feature value must be a bool")
        if dig(obj, "status", "lockedValue") is not None:
            raise bad_body("feature flag cannot be changed from its locked value")

    def present(self, obj: Json, shown: Json) -> None:
        shown["value"] = self.world.feature(name_of(obj))


class PodSecurityTemplate(Resource):
    type, kind, prefix = "podSecurityAdmissionConfigurationTemplate", kinds.POD_SECURITY_TEMPLATE, "psact-"
    fields = (NAME, Field("description"), Field("configuration", type=_POD_SECURITY))


class FleetWorkspace(Resource):
    type, kind, prefix = "fleetWorkspace", kinds.FLEET_WORKSPACE, "fw-"
    fields = (NAME,)


def _read_only_reason(setting: Json) -> str | None:
    if setting.get("source") == "env":
        return f"{name_of(setting)} is readOnly because its value is from environment variable"
    return "cacerts is readOnly" if name_of(setting) == "cacerts" else None
