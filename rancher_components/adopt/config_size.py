"""Pulumi hands a program all its config in one environment variable, and Linux allows one at most 128 KiB."""

import json

import rancher_components as rancher
from rancher_providers.schema.trees import leaves

from .program import ConfigSecret, Declaration, Program

LIMIT = 120_000
"""In bytes. The rest is for the provider's key, and for what the stack's owner adds."""

_CAN_STAY = {rancher.Secret: "data", rancher.ConfigMap: "data", rancher.App: "values"}
"""Arguments that Rancher keeps as they are if the program says nothing, in the order in which they are given up."""


def fit(program: Program, project_name: str) -> tuple[int, int]:
    """Leave the largest values in Rancher until the rest fits. Gives their number, and the bytes still over."""
    sizes = {each: _size(each.args, project_name) for each in program.declarations}
    excess, count = sum(sizes.values()) - LIMIT, 0
    for resource, name in _CAN_STAY.items():
        costs = {each: _size(each.args.get(name), project_name) for each in sizes if each.resource is resource}
        for each in sorted(costs, key=costs.__getitem__, reverse=True):
            if excess > 0 and costs[each]:
                _leave_in_rancher(each, name)
                excess, count = excess - costs[each], count + 1
    return count, max(excess, 0)


def _size(args: object, project_name: str) -> int:
    secrets = [leaf for leaf in leaves(args) if isinstance(leaf, ConfigSecret)]
    # Go's JSON spells each of these in six bytes.
    return sum(
        len(entry := json.dumps({f"{project_name}:{each.key}": each.text})) + 5 * sum(map(entry.count, "<>&"))
        for each in secrets
    )


def _leave_in_rancher(declaration: Declaration, name: str) -> None:
    if declaration.resource.arguments[name].required:
        declaration.args[name] = {}
    else:
        del declaration.args[name]
    declaration.notes.append(f"Stack config has no room for its `{name}`, which Rancher keeps unchanged.")
