"""The root program for Rancher 1.6."""

import pulumi

from .. import cattle
from . import server
from .config import StackConfig

KEYS = {*server.keywords(cattle.Bootstrap), *server.keywords(cattle.Provider), "environments", "catalogs", "stacks"}


def deploy(config: StackConfig) -> None:
    provider = server.connect(config, "1", cattle.Bootstrap, cattle.Provider)
    opts = pulumi.ResourceOptions(provider=provider)
    declared = dict(config.entries("environments", cattle.Environment.arguments))
    environments = {name: cattle.Environment(name, **args, opts=opts) for name, args in declared.items()}
    environment_ids = {name: each.id for name, each in environments.items()}
    pulumi.export("environments", dict(environment_ids))

    def environment_id(name: str) -> pulumi.Output[str]:
        """An environment that the config does not declare has to exist already."""
        if name not in environment_ids:
            # It may still be a declared one, by its name in Rancher or in another case.
            namesakes = [
                environments[key]
                for key, args in declared.items()
                if str(args.get("name", key)).lower() == name.lower()
            ]
            after = pulumi.ResourceOptions(provider=provider, depends_on=namesakes)
            environment_ids[name] = cattle.EnvironmentLookup(name, opts=after).id
        return environment_ids[name]

    catalogs = []
    for name, args in config.entries("catalogs", {*cattle.Catalog.arguments, "environment"}):
        # A given `environment_id` may be that of any declared environment.
        homes = list(environments.values()) if "environment_id" in args else []
        if "environment" in args:
            args["environment_id"] = environment_id(str(args.pop("environment")))
        catalogs.append(cattle.Catalog(name, **args, opts=pulumi.ResourceOptions(provider=provider, depends_on=homes)))

    stack_ids = {}
    after_catalogs = pulumi.ResourceOptions(provider=provider, depends_on=catalogs)
    for name, args in config.entries("stacks", {*cattle.Stack.arguments, "environment"} - {"environment_id"}):
        where = environment_id(str(args.pop("environment", "Default")))
        stack_ids[name] = cattle.Stack(name, environment_id=where, **args, opts=after_catalogs).id
    pulumi.export("stacks", stack_ids)
