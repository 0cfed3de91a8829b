"""What the children of one component share: their names, tags and options."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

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


def after(resources: Iterable[pulumi.Resource], value: pulumi.Input[str]) -> pulumi.Output[str]:
    """`value`, such that whatever uses it is made after `resources` and removed before them.

    It goes by URN, which unlike an id is known while a resource is only planned. So a new node or firewall rule does
    not turn `value` unknown and make its users preview a replacement.
    """
    everything = pulumi.Output.all(value, *(resource.urn for resource in resources))
    return everything.apply(lambda resolved: str(resolved[0]))


def digest(text: str, length: int) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:length]
