"""Cloud credentials, for machine pools, hosted clusters and etcd snapshots in S3."""

import contextlib
import json
from collections.abc import Mapping
from typing import Any

from ...client.http import path
from ...errors import ApiError, InputError, NotYet, listing
from ...lifecycle.edits import Edit
from ...lifecycle.operation import Operation
from ...lifecycle.waiting import Grace
from ...schema.addresses import CREDENTIAL, Trimmed
from ...schema.fields import RESOURCE_NAME
from ...schema.formats import Choice, Invalid, MapOf, camel_case
from ...schema.trees import Json, dig, holds_unknown, merge_patch
from ...sdk.fields import Str, StrMap, arg
from ..api.formats import DISPLAY_NAME, NORMAN_TEXT
from ..api.kept_secrets import kept_secret
from ..api.norman import NormanKind, NormanObject
from ..api.provider import RancherKind
from .hosted.clouds import CLOUDS
from .hosted.operators import operator_configs, unwatched_deletions
from .machine_config import DRIVER, DRIVER_FIELD, EC2

IN_USE_SECONDS = 30
"""How long Rancher may go on counting a cluster that has just let go of the credential."""

SECTION = "credentialConfig"
"""After its driver's name, the key of a credential's fields."""

_AWS_FIELDS = ("access_key", "secret_key", "default_region")
_TYPED_FIELDS = {
    EC2: _AWS_FIELDS,
    "s3": _AWS_FIELDS,
    "azure": ("client_id", "client_secret", "subscription_id", "tenant_id", "environment"),
    "google": ("auth_encoded_json",),
}
"""By driver. Rancher has the same names in camelCase."""
_OPTIONAL = ("default_region", "tenant_id", "environment")


class _ServiceAccountKey(Trimmed):
    def parse(self, value: Any) -> str:
        text = super().parse(json.dumps(value) if isinstance(value, Mapping) and not holds_unknown(value) else value)
        with contextlib.suppress(ValueError):
            if isinstance(key := json.loads(text), dict) and "type" in key:
                return text
        raise Invalid("must be the text of a service account's JSON key file, not its name or its base64.")


class CloudCredential(NormanObject, token="rancher:CloudCredential"):
    """Keys for machines, hosted clusters or snapshots. Its id is what `cloud_credential_id` takes."""

    name: Str = arg(DISPLAY_NAME, "The display name.", default=RESOURCE_NAME, wire="name")
    description: Str = arg(NORMAN_TEXT, "Free text.", default=None, wire="description")
    driver: Str = arg(
        DRIVER,
        "A node driver: `amazonec2` for EKS, `azure` for AKS, `google` for GKE. Or `s3`.",
        default=EC2,
        replaces=True,
    )
    access_key: Str = arg(CREDENTIAL, "For `amazonec2` and `s3`.", default=None)
    secret_key: Str = arg(CREDENTIAL, "For `amazonec2` and `s3`.", default=None, secret=True, goes_with=("access_key",))
    default_region: Str = arg(NORMAN_TEXT, "For `amazonec2` and `s3`.", default=None)
    client_id: Str = arg(CREDENTIAL, "For `azure`: the service principal.", default=None)
    client_secret: Str = arg(CREDENTIAL, "For `azure`.", default=None, secret=True, goes_with=("client_id",))
    subscription_id: Str = arg(CREDENTIAL, "For `azure`.", default=None)
    tenant_id: Str = arg(CREDENTIAL, "For `azure`; Rancher looks it up if left out.", default=None)
    environment: Str = arg(
        Choice("AzurePublicCloud", "AzureChinaCloud", "AzureUSGovernmentCloud"), "For `azure`.", default=None
    )
    auth_encoded_json: Str = arg(
        _ServiceAccountKey(), "For `google`: the text of a service account's key file.", default=None, secret=True
    )
    config: StrMap = arg(
        MapOf(NORMAN_TEXT, DRIVER_FIELD), "Any other fields, such as `accessToken`.", default=None, secret=True
    )

    @classmethod
    def validate(cls, args: Json) -> None:
        driver, config = args["driver"], args.get("config")
        if not isinstance(driver, str):
            return
        typed = _TYPED_FIELDS.get(driver, ())
        for other, names in _TYPED_FIELDS.items():
            if foreign := [name for name in names if name in args and name not in typed]:
                own = f"the driver {driver} takes {listing(f'`{name}`' for name in typed or ['config'])}"
                raise InputError(f'`{foreign[0]}` needs `driver="{other}"`; {own}.')
        if not typed and config is None:
            raise InputError(f"give all the fields of the driver {driver} in `config`.")
        in_config = [name for name in typed if isinstance(config, dict) and camel_case(name) in config]
        if twice := [name for name in in_config if name in args or name in _AWS_FIELDS]:
            raise InputError(f"`config` must not hold {camel_case(twice[0])}; pass `{twice[0]}=` instead.")
        missing = [name for name in typed if name not in (*args, *in_config, *_OPTIONAL)]
        if missing and (config is None or missing[0] in _AWS_FIELDS):
            raise InputError(f"`{missing[0]}` is required for the driver {driver}.")


class _CloudCredential(NormanKind, resource=CloudCredential):
    collection = "cloudcredentials"

    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        self._section = self.declared["driver"] + SECTION
        self._hidden: Json = self.stored.get("config", {})
        """What we believe of the fields that Rancher does not show."""
        self._in_use = Grace(op.waiter, IN_USE_SECONDS)

    def find(self) -> list[Json]:
        # Another driver's is no namesake: it may be the one we are replacing, which cannot go while it is in use.
        return [live for live in super().find() if live.get(self._section) is not None]

    def body(self) -> Json:
        return super().body() | {self._section: _fields(self.declared)}

    def update(self, live: Json, edit: Edit) -> Json:
        # Rancher merges these into a secret, so a dropped field can only be blanked.
        fields = {key: value or "" for key, value in merge_patch(_fields(edit.before), _fields(edit.after)).items()}
        fields |= _fields({name: edit.after.get(name) for name in edit.names if name != "config"})
        self._hidden = edit.after.get("config", {})
        return self.put(live, edit.patch() | ({self._section: fields} if fields else {}))

    def put(self, live: Json, patch: Json) -> Json:
        """Rancher refuses a write that has none of the driver's fields, and some drivers show none."""
        return super().put(live, {self._section: {} if live.get(self._section) else _fields(self.declared), **patch})

    def delete(self, live: Json) -> None:
        self._await_hosted_clusters(live["id"])
        try:
            super().delete(live)
        except ApiError as error:
            if error.code != "InvalidAction":
                raise
            if self._in_use.over():
                raise InputError(f"It is still in use ({error}).") from None
            raise NotYet(f"it to be out of use ({error})") from None

    @classmethod
    def arguments_for(cls, op: Operation, id_: str) -> Json:
        return {"driver": driver_of(RancherKind(op).api.json("GET", path("v3", cls.collection, id_)))}

    def observe(self, live: Json) -> Json:
        shown = live.get(self._section) or {}
        typed = [name for name in _TYPED_FIELDS.get(self.declared["driver"], ()) if self.wants(name)]
        observed = super().observe(live) | {
            name: shown.get(camel_case(name)) for name in typed if not self.resource.arguments[name].secret
        }
        if self.op.only_reads:
            fields = {key: value for key, value in shown.items() if key != "type"}  # Norman labels every struct.
            return observed | {"config": as_arguments(self.declared["driver"], fields).get("config")}
        # Which fields Rancher hides depends on the driver, so `config` is write-only until a visible one differs.
        visible = {key: shown[key] for key in self.ours.get("config", {}) if shown.get(key)}
        if not any(visible.items() <= args.get("config", {}).items() for args in (self.stored, self.declared)):
            observed["config"] = self._hidden | visible
        return observed

    def concealed(self, live: Json) -> Json:
        kept, prefix = kept_secret(self.api, live["id"]) or {}, f"{self._section}-"
        fields = {key.removeprefix(prefix): value for key, value in kept.items() if key.startswith(prefix)}
        return as_arguments(self.declared["driver"], fields)

    def _await_hosted_clusters(self, id_: str) -> None:
        """Rancher lets their credential go, and can then neither manage them nor delete them from the cloud."""
        if name := unwatched_deletions(self.api).pop(id_, None):
            raise InputError(f'The cloud needs it to delete "{name}"; run this again once that cluster has gone there.')
        for cloud in [each for each in CLOUDS if each.driver == self.declared["driver"]]:
            for cluster in self.api.list("/v3/clusters"):
                if dig(cluster, cloud.field, cloud.credential_field) == id_:
                    if cluster.get("removed") or not self._in_use.over():
                        raise NotYet(f'cluster "{cluster["name"]}" to let go of it')
                    raise InputError(f'It is still in use by the {cloud.argument.upper()} cluster "{cluster["name"]}".')
            for config in operator_configs(self.api, cloud) or []:
                if dig(config, "spec", cloud.credential_field) == id_:
                    raise NotYet(f"{cloud.argument.upper()} to delete the cluster {config['metadata']['name']}")


def driver_of(credential: Json) -> str:
    sections = [key for key, value in credential.items() if key.endswith(SECTION) and value is not None]
    return "".join(sections[:1]).removesuffix(SECTION)


def as_arguments(driver: str, fields: dict[str, str]) -> Json:
    """The reverse of `_fields`."""
    typed = {camel_case(name): name for name in _TYPED_FIELDS.get(driver, ())}
    config = {key: value for key, value in sorted(fields.items()) if value and key not in typed}
    return {typed[key]: fields[key] for key in typed if fields.get(key)} | ({"config": config} if config else {})


def _fields(args: Json) -> dict[str, str]:
    typed = {name for names in _TYPED_FIELDS.values() for name in names if args.get(name)}
    return {**args.get("config", {}), **{camel_case(name): args[name] for name in sorted(typed)}}
