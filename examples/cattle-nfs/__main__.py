"""Config: `url`, `nfs_server`; optionally the secret `password`, and the lists `environments` and `volumes`."""

import pulumi

from rancher_components import cattle

config = pulumi.Config()

admin = cattle.Bootstrap("admin", url=config.require("url"), password=config.get_secret("password"))
on_rancher = pulumi.ResourceOptions(provider=admin.provider)

names = config.get_object("environments") or ["prod"]
environment_ids = {name: cattle.Environment(name, opts=on_rancher).id for name in names}

cattle.NfsStorage(
    "nfs",
    environment_ids=environment_ids,
    server=config.require("nfs_server"),
    volumes=config.get_object("volumes") or [],
    opts=on_rancher,
)

tokens = {name: cattle.RegistrationToken(name, environment_id=environment_ids[name], opts=on_rancher) for name in names}

pulumi.export("url", admin.url)
pulumi.export("password", admin.password)
pulumi.export("host_commands", {name: token.command for name, token in tokens.items()})
