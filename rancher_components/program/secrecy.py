"""Makes the values of an entry secret one by one."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import pulumi

from rancher_providers.errors import InputError
from rancher_providers.schema.formats import Key
from rancher_providers.schema.paths import path_text

from .arguments import Argument, PassedOn
from .options import OPTIONS
from .references import references_in
from .sections import Generation, Section

Path = tuple[Key, ...]

# These end up in ids, URNs or the names of other objects, or the program itself has to read them.
_PLAIN = {
    *("name", "cluster_id", "project_id", "environment_id", "environment_ids"),
    *("namespace", "workspace", "fleet_workspace", "driver"),
    *("catalog", "catalog_id", "chart", "version", "system", "adopt", "wait", "timeout", "type"),
    *("subnet_ids", "client_security_group_ids", "port"),
}


def hidden(generation: Generation, section: Section, where: str, entry: Any, secret: Collection[Path] | None) -> Any:
    """The entry with a secret Output at each path in `secret`. None means that any value may be a secret."""

    def hide(node: Any, path: Path) -> Any:
        if isinstance(node, dict):
            return {key: hide(item, (*path, key)) for key, item in node.items()}
        if isinstance(node, list):
            return [hide(item, (*path, index)) for index, item in enumerate(node)]
        if node is None or (secret is not None and path not in secret):
            return node
        if not stays_plain(generation, section, path):
            return pulumi.Output.secret(node)
        if secret is not None:
            raise InputError(
                f"Stack config: `{where}.{path_text(path)}` cannot be kept secret, since names, ids and switches are "
                "stored as plain text; set it again without `--secret`."
            )
        return node

    return hide(entry, ())


def stays_plain(generation: Generation, section: Section, path: Sequence[Key]) -> bool:
    if path[0] in OPTIONS or path[0] in section.more:
        return True
    return _is_plain(section.arguments, path) or any(each.is_at(path) for each in references_in(generation, section))


def _is_plain(arguments: Mapping[str, Argument], path: Sequence[Key]) -> bool:
    name, *inside = path
    argument = arguments.get(str(name))
    if argument and inside and isinstance(argument.format, PassedOn):
        return _is_plain(argument.format.arguments, inside)
    if name in ("nodes", "bastion") and inside:  # Rke2Cluster shows all of a machine but its key.
        return inside[-1] not in ("private_key", "privateKey")
    keys = [key for key in inside if isinstance(key, str) and key != "items"]
    is_identity = name == "manifest" and keys in (
        ["apiVersion"],
        ["kind"],
        ["metadata", "name"],
        ["metadata", "namespace"],
    )
    return name in _PLAIN or is_identity or bool(argument and argument.is_plain)
