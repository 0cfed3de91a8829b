"""A sign-in provider's secrets. `/v3` never shows them, but an administrator may read where Rancher keeps them."""

from ...client.sessions import Api
from ...schema.formats import camel_case
from ...schema.trees import Json, dig
from ..api.kept_secrets import kept_secret, read_if_permitted
from ..api.kube import kube_path
from .auth_providers import GROUP_SEARCH, PROVIDERS


def stored_secrets(api: Api, name: str) -> Json | None:
    """None for a user who may manage sign-in but not read Rancher's own secrets."""
    config = read_if_permitted(api, kube_path("management.cattle.io/v3", "authconfigs", None, name))
    fields = {key: camel_case(key) for key in PROVIDERS[name].secrets.all}
    held = {key: dig(config, field) or dig(config, GROUP_SEARCH, field) for key, field in fields.items()}
    secrets = {key: _resolved(api, value, fields[key]) for key, value in held.items() if value}
    return None if config is None or None in secrets.values() else secrets


def _resolved(api: Api, value: str, field: str) -> str | None:
    """The config holds `<namespace>:<name>` of a secret, or the value itself if it was not written through `/v3`."""
    if not value.startswith("cattle-global-data:"):
        return value
    data = kept_secret(api, value)
    return None if data is None else data.get(field.lower(), "")
