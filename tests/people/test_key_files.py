"""Certificates and keys as OpenSSL, a PKCS #12 export or Windows leaves them."""

import base64

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ed25519
from hypothesis import given
from hypothesis import strategies as st

import rancher_components as rancher
from rancher_components import InputError, cattle
from rancher_providers.nodes.keys import PRIVATE_KEY, load_private_key
from rancher_providers.rancher2.access.auth_providers import PROVIDERS
from rancher_providers.schema.fields import UNKNOWN
from rancher_providers.schema.key_pairs import CHAIN, TLS_KEY
from tests.people.pairs import pair, saml_pair
from tests.support.direct import Direct

PEM, FORMATS = serialization.Encoding.PEM, serialization.PrivateFormat
CERTS, KEY = pair(1).values()
SAML = saml_pair()
SAML_SETTINGS = dict.fromkeys(PROVIDERS["ping"].settings.required, "text") | {"sp_cert": SAML["sp_cert"]}
PARAMETERS = "-----BEGIN EC PARAMETERS-----\nBggqhkjOPQMBBw==\n-----END EC PARAMETERS-----\n"
BAG = "Bag Attributes\n    localKeyID: 01 00\n    friendlyName: ENCRYPTED-site\nKey Attributes: <No Attributes>\n"


@pytest.fixture
def project(provider):
    return provider.create(rancher.Project, "web", cluster_id="local")


def whole_file(certs, key):
    return "\ufeff" + (BAG + certs + PARAMETERS + BAG + key).replace("\n", "\r\n")


def rewritten(format_, password=None):
    encryption = serialization.BestAvailableEncryption(password) if password else serialization.NoEncryption()
    return serialization.load_pem_private_key(KEY.encode(), None).private_bytes(PEM, format_, encryption).decode()


@given(
    st.permutations([CERTS, KEY, PARAMETERS, BAG, "\ufeff", "\n"]),
    st.sampled_from(["\n", "\r\n", "\r", "\n    ", " ", "\\n", "\\r\\n"]),
)
def test_each_is_found_wherever_it_stands(parts, line_end):
    text = "".join(parts).replace("\n", line_end)
    assert (CHAIN.parse(text), TLS_KEY.parse(text)) == (CERTS, KEY)


@pytest.mark.parametrize(
    ("key", "message"),
    [
        (rewritten(FORMATS.PKCS8, b"secret"), "must have no passphrase"),
        (rewritten(FORMATS.TraditionalOpenSSL, b"secret"), "must have no passphrase"),
        (rewritten(FORMATS.OpenSSH), "must be PEM text with a whole TLS private key"),
        (KEY.replace(KEY.splitlines()[2], ""), "must be PEM text with a whole TLS private key"),
        (PARAMETERS + CERTS, "must be PEM text with a whole TLS private key"),
        (KEY + pair(2)["key"], "holds several private keys"),
        (pair(2)["key"], "does not belong to the first certificate"),
    ],
    ids=["encrypted", "encrypted, old form", "for SSH", "a line lost", "no key", "two keys", "another's"],
)
@pytest.mark.parametrize(
    ("resource", "args"),
    [
        (rancher.Certificate, {"project_id": "c:p", "certs": CERTS}),
        (cattle.Certificate, {"environment_id": "1a5", "cert": CERTS}),
    ],
    ids=["2", "1.6"],
)
def test_a_key_that_cannot_work_is_refused_in_the_preview(resource, args, key, message):
    with pytest.raises(InputError, match=f"`key` {message}") as raised:
        resource.inputs_from("tls", {**args, "key": key})
    assert key.splitlines()[1] not in str(raised.value)


@pytest.mark.parametrize("text", [CERTS + CERTS[:200], CERTS[200:] + CERTS], ids=["its end", "its start"])
def test_a_chain_with_a_part_lost_is_refused(text):
    with pytest.raises(InputError, match="`certs` holds a certificate that is cut off"):
        rancher.Certificate.inputs_from("tls", {"project_id": "c:p", "certs": text, "key": KEY})


def test_rancher_reads_only_the_first_block_so_it_is_sent_only_the_key(admin, provider, project):
    path, key = f"/v3/project/{project.id}/certificates", PARAMETERS + rewritten(FORMATS.TraditionalOpenSSL)
    for files in ({"certs": CERTS, "key": key}, {"certs": CERTS + KEY, "key": KEY}):
        assert admin.http.post(path, json={"name": "by-hand", **files}).status_code == 422

    made = provider.create(rancher.Certificate, "tls", project_id=project.id, certs=CERTS + key, key=key)
    assert made.inputs["certs"] == CERTS
    assert made.refresh().plan() == "same"


def test_an_ed25519_key_needs_a_namespace():
    key = ed25519.Ed25519PrivateKey.generate().private_bytes(PEM, FORMATS.PKCS8, serialization.NoEncryption())
    with pytest.raises(InputError, match="must be RSA or ECDSA for a whole project"):
        rancher.Certificate.check("tls", {"project_id": "c:p", "certs": UNKNOWN, "key": key.decode()})
    rancher.Certificate.check("tls", {"project_id": "c:p", "namespace": "web", "certs": UNKNOWN, "key": key.decode()})


def test_a_key_that_was_stored_with_its_whole_file_is_no_change(sim, cattle_sim, provider, project):
    cattle_sim.finish_startup()
    text, environment = PARAMETERS + BAG + KEY, cattle_sim.cattle.default_environment_id
    provider.create(rancher.Namespace, "web", project_id=project.id, cluster_id="local")
    second = provider.create(rancher.Certificate, "tls", project_id=project.id, namespace="web", certs=CERTS, key=text)
    first = Direct.on(cattle_sim).create(cattle.Certificate, "tls", environment_id=environment, cert=CERTS, key=text)
    sim.rancher.patch("secrets", "web/tls", {"data": {"tls.key": base64.b64encode(text.encode()).decode()}})
    for made in (first, second):
        made.inputs["key"] = made.outputs["key"] = text
        assert made.plan() == made.refresh().plan() == "same"


def test_a_saml_provider_gets_each_half_of_one_file(sim, provider):
    text = whole_file(SAML["sp_cert"], SAML["sp_key"])
    config = provider.create(
        rancher.AuthConfig, "ping", settings=SAML_SETTINGS | {"sp_cert": text}, secrets={"sp_key": text}
    )
    (stored,) = sim.rancher.get("secrets", "cattle-global-data/pingconfig-spkey")["data"].values()
    assert base64.b64decode(stored).decode().strip() == SAML["sp_key"].strip()
    assert config.inputs["settings"]["sp_cert"] == SAML["sp_cert"]
    assert config.refresh().plan() == "same"

    for state in (config.inputs, config.outputs):  # As a release that only trimmed them left it.
        state["settings"]["sp_cert"], state["secrets"]["sp_key"] = text.strip("\ufeff\r\n"), text.strip("\ufeff\r\n")
    assert config.plan() == "same"


def test_saml_takes_only_rsa_and_oidc_any_key():
    with pytest.raises(InputError, match=r"`secrets\['sp_key'\]` must be an RSA key"):
        rancher.AuthConfig.inputs_from("ping", {"settings": SAML_SETTINGS, "secrets": {"sp_key": KEY}})
    text = whole_file(CERTS, KEY)
    args = {"settings": {"certificate": text}, "secrets": {"private_key": text}, "adopt": True}
    inputs = rancher.AuthConfig.inputs_from("genericoidc", args)
    assert (inputs["settings"], inputs["secrets"]) == ({"certificate": CERTS}, {"private_key": KEY})


def test_an_ssh_key_is_found_among_other_blocks_too():
    assert load_private_key(PRIVATE_KEY.parse(whole_file(CERTS, KEY))) == load_private_key(KEY)
