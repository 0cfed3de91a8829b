"""Which values may be written into the program.

Where secrets are usual, as in Helm values, a value is secret unless its key and its look both say otherwise. Elsewhere
it is secret if either of them suggests so.
"""

import re
from collections.abc import Callable
from typing import Any

from rancher_providers.schema.suspicion import is_suspect, looks_secret, words_of
from rancher_providers.schema.trees import is_empty

Path = tuple[str, ...]
Hide = Callable[[Path, Any], Any]
"""Gives what stands in the program for the value at a path."""

_PLAIN_WORDS = {
    *("image", "registry", "repository", "tag", "version", "policy", "strategy", "type", "kind", "mode", "level"),
    *("name", "namespace", "override", "class", "driver", "provisioner", "region", "zone", "timezone", "format"),
    *("host", "hostname", "domain", "server", "port", "protocol", "scheme", "cidr", "path", "dir", "directory"),
    *("cpu", "memory", "storage", "size", "replica", "count", "scale", "mtu", "interval", "timeout", "retention"),
    *("schedule", "restart", "volume", "link"),
}
"""The last word of a key, in the singular, whose value is by convention no secret."""
_PLAIN_BLOCKS = {"affinity", "nodeSelector", "securityContext", "podSecurityContext", "tolerations"}
"""Kubernetes structures that hold no secrets, although some have a key named `key`."""

_ONE_PLAIN_WORD = re.compile(r"[\w./:*,-]{1,128}|[-0-9*/, ]{9,40}")  # The second is a cron schedule.
_CAMEL_CASE = re.compile(r"[a-z]+[0-9]?([A-Z][a-z]+[0-9]{0,2}|[A-Z]{2,4}(v[46])?)+")  # Such as `httpProtocolIpv6`.
_VARIABLE = re.compile(r"\$\{\w+\}")
_SMALL_NUMBER = 1000


def is_plain(path: Path, value: Any) -> bool:
    """Whether this scalar, under these keys, is safe to write down."""
    if is_empty(value) or isinstance(value, bool) or _VARIABLE.fullmatch(str(value)):
        return True
    text = _VARIABLE.sub("x", str(value))
    if looks_secret(text) or not _ONE_PLAIN_WORD.fullmatch(text):
        return False
    keys = [key for key in path if not key.isdigit()]
    if _PLAIN_BLOCKS.intersection(keys):
        return not any(map(is_suspect, set(keys) - {"key", "topologyKey"}))
    if any(map(is_suspect, keys)):
        return False
    last_word = "".join(words_of("".join(keys[-1:]))[-1:])
    is_small = isinstance(value, int | float) and abs(value) < _SMALL_NUMBER
    return is_small or text in ("true", "false") or bool(_PLAIN_WORDS & {last_word, last_word.removesuffix("s")})


def guarded(value: Any, hide: Hide, is_safe: Callable[[Path, Any], bool] = is_plain, path: Path = ()) -> Any:
    """A document with each secret replaced. A list of scalars goes whole, as does a mapping with a secret for a key."""
    if isinstance(value, dict):
        if any(looks_secret(str(key)) and not _CAMEL_CASE.fullmatch(str(key)) for key in value):
            return hide(path, value)
        return {key: guarded(item, hide, is_safe, (*path, str(key))) for key, item in value.items()}
    if isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        return [guarded(item, hide, is_safe, (*path, str(index))) for index, item in enumerate(value)]
    scalars = value if isinstance(value, list) else [value]
    return value if all(is_safe(path, scalar) for scalar in scalars) else hide(path, value)
