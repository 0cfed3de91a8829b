"""How the root program reaches its server: with credentials it was given, or by bootstrapping it."""

import inspect
import os
from collections.abc import Callable
from typing import Any

import pulumi

from rancher_providers.errors import InputError
from rancher_providers.sdk.provider import BaseProvider

from .. import Bootstrap, cattle
from .config import StackConfig

_API_CREDENTIALS = {"token", "access_key", "secret_key"}


def keywords(component: Callable[..., Any]) -> set[str]:
    return set(inspect.signature(component).parameters) - {"resource_name", "opts"}


def connect(
    config: StackConfig, bootstrap: Callable[..., Bootstrap | cattle.Bootstrap], provider: Callable[..., BaseProvider]
) -> BaseProvider:
    """With a token or API key the server is used as it is; otherwise it is bootstrapped."""
    if "url" not in config.given and not os.environ.get("RANCHER_URL"):
        raise InputError("Stack config: `url` is required; run `pulumi config set url https://rancher.example.com`.")
    if config.given & _API_CREDENTIALS or "url" not in config.given:
        if strays := sorted(config.given & keywords(bootstrap) - keywords(provider)):
            raise InputError(
                f"Stack config: `{strays[0]}` is for bootstrapping, which needs `url` and no token or key."
            )
        return provider("admin", **config.values(keywords(provider)))
    admin = bootstrap("admin", **config.values(keywords(bootstrap)))
    pulumi.export("url", admin.url)
    pulumi.export("password", admin.password)
    return admin.provider
