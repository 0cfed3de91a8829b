"""Node drivers, which make the machines of pools."""

import contextlib
from collections.abc import Iterator

from ...errors import ApiError, Failed, InputError, listing
from ...lifecycle import ownership, planning
from ...lifecycle.edits import Edit
from ...lifecycle.operation import Operation
from ...schema.formats import FLAG, TEXT
from ...schema.trees import Json, dig
from ...sdk.fields import Bool, Str, arg
from ..api.discovery import locate
from ..api.kube import kube_path
from .drivers import Driver, DriverKind, awaited_download, is_on
from .machine_config import MACHINE_CONFIG_API
from .pools import machine_config_kind


class NodeDriver(Driver, token="rancher:NodeDriver"):
    """Adds a node driver, or switches a built-in one on or off. Its `name` is what `driver=` takes."""

    description: Str = arg(TEXT, "Free text.", default=None, wire="spec.description")
    external_id: Str = arg(TEXT, "Free text that Rancher only stores.", default=None, wire="spec.externalId")
    add_cloud_credential: Bool = arg(
        FLAG, "Take its cloud credentials even while it is off.", default=None, wire="spec.addCloudCredential"
    )


class _NodeDriver(DriverKind, resource=NodeDriver):
    kind, plural = "NodeDriver", "nodedrivers"
    display_name, generated_prefix = ("spec", "displayName"), "nd-"

    @classmethod
    def needs_checking(cls, op: Operation) -> bool:
        return op.declared["active"] is False and bool(op.stored.get("active"))

    def check_update(self, live: Json | None) -> None:
        declared = planning.ignoring(self.resource, self.op.ignored, self.declared, {"active": True})
        if live and is_on(live) and not declared["active"]:
            self._refuse_with_machine_configs(live, "Switching it off")

    def update(self, live: Json, edit: Edit) -> Json:
        if not is_on(live) or edit.after["active"]:
            return super().update(live, edit)
        self._refuse_with_machine_configs(live, "Switching it off")
        with _explaining_a_missing_download(live):
            return super().update(live, edit)

    def remove(self, live: Json) -> None:
        ownership.refuse_while_needed(self.op, lambda args: args.get("driver") == _binary(live))
        self._refuse_with_machine_configs(live, "Deleting it")
        with _explaining_a_missing_download(live):
            self.kube.delete(self.url(self.id_of(live)))

    def pending(self, live: Json) -> str | None:
        if not is_on(live):
            return None
        if awaited := _awaited_download(live):
            return awaited
        if self.declared["name"] != _binary(live) and not self._is_declared_by_id(live):
            raise Failed(f'The download is the driver "{_binary(live)}", and Rancher needs that as its `name`.')
        return None if self._machine_configs_url(live) else "Rancher to serve its machine configs"

    def _is_declared_by_id(self, live: Json) -> bool:
        return bool(self.declared["name"] == self.id_of(live) and self.id_of(live).startswith(self.generated_prefix))

    def _machine_configs_url(self, live: Json) -> str | None:
        served = locate(self.kube, MACHINE_CONFIG_API, machine_config_kind(_binary(live)), fresh=True)
        return kube_path(served.api_version, served.plural) if served else None

    def _refuse_with_machine_configs(self, live: Json, doing: str) -> None:
        """Rancher removes their CRD, and looks only for machines before it does."""
        url = self._machine_configs_url(live)
        configs = [each["metadata"] for each in self.kube.json("GET", url)["items"]] if url else []
        if names := [f"{each['namespace']}/{each['name']}" for each in configs if not each.get("deletionTimestamp")]:
            raise InputError(f"{doing} would delete its machine configs ({listing(names)}); remove those first.")


def _binary(driver: Json) -> str:
    """Rancher sets this from the download, and names the driver's kinds after it."""
    return str(driver["spec"].get("displayName") or "")


def _awaited_download(driver: Json) -> str | None:
    applied = [dig(driver, "status", key) or "" for key in ("appliedURL", "appliedChecksum")]
    wanted = [driver["spec"].get(key) or "" for key in ("url", "checksum")]
    return awaited_download(driver, is_current=applied == wanted)


@contextlib.contextmanager
def _explaining_a_missing_download(driver: Json) -> Iterator[None]:
    """The webhook lists an active driver's machines, and fails where there is no such kind."""
    try:
        yield
    except ApiError as error:
        if error.status != 500 or not _awaited_download(driver):
            raise
        raise InputError(
            "Rancher neither switches off nor deletes an active driver that it could never download; "
            "first run `pulumi up` with a `url` and a `checksum` that work."
        ) from None
