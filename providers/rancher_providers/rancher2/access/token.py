"""API tokens, which renew themselves by replacement: the new one first, the old one last."""

from datetime import UTC, datetime, timedelta

from ...client.http import path
from ...lifecycle.credentials import CredentialKind
from ...lifecycle.marks import Mark, split_mark, with_mark
from ...lifecycle.operation import Operation
from ...schema.formats import SECONDS, TEXT, Whole
from ...schema.trees import Json
from ...sdk.fields import Int, Out, Str, arg, out
from ...sdk.resource import Resource
from ..api.formats import CLUSTER_ID
from ..api.provider import OnRancher, RancherKind

RENEW_AFTER = 2 / 3
"""The share of a token's life after which the next `up` replaces it."""


class Renewing(Resource):
    """What every resource that holds a token has. None of them updates, so their outputs stay known."""

    ttl: Int = arg(
        Whole(0, "seconds"),
        "Seconds it lives; 0 is the server's maximum (90 days by default).",
        default=0,
        replaces=True,
    )
    rotation: Str = arg(TEXT, "Change this text to rotate the token now.", default=None, replaces=True)
    timeout: Int = arg(SECONDS, "Seconds to wait for the server.", default=300, diff=False)
    token: Out[str] = out("The bearer token.", secret=True)
    expires_at: Out[str] = out("When it lapses (RFC 3339); empty if never.")
    renew_at: Out[str] = out("From this time on, two thirds into its life, `up` replaces it.")


class TokenKind(RancherKind, CredentialKind):
    """A token has no annotations and cannot be edited, so its mark is in its description."""

    @classmethod
    def is_spent(cls, op: Operation) -> bool:
        renew_at = op.stored.get("renew_at")
        return bool(renew_at and datetime.fromisoformat(renew_at) <= datetime.now(UTC))

    def issued(self) -> dict[str, Mark | None]:
        working = [token for token in self.api.list("/v3/tokens") if not token.get("expired")]
        return {token["id"]: split_mark(token.get("description"))[1] for token in working}

    def scope(self) -> str | None:
        """The one cluster that the token is valid for."""
        return self.declared.get("cluster_id")

    def mint(self) -> Json:
        body = {
            "description": with_mark(self.declared.get("description"), self.op.mark),
            "ttl": self.declared["ttl"] * 1000,
        }
        scope = {"clusterId": cluster_id} if (cluster_id := self.scope()) else {}
        live = self.api.json("POST", "/v3/tokens", {"type": "token", **body, **scope})
        self.op.waiter.redact.add(live["token"])
        return live

    def get(self, id_: str) -> Json | None:
        live = self.api.get(path("v3", "tokens", id_))
        return live if live and not live.get("expired") else None

    def revoke(self, handles: list[str]) -> None:
        for token_id in handles:
            self.api.delete(path("v3", "tokens", token_id))

    def observe(self, live: Json) -> Json:
        if not live.get("token"):
            return {}
        # `expiresAt` is still empty in this reply, and `ttl` is what the server clamped ours to.
        life, now = timedelta(milliseconds=live.get("ttl") or 0), datetime.now(UTC)
        moments = {"expires_at": now + life, "renew_at": now + life * RENEW_AFTER}
        times = {name: _moment(moment) if life else "" for name, moment in moments.items()}
        access_key, _, secret_key = live["token"].partition(":")
        return {"token": live["token"], "access_key": access_key, "secret_key": secret_key, **times}


def _moment(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds")


class Token(OnRancher, Renewing, token="rancher:Token"):
    """An API token of the provider's user. It cannot be adopted: Rancher shows a secret only once."""

    description: Str = arg(TEXT, "What it is for.", default=None, replaces=True)
    cluster_id: Str = arg(CLUSTER_ID, "Make it valid for this cluster only.", default=None, replaces=True)
    access_key: Out[str] = out("The token's name.")
    secret_key: Out[str] = out("The part after the colon.", secret=True)
    user_id: Out[str] = out("The user whose token it is.")


class _Token(TokenKind, resource=Token):
    def observe(self, live: Json) -> Json:
        return super().observe(live) | {"user_id": live.get("userId")}
