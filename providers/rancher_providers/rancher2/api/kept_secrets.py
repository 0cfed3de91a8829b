"""What `/v3` takes and never shows again is kept in a secret of the local cluster, which an administrator may read."""

from ...client.sessions import Api
from ...errors import ApiError
from ...schema.trees import dig
from .formats import SECRET_DATA
from .kube import kube_path


def kept_secret(api: Api, id_: str) -> dict[str, str] | None:
    """The plain data of the secret `<namespace>:<name>`, or None for a user who may not read it."""
    try:
        secret = api.get("/k8s/clusters/local" + kube_path("v1", "secrets", *id_.split(":", 1)))
    except ApiError as error:
        if error.status == 403:
            return None
        raise
    return SECRET_DATA.from_wire(dig(secret, "data") or {})
