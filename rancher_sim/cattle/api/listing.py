"""Collections: filters that are ignored when not understood, and paging."""

import operator
import re
from collections.abc import Callable, Collection

from rancher_sim.cattle.compose import as_text
from rancher_sim.cattle.store import Row
from rancher_sim.web import Json, Request

DEFAULT_LIMIT = 100
MAX_LIMIT = 3000


def _like(value: str, pattern: str) -> bool:
    return bool(re.fullmatch(re.escape(pattern).replace("%", ".*").replace("_", "."), value, re.DOTALL))


_COMPARISONS: dict[str, Callable[[str, str], bool]] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "lt": operator.lt,
    "lte": operator.le,
    "gt": operator.gt,
    "gte": operator.ge,
    "prefix": str.startswith,
    "like": _like,
    "notlike": lambda value, pattern: not _like(value, pattern),
}


def filtered(request: Request, rows: list[Row], columns: Collection[str]) -> list[Row]:
    conditions = {}
    for parameter, wanted in request.query_pairs:
        column, _, modifier = parameter.partition("_")
        if column in columns and modifier in ("", "null", "notnull", *_COMPARISONS):
            conditions[column] = (modifier or "eq", wanted)  # of two conditions on a column, one survives
    return [row for row in rows if all(_holds(row[column], *conditions[column]) for column in conditions)]


def page_of(request: Request, rows: list[Row]) -> tuple[list[Row], Json]:
    """The rows of the page asked for, and the `pagination` that goes with them."""
    wanted = _number(request.query.get("limit", ""), DEFAULT_LIMIT)
    limit = request.page_size(wanted if 0 < wanted < MAX_LIMIT else MAX_LIMIT)
    start = max(0, _number(request.query.get("marker", "").removeprefix("m"), 0))
    end = start + limit
    partial = end < len(rows)
    next_page = request.url_with(marker=f"m{end}") if partial else None
    return rows[start:end], {"limit": limit, "partial": partial, "next": next_page, "total": None}


def collection(request: Request, resource_type: str, data: list[Json], pagination: Json | None = None) -> Json:
    return {
        "type": "collection",
        "resourceType": resource_type,
        "links": {"self": request.base_url + request.path},
        "actions": {},
        "data": data,
        "pagination": pagination,
        "filters": {},
    }


def _holds(value: object, modifier: str, wanted: str) -> bool:
    if modifier in ("null", "notnull"):
        return (value is None) == (modifier == "null")
    return value is not None and _COMPARISONS[modifier](as_text(value).lower(), wanted.lower())


def _number(text: str, fallback: int) -> int:
    return int(text) if re.fullmatch(r"-?[0-9]{1,18}", text) else fallback
