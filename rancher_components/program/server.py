"""How the root program reaches its server: with credentials it was given, or by bootstrapping it."""

import inspect
import os
from collections.abc import Callable
from typing import Any

import pulumi

from rancher_providers.errors import InputError
from rancher_providers.sdk.provider import BaseProvider

from .. import Bootstrap, cattle
from . import admin_identity
from .config import StackConfig

_API_CREDENTIALS = {"token", "access_key", "secret_key"}


def keywords(component: Callable[..., Any]) -> set[str]:
    return set(inspect.signature(component).parameters) - {"resource_name", "opts"}


def connect(
    config: StackConfig,
    generation: str,
    bootstrap: Callable[..., Bootstrap | cattle.Bootstrap],
    provider: Callable[..., BaseProvider],
) -> BaseProvider:
    """With a token or API key the server is used as it is; otherwise it is bootstrapped."""
    if "url" not in config.given and not os.environ.get("RANCHER_URL"):
        raise InputError("Stack config: `url` is required; run `pulumi config set url https://rancher.example.com`.")
    if config.given & _API_CREDENTIALS or "url" not in config.given:
        if strays := sorted(config.given & keywords(bootstrap) - keywords(provider)):
            raise InputError(
                f"Stack config: `{strays[0]}` is for bootstrapping, which needs `url` and no token or key."
            )
        pulumi.export("generated_password", admin_identity.IdleBootstrap(generation).generated_password)
        opts = admin_identity.provider_options(generation)
        return provider(admin_identity.NAME, **config.values(keywords(provider)), opts=opts)
    opts = admin_identity.bootstrap_options(generation)
    admin = bootstrap(admin_identity.NAME, **config.values(keywords(bootstrap)), opts=opts)
    pulumi.export("url", admin.url)
    pulumi.export("password", admin.password)
    return admin.provider
