"""Hosts, the tokens that register them, and the registries they pull from."""

import hashlib
from datetime import UTC, datetime
from typing import ClassVar

from rancher_sim.cattle import identity
from rancher_sim.cattle.api.fields import Field
from rancher_sim.cattle.api.kind import COLUMNS, INFRASTRUCTURE_ROLES, NAMED, Call, Kind
from rancher_sim.cattle.errors import ApiError
from rancher_sim.cattle.processes import containers
from rancher_sim.cattle.store import Row
from rancher_sim.web import Json

_AGENT_COMMAND = (
    "sudo docker run --rm --privileged -v /var/run/docker.sock:/var/run/docker.sock"
    " -v /var/lib/rancher:/var/lib/rancher {image} {url}"
)


class RegistrationTokens(Kind):
    type = "registrationToken"
    plural = "registrationtokens"
    base_type = "credential"
    fields = NAMED | dict.fromkeys(("token", "registrationUrl", "command", "image"), Field("r"))
    write_methods = ("POST",)

    def can_see(self, call: Call, row: Row) -> bool:
        return call.role in ("admin", *INFRASTRUCTURE_ROLES) and super().can_see(call, row)

    def create(self, call: Call, values: Json) -> Row:
        row = super().create(call, values)
        row.private.update(identity.new_key_pair())
        return row

    def show(self, call: Call, row: Row, *, just_created: bool = False) -> Json:
        shown = super().show(call, row)
        if row.state == "registering":
            return shown
        token, image = self._token_of_the_year(row), self.world.settings["bootstrap.required.image"]
        if host := self.world.settings["api.host"]:
            url = f"{host if '://' in host else f'http://{host}'}/v1/scripts/{token}"
        else:
            url = f"{call.request.base_url}/v2-beta/scripts/{token}"
        command = _AGENT_COMMAND.format(image=image, url=url)
        return {**shown, "token": token, "registrationUrl": url, "image": image, "command": command}

    def _token_of_the_year(self, row: Row) -> str:
        year = datetime.fromtimestamp(self.world.clock.now(), UTC).year
        signed = f"{row.private['publicValue']}:{int(datetime(year - 1, 12, 31, tzinfo=UTC).timestamp()) * 1000}"
        return f"{signed}:{hashlib.sha256((signed + row.private['secretValue']).encode()).hexdigest()[:27]}"


class Hosts(Kind):
    type = "host"
    plural = "hosts"
    fields = NAMED | {"hostname": Field("r"), "agentState": Field("r"), "labels": Field("ru", "map[string]")}
    columns = (*COLUMNS, "agentState")
    write_methods = ("PUT", "DELETE")

    def remove(self, row: Row) -> None:
        self.store.remove(row, then=lambda: containers.reconcile(self.world, row["accountId"]))


class Registries(Kind):
    type = "registry"
    plural = "registries"
    base_type = "storagePool"
    fields = NAMED | {"serverAddress": Field("cr", required=True)}
    links: ClassVar = {"credentials": ("registryCredential", "registryId")}

    def create(self, call: Call, values: Json) -> Row:
        taken = {row["serverAddress"].lower() for row in self.store.live(self.type, accountId=call.account_id)}
        if values["serverAddress"].lower() in taken:
            raise ApiError(400, "ServerAddressUsed")
        return super().create(call, values)


class RegistryCredentials(Kind):
    type = "registryCredential"
    plural = "registrycredentials"
    base_type = "credential"
    fields = NAMED | {
        "registryId": Field("cr", required=True),
        "publicValue": Field(required=True),
        "secretValue": Field("curo"),
    }
    columns = (*COLUMNS, "registryId", "publicValue")

    def create(self, call: Call, values: Json) -> Row:
        self.referenced(call, "registry", "registryId", values["registryId"])
        return super().create(call, values)
