"""The backup operator. A cluster can hold only one, so all the `RancherBackup`s of a provider share it."""

import re
from dataclasses import dataclass
from typing import Any

import pulumi

from rancher_providers.errors import InputError
from rancher_providers.nodes.last_known import last_known
from rancher_providers.rancher2.apps.app import App
from rancher_providers.sdk.mocked import unless_missing

from .storage import CHART, NAMESPACE

_FIRST_WITH_FULL_SET = 106  # The chart of operator 7.0, for Rancher 2.11.


@dataclass
class Operator:
    app: App
    arguments: dict[str, Any]
    resource_set: pulumi.Output[str]
    """The name of the set that includes Secrets."""
    last_step: pulumi.Resource
    """What the next backup waits for. The operator passes every key through one file, so two at once can swap keys."""


def shared_operator(
    subject: str, provider: pulumi.ProviderResource, arguments: dict[str, Any], opts: pulumi.ResourceOptions
) -> Operator:
    """The first call declares it under the provider, where it stays the same resource whichever backup comes first."""
    operator: Operator | None = vars(provider).get("_backup_operator")
    if operator:
        for name in ("version", "values", "catalog"):
            if arguments[name] is not None and arguments[name] != operator.arguments[name]:
                raise InputError(f"{subject}: `{name}` is for the operator, which is shared; give it to the first one.")
        return operator
    name = f"{provider.pulumi_resource_name}-backup-operator"
    app = App(
        name,
        cluster_id="local",
        chart=CHART,
        name=CHART,
        namespace=NAMESPACE,
        system=True,
        adopt=True,  # A restore leaves one, and so does Rancher's UI.
        **arguments,
        opts=pulumi.ResourceOptions.merge(opts, pulumi.ResourceOptions(parent=provider, provider=provider)),
    )
    version = pulumi.Output.unsecret(last_known(name, app.version, source=app, parent=provider))
    resource_set = version.apply(unless_missing(_resource_set))
    operator = vars(provider)["_backup_operator"] = Operator(app, arguments, resource_set, app)
    return operator


def _resource_set(chart_version: str) -> str:
    """Rancher's catalog numbers the chart as in `106.0.0+up7.0.0`. The operator's own releases say `7.0.0`."""
    major = int(re.findall(r"[0-9]+", chart_version)[0])
    has_full_set = major >= _FIRST_WITH_FULL_SET or 7 <= major < 100
    return "rancher-resource-set-full" if has_full_set else "rancher-resource-set"
