"""What a stack leaves behind. Rancher only schedules the removal of its services, and they of their drivers."""

from ..client.sessions import Api
from ..errors import ApiError, InputError
from ..schema.trees import Json, dig
from . import drivers
from .scope import EnvironmentGone, is_removed, rows, url


def remains(api: Api, id_: str, uuid: str) -> list[Json]:
    """Its services and drivers, found through removed rows so that a later run can find them too."""
    try:
        stack = api.get(url("stacks", id_))
        if stack is None or stack["uuid"] != uuid or not (stack["state"] == "removing" or is_removed(stack)):
            return []
        storage = rows(api, "storagedrivers") if stack.get("system") else []
        ours = [each for each in storage if dig(api.get(url("services", each["serviceId"])), "stackId") == id_]
        return rows(api, "services", stackId=id_) + ours
    except EnvironmentGone:
        return []


def driver_in_use(refusal: ApiError, volumes: list[Json]) -> InputError:
    ids = str(dig(refusal.body, "detail")).replace(" ", "").split(",")
    in_use = [volume for volume in volumes if volume["id"] in ids] or volumes
    return InputError(
        f"Its storage driver still has volumes (DRIVER_IN_USE): {drivers.named(in_use)}. Remove their "
        f"containers, or their hosts if those are dead, and then the volumes. {drivers.fate_of_data(in_use)}"
    )
