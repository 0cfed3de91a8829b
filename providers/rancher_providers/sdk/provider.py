"""A true provider instance for dynamic resources: its own process, configured by inputs that may be unknown."""

import os
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import pulumi

from ..client import environment
from ..client.sessions import IN_ENVIRONMENT
from ..errors import InputError
from ..schema.addresses import CERTIFICATES, CREDENTIAL, SERVER_URL, TOKEN
from ..schema.formats import FLAG, TEXT, Format, Invalid
from ..schema.trees import Json
from . import help, inputs, program
from .mocked import is_mocked
from .options import PACKAGE

_FORMATS: dict[str, Format] = {
    "url": SERVER_URL,
    "token": TOKEN,
    "access_key": CREDENTIAL,
    "secret_key": CREDENTIAL,
    "username": TEXT,
    "password": TEXT,
    "initial_password": TEXT,
    "ca_certs": CERTIFICATES,
    "insecure": FLAG,
}
_CREDENTIALS = ("token", "access_key", "secret_key", "username", "password", "initial_password")
_SECRET = ("token", "secret_key", "password", "initial_password")


class BaseProvider(pulumi.ProviderResource):
    family: ClassVar[str]
    """The type-token module of the resources it serves, and its stack-config namespace."""
    needs_credentials: ClassVar[bool] = True

    def __init_subclass__(cls) -> None:
        help.document(cls)

    def __init__(self, resource_name: str, given: Mapping[str, Any], opts: pulumi.ResourceOptions | None) -> None:
        subject = f'Provider "{resource_name}"'
        ambient = self._with_ambient({name: value for name, value in given.items() if value is not None})
        args = {name: inputs.parse_input(subject, name, _FORMATS[name], value) for name, value in ambient.items()}
        try:
            self._check_pairs(args)
            if not is_mocked():
                args |= self._source_of_credentials(args)
        except InputError as error:
            raise InputError(f"{subject}: {error}") from None
        if "access_key" in args:
            args["token"] = pulumi.Output.format("{0}:{1}", args.pop("access_key"), args.pop("secret_key"))
        props = {name: pulumi.Output.secret(value) if name in _SECRET else value for name, value in args.items()}
        config = {f"rancher:{name}": value for name, value in {**props, "family": self.family}.items()}
        super().__init__(PACKAGE, resource_name, config, opts)
        program.await_registrations_first()

    @classmethod
    def shared(cls, needed_by: str) -> Self:
        """The one provider of all resources that were given none."""
        if "url" not in cls._with_ambient({}) and not is_mocked():
            raise InputError(
                f"{needed_by} has no provider: pass `opts=pulumi.ResourceOptions(provider=...)`, "
                f"or set `{cls.family}:url` and `{cls.family}:token` in stack config, or the RANCHER_* variables."
            )
        # The Automation API and unit tests run many programs in one process. Each has a monitor of its own.
        monitor = pulumi.runtime.settings.get_monitor()
        providers = vars(monitor).setdefault("_rancher_providers", {}) if monitor else {}
        if cls.family not in providers:
            providers[cls.family] = cls(f"{cls.family}-from-config")  # type: ignore[call-arg]
        provider: Self = providers[cls.family]
        return provider

    @classmethod
    def _with_ambient(cls, args: Json) -> Json:
        """Fill gaps from stack config, then the environment; but never with what belongs to another server."""
        config = pulumi.Config(cls.family)
        from_config = {name: config.get_secret(name) if name in _SECRET else config.get(name) for name in _FORMATS}
        from_environment = {name: os.environ.get(variable) for name, variable in environment.SETTINGS.items()}
        for source in (from_config, from_environment):
            ambient = {name: value for name, value in source.items() if isinstance(value, pulumi.Output) or value}
            if "url" in args and "url" in ambient and not _same_server(args["url"], ambient["url"]):
                continue
            has_credentials = any(name in args for name in _CREDENTIALS)
            args = {k: v for k, v in ambient.items() if not (has_credentials and k in _CREDENTIALS)} | args
        return args

    @staticmethod
    def _check_pairs(args: Json) -> None:
        for first, second in (("access_key", "secret_key"), ("username", "password")):
            if (first in args) != (second in args):
                raise InputError(f"`{first}` and `{second}` go together; give both.")
        if "token" in args and "access_key" in args:
            raise InputError("`token` and `access_key` are two forms of one credential; give one.")

    def _source_of_credentials(self, args: Json) -> Json:
        """Those in the environment are only checked here. The provider's process reads them, so no state has them."""
        if "url" not in args:
            raise InputError(f"`url` is required; pass it, or set `{self.family}:url` in stack config or RANCHER_URL.")
        if any(name in args for name in _CREDENTIALS):
            return {}
        meant = os.environ.get(environment.URL)
        if (not meant or _same_server(args["url"], meant)) and environment.token():
            return {"credentials": IN_ENVIRONMENT}
        if self.needs_credentials:
            raise InputError(
                "give `token`, or `access_key` and `secret_key`, or `username` and `password`; "
                "or set RANCHER_TOKEN_KEY, with no RANCHER_URL of another server."
            )
        return {}


def _same_server(given: Any, ambient: Any) -> bool:
    try:
        return isinstance(given, str) and SERVER_URL.parse(given) == SERVER_URL.parse(ambient)
    except Invalid:
        return False
