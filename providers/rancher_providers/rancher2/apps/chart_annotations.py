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


def companion(chart: Json) -> tuple[str, str]:
    """The name and version of the CRD chart that has to go first; empty if there is none."""
    name, _, version = _annotation(chart, "auto-install").partition("=")
    return name, chart["version"] if version == "match" else version


def _annotation(chart: Json, name: str) -> str:
    return str((chart.get("annotations") or {}).get(PREFIX + name, ""))
