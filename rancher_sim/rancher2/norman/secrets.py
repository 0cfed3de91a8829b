"""Secrets, certificates and registry credentials, each either project-wide or in one namespace."""

from __future__ import annotations

import json
import re
from typing import ClassVar

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.controllers.secrets import COPY_MARK
from rancher_sim.rancher2.errors import ApiError, bad_body, missing
from rancher_sim.rancher2.norman.fields import FIELD_PREFIX, WRITE_ONLY, Field
from rancher_sim.rancher2.norman.resource import InCluster, Resource, no_such_project
from rancher_sim.rancher2.objects import PROJECT_ID, annotate, annotations_of, decode, dig, encode, namespace_of
from rancher_sim.rancher2.world import backing_namespace
from rancher_sim.web import Json

_TLS, _DOCKER = "kubernetes.io/tls", "kubernetes.io/dockerconfigjson"
_SUBTYPES = {_TLS: "certificate", _DOCKER: "dockerCredential", "kubernetes.io/basic-auth": "basicAuth"}
_COMMON = (Field("name", "metadata.name", required=True, fixed=True), Field("description", "@"))
_PRIVATE_KEY = {"key": WRITE_ONLY}
_PEM_BLOCK = re.compile(r"(?ms)^-----BEGIN .*?^-----END [^\n]*")


class _InProject(Resource):
    """The three forms of content. A subclass adds where the secret is kept."""

    kind, scope = kinds.SECRET, "project"
    fields: ClassVar[tuple[Field, ...]] = (*_COMMON, Field("data", type=dict))
    extra_filters = ("projectId", "namespaceId", "kind")
    secret_type: ClassVar[str | None] = None

    def includes(self, obj: Json) -> bool:
        return self.secret_type in (None, obj["type"])

    def prepare(self, obj: Json, body: Json, old: Json | None) -> None:
        if self.secret_type:
            obj["type"] = self.secret_type
        if self.secret_type == _TLS:
            _store_certificate(obj, body)
        elif self.secret_type == _DOCKER and (old is None or "registries" in body):
            _store_registries(obj, body.get("registries") or {})

    def create(self, body: Json) -> Json:
        """Only this reply holds the private key and the passwords."""
        return super().create(body) | {key: body[key] for key in ("key", "registries") if key in body}

    def present(self, obj: Json, shown: Json) -> None:
        shown.update(kind=_SUBTYPES.get(obj["type"], obj["type"]), projectId=self.scope_id)
        shown.get("annotations", {}).pop(PROJECT_ID, None)
        if obj["type"] in _SUBTYPES:
            shown.pop("data", None)
        if obj["type"] == _TLS:
            shown["certs"] = decode(obj["data"]["tls.crt"])
            for field in ("cn", "expiresAt"):
                shown |= Field(field, "@").show(obj)
        elif obj["type"] == _DOCKER:
            shown["registries"] = _show_registries(obj)


class Secret(_InProject):
    """Kept in the local cluster, in the project's backing namespace."""

    type = "secret"

    def includes(self, obj: Json) -> bool:
        return namespace_of(obj) == self._home and super().includes(obj)

    def prepare(self, obj: Json, body: Json, old: Json | None) -> None:
        if old is None and self.type == "secret" and not body.get("projectId"):
            raise ApiError(403, "PermissionDenied", "projectId is required")
        if self.world.project(self.scope_id) is None:
            raise no_such_project(self.scope_id)
        super().prepare(obj, body, old)
        obj["metadata"]["namespace"] = self._home
        annotate(obj, {PROJECT_ID: self.scope_id})

    def present(self, obj: Json, shown: Json) -> None:
        super().present(obj, shown)
        shown["namespaceId"] = None

    @property
    def _home(self) -> str:
        project = self.world.project(self.scope_id)
        return backing_namespace(project) if project else self.scope_id.partition(":")[2]


class NamespacedSecret(InCluster, _InProject):
    """Any project's URL reaches it, but only the project of its namespace lists it."""

    type = "namespacedSecret"

    def select(self) -> list[Json]:
        return [
            shown
            for shown in super().select()
            if shown["projectId"] == self.scope_id and COPY_MARK not in shown.get("annotations", ())
        ]

    def prepare(self, obj: Json, body: Json, old: Json | None) -> None:
        if old is None:
            if not body.get("namespaceId"):
                raise missing("namespaceId")
            obj["metadata"]["namespace"] = body["namespaceId"]
        super().prepare(obj, body, old)

    def present(self, obj: Json, shown: Json) -> None:
        super().present(obj, shown)
        namespace = self.store.find(kinds.NAMESPACE, namespace_of(obj)) or {}
        shown.update(namespaceId=namespace_of(obj), projectId=annotations_of(namespace).get(PROJECT_ID))


class Certificate(Secret):
    type, base_type, secret_type, fields = "certificate", "secret", _TLS, _COMMON
    hidden_fields = _PRIVATE_KEY


class NamespacedCertificate(NamespacedSecret):
    type, base_type, secret_type, fields = "namespacedCertificate", "namespacedSecret", _TLS, _COMMON
    hidden_fields = _PRIVATE_KEY


class DockerCredential(Secret):
    type, base_type, secret_type, fields = "dockerCredential", "secret", _DOCKER, _COMMON


class NamespacedDockerCredential(NamespacedSecret):
    type, base_type, secret_type, fields = "namespacedDockerCredential", "namespacedSecret", _DOCKER, _COMMON


def _store_certificate(obj: Json, body: Json) -> None:
    sent = {key: body[field] for field, key in (("certs", "tls.crt"), ("key", "tls.key")) if body.get(field)}
    obj["data"] = obj.get("data", {}) | {key: encode(value) for key, value in sent.items()}
    if len(sent) < 2:
        return
    # Rancher reads only the key's first block, takes every block of `certs` for a certificate, and knows RSA and ECDSA.
    key = _PEM_BLOCK.search(sent["tls.key"])
    try:
        certificates = [x509.load_pem_x509_certificate(each.encode()) for each in _PEM_BLOCK.findall(sent["tls.crt"])]
        public_key = load_pem_private_key(key[0].encode() if key else b"", None).public_key()
    except (ValueError, TypeError):
        raise bad_body("failed to decode the certificate or its key as PEM", "certs") from None
    leaf = next((each for each in certificates if each.public_key() == public_key), None)
    if leaf is None or not isinstance(public_key, rsa.RSAPublicKey | ec.EllipticCurvePublicKey):
        raise bad_body("failed to find cert that matched private key", "certs")
    common_name = "".join(str(name.value) for name in leaf.subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME))
    expiry = f"{leaf.not_valid_after_utc:%Y-%m-%dT%H:%M:%SZ}"
    annotate(obj, {f"{FIELD_PREFIX}cn": common_name, f"{FIELD_PREFIX}expiresAt": expiry})


def _store_registries(obj: Json, registries: Json) -> None:
    for login in registries.values():
        if login.get("username") and login.get("password"):
            login["auth"] = encode(f"{login['username']}:{login['password']}")
    obj["data"] = {".dockerconfigjson": encode(json.dumps({"auths": registries}))}


def _show_registries(obj: Json) -> Json:
    try:
        registries = dig(json.loads(decode(obj["data"][".dockerconfigjson"])), "auths") or {}
    except ValueError:
        return {}
    return {
        host: {key: value for key, value in login.items() if key not in ("password", "auth")}
        for host, login in registries.items()
    }
