"""The password that a `Bootstrap` sets."""

import pulumi

from rancher_providers.generated import GeneratedPassword
from rancher_providers.sdk.inputs import is_deferred


def admin_passwords(
    resource_name: str, given: pulumi.Input[str] | None, opts: pulumi.ResourceOptions
) -> tuple[pulumi.Input[str], pulumi.Output[str]]:
    """The wanted password and the generated one.

    That is kept even while another is given: after a failed change it may be the only one that signs in.
    """
    generated = GeneratedPassword(resource_name, opts=opts).value
    if given is not None and is_deferred(given):
        return pulumi.Output.from_input(given).apply(lambda known: generated if known is None else known), generated
    return generated if given is None else given, generated
