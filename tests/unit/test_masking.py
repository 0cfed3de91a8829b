"""A view shows what is beside a secret, and nothing of the secret."""

import json

from hypothesis import given
from hypothesis import strategies as st

from rancher_components import App, ClusterDriver, Manifest
from rancher_providers.schema import masking
from rancher_providers.schema.trees import UNKNOWN
from rancher_providers.sdk import inspection
from rancher_providers.sdk.bags import as_secret
from tests.support.strategies import documents, keys

VALUES = App.values.format
MARKER = "secret-marker"

# Pairs of a value and its public part.
leaves = st.integers(-9, 9).map(lambda n: (n, n)) | st.text("xyz", max_size=2).map(lambda text: (text, text))
secrets = st.sampled_from([MARKER, {MARKER: 1}, [MARKER]]).map(lambda secret: (secret, UNKNOWN))


def mappings(inner):
    return st.dictionaries(keys, inner, max_size=3).map(
        lambda pairs: tuple({key: pair[side] for key, pair in pairs.items()} for side in (0, 1))
    )


def lists(inner):
    return st.lists(inner, max_size=3).map(lambda pairs: tuple([pair[side] for pair in pairs] for side in (0, 1)))


partly_secret = mappings(st.recursive(leaves | secrets, lambda inner: mappings(inner) | lists(inner), max_leaves=8))


@given(partly_secret)
def test_a_view_is_the_value_with_each_secret_hidden(pair):
    value, public = pair
    assert masking.view_of(VALUES, value, public) == json.loads(json.dumps(public, default=lambda _: "[secret]"))


@given(partly_secret, partly_secret)
def test_a_secret_that_has_moved_on_the_server_stays_hidden(declared, live):
    view = masking.view_of(VALUES, *declared)
    drifted = json.loads(json.dumps(live[0]).replace(f'{{"{MARKER}": 1}}', f'"{MARKER}"'))
    assert MARKER not in json.dumps(masking.within(drifted, [view]))


@given(documents)
def test_a_value_that_is_secret_as_a_whole_has_no_view(document):
    assert masking.view_of(VALUES, document, UNKNOWN) is None


def test_a_path_stops_at_the_secret():
    view = {"auth": "[secret]", "ports": [{"name": "web"}]}
    assert masking.shown_part(["auth", "user"], [view]) == ("auth",)
    assert masking.shown_part(["ports", 0, "name"], [view]) == ("ports", 0, "name")


def test_a_login_in_an_address_is_hidden_although_nobody_marked_it():
    value = {"url": "postgres://app:hunter2@db/app", "replicas": 2}
    assert masking.view_of(VALUES, value, value) == {"url": "[secret]", "replicas": 2}


def test_a_kubernetes_secret_has_no_view():
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "stringData": {"password": "hunter2"}}
    assert masking.view_of(Manifest.manifest.format, secret, secret) is None


def test_an_unmarked_password_beside_a_marked_one_is_hidden():
    value = {"auth": {"user": "app", "password": "marked", "rootPassword": "unmarked", "tokenTtl": 60}}
    public = {"auth": value["auth"] | {"password": UNKNOWN}}
    shown = {"user": "app", "password": "[secret]", "rootPassword": "[secret]", "tokenTtl": 60}
    assert masking.view_of(VALUES, value, public) == {"auth": shown}


def test_get_encrypts_a_login_in_an_output_of_the_servers():
    address = "https://me:hunter2@drivers.example.com/one"
    assert inspection._stored(ClusterDriver.actual_url, address) == as_secret(address)
    assert inspection._stored(ClusterDriver.actual_url, "https://drivers.example.com") == "https://drivers.example.com"
