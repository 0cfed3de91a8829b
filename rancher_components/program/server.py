"""How the root program reaches its server: with credentials it was given, or by bootstrapping it."""

import os
from typing import TYPE_CHECKING

import pulumi

from rancher_providers.errors import InputError

from . import admin_identity
from .arguments import arguments_of
from .config import StackConfig
from .sections import Generation

if TYPE_CHECKING:
    from .. import Bootstrap, cattle

_API_CREDENTIALS = {"token", "access_key", "secret_key"}


def connect(config: StackConfig, generation: Generation, held: pulumi.ResourceOptions) -> pulumi.ProviderResource:
    """With a token or API key the server is used as it is; otherwise it is bootstrapped."""
    for_bootstrap, for_provider = arguments_of(generation.bootstrap).keys(), arguments_of(generation.provider).keys()
    if "url" not in config.given and not os.environ.get("RANCHER_URL"):
        raise InputError("Stack config: `url` is required; run `pulumi config set url https://rancher.example.com`.")
    if config.given & _API_CREDENTIALS or "url" not in config.given:
        if strays := sorted(config.given & for_bootstrap - for_provider):
            raise InputError(
                f"Stack config: `{strays[0]}` is for bootstrapping, which needs `url` and no token or key."
            )
        pulumi.export("generated_password", admin_identity.IdleBootstrap(generation.number).generated_password)
        opts = pulumi.ResourceOptions.merge(admin_identity.provider_options(generation.number), held)
        provider: pulumi.ProviderResource = generation.provider(
            admin_identity.NAME, **config.values(for_provider), opts=opts
        )
        return provider
    opts = pulumi.ResourceOptions.merge(admin_identity.bootstrap_options(generation.number), held)
    admin: Bootstrap | cattle.Bootstrap = generation.bootstrap(
        admin_identity.NAME, **config.values(for_bootstrap), opts=opts
    )
    pulumi.export("url", admin.url)
    pulumi.export("password", admin.password)
    return admin.provider
