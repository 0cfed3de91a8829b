"""Versions of charts and of Kubernetes."""

import re
from typing import Any

import semver

from ..errors import InputError
from .addresses import Trimmed

FIRST_WITH_TRAEFIK = "v1.30.3"
"""Older releases of RKE2 either refuse to start with Traefik, or ignore the key and install ingress-nginx."""


class SemanticVersion(Trimmed):
    def same(self, left: Any, right: Any) -> bool:
        return bool(left.removeprefix("v") == right.removeprefix("v"))

    def is_less(self, new: Any, old: Any) -> bool:
        return is_older(new, old)


def _parsed(text: str) -> semver.Version | None:
    try:
        return semver.Version.parse(text.removeprefix("v"), optional_minor_and_patch=True)
    except ValueError:
        return None


def is_older(version: str, than: str) -> bool:
    """False if either is no semantic version. A tie goes by the build, since `+rke2r2` follows `+rke2r1`."""
    left, right = _parsed(version), _parsed(than)
    if left is None or right is None:
        return False
    return _build(left) < _build(right) if left == right else left < right


def minor_of(version: str) -> int:
    """Of a Kubernetes version, in any distribution's spelling."""
    return int(re.findall(r"[0-9]+", version)[1])


def check_step(argument: str, old: str, new: str) -> None:
    """Kubernetes is upgraded one minor version at a time, and never downgraded."""
    if minor_of(new) < minor_of(old):
        raise InputError(f"`{argument}` cannot go back from {old} to {new}; keep to v1.{minor_of(old)} or later.")
    if minor_of(new) > minor_of(old) + 1:
        raise InputError(f"`{argument}` cannot skip from {old} to {new}; upgrade to v1.{minor_of(old) + 1} first.")


def has_traefik(rke2_version: str) -> bool:
    return not is_older(rke2_version, FIRST_WITH_TRAEFIK)


def is_stable(version: str) -> bool:
    parsed = _parsed(version)
    return parsed is not None and not parsed.prerelease


def _build(version: semver.Version) -> list[int]:
    return [int(number) for number in re.findall(r"[0-9]+", version.build or "")]
