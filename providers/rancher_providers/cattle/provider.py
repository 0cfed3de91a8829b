"""The provider instance for Rancher 1.6, and the base classes of what it serves."""

import pulumi

from ..client.sessions import Api
from ..errors import InputError
from ..lifecycle.caching import cached
from ..lifecycle.kind import Kind
from ..sdk.provider import BaseProvider
from ..sdk.resource import Resource
from .scope import EnvironmentApi
from .session import CattleSession


class Provider(BaseProvider):
    """A connection to one Rancher 1.6 server. Any argument may be an Output that is unknown in a preview.

    Give an account API key as `access_key` and `secret_key`, or `username` and `password`; a server with no access
    control needs neither. What is left out comes from `cattle:<argument>` in stack config, then from the variable
    named. Credentials in variables are read by each run and never stored.

    :param url: Rancher's address, with `http://` if it has no TLS; any path is dropped. `RANCHER_URL`.
    :param access_key: An account API key's public half. `RANCHER_ACCESS_KEY`.
    :param secret_key: Its secret half. `RANCHER_SECRET_KEY`.
    :param username: A local user.
    :param password: Its password. Beside a key, it takes over when the key is refused.
    :param initial_password: Tried last, for a server whose password is no longer `password`.
    :param ca_certs: A private CA, as PEM text. `RANCHER_CA_CERTS`.
    :param insecure: Skip TLS verification. `RANCHER_INSECURE`.
    """

    family = "cattle"
    needs_credentials = False

    def __init__(
        self,
        resource_name: str,
        *,
        url: pulumi.Input[str] | None = None,
        access_key: pulumi.Input[str] | None = None,
        secret_key: pulumi.Input[str] | None = None,
        username: pulumi.Input[str] | None = None,
        password: pulumi.Input[str] | None = None,
        initial_password: pulumi.Input[str] | None = None,
        ca_certs: pulumi.Input[str] | None = None,
        insecure: pulumi.Input[bool] | None = None,
        opts: pulumi.ResourceOptions | None = None,
    ) -> None:
        key = {"access_key": access_key, "secret_key": secret_key}
        login = {"username": username, "password": password, "initial_password": initial_password}
        super().__init__(resource_name, {"url": url, "ca_certs": ca_certs, "insecure": insecure, **key, **login}, opts)


class OnCattle(Resource):
    """A resource that a Rancher 1.6 `Provider` serves."""

    @classmethod
    def default_provider(cls, resource_name: str) -> Provider:
        return Provider.shared(cls.subject(resource_name))


class CattleKind(Kind):
    @cached
    def server(self) -> Api:
        """The API outside any environment."""
        if not isinstance(self.op.session, CattleSession):
            raise InputError("This is a Rancher 1.6 resource; give it a `rancher_components.cattle.Provider`.")
        return Api(self.op.session, self.op.waiter)

    @cached
    def api(self) -> Api:
        """The API inside the resource's environment, if it has one."""
        environment_id = self.declared.get("environment_id")
        return EnvironmentApi(self.server, environment_id) if environment_id else self.server
