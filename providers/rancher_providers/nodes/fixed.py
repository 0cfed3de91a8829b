"""The settings that all servers must share, so that no rolling change can reach them.

They are K3s's `CriticalControlArgs`, less those that RKE2 sets itself, and two that RKE2's manual adds: `cni` and
`disable-kube-proxy`.
"""

import ipaddress
from collections.abc import Callable

from ..schema.trees import Json
from .settings import flag_items

_SWITCHES = (
    "disable-cloud-controller",
    "disable-kube-proxy",
    "embedded-registry",
    "enable-servicelb",
    "supervisor-metrics",
)
_CHOICES = {
    "cni": "canal",
    "cluster-domain": "cluster.local",
    "egress-selector-mode": "agent",
    "secrets-encryption-provider": "aescbc",
}
_RANGES = {"cluster-cidr": ("10.42.0.0/16", "fd00:42::/56"), "service-cidr": ("10.43.0.0/16", "fd00:43::/112")}
"""The defaults for an IPv4 node and for an IPv6 node."""
_SET_THROUGH = {
    "disable-cloud-controller": ("cloud-provider-name", "cloud-provider-config"),
    "enable-servicelb": ("disable",),
}

KEYS = frozenset({*_SWITCHES, *_CHOICES, *_RANGES, "cluster-dns"})


def changed_key(old: Json, new: Json) -> str | None:
    """Between two servers' `config.yaml`, a key whose edit changes one of these settings."""
    before, after = _in_effect(old), _in_effect(new)
    changed = [name for name in before if before[name] != after[name]]
    causes = [key for name in changed for key in (name, *_SET_THROUGH.get(name, ())) if old.get(key) != new.get(key)]
    return next(iter(causes + changed), None)


def is_respelling(old: Json, new: Json) -> bool:
    """Whether the two differ at most in how they say these settings, as when one spells out a default."""
    others = (old.keys() | new.keys()) - KEYS
    return all(old.get(key) == new.get(key) for key in others) and not changed_key(old, new)


def _in_effect(config: Json) -> Json:
    effect: Json = {key: str(config.get(key)).lower() in ("true", "t", "1") for key in _SWITCHES}
    effect["disable-cloud-controller"] |= any(key in config for key in _SET_THROUGH["disable-cloud-controller"])
    effect["enable-servicelb"] &= "servicelb" not in flag_items(config.get("disable"))
    effect |= {key: flag_items(config.get(key, default)) for key, default in _CHOICES.items()}
    for key, (ipv4, ipv6) in _RANGES.items():
        default = ipv6 if ":" in str(config.get("node-ip")) else ipv4
        effect[key] = _each(_network, flag_items(config.get(key)) or [default])
    tenth_addresses = _each(lambda text: _network(text)[10], effect["service-cidr"])
    effect["cluster-dns"] = _each(ipaddress.ip_address, flag_items(config.get("cluster-dns"))) or tenth_addresses
    return effect


def _network(text: str) -> ipaddress.IPv4Network | ipaddress.IPv6Network:
    return ipaddress.ip_network(text, strict=False)


def _each(parse: Callable[[str], object], items: list[str]) -> list[str]:
    """In one spelling. What RKE2 could not parse either is compared as it was typed."""
    try:
        return [str(parse(item)) for item in items]
    except (ValueError, IndexError):
        return items
