"""Arguments, checked with no machine at all."""

import subprocess
from importlib import resources

import pytest
import yaml
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from hypothesis import given
from hypothesis import strategies as st

from rancher_components.clusters.rke2 import Rke2Cluster
from rancher_providers.errors import InputError
from rancher_providers.nodes import fixed, formats, keys
from rancher_providers.nodes.cluster import Rke2Nodes
from rancher_providers.nodes.settings import as_yaml, supervisor_url
from rancher_providers.schema.documents import DOCUMENT
from rancher_providers.schema.formats import Invalid
from tests.nodes.driving import nodes
from tests.support.hosts import FILES, key_pair
from tests.support.tools import require

PRIVATE, PUBLIC = key_pair()
SERVER = {"address": "node.example.test", "user": "root", "private_key": PRIVATE, "roles": ["server"]}
LOCKED = ed25519.Ed25519PrivateKey.generate().private_bytes(
    serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.BestAvailableEncryption(b"phrase")
)


class NotYetKnown:
    def __await__(self):
        yield


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"adress": "x"}, "did you mean `address`"),
        ({"address": "https://node"}, "no scheme or port"),
        ({"address": "10.0.0.256"}, "no scheme or port"),
        ({"address": NotYetKnown(), "roles": ["worker"]}, 'must be "server" or "agent"'),
        ({"internal_address": "node"}, "must be an IP address"),
        ({"name": "a; reboot"}, "letters, digits, hyphens and dots"),
        ({"port": 70000}, "65535 or less"),
        ({"user": None}, "needs the key 'user'"),
        ({"private_key": "~/.ssh/id_ed25519"}, "not a file name"),
        ({"private_key": PUBLIC}, "private key"),
        ({"private_key": LOCKED.decode()}, "has a passphrase"),
        ({"host_key": PRIVATE}, "one public key"),
        ({"host_key": f"{PUBLIC}\n{PUBLIC}"}, "one public key"),
    ],
)
def test_a_bad_node(edit, message):
    with pytest.raises(InputError, match=r'^Rke2Cluster "main": `nodes\[0\]') as caught:
        Rke2Cluster("main", nodes=[SERVER | edit])
    assert message in str(caught.value)
    assert PRIVATE.splitlines()[2] not in str(caught.value)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (nodes(), "at least one"),
        (nodes(SERVER | {"roles": "agent"}), "at least one"),
        (nodes(SERVER, SERVER | {"address": "NODE.example.test", "port": 22}), "more than once"),
        ({"version": "v1.33"}, "such as v1.33.4+rke2r1"),
        ({"version": "v1.29.15+rke2r1", "ingress": "traefik"}, "leave it out, or use v1.30.3 or later"),
        ({"config": {"ingress-controller": "traefik"}}, "use `ingress=`"),
        ({"cni": ["calico", "multus"]}, '"multus" followed by one'),
        ({"config": {"cni": "calico"}}, "use `cni=`"),
        ({"config": {"write-kubeconfig-mode": 0o640}}, "a file mode in quotes"),
        ({"config": {"token": "x"}}, "may not set `token`"),
        ({"config": {"kubelet_arg": []}}, "lower case with hyphens"),
        ({"config": {"node-label": {"a": "b"}}}, '["name=value"]'),
        ({"config": {"etcd-snapshot-retention": 1}, "etcd_snapshots": {"retention": 2}}, "keep one"),
        ({"etcd_snapshots": {"schedule": "daily"}}, "cron schedule"),
        ({"registries": {"mirror": {}}}, "did you mean `mirrors`"),
    ],
)
def test_bad_arguments(args, message):
    with pytest.raises(InputError, match=r'^Rke2Cluster "main": ') as caught:
        Rke2Nodes.inputs_from("main", nodes(SERVER) | args)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("old", "new", "key"),
    [
        ("", "embedded-registry: true", "embedded-registry"),
        ("", "supervisor-metrics: 'true'", "supervisor-metrics"),
        ("", "enable-servicelb: true", "enable-servicelb"),
        ("", "secrets-encryption-provider: secretbox", "secrets-encryption-provider"),
        ("", "service-cidr: 10.50.0.0/16", "service-cidr"),
        ("", "cluster-cidr: nonsense", "cluster-cidr"),
        ("", "cloud-provider-name: aws", "cloud-provider-name"),
        ("enable-servicelb: true", "{enable-servicelb: true, disable: 'rke2-coredns,servicelb'}", "disable"),
        ("service-cidr: 10.50.0.0/16", "{service-cidr: 10.50.0.0/16, cluster-dns: 10.43.0.10}", "cluster-dns"),
        ("service-cidr: 10.50.0.0/16", "{service-cidr: 10.50.0.1/16, cluster-dns: 10.50.0.10}", None),
        ("cluster-cidr: [10.42.0.0/16, 'fd00::/56']", "cluster-cidr: 10.42.0.0/16,FD00:0::/56", None),
        ("node-ip: 'fd00::1'", "{node-ip: 'fd00::1', cluster-cidr: 'fd00:42::/56'}", None),
        ("cloud-provider-name: aws", "{cloud-provider-name: external, disable-cloud-controller: true}", None),
        ("", "{disable: [servicelb, rke2-coredns], supervisor-metrics: no, egress-selector-mode: agent}", None),
    ],
)
def test_what_all_servers_must_share(old, new, key):
    old, new = DOCUMENT.parse(old), DOCUMENT.parse(new)
    assert fixed.changed_key(old, new) == fixed.changed_key(new, old) == key


@pytest.mark.parametrize(
    ("config", "is_secret"),
    [
        ("etcd-s3-session-token: x", True),
        ("kube-apiserver-extra-env: [AWS_REGION=x, AWS_SECRET_ACCESS_KEY=x]", True),
        ("kube-apiserver-arg: --oidc-client-secret=x", True),
        ("kube-apiserver-arg: [token-auth-file=/x, enable-bootstrap-token-auth=true]", False),
        ("{etcd-s3-config-secret: x, cloud-provider-config: /x, node-label: [token=x]}", False),
    ],
)
def test_which_config_holds_a_credential(config, is_secret):
    assert formats.CONFIG.holds_credential(formats.CONFIG.parse(config)) == is_secret


def test_registries_keep_the_digits_of_a_password():
    registries = formats.REGISTRIES.parse("configs: {a.test: {auth: {username: 1.10, password: 012345}}}")
    assert registries["configs"]["a.test"]["auth"] == {"username": "1.10", "password": "012345"}


@pytest.mark.parametrize(("typed", "written"), [("0640", '"0640"'), ("0o600", '"0600"'), ("644", "644")])
def test_a_file_mode_is_written_as_its_digits(typed, written):
    config = formats.CONFIG.parse(f"write-kubeconfig-mode: {typed}")
    assert as_yaml(config) == f'"write-kubeconfig-mode": {written}\n'


def test_input_as_people_save_it():
    typed = {
        "address": " [2001:DB8::1]\n",
        "user": "root",
        "port": "22",
        "roles": ["Agent", "SERVER"],
        "private_key": "\ufeff" + PRIVATE.replace("\n", "\r\n"),
        "host_key": f"# node:22 SSH-2.0\r\nnode,10.0.0.1 {PUBLIC} root@node\r\n",
    }
    node = formats.NODE_WITH_KEY.parse(typed)
    assert node == SERVER | {"address": "2001:db8::1", "port": 22, "host_key": PUBLIC}
    assert supervisor_url(node) == "https://[2001:db8::1]:9345"
    assert formats.CONFIG.parse("\ufeffdebug: true\r\n") == {"debug": True}


@pytest.mark.parametrize("layout", ["PKCS8", "TraditionalOpenSSL", "OpenSSH"])
@pytest.mark.parametrize("key", [rsa.generate_private_key(65537, 2048), ec.generate_private_key(ec.SECP256R1())])
def test_key_formats(key, layout):
    text = key.private_bytes(
        serialization.Encoding.PEM, getattr(serialization.PrivateFormat, layout), serialization.NoEncryption()
    ).decode()
    public = key.public_key().public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH).decode()
    loaded = keys.load_private_key(keys.PRIVATE_KEY.parse(text))
    assert keys.host_key_text(loaded) == keys.HOST_KEY.parse(public) == public


@given(st.text() | st.binary().map(lambda data: f"ssh-rsa {data.hex()}") | st.integers(0, 80).map(lambda n: PUBLIC[:n]))
def test_parsers_either_refuse_or_settle(text):
    for format_ in (formats.HOST, formats.VERSION, keys.HOST_KEY, keys.PRIVATE_KEY):
        try:
            parsed = format_.parse(text)
        except Invalid:
            continue
        assert format_.parse(parsed) == parsed


@given(st.dictionaries(st.text(min_size=1), st.text() | st.lists(st.text()) | st.booleans(), min_size=1))
def test_files_read_back_as_written(document):
    assert yaml.safe_load(as_yaml(document)) == DOCUMENT.parse(as_yaml(document)) == document


def test_scripts_pass_shellcheck():
    scripts = [resources.files("rancher_providers.nodes") / "node.sh", *FILES.glob("*.sh")]
    done = subprocess.run([require("shellcheck"), *scripts], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
