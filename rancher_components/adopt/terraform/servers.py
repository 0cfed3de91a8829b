"""Which of a state's provider configurations are for this Rancher. The state does not say."""

from collections.abc import Iterator, Mapping, Sequence

from rancher_providers.client.http import path
from rancher_providers.errors import ApiError, InputError, listing, suggestion

from ..server import Server
from .state_file import Managed

_RANDOM_IDS = {
    "rancher2_cloud_credential": "cloudcredentials",
    "rancher2_global_role": "globalroles",
    "rancher2_project": "projects",
    "rancher2_role_template": "roletemplates",
    "rancher2_user": "users",
    "rancher2_cluster": "clusters",
}
"""The `/v3` collections of the types whose ids are random, so that finding one proves which server it is on."""
_REFERENCES = {"cluster_v1_id": "clusters", "cluster_id": "clusters", "project_id": "projects", "user_id": "users"}


def those_for(server: Server, by_provider: Mapping[str, Sequence[Managed]], chosen: Sequence[str]) -> set[str]:
    """A setting, or a secret in `local`, has the same id on every Rancher, so a guess could take the wrong one."""
    for name in chosen:
        if name not in by_provider:
            raise InputError(f'--terraform-provider: the state has no "{name}"; {suggestion(name, by_provider)}')
    verdicts = {name: _is_here(server, by_provider[name]) for name in chosen or by_provider}
    possible = {name for name, verdict in verdicts.items() if verdict is not False}
    if not chosen and len(possible) > 1 and None in verdicts.values():
        raise InputError(
            f"The state does not show which of its providers are for this Rancher ({listing(sorted(possible))}); "
            "name each one that is with --terraform-provider."
        )
    return possible


def _is_here(server: Server, instances: Sequence[Managed]) -> bool | None:
    proofs = dict.fromkeys(proof for each in instances for proof in _proofs(each))
    return any(_exists(server, *proof) for proof in proofs) if proofs else None


def _proofs(each: Managed) -> Iterator[tuple[str, str]]:
    """Rancher 1.6 has none: its ids are counters."""
    collections = _REFERENCES | ({"id": _RANDOM_IDS[each.type]} if each.type in _RANDOM_IDS else {})
    for name, collection in collections.items() if each.type.startswith("rancher2_") else ():
        if (id_ := each.attributes.get(name)) and isinstance(id_, str) and id_.rstrip(":") != "local":
            yield "clusters" if collection == "projects" and ":" not in id_ else collection, id_


def _exists(server: Server, collection: str, id_: str) -> bool:
    try:
        return bool(server.api().get(path("v3", collection, id_)))
    except ApiError as error:
        if error.status != 403:
            raise
        return False
