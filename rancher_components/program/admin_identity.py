"""Keeps the generated password and the provider the same resources, however the config reaches the server.

The password may be the only way to sign in, so it is declared even while nothing uses it. A provider under a new URN
would replace everything that it serves.
"""

import pulumi

from rancher_providers.generated import GeneratedPassword
from rancher_providers.sdk.options import PACKAGE

from ..component import Component
from ..server import bootstrap

NAME = "admin"

# The first is written out, so that a stack for Rancher 2 imports nothing of 1.6.
_BOOTSTRAP_TOKENS = {"1": "rancher:cattle:Bootstrap", "2": bootstrap.TOKEN}


class IdleBootstrap(Component):
    """Stands in for the `Bootstrap` of a server that is reached in another way, and holds only its password."""

    def __init__(self, generation: str) -> None:
        super().__init__(_BOOTSTRAP_TOKENS[generation], NAME, bootstrap_options(generation), routes={}, replaceable=())
        self.generated_password = GeneratedPassword(NAME, opts=self.unretained_child()).value
        self.register_outputs({})


def bootstrap_options(generation: str) -> pulumi.ResourceOptions:
    """The provider is not carried over from the other generation, whose resources it could not delete."""

    def add_aliases(child: pulumi.ResourceTransformationArgs) -> pulumi.ResourceTransformationResult | None:
        if isinstance(child.resource, GeneratedPassword):
            aliases = [_inside_bootstrap(other) for other in _BOOTSTRAP_TOKENS if other != generation]
        elif child.type_ == f"pulumi:providers:{PACKAGE}":
            aliases = [pulumi.Alias(parent=pulumi.ROOT_STACK_RESOURCE)]
        else:
            return None
        opts = pulumi.ResourceOptions.merge(child.opts, pulumi.ResourceOptions(aliases=aliases))
        return pulumi.ResourceTransformationResult(child.props, opts)

    return pulumi.ResourceOptions(transformations=[add_aliases])


def provider_options(generation: str) -> pulumi.ResourceOptions:
    """For the provider that is made from given credentials."""
    return pulumi.ResourceOptions(aliases=[_inside_bootstrap(generation)])


def _inside_bootstrap(generation: str) -> pulumi.Alias:
    return pulumi.Alias(parent=pulumi.create_urn(NAME, _BOOTSTRAP_TOKENS[generation]))
