"""From a `Program` to its Python files: one, or once it is large, one for each cluster or environment."""

import keyword
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from rancher_providers.client.sessions import Settings
from rancher_providers.schema.trees import leaves
from rancher_providers.sdk.resource import Lookup

from .expressions import Call, Code, comment, laid_out
from .program import ConfigSecret, Declaration, Names, Program, slug

MAIN = "__main__.py"
CA_FILE = "rancher-ca.pem"
LARGE = 100
"""The number of resources beyond which a program is split."""

_CONNECTION, _SHARED = "connection", "shared"
_IMPORTS = {"rancher": "import rancher_components as rancher", "cattle": "from rancher_components import cattle"}
_OWNS = "Manages what Rancher already had. Taking a resource out deletes its object."
_BORROWS = "Borrows what Rancher has. Taking a resource out leaves its object in Rancher."


def render(program: Program, family: str, settings: Settings, *, borrows: bool = False) -> dict[str, str]:
    """The text of each file, by its path."""
    source = _Source(_needed(program.declarations), family, settings)
    purpose = _BORROWS if borrows else _OWNS
    return source.split(purpose) if source.is_large else {MAIN: source.whole(purpose)}


class _Source:
    def __init__(self, declarations: list[Declaration], family: str, settings: Settings) -> None:
        self._declarations, self._family, self._settings = declarations, family, settings
        self.is_large = len(declarations) > LARGE and any(each.section.module for each in declarations)
        self._modules = _modules(declarations) if self.is_large else dict.fromkeys(declarations, "")
        self._variables = _variables(declarations)

    def whole(self, purpose: str) -> str:
        return _file(purpose, self._connection(), list(self._body(self._declarations)))

    def split(self, purpose: str) -> dict[str, str]:
        members = defaultdict(list)
        for each in self._declarations:
            members[self._modules[each]].append(each)
        files = {
            MAIN: _file(
                purpose, ["# Importing a file declares what is in it.", "# ruff: noqa: F401", *_imports(members)]
            ),
            f"{_CONNECTION}.py": _file("How the program reaches Rancher.", self._connection()),
        }
        for module, declarations in members.items():
            if package := module.rpartition(".")[0]:
                files[f"{package}/__init__.py"] = ""
            files[f"{module.replace('.', '/')}.py"] = self._module(module, declarations)
        return files

    def _module(self, module: str, declarations: list[Declaration]) -> str:
        used = {_options_name(each) for each in declarations} | ({"config"} if _has_secrets(declarations) else set())
        others = {self._modules[target] for each in declarations for target in each.targets} - {module}
        imports = [
            *["import pulumi"] * ("provider" in used),
            _IMPORTS[self._family],
            "",
            *_imports(others),
            f"from {_CONNECTION} import {', '.join(sorted(used))}",
        ]
        title = "What is on the server as a whole" if module == _SHARED else f"Everything in {module.partition('.')[2]}"
        return _file(f"{title}.", imports, list(self._body(declarations)))

    def _connection(self) -> list[str]:
        settings, used = self._settings, set(map(_options_name, self._declarations))
        provider = {
            "url": settings.url,
            **({"ca_certs": Code(f'Path(__file__).with_name("{CA_FILE}").read_text()')} if settings.ca_certs else {}),
            **({"insecure": True} if settings.insecure else {}),
        }
        return [
            *["from pathlib import Path", ""] * bool(settings.ca_certs),
            "import pulumi",
            _IMPORTS[self._family],
            "",
            *["config = pulumi.Config()", ""] * _has_secrets(self._declarations),
            f"# Credentials come from the RANCHER_* variables, or `{self._family}:token` in stack config.",
            laid_out("provider = ", Call(f"{self._family}.Provider", "rancher", provider), str),
            "on_rancher = pulumi.ResourceOptions(provider=provider)",
            *["protected = pulumi.ResourceOptions(provider=provider, protect=True)"] * ("protected" in used),
        ]

    def _body(self, declarations: list[Declaration]) -> Iterator[str]:
        def variable(target: Declaration) -> str:
            is_near = self._modules[target] == self._modules[declarations[0]]
            return self._variables[target] if is_near else f"{self._modules[target]}.{self._variables[target]}"

        section = None
        for each in declarations:
            if each.section != section:
                yield from [*["", ""] * bool(section), *comment(each.section.title)]
                section = each.section
            options: Code | Call = Code(_options_name(each))
            if options == Code("provider"):
                options = Call("pulumi.ResourceOptions", None, {"provider": options, **each.options})
            call = Call(f"{self._family}.{each.resource.__name__}", each.name, {**each.args, "opts": options})
            assignment = f"{self._variables[each]} = " if each in self._variables else ""
            yield ""
            yield from (line for note in each.notes for line in comment(note))
            yield laid_out(assignment, call, variable)


def _file(docstring: str, *blocks: list[str]) -> str:
    return "\n\n".join("\n".join(lines) for lines in ([f'"""{docstring}"""'], *blocks) if lines) + "\n"


def _imports(modules: Iterable[str]) -> list[str]:
    """In Ruff's order, where `edge_2` comes before `edge_10`."""
    padded = {module: re.sub(r"(?<![0-9])[1-9][0-9]*", lambda run: f"9{run[0]:0>99}", module) for module in modules}
    return [f"import {module}" for module in sorted(padded, key=padded.__getitem__)]


def _options_name(declaration: Declaration) -> str:
    """The variable that its `opts` needs."""
    if not declaration.options:
        return "on_rancher"
    return "protected" if declaration.options == {"protect": True} else "provider"


def _has_secrets(declarations: list[Declaration]) -> bool:
    return any(isinstance(leaf, ConfigSecret) for each in declarations for leaf in leaves(each.args))


def _needed(declarations: list[Declaration]) -> list[Declaration]:
    """All but the lookups that nothing refers to. A reference always points back, so one pass will do."""
    needed: set[Declaration] = set()
    for each in reversed(declarations):
        if each in needed or not issubclass(each.resource, Lookup):
            needed |= {each, *each.targets}
    return [each for each in declarations if each in needed]


def _modules(declarations: list[Declaration]) -> dict[Declaration, str]:
    names, by_section = Names("_"), {}
    for section in dict.fromkeys(each.section for each in declarations):
        by_section[section] = _SHARED
        if section.module:
            package, stem = section.module[0], slug(section.module[1], "_")
            is_usable = stem.isidentifier() and not keyword.iskeyword(stem)
            by_section[section] = f"{package}.{names.unique(stem if is_usable else f'{package[:-1]}_{stem or 1}')}"
    return {each: by_section[each.section] for each in declarations}


def _variables(declarations: list[Declaration]) -> dict[Declaration, str]:
    """Only what is referred to gets one. With the kind in it, no name can be a keyword or shadow anything."""
    targets, names, variables = {target for each in declarations for target in each.targets}, Names("_"), {}
    for each in filter(targets.__contains__, declarations):
        kind = re.findall("[A-Z][a-z]+", each.resource.__name__.removesuffix("Lookup"))[-1].lower()
        kind, stem = "role" if "Role" in each.resource.__name__ else kind, slug(each.name, "_")
        variables[each] = names.unique(f"{stem}_{kind}" if stem[:1].isalpha() else f"{kind}_{stem or 1}")
    return variables
