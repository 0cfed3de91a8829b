import base64

import pytest

import rancher_components as rancher
from rancher_providers.rancher2.access import oidc_client

URIS = ["https://grafana.example.test/login"]


def test_the_secret_is_read_back_by_an_adoption_and_follows_a_rotation_by_hand(provider, admin, sim):
    admin.put("/v3/features/oidc-provider", {"value": True})
    clients = "/k8s/clusters/local/apis/management.cattle.io/v3/oidcclients"
    kind = {"apiVersion": "management.cattle.io/v3", "kind": "OIDCClient"}
    admin.post(clients, kind | {"metadata": {"name": "grafana"}, "spec": {"redirectURIs": URIS}})
    client = provider.create(rancher.OidcClient, "grafana", redirect_uris=URIS, adopt="own")
    holder = f"cattle-oidc-client-secrets/{client['client_id']}"

    def held(number):
        return base64.b64decode(sim.rancher.get("secrets", holder)["data"][f"client-secret-{number}"]).decode()

    admin.patch(f"{clients}/grafana", {"metadata": {"annotations": {"cattle.io/oidc-client-secret-create": "true"}}})
    assert client.update(scopes=["openid"])["client_secret"] == held(1)
    sim.rancher.patch("secrets", holder, {"data": {"client-secret-1": None}})
    assert (client.refresh()["client_secret"], client.plan()) == (held(2), "same")


@pytest.mark.parametrize("history", [(), (True, False)], ids=["never on", "switched off again"])
def test_without_the_feature_nothing_is_made(provider, admin, monkeypatch, history):
    monkeypatch.setattr(oidc_client, "FEATURE_SECONDS", 0)
    for value in history:
        admin.put("/v3/features/oidc-provider", {"value": value})
    assert not provider.fail("OIDC provider is off", rancher.OidcClient, "grafana", redirect_uris=URIS).id


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ({"redirect_uris": []}, "at least one address"),
        ({"redirect_uris": ["grafana.example.test/login"]}, "a whole address"),
        ({"redirect_uris": ["https://grafana.example.test/#login"]}, "with no `#`"),
        ({"redirect_uris": URIS, "scopes": ["openid profile"]}, "one scope"),
        ({"redirect_uris": URIS, "token_expiration_seconds": 0}, "1 or more"),
    ],
)
def test_mistakes(args, message):
    with pytest.raises(rancher.InputError, match=message):
        rancher.OidcClient.inputs_from("grafana", args)
