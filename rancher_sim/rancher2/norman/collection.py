"""Filtering and paging a Norman collection."""

from __future__ import annotations

import json
from collections.abc import Container

from rancher_sim.web import Json, Request

_DEFAULT_LIMIT, _MAX_LIMIT = 1000, 10_000


def filtered(request: Request, items: list[Json], fields: Container[str]) -> list[Json]:
    """A filter on anything but one of `fields` is ignored."""
    wanted: dict[tuple[str, str], list[str]] = {}
    for parameter, value in request.query_pairs:
        field, _, modifier = parameter.partition("_")
        if field in fields:
            wanted.setdefault((field, modifier), []).append(value)
    return [
        item
        for item in items
        if all(_matches(item.get(field), modifier, values) for (field, modifier), values in wanted.items())
    ]


def page(request: Request, resource_type: str, items: list[Json]) -> Json:
    """A marker is the id of the first item of its page."""
    query = request.query
    asked = int(query["limit"]) if query.get("limit", "").removeprefix("-").isdecimal() else _DEFAULT_LIMIT
    limit = request.page_size(_MAX_LIMIT if asked < 0 else min(asked, _MAX_LIMIT))
    items = sorted(items, key=lambda item: item["id"])
    rest = [item for item in items if item["id"] >= query.get("marker", "")]
    pagination: Json = {"limit": limit, "total": len(items)}
    if len(items) > limit > 0:
        pagination.update(partial=True, first=request.url_with(marker=items[0]["id"]))
        pagination["last"] = request.url_with(marker=items[(len(items) - 1) // limit * limit]["id"])
    if skipped := len(items) - len(rest):
        pagination.update(
            marker=query["marker"], previous=request.url_with(marker=items[max(skipped - limit, 0)]["id"])
        )
    if len(rest) > limit > 0:
        pagination["next"] = request.url_with(marker=rest[limit]["id"])
    return {
        "type": "collection",
        "resourceType": resource_type,
        "links": {"self": request.base_url + request.path},
        "actions": {},
        "pagination": pagination,
        "sort": {"order": "asc", "reverse": request.url_with(order="desc")},
        "filters": {},
        "data": rest[:limit],
    }


def _matches(value: object, modifier: str, wanted: list[str]) -> bool:
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value)
    match modifier:
        case "" | "eq" | "in":
            return text in wanted
        case "ne" | "notin":
            return text not in wanted
        case "null" | "notnull":
            return bool(text) == (modifier == "notnull")
    return True
