"""The operators' own objects. One outlives its cluster in Rancher until the cloud has deleted everything."""

from ....client.sessions import Api
from ....errors import ApiError
from ....schema.trees import Json
from ...api.discovery import locate
from ...api.kube import ClusterApi, kube_path
from .settings import Cloud


def operator_configs(rancher: Api, cloud: Cloud) -> list[Json] | None:
    """Each has the id of its cluster as its name. None for a user who may not read them."""
    local = ClusterApi(rancher, "local")
    try:
        served = locate(local, f"{cloud.argument}.cattle.io/v1", f"{cloud.argument.upper()}ClusterConfig")
        url = served and kube_path(served.api_version, served.plural, "cattle-global-data")
        return list(local.json("GET", url)["items"]) if url else []
    except ApiError as error:
        if error.status != 403:
            raise
    return None


def unwatched_deletions(rancher: Api) -> dict[str, str]:
    """By its credential's id, a cluster that this run has deleted without seeing the cloud finish."""
    return rancher.remember("unwatched deletions", dict)
