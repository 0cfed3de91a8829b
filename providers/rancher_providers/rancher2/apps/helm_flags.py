"""How Helm is run, as each of Rancher's chart actions takes it. Nothing of it is recorded in a release."""

from dataclasses import dataclass, fields
from typing import Self

from ...schema.trees import Json


@dataclass(frozen=True)
class HelmFlags:
    wait: bool = True
    cleanup_on_fail: bool = False
    disable_hooks: bool = False
    disable_open_api_validation: bool = False
    skip_schema_validation: bool = False
    force_upgrade: bool = False

    @classmethod
    def of(cls, args: Json) -> Self:
        return cls(**{each.name: args[each.name] for each in fields(cls) if each.name in args})

    def for_action(self, action: str) -> Json:
        flags = {"noHooks": self.disable_hooks}
        if action != "uninstall":
            flags["wait"] = self.wait
            flags["disableOpenAPIValidation"] = self.disable_open_api_validation
            flags["skipSchemaValidation"] = self.skip_schema_validation
        if action == "upgrade":
            flags["cleanupOnFail"] = self.cleanup_on_fail
            if self.force_upgrade:  # Helm 4 applies on the server by default, and refuses to replace that way.
                flags |= {"force": True, "serverSide": False}
        return flags
