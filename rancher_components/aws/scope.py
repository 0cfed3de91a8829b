"""What the children of one component share: their names, tags and options."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import pulumi

from ..component import Component

TAG_ROUTES = {"tagged": {"tags": "tags"}}


@dataclass(frozen=True)
class Scope:
    name: str
    parent: Component
    user_tags: pulumi.Input[Mapping[str, str]] | None

    def child(self, part: str) -> "Scope":
        return Scope(f"{self.name}-{part}", self.parent, self.user_tags)

    def options(self, *roles: str, **options: Any) -> pulumi.ResourceOptions:
        return self.parent.child(*roles, **options)

    def tagged(self, *roles: str, ignore_changes: Iterable[str] = (), **options: Any) -> pulumi.ResourceOptions:
        """The options of a child that is given `tags`."""
        return self.options("tagged", *roles, ignore_changes=[*ignore_changes, *self.kept_name("tags")], **options)

    def kept_name(self, tags_input: str) -> list[str]:
        """What to ignore so that a default `Name` tag survives the renaming of its component.

        Tags that are an Output may hold a `Name` of the user's own, whose changes must not be ignored.
        """
        is_default = self.user_tags is None or (isinstance(self.user_tags, Mapping) and "Name" not in self.user_tags)
        return [f"{tags_input}.Name"] if is_default else []

    @property
    def tags(self) -> pulumi.Output[dict[str, str]]:
        return pulumi.Output.from_input(self.user_tags).apply(lambda tags: {"Name": self.name, **(tags or {})})

    @property
    def name_prefix(self) -> str:
        """Pulumi's automatic names fail on a long or odd resource name. This fits IAM's 38 characters.

        Whatever takes it must ignore `namePrefix`, or the renaming of its component would replace it.
        """
        return f"rancher-{re.sub(r'[^A-Za-z0-9]+', '-', self.name)[:29]}-"


Resources: TypeAlias = Sequence[pulumi.Resource | pulumi.Output[list[pulumi.Resource]]]
"""An Output among them holds resources that may or may not exist, and must be known in every preview."""


def flattened(resources: Resources) -> pulumi.Output[list[pulumi.Resource]]:
    groups = [each if isinstance(each, pulumi.Output) else [each] for each in resources]
    return pulumi.Output.all(*groups).apply(lambda known: [resource for group in known for resource in group])


def after(resources: Resources, value: pulumi.Input[str]) -> pulumi.Output[str]:
    """`value`, such that whatever uses it is made after `resources` and removed before them.

    It goes by URN, which unlike an id is known while a resource is only planned. So a new node or firewall rule does
    not turn `value` unknown and make its users preview a replacement.
    """
    urns: pulumi.Output[Any] = flattened(resources).apply(lambda known: pulumi.Output.all(*(r.urn for r in known)))
    return pulumi.Output.all(value, urns).apply(lambda resolved: str(resolved[0]))


def digest(text: str, length: int) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:length]
