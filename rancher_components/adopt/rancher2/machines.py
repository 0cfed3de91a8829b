"""Reading cloud credentials and machine configs."""

from typing import Any

import rancher_components as rancher
from rancher_providers.lifecycle.object_kind import ObjectKind
from rancher_providers.rancher2.clusters.cloud_credential import SECTION, as_arguments, driver_of
from rancher_providers.rancher2.clusters.machine_config import EC2, MACHINE_CONFIG_API
from rancher_providers.rancher2.clusters.pools import ConfigId
from rancher_providers.rancher2.clusters.workspaces import DEFAULT_WORKSPACE
from rancher_providers.schema import suspicion
from rancher_providers.schema.formats import camel_case
from rancher_providers.schema.trees import Json

from ..arguments import Spelling
from ..reader import Candidate
from ..survey import Skip, Survey
from .base import LOCAL, KubeReader, NormanReader, kube_objects, namespace_of, plurals_at


class CloudCredentials(NormanReader):
    resource, noun, collection = rancher.CloudCredential, "credential", "cloudcredentials"
    protects, lookup = True, rancher.CloudCredentialLookup

    def identity(self, live: Json) -> Json:
        return {"name": self.name_of(live), "driver": driver_of(live)}

    def lookup_arguments(self, live: Json) -> Json | None:
        return self.identity(live) if live.get("name") else None

    def arguments(self, kind: ObjectKind, candidate: Candidate) -> Json:
        live, driver = candidate.live, driver_of(candidate.live)
        if not live.get("name"):
            raise Skip("it has no name to find it by; give it one in Rancher")
        args = kind.concealed(live)
        if not args and not candidate.managed:
            raise Skip("Rancher shows its secret only to an administrator")
        shown = {key: value for key, value in live[driver + SECTION].items() if isinstance(value, str)}
        return super().arguments(kind, candidate) | (args or as_arguments(driver, _from_state(candidate) | shown))

    def spelt(self, spelling: Spelling, name: str, value: Any) -> Any:
        if name == "config":
            shown = spelling.live[driver_of(spelling.live) + SECTION]
            return spelling.document(
                name, value, lambda keys, text: keys[0] in shown and suspicion.is_harmless(keys, text)
            )
        return spelling.hide((name,), value) if name == "access_key" else super().spelt(spelling, name, value)


def _from_state(candidate: Candidate) -> Json:
    """The secret fields of its one `<driver>_credential_config` block."""
    attributes = candidate.managed[0].attributes
    blocks = [block for key in attributes if key.endswith("_credential_config") for block in attributes[key] or []]
    fields = {key: value for block in blocks for key, value in block.items() if value and isinstance(value, str)}
    return {camel_case(key): fields[key] for key in fields if suspicion.is_suspect(key) or key == "kubeconfig_content"}


def all_configs(survey: Survey) -> list[Json]:
    """Each active driver has a kind of its own."""
    if survey.estate and not survey.estate.has_any(rancher.MachineConfig):
        return []
    plurals = survey.permitted("machine configs", lambda: list(plurals_at(survey, LOCAL, MACHINE_CONFIG_API).items()))
    return [
        each | {"kind": kind}
        for kind, plural in plurals
        for each in kube_objects(survey, LOCAL, MACHINE_CONFIG_API, plural)
    ]


def id_of(config: Json) -> str:
    driver = config["kind"].removesuffix("Config").lower()
    return str(ConfigId(namespace_of(config), driver, config["metadata"]["name"]))


class MachineConfigs(KubeReader):
    resource, noun, offers = rancher.MachineConfig, "machine config", "id"

    def id_of(self, live: Json) -> str:
        return id_of(live)

    def words_for(self, live: Json) -> list[str]:
        return [namespace_of(live), self.name_of(live)]

    def identity(self, live: Json) -> Json:
        config = ConfigId.parse(id_of(live))
        workspace = {} if config.workspace == DEFAULT_WORKSPACE else {"fleet_workspace": config.workspace}
        return {"name": config.name, "driver": config.driver, **workspace}

    def arguments(self, kind: ObjectKind, candidate: Candidate) -> Json:
        args = super().arguments(kind, candidate)
        typed = {field.wire for field in self.resource.arguments.values() if kind.declared["driver"] == EC2}
        fields = {key: value for key, value in args.pop("config").items() if value and not isinstance(value, dict)}
        config = {key: fields[key] for key in sorted(fields.keys() - typed - {"apiVersion", "kind"})}
        return args | ({"config": config} if config else {})
