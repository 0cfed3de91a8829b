"""RancherServer on Pulumi's mocks: what it declares, and which arguments it refuses."""

import asyncio
import base64
import json
import subprocess
import sys

import pulumi
import pytest
import trustme

from rancher_components.clusters.rke2 import DEFAULT_VERSION
from rancher_components.server.rancher_server import RancherServer
from rancher_providers.errors import InputError
from tests.support.pulumi_cli import ROOT

ISSUED = trustme.CA().issue_cert("rancher.example.test")
CERTIFICATE = ISSUED.cert_chain_pems[0].bytes().decode()
PRIVATE_KEY = ISSUED.private_key_pem.bytes().decode()
USER_CA, RANCHER_CA = (trustme.CA().cert_pem.bytes().decode() for _ in range(2))
WHOLE_FILE = f"Bag Attributes\n{CERTIFICATE}Key Attributes: <No Attributes>\n{PRIVATE_KEY}".replace("\n", "\r\n")
OWN_CERTIFICATE = {"certificate": CERTIFICATE, "private_key": PRIVATE_KEY}
RESTORE = {"file": "nightly.tar.gz.enc", "s3": {"bucket": "backups"}, "encryption_key": "the key of the backups"}


class Deployment(pulumi.runtime.Mocks):
    """Runs one RancherServer named "r". Keeps each Kubernetes resource's inputs by name, and the server's outputs."""

    def __init__(self, **arguments):
        self.inputs = {}
        self.outputs = {}
        pulumi.runtime.set_mocks(self, preview=False)
        try:
            pulumi.runtime.test(self._program)({"kubeconfig": "{}", "hostname": "rancher.example.test", **arguments})
        finally:  # A program that was refused leaves tasks, which would fail in the next one.
            loop = asyncio.get_event_loop()
            while tasks := asyncio.all_tasks(loop):
                loop.run_until_complete(asyncio.gather(*tasks, return_exceptions=True))

    def _program(self, arguments):
        server = RancherServer(
            "r", **{name: value() if callable(value) else value for name, value in arguments.items()}
        )
        return pulumi.Output.all(url=server.url, ca_certs=server.ca_certs).apply(self.outputs.update)

    @property
    def values(self):
        return self.inputs["r-rancher"]["values"]

    def new_resource(self, args):
        if args.typ.startswith("kubernetes:"):
            self.inputs[args.name] = args.inputs
        value = RANCHER_CA if args.typ.endswith(":Setting") else "generated-password"
        return args.name, {**args.inputs, "value": value}

    def call(self, args):
        raise AssertionError(f"unexpected call of {args.token}")


def revealed(secret):
    """Mocks see a secret as a wrapper around its value, so this fails on a plain one."""
    return secret["value"]


def test_by_default_rancher_signs_its_own_certificate():
    deployment = Deployment()

    assert deployment.outputs == {"url": "https://rancher.example.test", "ca_certs": RANCHER_CA}
    assert deployment.inputs["r-cert-manager"]["values"] == {"crds": {"enabled": True}}
    assert deployment.values.pop("bootstrapPassword") == "generated-password"
    assert deployment.values == {
        "hostname": "rancher.example.test",
        "replicas": 3,
        "ingress": {"tls": {"source": "rancher"}},
        "agentTLSMode": "strict",
        "postDelete": {"ignoreTimeoutError": True},
    }


def test_lets_encrypt_is_trusted_through_the_system_store():
    deployment = Deployment(lets_encrypt_email="ops@example.test", ingress_class="traefik")

    assert set(deployment.inputs) == {"r-cert-manager", "r-rancher"}
    assert deployment.outputs["ca_certs"] is None
    assert deployment.values["agentTLSMode"] == "system-store"
    assert deployment.values["ingress"] == {"tls": {"source": "letsEncrypt"}, "ingressClassName": "traefik"}
    assert deployment.values["letsEncrypt"] == {"email": "ops@example.test", "ingress": {"class": "traefik"}}


def test_a_certificate_from_a_public_ca_needs_one_secret_and_no_cert_manager():
    deployment = Deployment(**OWN_CERTIFICATE)

    assert set(deployment.inputs) == {"r-namespace", "r-tls-rancher-provided", "r-rancher"}
    assert deployment.outputs["ca_certs"] is None
    assert (deployment.values["privateCA"], deployment.values["agentTLSMode"]) == (False, "system-store")
    assert deployment.values["ingress"]["tls"] == {"source": "secret", "secretName": "tls-rancher-provided"}


def test_a_private_ca_reaches_rancher_and_the_outputs():
    deployment = Deployment(**OWN_CERTIFICATE, ca_certs=USER_CA)

    assert deployment.outputs["ca_certs"] == USER_CA
    assert (deployment.values["privateCA"], deployment.values["agentTLSMode"]) == (True, "strict")
    assert base64.b64decode(revealed(deployment.inputs["r-tls-ca"]["data"])["cacerts.pem"]).decode() == USER_CA


@pytest.mark.parametrize(
    ("saved", "sent"),
    [
        (PRIVATE_KEY, PRIVATE_KEY.strip()),
        (WHOLE_FILE, WHOLE_FILE.strip()),
        (PRIVATE_KEY.replace("\n", " "), PRIVATE_KEY),
        (PRIVATE_KEY.replace("\n", "\n  "), PRIVATE_KEY),
        (CERTIFICATE + "\ufeff" + PRIVATE_KEY, PRIVATE_KEY),
    ],
    ids=["plain", "among other blocks", "one line", "indented", "inner byte-order mark"],
)
def test_a_key_is_rewritten_only_if_an_ingress_could_not_read_it(saved, sent):
    secret = Deployment(certificate=WHOLE_FILE, private_key=saved).inputs["r-tls-rancher-provided"]

    data = {name: base64.b64decode(text).decode() for name, text in revealed(secret["data"]).items()}
    assert data == {"tls.crt": CERTIFICATE, "tls.key": sent}


def test_an_existing_cert_manager_is_left_alone():
    assert "r-cert-manager" not in Deployment(install_cert_manager=False).inputs


def test_values_merge_over_the_components_own():
    deployment = Deployment(
        values=lambda: {"ingress": {"path": pulumi.Output.from_input("/x")}, "agentTLSMode": "system-store"},
        cert_manager_values={"crds": {"keep": False}},
    )

    assert deployment.values["ingress"] == {"tls": {"source": "rancher"}, "path": "/x"}
    assert deployment.values["agentTLSMode"] == "system-store"
    assert deployment.inputs["r-cert-manager"]["values"] == {"crds": {"enabled": True, "keep": False}}


def test_arguments_as_config_gives_them():
    deployment = Deployment(
        hostname="Rancher.Example.Test.\n",
        port="8443",
        replicas="1",
        values="debug: true",
        install_cert_manager="false",
    )

    assert deployment.outputs["url"] == "https://rancher.example.test:8443"
    assert (deployment.values["replicas"], deployment.values["debug"]) == (1, True)
    assert "r-cert-manager" not in deployment.inputs


def test_the_default_chart_accepts_the_default_rke2():
    assert "r-rancher" in Deployment(kubernetes_version=DEFAULT_VERSION).inputs


def test_charts_come_from_http_or_oci_repositories():
    inputs = Deployment(
        repository="https://charts.example.test", cert_manager_repository="oci://example.test/c/"
    ).inputs

    assert inputs["r-rancher"]["chart"] == "rancher"
    assert inputs["r-rancher"]["repositoryOpts"] == {"repo": "https://charts.example.test"}
    assert inputs["r-cert-manager"]["chart"] == "oci://example.test/c/cert-manager"
    assert not inputs["r-cert-manager"]["repositoryOpts"]


def test_a_login_or_token_in_a_repository_is_kept_secret():
    deployment = Deployment(
        repository="https://robot:p%40ss@charts.example.test/rancher",
        cert_manager_repository="https://a-token@charts.example.test/jetstack",
    )

    rancher, cert_manager = (deployment.inputs[name]["repositoryOpts"] for name in ("r-rancher", "r-cert-manager"))
    assert revealed(rancher) == {"repo": "https://charts.example.test/rancher", "username": "robot", "password": "p@ss"}
    assert [each for each in revealed(cert_manager).values() if each] == [
        "https://a-token@charts.example.test/jetstack"
    ]


def test_a_secret_repository_without_a_login_sends_no_empty_secret():
    inputs = Deployment(repository=lambda: pulumi.Output.secret("https://charts.example.test")).inputs

    assert revealed(inputs["r-rancher"]["repositoryOpts"]) == {"repo": "https://charts.example.test"}


def test_another_port_is_in_the_url_but_not_in_the_ingress():
    deployment = Deployment(port=8443)

    assert deployment.outputs["url"] == "https://rancher.example.test:8443"
    assert deployment.values["hostname"] == "rancher.example.test"


@pytest.mark.parametrize(
    ("version", "kubernetes_version"),
    [("2.15.0", "v1.36.9+rke2r1"), ("v2.12.3", "1.33"), ("2.14.0-rc1", "1.35.1-gke.100"), ("2.99.0", "1.80")],
)
def test_accepts_what_the_chart_accepts_and_leaves_unknown_charts_to_helm(version, kubernetes_version):
    assert Deployment(version=version, kubernetes_version=kubernetes_version).inputs["r-rancher"]["version"] == version


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"version": "2.12.3", "kubernetes_version": "v1.34.0+rke2r1"}, "1.33 or older, or set version to 2.13.0"),
        ({"version": "2.15.0", "kubernetes_version": "1.37"}, r"use Kubernetes 1.36 or older\.$"),
        ({"kubernetes_version": "stable"}, "`kubernetes_version` must be a version such as"),
        ({"kubernetes_version": 1.30}, "`kubernetes_version` must be text, not float; put it in quotes"),
        ({"version": "^2.14"}, '^RancherServer "r": `version` must be one exact chart version'),
        ({"hostname": "https://rancher.example.test"}, "`hostname` must be a DNS name with no scheme or port"),
        ({"hostname": "rancher.example.test:8443"}, "`hostname` must be a DNS name with no scheme or port"),
        ({"hostname": "192.0.2.1"}, "an Ingress takes no IP address"),
        ({"port": 65536}, "`port` must be a port number"),
        ({"replicas": 0}, "`replicas` must be a whole number, 1 or more"),
        ({"timeout": "15m"}, "`timeout` must be a whole number of seconds"),
        ({"install_cert_manager": "no"}, "`install_cert_manager` must be true or false"),
        ({"lets_encrypt_email": "ops"}, "`lets_encrypt_email` must be an e-mail address"),
        ({"certificate": CERTIFICATE}, "`certificate` and `private_key` go together"),
        ({"private_key": PRIVATE_KEY}, "`certificate` and `private_key` go together"),
        ({"ca_certs": USER_CA}, "give that too"),
        ({**OWN_CERTIFICATE, "lets_encrypt_email": "ops@example.test"}, "give one"),
        ({**OWN_CERTIFICATE, "certificate": "tls.crt"}, "`certificate` must be PEM text"),
        ({**OWN_CERTIFICATE, "certificate": USER_CA}, '"r": `private_key` does not belong to the first certificate'),
        ({**OWN_CERTIFICATE, "private_key": PRIVATE_KEY[:-40]}, "`private_key` must be PEM text with a whole"),
        ({**OWN_CERTIFICATE, "certificate": ""}, "`certificate` is empty"),
        ({**OWN_CERTIFICATE, "ca_certs": "ca.crt"}, "`ca_certs` must be PEM text"),
        ({**OWN_CERTIFICATE, "ca_certs": USER_CA + PRIVATE_KEY}, "`ca_certs` holds a private key"),
        ({"restore": RESTORE}, "`restore` needs the Rancher that made the backup; give its `version`"),
        ({"restore": RESTORE | {"encryption_key": None}}, "`restore` needs the key 'encryption_key'"),
        ({"restore": RESTORE | {"file": "prod/a.tar.gz.enc"}}, r"`restore\['file'\]` must be the backup's name"),
        ({"restore": RESTORE | {"s3": {"bucket": "a/b"}}}, r"`restore\['s3'\]\['bucket'\]` must be"),
        ({"repository": "rancher-stable"}, "`repository` must be a URL"),
        ({"cert_manager_repository": "jetstack"}, "`cert_manager_repository` must be a URL"),
        ({"values": "values.yaml"}, "`values` must be a mapping, or YAML text"),
        ({"cert_manager_values": ["crds"]}, "`cert_manager_values` must be a mapping"),
        ({"values": {"bootstrapPassword": "x"}}, "must not set bootstrapPassword; use password="),
        ({"values": "ingress: {tls: {source: secret}}"}, "must not set ingress.tls.source"),
    ],
)
def test_refuses_bad_arguments_before_declaring_anything(arguments, message):
    with pytest.raises(InputError, match=message):
        RancherServer("r", **{"kubeconfig": "{}", "hostname": "rancher.example.test", **arguments})


def test_a_restore_with_a_role_takes_the_operator_of_its_rancher():
    inputs = Deployment(version="2.12.3", restore=RESTORE).inputs

    assert inputs["r-rancher-backup"]["version"] == inputs["r-rancher-backup-crd"]["version"] == "107.x"
    assert "r-restore-s3" not in inputs
    assert inputs["r-restore"]["spec"] == {
        "backupFilename": "nightly.tar.gz.enc",
        "storageLocation": {"s3": {"bucketName": "backups", "endpoint": "s3.amazonaws.com"}},
        "encryptionConfigSecretName": inputs["r-restore-key"]["metadata"]["name"],
        "prune": False,
    }


def test_only_another_file_restores_again():
    def name(**edit):
        return Deployment(version="2.15.0", restore=RESTORE | edit).inputs["r-restore"]["metadata"]["name"]

    assert name() == name(encryption_key="another key of the backups", s3={"bucket": "other"})
    assert name() != name(file="weekly.tar.gz.enc")


def minimum_of(*values):
    return {"extraEnv": [{"name": "CATTLE_PASSWORD_MIN_LENGTH", "value": value} for value in values]}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"password": "hunter2" + "é" * 4}, "`password` must have at least 12 characters"),
        ({"password": lambda: pulumi.Output.secret("hunter2")}, "at least 12"),
        ({"password": "hunter2", "values": minimum_of("6", "8")}, "at least 8"),
        ({"password": "hunter2", "values": minimum_of("six")}, "at least 12"),
        (
            {"password": "hunter2" * 2, "values": lambda: pulumi.Output.secret(json.dumps(minimum_of(20)))},
            "at least 20",
        ),
        ({"password": "admin", "values": minimum_of("2")}, "must differ from the admin's user name"),
        ({"password": "hunter2" + "é" * 33, "version": "2.12.3"}, "over the 72 bytes that Rancher 2.12.3 takes"),
        ({"values": minimum_of("33")}, "more than a generated password has; give a `password`"),
        ({"values": {"extraEnv": {"A": "b"}}}, r"`values\['extraEnv'\]` must be a list"),
        ({"values": {"extraEnv": ["A=b"]}}, r"`values\['extraEnv'\]\[0\]` must be a mapping with a `name`"),
    ],
)
def test_refuses_a_password_that_the_server_would(arguments, message):
    with pytest.raises(InputError, match=message) as refusal:
        Deployment(**arguments)

    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    "arguments",
    [
        {"password": "é" * 12},
        {"password": "x" * 73},
        {"password": "x" * 72, "version": "2.12.3"},
        {"password": lambda: pulumi.Output.secret(None)},
        {"password": "short", "values": {"extraEnv": [{"name": "CATTLE_PASSWORD_MIN_LENGTH", "valueFrom": {}}]}},
        {"values": minimum_of("32")},
    ],
)
def test_accepts_a_password_that_the_server_would(arguments):
    assert "r-rancher" in Deployment(**arguments).inputs


def test_a_lower_minimum_reaches_kubernetes_as_text():
    assert Deployment(password="8 enough", values=minimum_of(8)).values["extraEnv"] == minimum_of("8")["extraEnv"]


def test_a_short_password_is_refused_beside_values_that_are_not_known_yet():
    def values():
        unknown = pulumi.Output.from_input(pulumi.UNKNOWN)
        return {"systemDefaultRegistry": unknown, "extraEnv": [{"name": "HTTP_PROXY", "value": unknown}]}

    with pytest.raises(InputError, match="at least 12"):
        Deployment(password="short", values=values)


def test_refuses_a_bad_output_once_it_is_known():
    with pytest.raises(InputError, match=r"refuses kubernetes_version 1\.40"):
        Deployment(kubernetes_version=lambda: pulumi.Output.from_input("1.40"))


@pytest.mark.parametrize("argument", ["version", "cert_manager_version"])
def test_an_output_cannot_leave_the_version_to_helm(argument):
    with pytest.raises(InputError, match=f"`{argument}` is an Output that holds None"):
        Deployment(**{argument: lambda: pulumi.Output.from_input(None)})


def test_a_bad_private_key_is_not_quoted():
    with pytest.raises(InputError, match="`private_key` must be PEM text") as refusal:
        Deployment(certificate=CERTIFICATE, private_key="marker-secret")

    assert "marker-secret" not in str(refusal.value)


def test_without_the_extra_the_error_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pulumi_kubernetes", None)

    with pytest.raises(ModuleNotFoundError, match=r"rancher-components\[kubernetes\]"):
        RancherServer("r", kubeconfig="{}", hostname="rancher.example.test")


def test_importing_the_component_does_not_need_the_extra():
    program = "import sys; sys.modules['pulumi_kubernetes'] = None; import rancher_components.server.rancher_server"
    env = {"PYTHONPATH": f"{ROOT}:{ROOT / 'providers'}"}

    assert subprocess.run([sys.executable, "-c", program], env=env).returncode == 0
