"""Which ingress controller a `WorkloadCluster` gets when its `config` names none."""

from typing import Any

import pulumi

from rancher_providers.nodes.key_pair import KeyPair
from rancher_providers.schema.trees import Json
from rancher_providers.schema.versions import has_traefik

from .defaults import fixed_default
from .scope import Scope

_KEY, _TRAEFIK, _LEFT_TO_RKE2 = "ingress-controller", "traefik", "left to RKE2"


def with_ingress(
    scope: Scope, key: KeyPair, config: Any, *, version: pulumi.Input[str], is_adopted: pulumi.Input[object]
) -> pulumi.Output[Json | None]:
    """`config` with Traefik, as Rancher's UI sends it for a new cluster. Any other keeps the ingress that it has."""
    today = pulumi.Output.all(config, version, is_adopted).apply(lambda known: _for_new_cluster(*known))
    fixed = fixed_default(scope.child("ingress"), key, today=today, formerly=_LEFT_TO_RKE2)
    return pulumi.Output.all(config, fixed).apply(lambda both: _merged(*both))


def _for_new_cluster(config: Json | None, version: str | None, is_adopted: object) -> str:
    wants_none = "rke2-ingress-nginx" in str((config or {}).get("disable"))
    # Rancher drops the key for a release that lacks it, and a later upgrade would then switch the ingress unasked.
    is_offered = version and "+rke2" in version and has_traefik(version.strip())
    return _TRAEFIK if is_offered and not wants_none and not is_adopted else _LEFT_TO_RKE2


def _merged(config: Json | None, ingress: str) -> Json | None:
    return config if ingress == _LEFT_TO_RKE2 else {_KEY: ingress, **(config or {})}
