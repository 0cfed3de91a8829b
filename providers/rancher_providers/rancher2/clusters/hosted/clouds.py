"""The three clouds, and the checks of a hosted `Cluster` that need no server."""

import contextlib
from collections.abc import Iterator

from ....errors import InputError
from ....schema.formats import Invalid, parse_part
from ....schema.trees import UNKNOWN, Json, holds_unknown
from .aks import AKS as AKS
from .eks import EKS as EKS
from .gke import GKE as GKE
from .settings import Cloud

CLOUDS = (EKS, AKS, GKE)
CREDENTIAL_PREFIX = "cattle-global-data:"


def cloud_of(args: Json) -> Cloud | None:
    return next((cloud for cloud in CLOUDS if args.get(cloud.argument)), None)


@contextlib.contextmanager
def naming(cloud: Cloud) -> Iterator[None]:
    try:
        yield
    except Invalid as error:
        raise InputError(f"`{cloud.argument}{error.path}` {error}") from None


def check_arguments(cloud: Cloud, args: Json) -> None:
    settings, credential = args[cloud.argument], args.get("cloud_credential_id")
    if credential is None or (isinstance(credential, str) and not credential.startswith(CREDENTIAL_PREFIX)):
        raise InputError(f"`{cloud.argument}` needs `cloud_credential_id`, the `.id` of a `{cloud.driver}` credential.")
    if not holds_unknown(settings) and not settings.get("imported") and not args.get("adopt"):
        with naming(cloud):  # What is registered or adopted need not be declared in full.
            cloud.check_complete(settings)


def check_new(args: Json) -> None:
    cloud = cloud_of(args)
    if cloud is None or (settings := args[cloud.argument]) is UNKNOWN:
        return
    with naming(cloud):
        parse_part(cloud.member(cloud.name_key), settings.get(cloud.name_key, args["name"]), cloud.name_key)
        if not settings.get("imported"):
            cloud.check_complete(settings)
            cloud.check_first(settings)


def needs_rebuild(stored: Json, declared: Json) -> bool:
    cloud = cloud_of(stored)
    if cloud is None or cloud is not cloud_of(declared):
        return cloud is not cloud_of(declared)
    new = declared[cloud.argument]
    return new is UNKNOWN or cloud.cannot_become(stored[cloud.argument], new)
