"""What node drivers and cluster drivers share: Rancher downloads them, and comes with some of each."""

import re
from typing import ClassVar

from ...errors import InputError, suggestion
from ...lifecycle.operation import Operation
from ...schema.addresses import Trimmed
from ...schema.fields import RESOURCE_NAME
from ...schema.formats import FLAG, ListOf, Text
from ...schema.trees import Json, dig, patched
from ...sdk.fields import Bool, Out, Str, StrList, arg, out
from ..api.kube import KubeObject
from ..api.local import LocalKind
from ..api.norman import condition, mark_patch

_NAME = r"[a-z0-9](?:[-a-z0-9]{0,55}[a-z0-9])?"
_URL = Trimmed(r"(?i)https?://[^\s/]\S*|local://", "an http or https address")
_UI_URL = Trimmed(r"\S*", "an address")
_DOMAIN = Trimmed(r"[^\s/]+", "a host's name, such as `api.example.com` or `*.example.com`")
_CHECKSUM = Trimmed(
    r"(?i)|[0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f]{128}", "an MD5, SHA-1, SHA-256 or SHA-512 digest in hex"
)


class Driver(KubeObject):
    # Two drivers of one binary share a schema, and deleting either removes it.
    name: Str = arg(
        Text(_NAME, "a driver's name in lower case, such as `nutanix`"),
        "As in the name of its binary.",
        default=RESOURCE_NAME,
        delete_first=True,
    )
    active: Bool = arg(FLAG, "Whether it is switched on.", default=True, wire="spec.active")
    url: Str = arg(
        _URL, "Where Rancher downloads it. Leave it out for a built-in one.", default=None, wire="spec.url", sticky=True
    )
    checksum: Str = arg(_CHECKSUM, "The download's digest.", default=None, wire="spec.checksum")
    ui_url: Str = arg(_UI_URL, "The script of its form in Rancher's UI.", default=None, wire="spec.uiUrl")
    whitelist_domains: StrList = arg(
        ListOf(_DOMAIN, ordered=False),
        "The hosts that the UI may reach through Rancher.",
        default=None,
        wire="spec.whitelistDomains",
    )
    builtin: Out[bool] = out("Whether it came with Rancher. A delete leaves such a driver as it is.", FLAG)


class DriverKind(LocalKind):
    display_name: ClassVar[tuple[str, str]]
    """Where the object holds the name of its binary."""
    generated_prefix: ClassVar[str]
    """One that was added through `/v3`, as Rancher's UI and Terraform do, has a random id that starts with this."""

    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        self._is_released = False

    def find(self) -> list[Json]:
        """A built-in one that is declared as such, and that no stack has marked, is free to take."""
        may_take = not (self.declared.get("url") or self.declared.get("adopt") or self.op.import_id)
        return [live for live in self._namesakes() if not (may_take and is_built_in(live) and not self.mark_of(live))]

    def get(self, id_: str) -> Json | None:
        return None if self._is_released else self.kube.get(self.url(id_))

    def create(self) -> Json:
        if self.declared.get("url"):
            return super().create()
        live = self._built_in()
        self.check_update(live)
        return self.merge(live, patched(super().body(), {"metadata": mark_patch(self.op.mark)}))

    def prove(self) -> None:
        if self.declared.get("url"):
            super().prove()
        elif not self.find():
            self.check_update(self._built_in())

    def body(self) -> Json:
        section, key = self.display_name
        named: Json = patched(super().body(), {section: {key: self.declared["name"]}})
        return named

    def delete(self, live: Json) -> None:
        if is_built_in(live):
            self.write_mark(live, None)
            self._is_released = True
            self.op.waiter.inform(f"It came with Rancher, so it stays, switched {'on' if is_on(live) else 'off'}.")
        else:
            self.remove(live)

    def remove(self, live: Json) -> None:
        """Delete a driver that someone added."""
        raise NotImplementedError

    def observe(self, live: Json) -> Json:
        names = self.names_of(live)
        name = self.declared["name"] if self.declared.get("name") in names else names[0]
        return super().observe(live) | {"name": name, "builtin": is_built_in(live)}

    def names_of(self, live: Json) -> list[str]:
        """What `name` may be for this driver, the best first."""
        id_, shown = self.id_of(live), dig(live, *self.display_name) or ""
        return [shown, id_] if id_.startswith(self.generated_prefix) and re.fullmatch(_NAME, shown) else [id_]

    def _namesakes(self) -> list[Json]:
        return [live for live in self._all() if self.declared["name"] in self.names_of(live)]

    def _all(self) -> list[Json]:
        return list(self.kube.json("GET", self.url())["items"])

    def _built_in(self) -> Json:
        built_in = {self.id_of(live): live for live in self._all() if is_built_in(live)}
        if (name := self.declared["name"]) not in built_in:
            raise InputError(f'Without `url`, "{name}" must be a built-in driver; {suggestion(name, built_in)}')
        return built_in[name]


def is_on(driver: Json) -> bool:
    return bool(driver["spec"].get("active"))


def is_bundled(driver: Json) -> bool:
    """Whether its binary is in Rancher's image. The two kinds spell the flag differently."""
    return bool(driver["spec"].get("builtin") or driver["spec"].get("builtIn"))


def is_built_in(driver: Json) -> bool:
    """Rancher also lists drivers that it has to download. It makes those as `/v3` would, but for no user."""
    labels, annotations = (driver["metadata"].get(key) or {} for key in ("labels", "annotations"))
    is_ranchers = labels.get("cattle.io/creator") == "norman" and "field.cattle.io/creatorId" not in annotations
    return is_ranchers or is_bundled(driver)


def awaited_download(driver: Json, *, is_current: bool) -> str | None:
    """`is_current` is whether the status speaks of the present address."""
    steps = [condition(dig(driver, "status", "conditions"), each) for each in ("Downloaded", "Installed", "Active")]
    if (is_current or is_bundled(driver)) and all(step.get("status") == "True" for step in steps):
        return None
    said = next((step["message"] for step in steps if step.get("message")), None)
    return f"Rancher to download and install it ({said or 'if this lasts, check `url` and `checksum`'})"
