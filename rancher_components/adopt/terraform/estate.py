"""What a state manages on one server, found by the object that each instance stands for."""

import re
from collections import defaultdict

from rancher_providers.client.http import path
from rancher_providers.errors import ApiError, InputError
from rancher_providers.sdk.resource import Resource

from ..server import Server
from . import resource_types
from .resource_types import Key
from .state_file import Managed

OTHER_PROVIDERS = "they belong to other providers"


class Estate:
    def __init__(self, instances: list[Managed], server: Server) -> None:
        self.instances = instances
        self._server = server
        by_provider: dict[str, list[tuple[Key, Managed]]] = defaultdict(list)
        for each in instances:
            if key := self._sorted_out(each):
                by_provider[each.provider].append((key, each))
        self._by_key: dict[Key, list[Managed]] = defaultdict(list)
        for keyed in by_provider.values():
            is_elsewhere = self._is_elsewhere(keyed)
            for key, each in keyed:
                if is_elsewhere:
                    each.why_left = "its provider is for another Rancher, since none of that one's objects is here"
                else:
                    self._by_key[key].append(each)
        if not self._by_key:
            url = server.session.settings.url
            raise InputError(f"--terraform-state has nothing that can be taken from {url}; check it and --url.")
        self._tell_names_apart()
        self._places = {
            (resource, place)
            for resource, id_ in self._by_key
            for place in ("", re.split("[:/]", id_)[0], id_.partition("/")[0])
        }

    def managing(self, resource: type[Resource], id_: str) -> list[Managed]:
        return self._by_key.get((resource, id_), [])

    def has_any(self, resource: type[Resource], place: str = "") -> bool:
        """`place` is the id of a cluster or of a project."""
        return (resource, place) in self._places

    def _tell_names_apart(self) -> None:
        """Several of Terraform's types are one resource here, such as the global, cluster and project bindings."""
        namesakes = defaultdict(list)
        for (resource, _), (first, *_) in self._by_key.items():
            namesakes[resource, first.name].append(first)
        for members in namesakes.values():
            if len({each.type.split("_")[1] for each in members}) > 1:
                for each in members:
                    each.name += f"-{each.type.split('_')[1]}"

    def _sorted_out(self, each: Managed) -> Key | None:
        """The object that it stands for; or None, with the reason recorded."""
        if not each.type.startswith(tuple(resource_types.PREFIXES.values())):
            each.why_left = OTHER_PROVIDERS
        elif not each.type.startswith(resource_types.PREFIXES[self._server.family]):
            each.why_left = "it is for the other generation of Rancher"
        elif each.is_deposed:
            each.why_left = "Terraform has yet to destroy an earlier object of this address; apply that first"
        elif each.type in resource_types.NO_OBJECT:
            each.why_left = ""
        else:
            try:
                if key := resource_types.key_of(each.type, each.attributes):
                    return key
                each.why_left = resource_types.CANNOT_MOVE.get(each.type, "its type has no resource here")
            except (KeyError, AttributeError):
                each.why_left = "the state does not say which object it is; run `terraform refresh`"
        return None

    def _is_elsewhere(self, keyed: list[tuple[Key, Managed]]) -> bool:
        """A state does not say which server a provider is for, and a setting has the same id on all of them."""
        collections = resource_types.GENERATED_IDS
        proofs = [(collections[each.type], id_) for (_, id_), each in keyed if each.type in collections]
        proofs = [(collection, id_) for collection, id_ in proofs if id_ not in ("", "local")]
        return bool(proofs) and not any(self._exists(*proof) for proof in proofs)

    def _exists(self, collection: str, id_: str) -> bool:
        try:
            return bool(self._server.api().get(path("v3", collection, id_)))
        except ApiError as error:
            if error.status != 403:
                raise
            return False
