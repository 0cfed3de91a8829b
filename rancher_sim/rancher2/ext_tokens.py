"""Making a token with the `ext.cattle.io` API. Its bearer has the form `ext/token-abcde:secret`."""

from __future__ import annotations

from rancher_sim.rancher2 import accounts, kinds, login
from rancher_sim.rancher2.call import Call
from rancher_sim.rancher2.errors import parse_body
from rancher_sim.rancher2.objects import name_of
from rancher_sim.web import Response


def create(call: Call) -> Response:
    world, spec = call.world, parse_body(call.request).get("spec") or {}
    if not world.since(2, 12):
        return login.page_not_found()
    token = accounts.issue_ext_token(world, call.caller.id, spec.get("description") or "", spec.get("ttl") or 0)
    user = world.local.get(kinds.USER, call.caller.id)
    principal = {"name": f"local://{call.caller.id}", "principalType": "user", "provider": "local", "me": True}
    principal |= {"loginName": user.get("username"), "displayName": user.get("displayName")}
    shown = {
        "apiVersion": "ext.cattle.io/v1",
        "kind": "Token",
        "metadata": token["metadata"] | {"generateName": "token-"},
        "spec": {key: token[key] for key in ("description", "ttl", "enabled")}
        | {"userID": call.caller.id, "userPrincipal": principal, "kind": ""},
        "status": {
            "value": token["token"],
            "bearerToken": f"{accounts.EXT}{name_of(token)}:{token['token']}",
            "current": False,
            "expired": False,
            "expiresAt": world.clock.timestamp(accounts.expiry(token)),
            "lastUpdateTime": world.clock.timestamp(),
        },
    }
    return Response.json(shown, 201)
