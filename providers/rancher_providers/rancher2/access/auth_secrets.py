"""A sign-in provider's secrets. `/v3` never shows them, but an administrator may read where Rancher keeps them."""

from ...client.sessions import Api
from ...errors import ApiError
from ...schema.formats import camel_case
from ...schema.trees import Json, dig
from ..api.formats import BASE64
from ..api.kube import kube_path
from .auth_providers import GROUP_SEARCH, PROVIDERS

_LOCAL = "/k8s/clusters/local"
_NAMESPACE = "cattle-global-data"


def stored_secrets(api: Api, name: str) -> Json | None:
    """None for a user who may manage sign-in but not read Rancher's own secrets."""
    try:
        config = api.json("GET", _LOCAL + kube_path("management.cattle.io/v3", "authconfigs", None, name))
        fields = {key: camel_case(key) for key in PROVIDERS[name].secrets.all}
        held = {key: config.get(field) or dig(config, GROUP_SEARCH, field) for key, field in fields.items()}
        return {key: _resolved(api, value, fields[key]) for key, value in held.items() if value}
    except ApiError as error:
        if error.status == 403:
            return None
        raise


def _resolved(api: Api, value: str, field: str) -> str:
    """The config holds `<namespace>:<name>` of a secret, or the value itself if it was not written through `/v3`."""
    namespace, _, name = value.partition(":")
    if namespace != _NAMESPACE:
        return value
    secret = api.get(_LOCAL + kube_path("v1", "secrets", namespace, name))
    return BASE64.from_wire(dig(secret, "data", field.lower()) or "")
