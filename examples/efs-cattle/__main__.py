"""Set `aws:region`, `url`, the secret `password`, `vpc_id`, `subnet_ids` and `host_security_group_ids`."""

import pulumi

from rancher_components import cattle
from rancher_components.aws import EfsStorage

config = pulumi.Config()

admin = cattle.Bootstrap("admin", url=config.require("url"), password=config.require_secret("password"))
on_rancher = pulumi.ResourceOptions(provider=admin.provider)
names = config.get_object("environments", ["prod"])

files = EfsStorage(
    "files",
    environment_ids={name: cattle.Environment(name, opts=on_rancher).id for name in names},
    vpc_id=config.require("vpc_id"),
    subnet_ids=config.require_object("subnet_ids"),
    client_security_group_ids=config.require_object("host_security_group_ids"),
    protect=config.get_bool("protect", True),
    opts=on_rancher,
)

pulumi.export("nfs_server", files.server)
