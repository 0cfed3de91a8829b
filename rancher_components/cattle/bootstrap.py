"""From an open, still starting Rancher 1.6 to a secured one and a provider that can use it."""

from typing import Any

import pulumi

from rancher_providers.cattle.admin import AdminKey, CattleAdminSetup
from rancher_providers.cattle.provider import Provider
from rancher_providers.generated import lineage_from
from rancher_providers.schema.addresses import SERVER_URL
from rancher_providers.sdk import inputs

from ..component import Component
from ..option_paths import same
from ..server.admin_password import admin_passwords

TOKEN = "rancher:cattle:Bootstrap"

_ROUTES = {
    "setup": same("password", "initial_password", "server_url", "timeout"),
    "key": {"key_rotation": "rotation", "timeout": "timeout"},
}


class Bootstrap(Component):
    """Switches on local authentication, sets `api.host`, waits until Rancher is fit for use, and makes an API key.

    Destroy revokes the key and leaves the server secured, so save a generated password first.

    :param url: Rancher's address, with `http://` if it has no TLS.
    :param ca_certs: Its private CA, as PEM text.
    :param insecure: Skip TLS verification.
    :param password: The password the admin should have. Left out, one is generated and saved before it is set.
    :param initial_password: For a server that is already secured, the password that signs in now.
    :param username: The local administrator.
    :param server_url: The address that agents use (`api.host`). Left out, `url`, unless the server has another.
    :param key_rotation: Change this text to rotate the API key now.
    :param timeout: Seconds to wait for the server; 600 if left out.
    """

    url: pulumi.Output[str]
    """The address, tidied; known once Rancher is bootstrapped."""
    access_key: pulumi.Output[str]
    """The public half of the admin's account API key."""
    secret_key: pulumi.Output[str]
    """Its secret half. Secret."""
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
        password: pulumi.Input[str] | None = None,
        initial_password: pulumi.Input[str] | None = None,
        username: pulumi.Input[str] = "admin",
        server_url: pulumi.Input[str] | None = None,
        key_rotation: pulumi.Input[str] | None = None,
        timeout: pulumi.Input[int] | None = None,
        opts: pulumi.ResourceOptions | None = None,
    ) -> None:
        url = inputs.parse_input(f'Bootstrap "{resource_name}"', "url", SERVER_URL, url)
        super().__init__(TOKEN, resource_name, opts, routes=_ROUTES, replaceable=["key"])
        password, generated = admin_passwords(resource_name, password, self.unretained_child())
        server: dict[str, Any] = {"url": url, "ca_certs": ca_certs, "insecure": insecure, "username": username}

        admin = CattleAdminSetup(
            resource_name,
            **server,
            password=password,
            initial_password=initial_password,
            generated_password=generated,
            server_url=server_url,
            timeout=timeout,
            opts=self.unretained_child("setup"),
        )
        password = self.in_force("password", password, admin.password)
        initial_password = self.in_force("initial_password", initial_password, admin.initial_password)
        # Rotation is a replacement, which `protect` would forbid.
        after_admin: dict[str, Any] = {"depends_on": [admin], "protect": False}
        key = AdminKey(
            resource_name,
            **server,
            password=password,
            rotation=key_rotation,
            lineage=lineage_from(generated),
            timeout=timeout,
            opts=self.unretained_child("key", **after_admin),
        )
        self.url = inputs.after(admin, url)
        self.password = pulumi.Output.secret(inputs.after(admin, password))
        self.access_key = key.access_key
        self.secret_key = key.secret_key

        # One unknown input would make every resource of the provider preview as changed. A preview can do
        # without the server, so credentials that are about to be renewed can be stood in for.
        credentials = {
            "access_key": self.access_key,
            "secret_key": self.secret_key,
            "password": password,
            "initial_password": initial_password,
        }
        known: dict[str, Any] = {
            name: inputs.known_or(value, "not-yet-known", once_known=admin.id)
            for name, value in credentials.items()
            if value is not None
        }
        self.provider = Provider(resource_name, **server, **known, opts=self.unretained_child(**after_admin))
        self.register_outputs({"url": self.url})
