"""Registration tokens, and the command that joins a host to an environment."""

import contextlib
import shlex
from urllib.parse import quote, urlencode

from ..lifecycle.credentials import CredentialKind
from ..lifecycle.marks import Mark, split_mark, with_mark
from ..schema.fields import RESOURCE_NAME
from ..schema.formats import SECONDS, TEXT_MAP, Text
from ..schema.trees import Json
from ..sdk.fields import Int, Out, Str, StrMap, arg, out
from .objects import DESCRIPTION, ENVIRONMENT_ID, NAME, RowKind, progress, retire
from .provider import OnCattle
from .scope import EnvironmentGone, rows

_ADDRESS = Text(r"[0-9A-Fa-f.:]+", "an IP address")


class RegistrationToken(OnCattle, token="cattle:RegistrationToken"):
    """What a host needs to join an environment. Rancher cannot edit one, so it cannot be adopted."""

    environment_id: Str = arg(ENVIRONMENT_ID, "The environment to join.", replaces=True)
    name: Str = arg(NAME, "The token's name.", default=RESOURCE_NAME, wire="name", replaces=True)
    description: Str = arg(DESCRIPTION, "Free text.", default=None, replaces=True)
    host_labels: StrMap = arg(TEXT_MAP, "Labels that `command` gives a host.", default=None)
    agent_ip: Str = arg(_ADDRESS, "The address that `command` has a host report.", default=None)
    timeout: Int = arg(SECONDS, "Seconds to wait for the server.", default=300, diff=False)
    command: Out[str] = out("The shell command to run on a host.", secret=True)
    registration_url: Out[str] = out("The address in that command.", wire="registrationUrl", secret=True)
    token: Out[str] = out("The token in that address. Rancher derives it anew each year.", wire="token", secret=True)
    image: Out[str] = out("The agent's image.", wire="image")


class _RegistrationToken(RowKind, CredentialKind, resource=RegistrationToken):
    collection = "registrationtokens"

    def issued(self) -> dict[str, Mark | None]:
        named = [
            each for each in rows(self.api, self.collection, name=self.declared["name"]) if each["state"] != "removing"
        ]
        return {token["uuid"]: split_mark(token.get("description"))[1] for token in named}

    def mint(self) -> Json:
        description = with_mark(self.declared.get("description"), self.op.mark)
        return self.api.json("POST", self.url(), {"name": self.declared["name"], "description": description})

    def get(self, id_: str) -> Json | None:
        live = super().get(id_)
        return None if live is None or live["state"] == "removing" else live

    def handle_of(self, live: Json) -> str:
        return str(live["uuid"])

    def revoke(self, handles: list[str]) -> None:
        with contextlib.suppress(EnvironmentGone):
            for token in [token for uuid in handles for token in rows(self.api, self.collection, uuid=uuid)]:
                retire(self.api, self.collection, token["id"])

    def observe(self, live: Json) -> Json:
        variables = {
            "CATTLE_AGENT_IP": self.declared.get("agent_ip"),
            "CATTLE_HOST_LABELS": urlencode(self.declared.get("host_labels", {}), quote_via=quote),
        }
        options = "".join(f" -e {name}={shlex.quote(value)}" for name, value in variables.items() if value)
        command = (live.get("command") or "").replace("docker run", f"docker run{options}", 1)
        return {**super().observe(live), "command": command}

    def pending(self, live: Json) -> str | None:
        return None if live["state"] == "active" and live.get("command") else f"it to be active ({progress(live)})"
