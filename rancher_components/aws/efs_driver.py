"""What the EFS CSI driver needs: its chart, values and permissions."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import pulumi
import pulumi_aws as aws

from rancher_providers.rancher2.apps.app import App
from rancher_providers.rancher2.apps.catalog import Catalog
from rancher_providers.schema.trees import Json
from rancher_providers.sdk.mocked import unless_missing

from ..server.chart import merge_values
from .scope import Scope, after

CHART = "aws-efs-csi-driver"
REPOSITORY = "https://kubernetes-sigs.github.io/aws-efs-csi-driver/"
VERSION = "4.4.1"
PROVISIONER = "efs.csi.aws.com"

VALUES: Json = {
    "controller": {
        # The controller gets its credentials from the metadata service. On the host's network one hop reaches that, so
        # the limit need not be raised to two for every pod.
        "hostNetwork": True,
        # It then holds a host port, so a second pod could never start on a cluster of one node.
        "replicaCount": 1,
        "rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1},
    }
}

_DRIVERS_TAG = "efs.csi.aws.com/cluster"


def install(
    scope: Scope,
    cluster_id: pulumi.Input[str],
    version: pulumi.Input[str],
    values: pulumi.Input[Mapping[str, Any]] | None,
    provider: pulumi.ProviderResource | None,
    needs: Sequence[pulumi.Resource],
) -> App:
    name = scope.child("driver").name
    # Its wait includes the first start of the cluster's nodes.
    catalog = Catalog(
        name, cluster_id=cluster_id, name=CHART, url=REPOSITORY, timeout=1800, opts=scope.options(provider=provider)
    )
    return App(
        name,
        cluster_id=cluster_id,
        name=CHART,
        catalog=after([catalog], CHART),
        chart=CHART,
        version=version,
        namespace="kube-system",
        system=True,
        values=pulumi.Output.from_input(values).apply(lambda theirs: merge_values(VALUES, theirs or {})),
        opts=scope.options("driver", provider=provider, depends_on=needs),
    )


def permit(scope: Scope, role: pulumi.Input[str] | None, file_system_arn: pulumi.Output[str]) -> list[pulumi.Resource]:
    """With no role, the driver has credentials of its own, such as IRSA on EKS."""
    if role is None:
        return []
    document = file_system_arn.apply(unless_missing(policy))
    opts = scope.options(ignore_changes=["namePrefix"])
    return [aws.iam.RolePolicy(scope.name, name_prefix=scope.name_prefix, role=role, policy=document, opts=opts)]


def policy(file_system_arn: str) -> str:
    """The driver's example policy, narrowed to one file system. An access point's ARN does not name its file system."""
    access_points = f"{file_system_arn.rpartition(':')[0]}:access-point/*"

    def allow(actions: list[str], resources: list[str], tagged: str | None = None) -> Json:
        condition = {"Condition": {"StringEquals": {f"aws:{tagged}/{_DRIVERS_TAG}": "true"}}} if tagged else {}
        names = [f"elasticfilesystem:{action}" for action in actions]
        return {"Effect": "Allow", "Action": names, "Resource": resources, **condition}

    both = [file_system_arn, access_points]
    statements = [
        allow(["DescribeAccessPoints", "DescribeFileSystems", "DescribeMountTargets"], both),
        allow(["CreateAccessPoint"], [file_system_arn], "RequestTag"),
        allow(["TagResource"], both, "RequestTag"),
        allow(["DeleteAccessPoint"], [access_points], "ResourceTag"),
        {"Effect": "Allow", "Action": ["ec2:DescribeAvailabilityZones"], "Resource": ["*"]},  # It takes no ARN.
    ]
    return json.dumps({"Version": "2012-10-17", "Statement": statements})
