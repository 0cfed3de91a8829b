"""From machines to a server, in stack config."""

import json

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

FORM = (serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH, serialization.NoEncryption())
KEY = Ed25519PrivateKey.generate().private_bytes(*FORM).decode()
NODE = {"address": "127.0.0.1", "user": "root", "roles": ["server"], "private_key": {"secure": KEY}}
MACHINES = {"rke2_clusters": {"main": {"nodes": [NODE], "version": "v1.34.1+rke2r1"}}}


def test_machines_alone_need_no_server(program):
    made = program.run(json.dumps(MACHINES), server={})
    assert "private_keys" in made.secrets("Rke2Nodes:main") and "nodes" not in made.secrets("Rke2Nodes:main")
    assert "Provider:admin" not in made.requests
    assert made.outputs["rke2_clusters"]["main"].keys() == {"kubeconfig", "version", "token"}


def test_a_declared_server_serves_the_other_sections(program):
    server = {"hostname": "rancher.example.test", "rke2_cluster": "main", "lets_encrypt_email": "a@example.test"}
    made = program.run(json.dumps(MACHINES | {"rancher_servers": {"r": server}, "projects": {"web": {}}}), server={})
    assert made.requests["Project:web"].provider.endswith("pulumi-python::r::id-r")
    assert not made.requests["Rke2Nodes:main"].provider
    assert {"url", "password"} <= made.outputs.keys()


def test_a_stack_has_one_server(program):
    message = program.refusal("rancher_servers: {a: {hostname: a}, b: {hostname: b}}", server={})
    assert "give `rancher_servers.b` a stack of its own" in message
