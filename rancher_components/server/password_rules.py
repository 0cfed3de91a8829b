"""What a server that we install accepts as the admin's password. It could say so only once its machines exist."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any

from rancher_providers.errors import InputError
from rancher_providers.generated import LENGTH as GENERATED_LENGTH
from rancher_providers.rancher2.access.admin import PASSWORD
from rancher_providers.sdk.inputs import parse

from . import chart
from .checks import Checks

_VARIABLE = "CATTLE_PASSWORD_MIN_LENGTH"
_DEFAULT_MINIMUM = 12
_BCRYPT_BYTES = 72
_FIRST_WITHOUT_BCRYPT = (2, 13)


def check_password(checks: Checks, subject: str, password: Any, *, values: Any, version: Any) -> None:
    """`values` and `version` are the chart's. Any of the three may hold Outputs; `version` is None if unpinned."""
    checks.when_known(partial(_check_minimum, subject), password, _deciding_part(values))
    checks.when_known(partial(check_maximum, subject), password, version)


def _deciding_part(values: Any) -> Any:
    """Without the other values and variables, which may be unknown until the machines exist."""
    if not isinstance(values, Mapping):
        return values
    entries = values.get("extraEnv")
    if isinstance(entries, list | tuple):
        names = [each.get("name") if isinstance(each, Mapping) else None for each in entries]
        entries = [
            each for each, name in zip(entries, names, strict=True) if name == _VARIABLE or not isinstance(name, str)
        ]
    return {"extraEnv": entries}


def _check_minimum(subject: str, password: Any, values: Any) -> None:
    password = parse(subject, "password", PASSWORD, password)
    minimum = _minimum(parse(subject, "values", chart.VALUES, values) or {})
    if password is None and minimum > GENERATED_LENGTH:
        raise InputError(f"{subject}: {_VARIABLE} asks for more than a generated password has; give a `password`.")
    if password is not None and len(password) < minimum:  # Rancher counts code points too.
        raise InputError(
            f"{subject}: `password` must have at least {minimum} characters; "
            f"give a longer one, or set {_VARIABLE} in the chart value `extraEnv`."
        )
    if password == "admin":
        raise InputError(f"{subject}: `password` must differ from the admin's user name; give another.")


def _minimum(values: Mapping[str, Any]) -> int:
    """Kubernetes takes a variable's last entry, and Rancher falls back on its default for what is no number."""
    entry = {each.get("name"): each for each in values.get("extraEnv") or []}.get(_VARIABLE, {})
    if "valueFrom" in entry:
        return 0  # Only the cluster knows.
    text = entry.get("value") or ""
    return int(text) if re.fullmatch(r"[-+]?[0-9]{1,18}", text) else _DEFAULT_MINIMUM


def check_maximum(subject: str, password: Any, version: Any) -> None:
    password, version = (
        parse(subject, "password", PASSWORD, password),
        parse(subject, "version", chart.VERSION, version),
    )
    if (
        password
        and version
        and len(password.encode()) > _BCRYPT_BYTES
        and chart.minor_version(version) < _FIRST_WITHOUT_BCRYPT
    ):
        raise InputError(
            f"{subject}: `password` is over the {_BCRYPT_BYTES} bytes that Rancher {version} takes; shorten it."
        )
