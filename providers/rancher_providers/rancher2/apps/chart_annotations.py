"""What a chart asks for in its `catalog.cattle.io/` annotations. The server acts on none of it, so we must."""

from ...errors import InputError
from ...schema.trees import Json

PREFIX = "catalog.cattle.io/"


def is_made_for_rancher(chart: Json) -> bool:
    return any(key.startswith(PREFIX) for key in chart.get("annotations") or {})


def release_name(chart: Json, namespace: str, name: str) -> str:
    """Rancher's own charts work only in the namespace and under the name that they state."""
    if _annotation(chart, "certified") != "rancher":
        return name
    if (own := _annotation(chart, "namespace")) not in ("", namespace):
        raise InputError(f'Chart "{chart["name"]}" works only in its own namespace; set `namespace="{own}"`.')
    return _annotation(chart, "release-name") or name


def crd_release_name(chart: Json) -> str:
    return _annotation(chart, "release-name") or str(chart["name"])


def crd_charts(chart: Json) -> dict[str, str]:
    """The charts that have to go first, in order, each with its version; that is empty for the newest."""
    wanted = [each.partition("=") for each in "".join(_annotation(chart, "auto-install").split()).split(",") if each]
    meaning = dict.fromkeys(("match", "matching"), str(chart.get("version"))) | {"latest": ""}
    return {name: meaning.get(version, version) for name, _, version in wanted}


def _annotation(chart: Json, name: str) -> str:
    return str((chart.get("annotations") or {}).get(PREFIX + name, ""))
