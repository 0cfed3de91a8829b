"""The cloud-init configuration that joins a node to a custom cluster."""

from collections.abc import Sequence
from importlib.resources import files

import yaml

from rancher_providers.rancher2.clusters.capi_machines import INSTANCE_LABEL

FOLDER = "/opt/rancher-join"
SERVER = ("etcd", "controlplane", "worker")
WORKER = ("worker",)


def join_cluster(node_command: str, roles: Sequence[str], ca_certs: str | None) -> str:
    """The command and the CA go in files of their own, so nothing is ever quoted into a script."""
    flags = [f'--label "{INSTANCE_LABEL}=$INSTANCE_ID"', *(f"--{role}" for role in roles)]
    contents = {
        "join.sh": files(__package__).joinpath("join.sh").read_text(),
        "command": " ".join([node_command.strip(), *flags]) + "\n",
        "ca.pem": ca_certs,
    }
    config = {
        "write_files": [
            {"path": f"{FOLDER}/{name}", "permissions": "0700" if name.endswith(".sh") else "0600", "content": content}
            for name, content in contents.items()
            if content
        ],
        "runcmd": [[f"{FOLDER}/join.sh"]],
    }
    return f"#cloud-config\n{yaml.safe_dump(config)}"
