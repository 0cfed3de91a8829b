"""Amazon EKS."""

from typing import Annotated, Any, Literal, Required, TypeAlias, TypedDict, get_args

from pulumi import Input

from ....errors import InputError
from ....schema.formats import Choice, Invalid, ListOf, Size, Text, Whole
from ....schema.trees import Json, dig
from ....schema.typed_dicts import Wire, record_of
from ....sdk.fields import (
    Choices,
    Maybe,
    MaybeChoice,
    MaybeList,
    MaybeMap,
)
from ...api.formats import LABELS, NORMAN_TEXT
from .settings import (
    FIXED,
    NAMES,
    ChosenNames,
    Cloud,
    CloudRecord,
    CloudVersion,
    FixedFlag,
    FixedText,
    FreeText,
    Groups,
    NodeCount,
    Ranges,
    Tags,
    check_order,
    within,
)

_VERSION = CloudVersion(r"1\.[0-9]+", "1.33")
_NAME = Text(r"[0-9A-Za-z][-\w]{0,62}", "at most 63 letters, digits, `-` and `_`")
_IN_THE_TEMPLATE = ("instance_type", "disk_size", "image_id", "ec2_ssh_key", "user_data", "resource_tags")


class _Sources(Ranges):
    """AWS turns an empty list into everyone's addresses."""

    def split(self, *values: Any) -> None:
        return None

    def same(self, left: Any, right: Any) -> bool:
        everyone = {"0.0.0.0/0", "::/0"}
        return {*left} == {*right} or {*left, *right} <= everyone


class EksLaunchTemplate(TypedDict, total=False):
    """An EC2 launch template of your own."""

    id: Required[Annotated[Input[str], NORMAN_TEXT, FIXED]]
    """Its id."""
    name: Annotated[FreeText, FIXED]
    """Its name."""
    version: Required[Annotated[Input[int], Whole(1)]]
    """The version that nodes are launched from."""


class EksNodeGroup(TypedDict, total=False):
    """A managed node group. With only a `name`, it has two `t3.medium`."""

    name: Required[Annotated[Input[str], _NAME, Wire("nodegroupName"), FIXED]]
    """Groups are matched by it."""
    gpu: FixedFlag
    """Use the image for GPU instances."""
    arm: FixedFlag
    """Use the image for ARM instances."""
    request_spot_instances: FixedFlag
    """Use spot instances."""
    spot_instance_types: Annotated[MaybeList[str], NAMES, FIXED]
    """Their types, in place of `instance_type`."""
    subnets: Annotated[MaybeList[str], ChosenNames(), FIXED]
    """Ids of its subnets; the cluster's if left out."""
    node_role: FixedText
    """The ARN of the nodes' IAM role. Left out, Rancher makes one."""
    min_size: NodeCount
    """The fewest nodes."""
    desired_size: NodeCount
    """How many nodes. Leave it out where an autoscaler sets it."""
    max_size: Annotated[Maybe[int], Size(1)]
    """The most nodes."""
    version: Annotated[Maybe[str], _VERSION]
    """Its Kubernetes version. Left out, it follows the cluster's, unless it has an image or a template of its own."""
    instance_type: FreeText
    """Such as `t3.large`."""
    image_id: FreeText
    """An AMI of your own."""
    ec2_ssh_key: FreeText
    """The name of an EC2 key pair."""
    user_data: FreeText
    """What an instance runs at its first boot."""
    disk_size: Annotated[Maybe[int], Size(1, "GiB")]
    """The root volume, in GiB."""
    labels: Annotated[MaybeMap[str], LABELS]
    """Kubernetes labels of its nodes."""
    tags: Tags
    """AWS tags of the group."""
    resource_tags: Tags
    """AWS tags of its instances."""
    launch_template: Maybe[EksLaunchTemplate]
    """In place of `instance_type`, `disk_size`, `image_id`, `ec2_ssh_key`, `user_data` and `resource_tags`."""


class _NodeGroup(CloudRecord):
    def parse_key(self, key: str) -> str:
        return super().parse_key("name" if key == "nodegroup_name" else key)

    def parse(self, value: Any) -> Json:
        group = super().parse(value)
        check_order(group, "min_size", "desired_size", "max_size")
        if "launch_template" in group and (given := [key for key in _IN_THE_TEMPLATE if group.get(key)]):
            raise Invalid(f"must not have `{given[0]}` beside a `launch_template`; put it in the template.")
        if group.get("request_spot_instances") is True and (
            group.get("instance_type") or not group.get("spot_instance_types")
        ):
            raise Invalid("needs `spot_instance_types`, and no `instance_type`, to request spot instances.")
        if group.get("spot_instance_types") and not group.get("request_spot_instances"):
            raise Invalid("needs `request_spot_instances` to use its `spot_instance_types`.")
        return group


_Log: TypeAlias = Literal["api", "audit", "authenticator", "controllerManager", "scheduler"]
_REGION = Text(r"[a-z]+(-[a-z]+)+-[0-9]+", "a region, such as `eu-west-1`")
_DISPLAY_NAME = Text(r"[0-9A-Za-z][-\w]{0,99}", "at most 100 letters, digits, `-` and `_`")
_GROUPS = Groups(record_of(EksNodeGroup, _NodeGroup, inner=CloudRecord), "node groups")


class EksConfig(TypedDict, total=False):
    """An Amazon EKS cluster. The keys are Rancher's own, in snake_case."""

    region: Required[Annotated[Input[str], _REGION, FIXED]]
    """Such as `eu-west-1`."""
    display_name: Annotated[Maybe[str], _DISPLAY_NAME, FIXED]
    """Its name in AWS; the cluster's `name` if left out."""
    imported: FixedFlag
    """Register a cluster that exists. A delete leaves it in AWS."""
    ip_family: Annotated[MaybeChoice[Literal["ipv4", "ipv6"]], FIXED]
    """Of pods and services."""
    subnets: Annotated[MaybeList[str], ChosenNames(), FIXED]
    """Ids of its subnets. Left out, Rancher makes a VPC."""
    security_groups: Annotated[MaybeList[str], ChosenNames(), FIXED]
    """Ids of more security groups for the control plane. They need `subnets`."""
    service_role: FixedText
    """The name of the cluster's IAM role. Left out, Rancher makes one."""
    kms_key: FixedText
    """The ARN of the key for `secrets_encryption`."""
    secrets_encryption: FixedFlag
    """Encrypt Kubernetes secrets with `kms_key`."""
    kubernetes_version: Annotated[Maybe[str], _VERSION]
    """Such as `1.33`. A new cluster needs it."""
    node_groups: Annotated[MaybeList[EksNodeGroup], _GROUPS]
    """A new cluster needs one or more. Those that others add are left alone."""
    public_access: Maybe[bool]
    """Whether the API has a public endpoint, as it does in a new cluster if this is left out."""
    private_access: Maybe[bool]
    """Whether the API has an endpoint inside the VPC."""
    ebs_csi_driver: Annotated[Maybe[bool], Wire("ebsCSIDriver")]
    """Install the add-on for EBS volumes."""
    public_access_sources: Annotated[MaybeList[str], _Sources()]
    """The address ranges that may reach the public endpoint; all if left out."""
    logging_types: Annotated[Choices[_Log] | None, ListOf(Choice(*get_args(_Log)), ordered=False)]
    """The control plane's logs that go to CloudWatch."""
    tags: Tags
    """AWS tags of the cluster."""


class _Eks(Cloud):
    argument, driver, credential_field = "eks", "amazonec2", "amazonCredentialSecret"
    name_key, place, groups_key, group_version = "display_name", ("region",), "node_groups", "version"

    def follows(self, group: Json) -> bool:
        return "launch_template" not in group and not group.get("image_id")

    def check(self, settings: Json) -> None:
        if settings.get("security_groups") and not settings.get("subnets") and not settings.get("imported"):
            raise Invalid("needs `subnets` to have `security_groups`.")
        if settings.get("secrets_encryption") and not settings.get("kms_key") and not settings.get("imported"):
            raise Invalid("needs a `kms_key` for `secrets_encryption`.")

    def check_first(self, settings: Json) -> None:
        for index, group in enumerate(settings["node_groups"]):
            if group.get("version") not in (None, settings["kubernetes_version"]):
                raise self.in_group(index, "must have the cluster's `version` in a new cluster; leave it out.")

    def check_whole(self, settings: Json) -> None:
        super().check_whole(settings)
        if settings.get("public_access") is False and not settings.get("private_access"):
            raise Invalid("needs `private_access` when `public_access` is off.")
        for group in settings["node_groups"]:
            is_untyped = not any(group.get(key) for key in ("instance_type", "spot_instance_types", "launch_template"))
            if is_untyped and (group.get("arm") or group.get("gpu")):
                raise Invalid(f'needs an `instance_type` in "{group["name"]}", which has `arm` or `gpu`.')

    def check_edit(self, old: Json, new: Json, *, is_live: bool) -> None:
        super().check_edit(old, new, is_live=is_live)
        if new.get("public_access_sources") == [] and not _Sources().same(old.get("public_access_sources", []), []):
            raise InputError(
                '`eks.public_access_sources` is empty, which AWS takes for everyone; write ["0.0.0.0/0"] if you '
                "mean that, or else switch `public_access` off."
            )

    def check_group_edit(self, before: Json, after: Json, settings: Json, status: Json) -> None:
        is_ranchers = not settings.get("imported") or before["name"] in (
            dig(status, "managedLaunchTemplateVersions") or {}
        )
        if "launch_template" in after and "launch_template" not in before:
            raise Invalid(f'cannot give "{before["name"]}" a `launch_template`; add a group under a new name.')
        if is_ranchers and "launch_template" not in before:
            return
        for key in ("version", *_IN_THE_TEMPLATE):
            if (before.get(key) or None) != (after.get(key) or None):
                raise Invalid(
                    f'cannot change the `{key}` of "{before["name"]}", whose launch template is not Rancher\'s; '
                    "change it in AWS, or add a group under a new name."
                )

    def new_cluster(self, settings: Json, name: str) -> Json:
        access = {"public_access": True, "private_access": False, "public_access_sources": []}
        others = {"subnets": [], "security_groups": [], "logging_types": [], "tags": {}, "secrets_encryption": False}
        return access | others | settings

    def new_group(self, group: Json) -> Json:
        size = group.get("desired_size", within(group.get("min_size", 2), None, group.get("max_size")))
        defaults = {"min_size": size, "desired_size": size, "max_size": max(size, 1), "subnets": [], "node_role": ""}
        defaults |= {"gpu": False, "request_spot_instances": False, "labels": {}, "tags": {}}
        if "launch_template" not in group:
            defaults |= {"disk_size": 20, "ec2_ssh_key": "", "resource_tags": {}}
            defaults |= {} if group.get("request_spot_instances") else {"instance_type": "t3.medium"}
        return defaults | group

    def fitted(self, group: Json, declared: Json) -> Json:
        sizes = [key for key in ("min_size", "desired_size", "max_size") if key in group]
        fitted = dict(group)
        for place, key in enumerate(sizes):
            if key not in declared:
                below, above = (
                    [group[each] for each in keys if each in declared] for keys in (sizes[:place], sizes[place:])
                )
                fitted[key] = within(group[key], max(below, default=None), min(above, default=None))
        return fitted


EKS = record_of(EksConfig, _Eks)
