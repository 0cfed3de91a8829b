"""Applications that sign their users in through Rancher."""

from typing import Any

from ...client.http import path
from ...errors import InputError, NotYet
from ...lifecycle.operation import Operation
from ...lifecycle.waiting import Grace
from ...schema.addresses import Trimmed
from ...schema.fields import RESOURCE_NAME
from ...schema.formats import SECONDS, TEXT, Invalid, ListOf
from ...schema.trees import Json, dig
from ...sdk.fields import Int, Out, Str, StrList, arg, out
from ..api.formats import BASE64, DNS_NAME
from ..api.kube import KubeObject, kube_path
from ..api.local import LocalKind

FEATURE = "oidc-provider"
SECRETS_NAMESPACE = "cattle-oidc-client-secrets"

FEATURE_SECONDS = 20
"""How long to allow for a `Feature` of the same run to switch the provider on."""

_REDIRECT_URI = Trimmed(
    r"[A-Za-z][-+.A-Za-z0-9]*:/[^\s#]+", "a whole address with no `#`, such as `https://app.example.com/callback`"
)
_SCOPE = Trimmed(r"[!#-\[\]-~]+", "one scope, such as `openid`")


class _RedirectUris(ListOf):
    def parse(self, value: Any) -> list[Any]:
        if uris := super().parse(value):
            return uris
        raise Invalid("must hold at least one address, or nobody can sign in.")


class OidcClient(KubeObject, token="rancher:OidcClient"):
    """An application that signs users in through Rancher 2.12 or later, with the feature `oidc-provider` on."""

    name: Str = arg(DNS_NAME, "The client's name in Rancher.", default=RESOURCE_NAME, replaces=True)
    redirect_uris: StrList = arg(
        _RedirectUris(_REDIRECT_URI, ordered=False), "Where a user may be sent back to.", wire="spec.redirectURIs"
    )
    description: Str = arg(TEXT, "Free text.", default=None, wire="spec.description")
    scopes: StrList = arg(
        ListOf(_SCOPE, ordered=False),
        "From 2.14, all that it may ask for; `openid`, `profile` and `offline_access` if left out.",
        default=None,
        wire="spec.scopes",
    )
    token_expiration_seconds: Int = arg(
        SECONDS, "How long an access token or an ID token lives.", default=3600, wire="spec.tokenExpirationSeconds"
    )
    refresh_token_expiration_seconds: Int = arg(
        SECONDS, "How long a refresh token lives.", default=86400, wire="spec.refreshTokenExpirationSeconds"
    )
    client_id: Out[str] = out("What the application gives as its client id.", wire="status.clientID")
    client_secret: Out[str] = out("Its secret; the oldest, if someone has added more.", secret=True)


class _OidcClient(LocalKind, resource=OidcClient):
    kind, plural = "OIDCClient", "oidcclients"

    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        self._switching_on = Grace(op.waiter, FEATURE_SECONDS)

    def get(self, id_: str) -> Json | None:
        return super().get(id_) if self.is_served() else None

    def create(self) -> Json:
        self._require_feature()
        if not self.is_served():
            raise NotYet(f'Rancher to restart with "{FEATURE}" on')
        return super().create()

    def pending(self, live: Json) -> str | None:
        return None if dig(live, "status", "clientID") else "Rancher to give it an id and a secret"

    def observe(self, live: Json) -> Json:
        return super().observe(live) | {"name": self.id_of(live), "client_secret": self._secret(live)}

    def _secret(self, live: Json) -> str | None:
        client_id = dig(live, "status", "clientID")
        held = client_id and dig(self.kube.get(kube_path("v1", "secrets", SECRETS_NAMESPACE, client_id)), "data")
        if not held:
            return None
        oldest = min(held, key=lambda key: (len(key), key))  # The keys are `client-secret-1` and so on.
        secret = BASE64.from_wire(held[oldest])
        self.op.waiter.redact.add(secret)
        return secret

    def _require_feature(self) -> None:
        """The kind is still served after the feature is switched off, but nothing acts on its objects."""
        feature = self.api.get(path("v3", "features", FEATURE))
        if feature is None:
            raise InputError("This Rancher has no OIDC provider; that needs 2.12 or later.")
        if feature["value"]:
            return
        if self._switching_on.over():
            raise InputError(f'Rancher\'s OIDC provider is off; declare `Feature("{FEATURE}", value=True)`.')
        raise NotYet(f'the feature "{FEATURE}" to be on')
