"""What the children of one component share: their names, tags and parent."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pulumi


@dataclass(frozen=True)
class Scope:
    name: str
    parent: pulumi.Resource
    user_tags: pulumi.Input[Mapping[str, str]] | None

    def child(self, part: str) -> "Scope":
        return Scope(f"{self.name}-{part}", self.parent, self.user_tags)

    def options(self, **options: Any) -> pulumi.ResourceOptions:
        return pulumi.ResourceOptions(parent=self.parent, **options)

    @property
    def tags(self) -> pulumi.Output[dict[str, str]]:
        return pulumi.Output.from_input(self.user_tags or {}).apply(lambda tags: {"Name": self.name, **tags})

    @property
    def name_prefix(self) -> str:
        """Pulumi's automatic names fail on a long or odd resource name. This fits IAM's 38 characters."""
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
