"""From Rancher's first boot to a provider that can use it."""

from typing import Any

import pulumi

from rancher_providers.generated import lineage_from
from rancher_providers.rancher2.access.admin import AdminSetup, AdminToken
from rancher_providers.rancher2.api.provider import Provider
from rancher_providers.schema.addresses import CERTIFICATES, SERVER_URL
from rancher_providers.sdk import inputs

from ..component import Component
from ..option_paths import same
from .admin_password import admin_passwords

TOKEN = "rancher:index:Bootstrap"

_ROUTES = {
    "setup": same("password", "initial_password", "server_url", "timeout"),
    "token": {"token_ttl": "ttl", "token_rotation": "rotation", "timeout": "timeout"},
}


class Bootstrap(Component):
    """Waits for Rancher, sets the admin's password and `server-url`, and keeps an API token fresh.

    Destroy revokes the token and leaves the password, so save a generated one first.

    :param url: Rancher's address.
    :param ca_certs: Its private CA, as PEM text.
    :param insecure: Skip TLS verification.
    :param initial_password: The password that signs in now (Rancher's bootstrap password); `admin` if left out.
    :param password: The password the admin should have. Left out, one is generated and saved before it is set.
    :param username: The local administrator.
    :param server_url: The address that agents use. Left out, `url`, unless the server already has another.
    :param token_ttl: Seconds the token lives; 0 is the server's maximum. Two thirds in, `up` renews it.
    :param token_rotation: Change this text to rotate the token now.
    :param timeout: Seconds to wait for the server; 600 if left out.
    """

    url: pulumi.Output[str]
    """The address, tidied; known once Rancher is bootstrapped."""
    token: pulumi.Output[str]
    """The admin's API token. Secret."""
    password: pulumi.Output[str]
    """The admin's password. Secret."""
    provider: Provider
    """Pass it in `opts` to every resource of this Rancher."""

    def __init__(
        self,
        resource_name: str,
        *,
        url: pulumi.Input[str],
        ca_certs: pulumi.Input[str] | None = None,
        insecure: pulumi.Input[bool] = False,
        initial_password: pulumi.Input[str] | None = None,
        password: pulumi.Input[str] | None = None,
        username: pulumi.Input[str] = "admin",
        server_url: pulumi.Input[str] | None = None,
        token_ttl: pulumi.Input[int] | None = None,
        token_rotation: pulumi.Input[str] | None = None,
        timeout: pulumi.Input[int] | None = None,
        opts: pulumi.ResourceOptions | None = None,
    ) -> None:
        subject = f'Bootstrap "{resource_name}"'
        url = inputs.parse_input(subject, "url", SERVER_URL, url)
        inputs.parse(subject, "ca_certs", CERTIFICATES, inputs.known_part(ca_certs))
        token_ttl = inputs.parse_input(subject, "token_ttl", AdminToken.ttl.format, token_ttl)
        super().__init__(TOKEN, resource_name, opts, routes=_ROUTES, replaceable=["token"])
        password, generated = admin_passwords(resource_name, password, self.unretained_child())
        if initial_password is None:
            initial_password = "admin"
        server: dict[str, Any] = {"url": url, "ca_certs": ca_certs, "insecure": insecure, "username": username}
        lineage = lineage_from(generated)

        admin = AdminSetup(
            resource_name,
            **server,
            initial_password=initial_password,
            password=password,
            generated_password=generated,
            server_url=server_url,
            lineage=lineage,
            timeout=timeout,
            opts=self.unretained_child("setup"),
        )
        password = self.in_force("password", password, admin.password)
        initial_password = self.in_force("initial_password", initial_password, admin.initial_password)
        # Rotation is a replacement, which `protect` would forbid.
        after_admin: dict[str, Any] = {"depends_on": [admin], "protect": False}
        token = AdminToken(
            resource_name,
            **server,
            password=password,
            ttl=token_ttl,
            rotation=token_rotation,
            lineage=lineage,
            timeout=timeout,
            opts=self.unretained_child("token", **after_admin),
        )
        self.url = inputs.after(admin, url)
        self.password = pulumi.Output.secret(inputs.after(admin, password))
        self.token = token.token

        # One unknown input would make every resource of the provider preview as changed. A preview can do
        # without the server, so credentials that are about to be renewed can be stood in for.
        self.provider = Provider(
            resource_name,
            **server,
            token=inputs.known_or(self.token, "not-yet:renewed", once_known=admin.id),
            password=inputs.known_or(password, "not-yet-known", once_known=admin.id),
            initial_password=inputs.known_or(initial_password, "not-yet-known", once_known=admin.id),
            opts=self.unretained_child(**after_admin),
        )
        self.register_outputs({"url": self.url})
