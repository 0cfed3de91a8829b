"""The provider instance for Rancher 2, and the base classes of what it serves."""

import pulumi

from ...client.sessions import Api
from ...errors import InputError
from ...lifecycle.caching import cached
from ...lifecycle.kind import Kind
from ...sdk.provider import BaseProvider
from ...sdk.resource import Resource
from .session import Rancher2Session


class Provider(BaseProvider):
    """A connection to one Rancher 2 server. Any argument may be an Output that is unknown in a preview.

    Give `token`, or `access_key` and `secret_key`, or `username` and `password`. What is left out comes from
    `rancher:<argument>` in stack config, then from the variable named. Credentials in variables are read by each
    run and never stored.

    :param url: Rancher's address; any path is dropped. `RANCHER_URL`.
    :param token: A bearer token. `RANCHER_TOKEN_KEY`.
    :param access_key: A token's first half. `RANCHER_ACCESS_KEY`.
    :param secret_key: Its second half. `RANCHER_SECRET_KEY`.
    :param username: A local user.
    :param password: Its password. Beside a token, it takes over when the token is refused.
    :param initial_password: Tried last, for a server that was reinstalled.
    :param ca_certs: A private CA, as PEM text. `RANCHER_CA_CERTS`.
    :param insecure: Skip TLS verification. `RANCHER_INSECURE`.
    """

    family = "rancher"

    def __init__(
        self,
        resource_name: str,
        *,
        url: pulumi.Input[str] | None = None,
        token: pulumi.Input[str] | None = None,
        access_key: pulumi.Input[str] | None = None,
        secret_key: pulumi.Input[str] | None = None,
        username: pulumi.Input[str] | None = None,
        password: pulumi.Input[str] | None = None,
        initial_password: pulumi.Input[str] | None = None,
        ca_certs: pulumi.Input[str] | None = None,
        insecure: pulumi.Input[bool] | None = None,
        opts: pulumi.ResourceOptions | None = None,
    ) -> None:
        given = {
            "url": url,
            "token": token,
            "access_key": access_key,
            "secret_key": secret_key,
            "username": username,
            "password": password,
            "initial_password": initial_password,
            "ca_certs": ca_certs,
            "insecure": insecure,
        }
        super().__init__(resource_name, given, opts)


class OnRancher(Resource):
    """A resource that a Rancher 2 `Provider` serves."""

    @classmethod
    def default_provider(cls, resource_name: str) -> Provider:
        return Provider.shared(cls.subject(resource_name))


class RancherKind(Kind):
    @cached
    def api(self) -> Api:
        if not isinstance(self.op.session, Rancher2Session):
            raise InputError("This is a Rancher 2 resource; give it a `rancher_components.Provider`.")
        return Api(self.op.session, self.op.waiter)
