"""Reading an environment's hosts, registries, certificates, secrets and volumes."""

from rancher_providers.lifecycle.marks import split_mark
from rancher_providers.lifecycle.object_kind import ObjectKind
from rancher_providers.schema.trees import Json, dig

from ... import cattle
from ..reader import Candidate
from ..survey import UNTOUCHED, Skip
from .base import CattleReader


class Hosts(CattleReader):
    resource, noun, collection, found_by = cattle.Host, "host", "hosts", ("hostname", "hostname")

    def why_not(self, live: Json) -> str:
        return "" if _own_labels(live) or live.get("name") else UNTOUCHED

    def arguments(self, kind: ObjectKind, candidate: Candidate) -> Json:
        return super().arguments(kind, candidate) | {"labels": _own_labels(candidate.live) or None}


def _own_labels(host: Json) -> Json:
    return {key: text for key, text in (host.get("labels") or {}).items() if not key.startswith("io.rancher.host.")}


class EnvironmentRegistries(CattleReader):
    resource, noun, collection = cattle.Registry, "registry", "registries"
    found_by = ("server_address", "serverAddress")

    def arguments(self, kind: ObjectKind, candidate: Candidate) -> Json:
        args = super().arguments(kind, candidate)
        if not args.get("name"):  # It would get the Pulumi name.
            args["name"], candidate.options["ignore_changes"] = self.name_of(candidate.live), ["name"]
        if args.get("username") and (password := candidate.attribute("secret_value")):
            return args | {"password": password}
        if args.pop("username", None):
            candidate.notes.append("Its login is not declared, because Rancher never shows the password.")
        return args


class EnvironmentCertificates(CattleReader):
    resource, noun, collection = cattle.Certificate, "certificate", "certificates"
    protects = True

    def arguments(self, kind: ObjectKind, candidate: Candidate) -> Json:
        return super().arguments(kind, candidate) | {"key": _from_state(candidate, "key")}


class EnvironmentSecrets(CattleReader):
    resource, noun, collection = cattle.Secret, "secret", "secrets"
    protects = True

    def arguments(self, kind: ObjectKind, candidate: Candidate) -> Json:
        description = split_mark(candidate.live.get("description"))[0]
        return {"value": _from_state(candidate, "value"), "description": description or None}


def _from_state(candidate: Candidate, name: str) -> str:
    if not (value := candidate.attribute(name)):
        raise Skip(f"Rancher never shows its {name}; pass --terraform-state, or declare it yourself with `adopt`")
    return str(value)


class Volumes(CattleReader):
    resource, noun, collection = cattle.Volume, "volume", "volumes"
    protects = True

    def why_not(self, live: Json) -> str:
        """A host's own volumes and those of a compose file come and go with their containers."""
        return UNTOUCHED if not live.get("storageDriverId") or live.get("stackId") else ""

    def arguments(self, kind: ObjectKind, candidate: Candidate) -> Json:
        args = super().arguments(kind, candidate)
        if not args.get("driver"):
            raise Skip("it has no storage driver")
        if not dig(candidate.live, "driverOpts", "onRemove"):
            candidate.options["ignore_changes"] = ["on_remove"]
            candidate.notes.append("Rancher has no `on_remove` for it. A delete still keeps its data.")
        options = {key: value for key, value in args.get("driver_options", {}).items() if key != "onRemove"}
        unused = "driver" if self.refer(args, "driver_stack_id", args["driver_stack_id"]) else "driver_stack_id"
        return args | {"driver_options": options or None, unused: None}
