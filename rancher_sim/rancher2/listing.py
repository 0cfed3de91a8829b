"""Selecting from and paging a list, as Kubernetes and Steve both do."""

from __future__ import annotations

import base64
import re

from rancher_sim.rancher2.errors import ApiError
from rancher_sim.rancher2.objects import dig, id_of, labels_of
from rancher_sim.web import Json, Request

_UNLIMITED = 100_000
_TERMS = re.compile(r"(?:[^,(]|\([^)]*\))+")
_TERM = re.compile(r"\s*(!?)([\w./-]+)\s*(?:(==?|!=)\s*([\w./:-]*)|\s(in|notin)\s*\(([^)]*)\))?\s*")


def selected(request: Request, objects: list[Json]) -> list[Json]:
    """Those that pass `labelSelector` and `fieldSelector`."""
    for term in _terms(request.query.get("labelSelector", "")):
        objects = [obj for obj in objects if _holds(term, labels_of(obj).get(term[2]))]
    for term in _terms(request.query.get("fieldSelector", "")):
        objects = [obj for obj in objects if _holds(term, dig(obj, *term[2].split(".")) or "")]
    return objects


def page(request: Request, objects: list[Json]) -> tuple[list[Json], str | None]:
    """One page by `limit` and `continue`, and the token for the next."""
    try:
        limit = request.page_size(max(int(request.query.get("limit") or 0), 0) or _UNLIMITED)
        start = base64.urlsafe_b64decode(request.query.get("continue", "")).decode()
    except ValueError:
        raise ApiError(400, "BadRequest", "invalid limit or continue token") from None
    rest = sorted((obj for obj in objects if _key(obj) >= start), key=_key)
    return rest[:limit], base64.urlsafe_b64encode(_key(rest[limit]).encode()).decode() if rest[limit:] else None


def _key(obj: Json) -> str:
    return id_of(obj, "/")


def _terms(selector: str) -> list[re.Match[str]]:
    terms = [_TERM.fullmatch(text) for text in _TERMS.findall(selector)]
    if not all(terms):
        raise ApiError(400, "BadRequest", f"unable to parse selector {selector!r}")
    return list(filter(None, terms))


def _holds(term: re.Match[str], value: object) -> bool:
    negated, _, operator, operand, set_operator, members = term.groups()
    if operator:
        return (value == operand) == (operator != "!=")
    if set_operator:
        return (value in [member.strip() for member in members.split(",")]) == (set_operator == "in")
    return (value is None) == bool(negated)
