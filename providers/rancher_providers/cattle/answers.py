"""Answers, as a mapping or in the files that `rancher catalog install --answers` reads."""

import json
import math
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from ..schema.formats import Invalid, MapOf, Scalar, Text
from ..schema.go_yaml import MAX_SIZE, load_yaml
from ..schema.suspicion import may_hold_secret
from .answer_lines import VARIABLE, assignments

MAX_ANSWERS = 1000

_TOO_LARGE = f"is too large: the limits are {MAX_ANSWERS:,} answers and 1 MiB."


class _Answer(Scalar):
    def parse(self, value: Any) -> str:
        is_fraction = isinstance(value, float) and math.isfinite(value) and not value.is_integer()
        return super().parse(str(value) if is_fraction else value)


class _Answers(MapOf):
    def __init__(self) -> None:
        super().__init__(_Answer(), key=Text(VARIABLE, "a variable's name, such as `NFS_SERVER`"))

    def parse(self, value: Any) -> dict[str, str]:
        answers = super().parse(value)
        if len(answers) > MAX_ANSWERS or sum(len(f"{key}{text}") for key, text in answers.items()) > MAX_SIZE:
            raise Invalid(_TOO_LARGE)
        return answers

    def holds_credential(self, value: Any) -> bool:
        return may_hold_secret(value)


class _FileName(Text):
    def parse(self, value: Any) -> str:
        return super().parse(os.fspath(value) if isinstance(value, os.PathLike) else value)


ANSWERS = _Answers()
FILE_NAME = _FileName(r"[^\n\0]{1,4096}", "the name of a file, not its text")


def read_answers(file_name: str) -> dict[str, str]:
    """As with the CLI, the extension picks the format: YAML, JSON, or else lines of `KEY=VALUE`."""
    file = Path(file_name).expanduser()
    try:
        with file.open(encoding="utf-8-sig") as stream:
            text = stream.read(MAX_SIZE + 1)
    except OSError as error:
        raise Invalid(f"cannot be read: {error.strerror} ({file.absolute()}).") from None
    except UnicodeDecodeError:
        raise Invalid("is not UTF-8 text; save it as UTF-8.") from None
    if len(text) > MAX_SIZE:
        raise Invalid(_TOO_LARGE)
    if not text.strip():
        raise Invalid("is empty, which would return every answer to its default; leave it out if you mean that.")
    read = {".yml": _from_yaml, ".yaml": _from_yaml, ".json": _from_json}.get(file.suffix.lower(), _from_lines)
    document = read(text)
    if not isinstance(document, dict):
        raise Invalid("must hold a flat mapping of answers; a file of KEY=VALUE lines needs a name such as `.env`.")
    if nested := [key for key, value in document.items() if isinstance(value, dict | list)]:
        raise Invalid(f"nests something under {nested[0]!r}; each answer must be one plain value.")
    return ANSWERS.parse({key: "" if value is None else value for key, value in document.items()})


def _without_repeats(pairs: Iterable[tuple[Any, Any]]) -> dict[str, Any]:
    answers: dict[str, Any] = {}
    for key, value in pairs:
        if answers.setdefault(str(key), value) != value:
            raise Invalid(f"gives {key!r} two different answers; keep one.")
    return answers


class _AnswersLoader(yaml.CBaseLoader):
    """Keeps `1.10`, `0755` and `no` as typed. Only a bare null or boolean is read for what it means."""

    def construct_scalar(self, node: Any) -> Any:
        if not node.style and node.value.lower() in ("true", "false"):
            return node.value.lower()
        return "" if not node.style and node.value.lower() in ("~", "null") else node.value

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        return _without_repeats(self.construct_pairs(node, deep))


def _from_yaml(text: str) -> Any:
    return load_yaml(text, _AnswersLoader) or {}


def _from_json(text: str) -> Any:
    try:
        return json.loads(text, parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise Invalid(f"is not valid JSON at line {error.lineno}: {error.msg}.") from None
    except RecursionError:
        raise Invalid("is nested; each answer must be one plain value.") from None


def _from_lines(text: str) -> dict[str, str]:
    return _without_repeats(assignments(text))
