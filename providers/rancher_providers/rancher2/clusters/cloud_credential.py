"""Cloud credentials, for machine pools and for etcd snapshots in S3."""

from ...errors import ApiError, InputError, NotYet
from ...lifecycle.edits import Edit
from ...lifecycle.operation import Operation
from ...lifecycle.waiting import Grace
from ...schema.addresses import CREDENTIAL
from ...schema.fields import RESOURCE_NAME
from ...schema.formats import MapOf
from ...schema.trees import Json, merge_patch
from ...sdk.fields import Str, StrMap, arg
from ..api.formats import DISPLAY_NAME, NORMAN_TEXT
from ..api.norman import NormanKind, NormanObject
from .machine_config import DRIVER, DRIVER_FIELD, EC2

IN_USE_SECONDS = 30
"""How long Rancher may go on counting a cluster that has just let go of the credential."""

_AWS_FIELDS = {"access_key": "accessKey", "secret_key": "secretKey", "default_region": "defaultRegion"}


class CloudCredential(NormanObject, token="rancher:CloudCredential"):
    """Keys with which Rancher makes machines or stores snapshots. Its id is what `cloud_credential_id` takes."""

    name: Str = arg(DISPLAY_NAME, "The display name.", default=RESOURCE_NAME, wire="name")
    description: Str = arg(NORMAN_TEXT, "Free text.", default=None, wire="description")
    driver: Str = arg(DRIVER, "A node driver, or `s3` for snapshots.", default=EC2, replaces=True)
    access_key: Str = arg(CREDENTIAL, "For `amazonec2` and `s3`.", default=None)
    secret_key: Str = arg(CREDENTIAL, "For `amazonec2` and `s3`.", default=None, secret=True, goes_with=("access_key",))
    default_region: Str = arg(NORMAN_TEXT, "For `amazonec2` and `s3`.", default=None)
    config: StrMap = arg(
        MapOf(NORMAN_TEXT, DRIVER_FIELD), "Any other fields, such as `accessToken`.", default=None, secret=True
    )

    @classmethod
    def validate(cls, args: Json) -> None:
        driver, config = args["driver"], args.get("config")
        if driver in (EC2, "s3"):
            if missing := [name for name in ("access_key", "secret_key") if name not in args]:
                raise InputError(f"`{missing[0]}` is required for the driver {driver}.")
            if isinstance(config, dict) and (twice := [name for name, key in _AWS_FIELDS.items() if key in config]):
                raise InputError(f"`config` must not hold {_AWS_FIELDS[twice[0]]}; pass `{twice[0]}=` instead.")
        elif isinstance(driver, str) and (config is None or args.keys() & _AWS_FIELDS.keys()):
            raise InputError(f"give all the fields of the driver {driver} in `config`.")


class _CloudCredential(NormanKind, resource=CloudCredential):
    collection = "cloudcredentials"

    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        self._section = f"{self.declared['driver']}credentialConfig"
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
        fields |= _fields({"secret_key": edit.after.get("secret_key")}) if "secret_key" in edit.names else {}
        self._hidden = edit.after.get("config", {})
        return self.put(live, edit.patch() | ({self._section: fields} if fields else {}))

    def put(self, live: Json, patch: Json) -> Json:
        """Rancher refuses a write that has none of the driver's fields, and some drivers show none."""
        return super().put(live, {self._section: {} if live.get(self._section) else _fields(self.declared), **patch})

    def delete(self, live: Json) -> None:
        try:
            super().delete(live)
        except ApiError as error:
            if error.code != "InvalidAction":
                raise
            if self._in_use.over():
                raise InputError(f"It is still in use ({error}).") from None
            raise NotYet(f"it to be out of use ({error})") from None

    def observe(self, live: Json) -> Json:
        shown = live.get(self._section) or {}
        observed = super().observe(live) | {
            name: shown.get(_AWS_FIELDS[name]) for name in ("access_key", "default_region")
        }
        # Which fields Rancher hides depends on the driver, so `config` is write-only until a visible one differs.
        visible = {key: shown[key] for key in self.ours.get("config", {}) if shown.get(key)}
        if not any(visible.items() <= args.get("config", {}).items() for args in (self.stored, self.declared)):
            observed["config"] = self._hidden | visible
        return observed


def _fields(args: Json) -> dict[str, str]:
    return {**args.get("config", {}), **{key: args[name] for name, key in _AWS_FIELDS.items() if args.get(name)}}
