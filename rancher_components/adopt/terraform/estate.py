"""What a state manages on one server, found by the object that each instance stands for."""

import re
from collections import defaultdict
from collections.abc import Sequence

from rancher_providers.errors import InputError
from rancher_providers.sdk.resource import Resource

from ..server import Server
from . import resource_types, servers
from .resource_types import Key
from .state_file import Managed

OTHER_PROVIDERS = "they belong to other providers"


class Estate:
    def __init__(self, instances: list[Managed], server: Server, providers: Sequence[str]) -> None:
        """`providers` are the configurations that the user says are for this server."""
        self.instances = instances
        self._server = server
        keys = {each: key for each in instances if (key := self._sorted_out(each))}
        by_provider = defaultdict(list)
        for each in keys:
            by_provider[each.provider].append(each)
        here = servers.those_for(server, by_provider, providers)
        self._by_key: dict[Key, list[Managed]] = defaultdict(list)
        for each, key in keys.items():
            if each.provider in here:
                self._by_key[key].append(each)
            else:
                each.why_left = f"its provider, {each.provider}, is for another Rancher"
        if not self._by_key:
            url = server.session.settings.url
            raise InputError(f"--terraform-state has nothing that can be taken from {url}; check it and --url.")
        for each in instances:
            if each.type in resource_types.NO_OBJECT and each.provider in here:
                each.why_left = ""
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
        else:
            try:
                if key := resource_types.key_of(each.type, each.attributes):
                    return key
                each.why_left = resource_types.CANNOT_MOVE.get(each.type, "its type has no resource here")
            except (KeyError, AttributeError):
                each.why_left = "the state does not say which object it is; run `terraform refresh`"
        return None
