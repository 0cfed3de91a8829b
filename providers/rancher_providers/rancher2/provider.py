"""The provider instance for Rancher 2, and the base classes of what it serves."""

import pulumi

from ..core.caching import cached
from ..core.kind import Kind
from ..core.provider import BaseProvider
from ..core.resource import Resource
from ..core.sessions import Api
from ..errors import InputError
from .session import Rancher2Session


class Provider(BaseProvider):
    """A connection to one Rancher 2 server. Any argument may be an Output that is unknown in a preview.

    Give `token`, or `access_key` and `secret_key`, or `username` and `password`. With a token and a password, the
    password takes over if the token is refused; `initial_password` is tried last, for a reinstalled server.
    What is left out comes from `rancher:<argument>` in stack config, then from the `RANCHER_*` variables.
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
