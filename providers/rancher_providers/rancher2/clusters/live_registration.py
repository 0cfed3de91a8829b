"""A `Registration` that can notice a rotated token without a refresh."""

import contextlib
from dataclasses import replace

from ...errors import RancherError
from ...lifecycle.operation import Operation
from ...schema.formats import FLAG
from ...sdk.fields import Bool, arg
from . import registration

_GLANCE_SECONDS = 10


class LiveRegistration(registration.Registration):
    """It has `Registration`'s type token, which released stacks hold."""

    live: Bool = arg(FLAG, "Whether each run checks that the token is still Rancher's.", default=False, diff=False)


class _LiveRegistration(registration._Registration, resource=LiveRegistration):
    @classmethod
    def is_spent(cls, op: Operation) -> bool:
        """It asks once, and goes on without an answer, so that a Rancher that is down can still be repaired."""
        if not op.declared.get("live"):
            return False
        glance = replace(op, waiter=op.waiter.fresh(_GLANCE_SECONDS))
        glance.waiter.may_wait = False
        kind = cls(glance)
        with contextlib.suppress(RancherError), kind.api.session.borrowed(glance.waiter):
            token = (kind.get(f"{op.declared['cluster_id']}:default-token") or {}).get("token")
            return bool(token) and token not in op.stored["node_command"]
        return False
