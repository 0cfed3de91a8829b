"""What `/v3` takes and never shows again is kept in a secret of the local cluster, which an administrator may read."""

from ...client.sessions import Api
from ...errors import ApiError
from ...schema.trees import Json
from .formats import SECRET_DATA
from .kube import kube_path


def kept_secret(api: Api, id_: str) -> dict[str, str] | None:
    """The plain data of the secret `<namespace>:<name>`, or None for a user who may not read it."""
    secret = read_if_permitted(api, kube_path("v1", "secrets", *id_.split(":", 1)))
    return None if secret is None else SECRET_DATA.from_wire(secret.get("data") or {})


def read_if_permitted(api: Api, target: str) -> Json | None:
    """An object of the local cluster. It is empty if there is none."""
    try:
        return api.get(f"/k8s/clusters/local{target}") or {}
    except ApiError as error:
        if error.status == 403:
            return None
        raise
