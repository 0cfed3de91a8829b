"""Amazon EKS."""

from typing import Any

from ....errors import InputError
from ....schema.formats import FLAG, Choice, Format, Invalid, ListOf, Size, Text, Whole
from ....schema.trees import Json, dig
from ...api.formats import LABELS, NORMAN_TEXT
from .settings import (
    CHOSEN,
    NAMES,
    TAGS,
    ChosenNames,
    Cloud,
    CloudRecord,
    CloudVersion,
    Groups,
    Ranges,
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


class _NodeGroup(CloudRecord):
    def __init__(self) -> None:
        template: dict[str, Format] = {"id": NORMAN_TEXT, "name": NORMAN_TEXT}
        super().__init__(
            fixed={
                "name": _NAME,
                **dict.fromkeys(("gpu", "arm", "request_spot_instances"), FLAG),
                "spot_instance_types": NAMES,
                "subnets": ChosenNames(),
                "node_role": CHOSEN,
            },
            free={
                **dict.fromkeys(("min_size", "desired_size"), Size(0)),
                "max_size": Size(1),
                "version": _VERSION,
                **dict.fromkeys(("instance_type", "image_id", "ec2_ssh_key", "user_data"), NORMAN_TEXT),
                "disk_size": Size(1, "GiB"),
                "labels": LABELS,
                **dict.fromkeys(("tags", "resource_tags"), TAGS),
                "launch_template": CloudRecord(fixed=template, free={"version": Whole(1)}, required=("id", "version")),
            },
            required=("name",),
            wire={"name": "nodegroupName"},
        )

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


class _Eks(Cloud):
    argument, driver, credential_field = "eks", "amazonec2", "amazonCredentialSecret"
    name_key, place, groups_key, group_version = "display_name", ("region",), "node_groups", "version"

    def __init__(self) -> None:
        logs = Choice("api", "audit", "authenticator", "controllerManager", "scheduler")
        super().__init__(
            fixed={
                "region": Text(r"[a-z]+(-[a-z]+)+-[0-9]+", "a region, such as `eu-west-1`"),
                "display_name": Text(r"[0-9A-Za-z][-\w]{0,99}", "at most 100 letters, digits, `-` and `_`"),
                "imported": FLAG,
                "ip_family": Choice("ipv4", "ipv6"),
                **dict.fromkeys(("subnets", "security_groups"), ChosenNames()),
                **dict.fromkeys(("service_role", "kms_key"), CHOSEN),
                "secrets_encryption": FLAG,
            },
            free={
                "kubernetes_version": _VERSION,
                "node_groups": Groups(_NodeGroup(), "node groups"),
                **dict.fromkeys(("public_access", "private_access", "ebs_csi_driver"), FLAG),
                "public_access_sources": _Sources(),
                "logging_types": ListOf(logs, ordered=False),
                "tags": TAGS,
            },
            required=("region",),
            wire={"ebs_csi_driver": "ebsCSIDriver"},
        )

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


EKS = _Eks()
