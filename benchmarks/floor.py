"""The workload's resources, doing nothing: what the engine and the SDK cost before any code of ours runs."""

from typing import Any

import pulumi
from pulumi import dynamic

from rancher_providers.sdk.program import await_registrations_first


class Idle(dynamic.ResourceProvider):
    serialize_as_secret_always = False  # As ours, or the floor would pay for encryption that we do not.

    def create(self, props: dict[str, Any]) -> dynamic.CreateResult:
        return dynamic.CreateResult("nothing", props)


class Nothing(dynamic.Resource):
    implementation = Idle()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__(module="floor", name=cls.__name__)

    def __init__(self, resource_name: str, *, opts: pulumi.ResourceOptions, **props: Any) -> None:
        super().__init__(self.implementation, resource_name, props, opts)


class AdminSetup(Nothing): ...


class AdminToken(Nothing): ...


class Catalog(Nothing): ...


class Project(Nothing): ...


class Namespace(Nothing): ...


class Secret(Nothing): ...


class App(Nothing): ...


class Provider(pulumi.ProviderResource):
    def __init__(self, resource_name: str, *, token: str, **server: Any) -> None:
        super().__init__("pulumi-python", resource_name, {**server, "token": pulumi.Output.secret(token)})
        await_registrations_first()


class Bootstrap(pulumi.ComponentResource):
    """The shape of ours: two resources in turn, then a provider instance for all the rest."""

    def __init__(self, resource_name: str, *, initial_password: str, password: str, **server: str) -> None:
        super().__init__("floor:index:Bootstrap", resource_name)
        secrets = {
            "initial_password": pulumi.Output.secret(initial_password),
            "password": pulumi.Output.secret(password),
        }
        admin = AdminSetup(resource_name, **server, **secrets, opts=pulumi.ResourceOptions(parent=self))
        after_admin = pulumi.ResourceOptions(parent=self, depends_on=[admin])
        token = AdminToken(resource_name, **server, password=secrets["password"], opts=after_admin)
        config: dict[str, Any] = {**server, **secrets, "token": pulumi.Output.secret(token.id)}
        self.provider = pulumi.ProviderResource("pulumi-python", resource_name, config, after_admin)
        await_registrations_first()  # As ours, or the floor would pay for a wait in the SDK that we do not.
        self.register_outputs({})
