"""A template's questions. No part of Rancher checks answers against them, so we do."""

import re
from collections.abc import Collection, Mapping

from ..errors import InputError, listing, suggestion
from ..schema.trees import Json

_NUMBERS = {"int": (r"[-+]?[0-9]{1,18}", "a whole number"), "float": (r"[-+]?[0-9]*\.?[0-9]+", "a number, such as 0.5")}


def defaults(questions: list[Json]) -> dict[str, str]:
    """The template's own, except that removing an NFS volume keeps its data."""
    return {
        each["variable"]: "retain"
        if each["variable"] == "ON_REMOVE" and "retain" in (each.get("options") or [])
        else each.get("default") or ""
        for each in questions
    }


def complete(
    questions: list[Json], unasked: Collection[str], declared: Mapping[str, str], kept: Mapping[str, str]
) -> dict[str, str]:
    """An answer to every question: the declared one, else the one to be `kept`, else the default.

    A variable that the template uses `unasked` gets only a declared answer.
    """
    answers = defaults(questions)
    known = [*answers, *sorted(unasked)]
    problems = [
        f"`{key}` is not a question or variable of this template; {suggestion(key, known) if known else 'it has none.'}"
        for key in declared
        if key not in known
    ]
    answers = {key: kept.get(key, default) for key, default in answers.items()} | dict(declared)
    for question in questions:
        key = question["variable"]
        if not answers[key]:
            if question.get("required") and (key in declared or not question.get("default")):
                problems.append(f"`{key}` is required{_in_brackets(question.get('description'))}.")
        elif key in declared and (rule := _broken_rule(question, answers[key])):
            problems.append(f"`{key}` must be {rule}.")
    if problems:
        raise InputError(f"`answers`: {' '.join(problems[:10])}")
    return answers


def _broken_rule(question: Json, answer: str) -> str | None:
    """Never quotes the answer, which may be a password."""
    type_ = question.get("type")
    options = ["true", "false"] if type_ == "boolean" else question.get("options") if type_ == "enum" else None
    if options and answer not in options:
        return f"exactly one of: {listing(options, 40)}"
    if type_ in _NUMBERS:
        pattern, name = _NUMBERS[type_]
        return _beyond(float(answer), question, "min", "max") if re.fullmatch(pattern, answer) else name
    if bound := _beyond(len(answer), question, "minLength", "maxLength"):
        return f"{bound} characters long"
    if (valid := question.get("validChars")) and _holds(answer, f"[^{valid}]"):
        return f"made only of the characters {valid}"
    if (invalid := question.get("invalidChars")) and _holds(answer, f"[{invalid}]"):
        return f"free of the characters {invalid}"
    return None


def _beyond(number: float, question: Json, lowest: str, highest: str) -> str | None:
    """A bound of 0 is one that the template did not set."""
    if question.get(lowest) and number < question[lowest]:
        return f"at least {question[lowest]}"
    return f"at most {question[highest]}" if question.get(highest) and number > question[highest] else None


def _holds(answer: str, character_class: str) -> bool:
    try:
        return bool(re.search(character_class, answer))
    except re.error:
        return False  # The template's mistake must not block its users.


def _in_brackets(description: str | None) -> str:
    return f" ({description.strip().rstrip('.')})" if description else ""
