"""A new program in place of one that has been applied would delete whatever it leaves out."""

import ast
from collections.abc import Iterable, Iterator

from rancher_providers.errors import InputError, listing


def refuse_to_drop(old: Iterable[str], new: Iterable[str]) -> None:
    """Each is the texts of a program's Python files."""
    kept = {(kind, name) for text in new for kind, name, _ in _declared(text)}
    owned = [(kind, name) for text in old for kind, name, owns in _declared(text) if owns]
    if dropped := [f'{kind} "{name}"' for kind, name in owned if (kind, name) not in kept]:
        raise InputError(
            f"The old program owns what the new one lacks, and `pulumi up` would delete it: {listing(dropped)}; "
            "write to another --dir and copy what you need, or take those out of the old program first."
        )


def _declared(text: str) -> Iterator[tuple[str, str, bool]]:
    """The class and the Pulumi name of each resource, and whether a delete would delete its object."""
    for node in ast.walk(ast.parse(text)):
        match node:
            case ast.Call(ast.Attribute(ast.Name("rancher" | "cattle"), kind), [ast.Constant(str(name)), *_], keywords):
                borrows = any(each.arg == "adopt" and ast.unparse(each.value) == "True" for each in keywords)
                yield kind, name, not (borrows or kind.endswith(("Lookup", "Provider")))
