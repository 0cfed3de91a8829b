"""Files of `KEY=VALUE` lines. Rancher's CLI takes each value as it stands, and a shell unquotes it.

A value in quotes was written for a shell, and is read as one would. Any other stays as it stands, unless it shows
signs of a shell's syntax: that is refused, not guessed at.
"""

import re
from collections.abc import Iterator

from ..schema.formats import Invalid

VARIABLE = r"[\w.-]+"

_NOTHING = re.compile(r"(?:\s*+#.*)*+\s*+")
_NAME = re.compile(rf"(?P<export>export[ \t]+)?(?P<key>{VARIABLE})[^\S\n]*(?:(?P<equals>=)|$)", re.MULTILINE)
_REST_OF_LINE = re.compile(r".*")
_PIECE = r"""'[^']*+'|"(?:[^"\\]|\\[\s\S])*+"|\\."""
_QUOTED = re.compile(rf"""[ \t]*(?P<word>(?=['"])(?:{_PIECE})++)(?:[ \t]+#.*|[ \t]*)$""", re.MULTILINE)
_STARTS_WITH_A_QUOTATION = re.compile(r"""("[^"]*"|'[^']*')\s++(?!\w+=)[^#]*[^"'#]""")
"""As in `"Ops" <ops@example.com>`, which a shell could not take for an assignment."""
_ESCAPE = re.compile(r'\\(?:([$`"\\])|\n)')
_SUBSTITUTION = re.compile(r'`|\$[^\s"]')

_IN_SINGLE_QUOTES = "put the whole value in single quotes"


def assignments(text: str) -> Iterator[tuple[str, str]]:
    seen, at = set(), 0
    while (at := _end_of(_NOTHING, text, at)) < len(text):
        name = _NAME.match(text, at)
        try:
            if not name:
                raise Invalid("is not KEY=VALUE {}; a YAML or JSON file needs its extension.")
            if quoted := _QUOTED.match(text, name.end()):
                value, end = "".join(map(_unquoted, re.findall(_PIECE, quoted["word"]))), quoted.end()
            else:
                end = _end_of(_REST_OF_LINE, text, name.end())
                value = _as_it_stands(text[name.end() : end], is_exported=bool(name["export"]))
        except Invalid as error:
            line = text.count("\n", 0, at) + 1
            raise Invalid(str(error).format(f"at line {line}")) from None
        if name["equals"] or not (name["export"] and name["key"] in seen):  # A later `export A` assigns nothing.
            yield name["key"], value
        seen.add(name["key"])
        at = end


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start


def _unquoted(piece: str) -> str:
    """Not `shlex`, which keeps the backslash of `\\$` inside double quotes."""
    if not piece.startswith('"'):
        return piece[1:] if piece.startswith("\\") else piece[1:-1]
    if _SUBSTITUTION.search(_ESCAPE.sub("_", piece)):
        raise Invalid(f"has a $ or ` {{}}, which a shell would substitute; {_IN_SINGLE_QUOTES}.")
    return _ESCAPE.sub(r"\1", piece[1:-1])


def _as_it_stands(after_equals: str, *, is_exported: bool) -> str:
    value = after_equals.strip()
    if re.match(r"""\$?['"]|[“‘].*[”’]$""", value) and not _STARTS_WITH_A_QUOTATION.fullmatch(value):  # noqa: RUF001
        raise Invalid(f"has quotes {{}} that are not plain ones around the whole value; {_IN_SINGLE_QUOTES}.")
    if re.search(r"\s#", after_equals):
        raise Invalid(f"has a # {{}}; move a comment to a line of its own, or {_IN_SINGLE_QUOTES}.")
    # Rancher's CLI cannot read a line with `export`, so whatever is special to a shell was meant that way.
    if re.search(r"""[\\$`'";]|\s\w+=""" if is_exported else r"""\\([ $#'"]|$)""", value):
        raise Invalid(f"has a value {{}} that a shell and Rancher's CLI read differently; {_IN_SINGLE_QUOTES}.")
    return value
