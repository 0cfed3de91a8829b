"""Keeps secrets out of text that a server may have echoed them into."""

import base64
import json
import re
from collections.abc import Iterator, Mapping
from urllib.parse import quote

from ..schema.logins import LOGIN

MASK = "[secret]"
_RANCHER_TOKEN = re.compile(r"\b((?:token|kubeconfig)-[\w.-]+):[a-z0-9]{20,}")
_AUTHORIZATION = re.compile(r"\b(Bearer|Basic) [\w:/+=.-]{16,}")
_BASE64 = re.compile(r"[A-Za-z0-9+/]{12,}={0,2}")
_SHORT = 8  # Shorter secrets are masked only as whole words, or "a" would blank out every message.


class Redactor:
    def __init__(self) -> None:
        self._values: list[object] = []

    def add(self, value: object) -> None:
        """Remember a secret, or every leaf of a secret structure."""
        self._values.append(value)

    def __call__(self, text: str) -> str:
        spellings = {spelling for leaf in _leaves(self._values) for spelling in _spellings(leaf) if spelling.strip()}
        longest_first = sorted(spellings, key=len, reverse=True)
        text = _BASE64.sub(lambda run: MASK if _encodes(run[0], longest_first) else run[0], text)
        text = LOGIN.sub(MASK, _masked(text, longest_first))
        return _AUTHORIZATION.sub(rf"\1 {MASK}", _RANCHER_TOKEN.sub(rf"\1:{MASK}", text))


def _masked(text: str, spellings: list[str]) -> str:
    for spelling in spellings:
        if len(spelling) >= _SHORT:
            text = text.replace(spelling, MASK)
        elif spelling in text and (len(spelling) > 1 or spelling.isalnum()):  # A lone `/` is in every URL.
            text = re.sub(rf"(?<![\w\[]){re.escape(spelling)}(?!\w)", MASK, text)
    return text


def _encodes(run: str, spellings: list[str]) -> bool:
    """Whether a secret is anywhere inside this base64, which may itself hold base64, as a registry's login does."""
    digits = run.rstrip("=")
    for start in range(4):
        whole = digits[start : len(digits) - ((len(digits) - start) % 4 == 1)]
        decoded = base64.b64decode(whole + "==").decode(errors="replace")
        # Ordinary words decode to noise, in which a short secret would turn up by chance.
        sought = [each for each in spellings if len(each) >= _SHORT or "\ufffd" not in decoded]
        if _masked(decoded, sought) != decoded or any(_encodes(each, spellings) for each in _BASE64.findall(decoded)):
            return True
    return False


def _leaves(value: object) -> Iterator[str]:
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from _leaves(item)
    elif isinstance(value, str) and value != "admin":  # Rancher's default password is also a user and a role.
        yield value
    elif isinstance(value, int) and value >= 1000:  # A PIN, not a count.
        yield str(value)


def _spellings(secret: str) -> set[str]:
    """The forms a secret takes on the wire and in a server's complaint about it."""
    escaped = {json.dumps(secret, ensure_ascii=ascii_only)[1:-1] for ascii_only in (True, False)}
    go_escaped = {text.replace("<", r"\u003c").replace(">", r"\u003e").replace("&", r"\u0026") for text in escaped}
    escaped_twice = {json.dumps(text)[1:-1] for text in escaped}
    lines = {line.strip() for line in secret.splitlines() if len(line.strip()) >= _SHORT}
    encoded = {base64.b64encode(secret.encode()).decode(), quote(secret, safe="")}
    return {secret} | escaped | go_escaped | escaped_twice | lines | encoded
