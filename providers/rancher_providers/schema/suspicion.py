"""Whether a value that nobody marked may be a secret, by its key and its look."""

import re
from typing import Any

from .trees import is_empty

_SUSPECT_KEY = re.compile(
    r"(?i)pass|pwd|secret|token|key|cred|auth(?!or(?!iz))|private|salt|seed|licen[cs]e|dsn|webhook|signature|cookie"
    r"|last-applied"  # Where `kubectl apply` keeps a copy of the object.
)
SCRIPT_KEY = re.compile(r"(?i)user_?data(file)?|custom_?data|cloud_?(config|init)")
"""What a machine runs at its first boot, which often joins it to something."""
_SUSPECT_WORDS = {"pw", "pin", "otp", "psk", "pat", "jwt", "hmac", "sas", "cert", "crt"}
_SECRET_LOOK = re.compile(
    r"""(?xi)
    -----BEGIN | ://[^/\s]*@ | ://\S*\?\S*= | \bbearer\s+\S{8}
    | ://\S*hook | \s-p[^\s0-9] | \s(?:-u|--user)[\s=]*\S+:\S | --\S*(?:pass|secret|token|key)\S*\s+[^\s-]
    | (?:pass|pwd|secret|token|key)\w*["']?\s*(?:[=:]|is\s)
    | (?<![a-z0-9])(?=[a-z]*[0-9])(?=[0-9]*[a-z])[a-z0-9]{16} | [a-z0-9]{32}
    | [0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}
    """
)
_PUBLIC = re.compile(
    r"-----BEGIN CERTIFICATE-----[\w+/=\s]+-----END CERTIFICATE-----|\b(ami|fs|lt|sg|subnet|vpc)-[0-9a-f]{8,17}\b"
)
"""What only looks like a secret."""


def looks_secret(text: str) -> bool:
    """For free text: a key, a login in an address, `password: ...`, or a long run of letters and digits."""
    return bool(_SECRET_LOOK.search(text))


def is_suspect(key: str) -> bool:
    return bool(_SUSPECT_KEY.search(key) or _SUSPECT_WORDS.intersection(words_of(key)))


def names_a_secret(key: str) -> bool:
    """Unlike `is_suspect`, this knows Kubernetes: a label's prefix and a selector's `key` say nothing."""
    return key not in ("key", "topologyKey") and bool(is_suspect(key.rpartition("/")[2]) or SCRIPT_KEY.fullmatch(key))


def is_harmless(path: tuple[str, ...], value: Any) -> bool:
    """Whether nothing about this scalar, or the keys that it is under, suggests a secret."""
    text = _PUBLIC.sub("", str(value)).strip()
    if is_empty(value) or isinstance(value, bool) or not text:
        return True
    if any(map(names_a_secret, path)):
        return False
    return not (looks_secret(text) or ("\n" in text and is_suspect(text)))


def may_hold_secret(value: Any, path: tuple[str, ...] = ()) -> bool:
    if isinstance(value, dict):
        return any(may_hold_secret(member, (*path, key)) for key, member in value.items())
    if isinstance(value, list):
        return any(may_hold_secret(item, path) for item in value)
    return not is_harmless(path, value)


def words_of(key: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", key)]
