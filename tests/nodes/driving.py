"""`Rke2Nodes` at the provider level."""

import pytest

from rancher_providers.nodes.cluster import Rke2Nodes
from tests.support.direct import Direct, ProviderError

OLD, NEW = "v1.33.4+rke2r1", "v1.34.1+rke2r1"
TIMEOUT = 60
"""Enough on a busy machine. A twentieth of it is how long a dead node is waited for."""


def nodes(*entries):
    """The two arguments that the component makes of its `nodes`."""
    plain = [{key: value for key, value in entry.items() if key != "private_key"} for entry in entries]
    return {"nodes": plain, "private_keys": [entry["private_key"] for entry in entries]}


def servers(*machines):
    return [machine.node("server") for machine in machines]


def declare(*entries, stack="test", **args):
    args = {"version": OLD, "timeout": TIMEOUT, **nodes(*entries), **args}
    return Direct(stack=stack).declare(Rke2Nodes, "main", **args)


def create(*entries, **args):
    return declare(*entries, **args).up()


def failure(action, *args, **kwargs):
    with pytest.raises(ProviderError) as caught:
        action(*args, **kwargs)
    return str(caught.value)
