"""The compose executor's reading of a stack's files: templating, YAML, variables, services.

It reads formats 1 and 2, with `$VAR`, `${VAR}` and `${VAR:-default}`. Of Go templates it knows `.Values.X`,
`.Stack.Name`, `.Environment.Name`, `if`, `if eq`, `if ne`, `else` and `end`. Any other syntax fails the stack, where
the real executor would render it.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import yaml

_ACTION = re.compile(r"(?:\s*\{\{-|\{\{)\s*(.*?)\s*(?:-\}\}\s*|\}\})")
_COMPARISON = re.compile(r'if (eq|ne) (\S+) "(.*)"')
_VARIABLE = re.compile(r"\$(?:\$|(\w+)|\{(\w+)(?::?-([^}]*))?\})")


class ComposeError(Exception):
    """The files cannot be turned into services."""


@dataclass(frozen=True)
class Mount:
    """A named volume of a service. One that is not `external` belongs to the stack."""

    name: str
    driver: str
    external: bool


@dataclass(frozen=True)
class ServiceSpec:
    name: str
    image: str
    scale: int
    labels: dict[str, str]
    environment: dict[str, str]
    mounts: tuple[Mount, ...]
    storage_driver: dict[str, str] | None
    certificates: tuple[str, ...] | None
    """The names of a load balancer's certificates; None for any other service."""

    @property
    def is_global(self) -> bool:
        return self.labels.get("io.rancher.scheduler.global") == "true"

    @property
    def kind(self) -> str:
        if self.storage_driver is not None:
            return "storageDriverService"
        return "service" if self.certificates is None else "loadBalancerService"


def as_text(value: object) -> str:
    """A scalar as Rancher stores it in a map of strings."""
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def question_defaults(rancher_compose: str) -> dict[str, str]:
    try:
        document = yaml.safe_load(rancher_compose) or {}
        questions = (document.get(".catalog") or document.get("catalog") or {}).get("questions") or []
        return {as_text(each["variable"]): as_text(each.get("default")) for each in questions}
    except (yaml.YAMLError, AttributeError, KeyError, TypeError):
        return {}  # the text may be YAML only once rendered; `read_services` reports what is really wrong


def read_services(
    docker_compose: str, rancher_compose: str, answers: Mapping[str, str], *, stack: str, environment: str
) -> list[ServiceSpec]:
    values = {**question_defaults(rancher_compose), **answers}
    context = {f".Values.{key}": value for key, value in values.items()}
    context |= {".Stack.Name": stack, ".Environment.Name": environment}
    try:
        docker, rancher = (
            _substitute(yaml.safe_load(_render(text, context)) or {}, values)
            for text in (docker_compose, rancher_compose)
        )
        volumes = (docker.get("volumes") or {}) if "version" in docker else {}
        settings = _services_of(rancher)
        return [
            _service(name, {**config, **(settings.get(name) or {})}, volumes)
            for name, config in _services_of(docker).items()
        ]
    except (yaml.YAMLError, AttributeError, TypeError, ValueError) as error:
        raise ComposeError(f"Could not parse the compose files: {error}") from error


def export(specs: Iterable[ServiceSpec]) -> tuple[str, str]:
    """Both files, rebuilt from live services."""
    docker: dict[str, Any] = {}
    rancher: dict[str, Any] = {}
    for spec in specs:
        docker[spec.name] = {"image": spec.image, "environment": spec.environment, "labels": spec.labels}
        settings = {"scale": None if spec.is_global else spec.scale, "storage_driver": spec.storage_driver}
        rancher[spec.name] = {key: value for key, value in settings.items() if value is not None}
    return yaml.safe_dump({"version": "2", "services": docker}), yaml.safe_dump({"version": "2", "services": rancher})


def _render(text: str, context: Mapping[str, str]) -> str:
    """Apply a small part of Go's template language: values, and `if`, `else` and `end`."""
    pieces = _ACTION.split(text)
    output = [pieces[0]]
    branches: list[bool] = []
    for action, literal in zip(pieces[1::2], pieces[2::2], strict=True):
        value = ""
        if comparison := _COMPARISON.fullmatch(action):
            operator, name, expected = comparison.groups()
            branches.append((context.get(name, "") == expected) == (operator == "eq"))
        elif re.fullmatch(r"if \.\S+", action):
            branches.append(bool(context.get(action.removeprefix("if "))))
        elif action == "else" and branches:
            branches[-1] = not branches[-1]
        elif action == "end" and branches:
            branches.pop()
        elif re.fullmatch(r"\.\S+", action):
            value = context.get(action, "")
        else:
            raise ComposeError(f"template: unexpected {{{{{action}}}}}")
        if all(branches):
            output += [value, literal]
    if branches:
        raise ComposeError("template: unexpected EOF")
    return "".join(output)


def _substitute(node: Any, values: Mapping[str, str]) -> Any:
    def replacement(match: re.Match[str]) -> str:
        name = match[1] or match[2]
        return (values.get(name) or match[3] or "") if name else "$"

    if isinstance(node, dict):
        return {key: _substitute(value, values) for key, value in node.items()}
    if isinstance(node, list):
        return [_substitute(item, values) for item in node]
    return _VARIABLE.sub(replacement, node) if isinstance(node, str) else node


def _services_of(document: dict[str, Any]) -> dict[str, Any]:
    if "version" in document:
        return document.get("services") or {}
    return {name: config for name, config in document.items() if name != ".catalog"}


def _service(name: str, config: dict[str, Any], volumes: dict[str, Any]) -> ServiceSpec:
    if not config.get("image"):
        raise ComposeError(f"Service {name} has no image")
    mounts = []
    for source, separator, _ in (entry.partition(":") for entry in config.get("volumes") or ()):
        declared = volumes.get(source) or {}
        driver = declared.get("driver") or config.get("volume_driver")
        if separator and driver and not source.startswith(("/", ".")):
            mounts.append(
                Mount(source, as_text(driver), external=source not in volumes or bool(declared.get("external")))
            )
    return ServiceSpec(
        name=as_text(name),
        image=as_text(config["image"]),
        scale=int(config.get("scale", 1)),
        labels=_string_map(config.get("labels")),
        environment=_string_map(config.get("environment")),
        mounts=tuple(mounts),
        storage_driver=_string_map(config["storage_driver"]) if "storage_driver" in config else None,
        certificates=_certificates(config["lb_config"]) if "lb_config" in config else None,
    )


def _certificates(balancer: dict[str, Any]) -> tuple[str, ...]:
    return tuple(as_text(name) for name in (balancer.get("default_cert"), *balancer.get("certs", ())) if name)


def _string_map(node: Any) -> dict[str, str]:
    """Compose takes a mapping or a list of `KEY=value`."""
    if isinstance(node, list):
        return {key: value for key, _, value in (entry.partition("=") for entry in node)}
    return {as_text(key): as_text(value) for key, value in (node or {}).items()}
