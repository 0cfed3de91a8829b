"""Chart repositories (Rancher's ClusterRepo)."""

import base64
import ssl
from typing import Annotated, Any, Required, TypedDict

from pulumi import Input

from ...errors import InputError
from ...lifecycle.edits import Edit
from ...schema.addresses import Certificates, Trimmed
from ...schema.fields import RESOURCE_NAME
from ...schema.formats import FLAG, SECONDS, TEXT, Flag, Invalid, Whole
from ...schema.trees import Json, dig, patched
from ...schema.typed_dicts import record_of
from ...sdk.fields import (
    Arg,
    Bool,
    Int,
    Str,
    arg,
)
from ..api.formats import BASE64, CLUSTER_ID, DNS_LABEL, DNS_NAME
from ..api.kube import KubeKind, KubeObject, kube_path
from . import repos

_SECRET_NAMESPACE = "cattle-system"
_WRITTEN_AT = "rancher-components/written-at"
"""On the secret after an edit. Rancher downloads with new credentials only if it is then told to."""
_CREDENTIALS = {"username": "username", "password": "password", "ssh_private_key": "ssh-privatekey"}
"""Our arguments, and their keys in the secret that we keep beside the repository."""


class _DerCertificate(Certificates):
    """Rancher parses `caBundle` as one certificate in DER."""

    def parse(self, value: Any) -> str:
        pem = super().parse(value)
        if pem.count("BEGIN CERTIFICATE") > 1:
            raise Invalid("must be one certificate, because Rancher reads no more; give the root CA.")
        return pem

    def to_wire(self, value: Any) -> str:
        return base64.b64encode(ssl.PEM_cert_to_DER_cert(value)).decode() if value else ""

    def from_wire(self, value: Any) -> str:
        return ssl.DER_cert_to_PEM_cert(base64.b64decode(value)) if value else ""


class _OnUnlessOff(Flag):
    empty = True


_BACKOFF = "spec.exponentialBackOffValues"
_URL = Trimmed(r"(https?|oci)://[^\s/@]+(/\S*)?", "an https:// or oci:// address with no credentials in it")
GIT_URL = Trimmed(r"(?!\w+://[^/]*:[^/]*@)\S+", "a git address with no password in it")


class SecretReference(TypedDict):
    """A Kubernetes secret in the same cluster."""

    namespace: Required[Annotated[Input[str], DNS_LABEL]]
    """Its namespace."""
    name: Required[Annotated[Input[str], DNS_NAME]]
    """Its name."""


class Catalog(KubeObject, token="rancher:Catalog"):
    """A chart repository over HTTP, OCI or git. It is done when Rancher has indexed it."""

    cluster_id: Str = arg(CLUSTER_ID, "The cluster whose apps may use it.", replaces=True)
    name: Str = arg(DNS_NAME, "What an App gives as `catalog`.", default=RESOURCE_NAME, replaces=True)
    url: Str = arg(_URL, "A Helm (`https://`) or OCI (`oci://`) repository.", default=None, wire="spec.url")
    git_repo: Str = arg(GIT_URL, "A git repository, in place of `url`.", default=None, wire="spec.gitRepo")
    git_branch: Str = arg(TEXT, "Its branch.", default=None, wire="spec.gitBranch")
    username: Str = arg(TEXT, "For basic authentication.", default=None)
    password: Str = arg(TEXT, "For basic authentication.", default=None, secret=True, goes_with=("username",))
    ssh_private_key: Str = arg(TEXT, "For git over SSH.", default=None, secret=True)
    client_secret: Arg[SecretReference, dict[str, str]] = arg(
        record_of(SecretReference),
        "An existing secret that holds the credentials.",
        default=None,
        wire="spec.clientSecret",
    )
    ca_certs: Str = arg(_DerCertificate(), "The repository's private CA.", default=None, wire="spec.caBundle")
    insecure: Bool = arg(FLAG, "Skip TLS verification.", default=False, wire="spec.insecureSkipTLSVerify")
    plain_http: Bool = arg(FLAG, "Reach an OCI registry without TLS.", default=None, wire="spec.insecurePlainHttp")
    refresh_interval: Int = arg(
        Whole(-1, "seconds"),
        "Seconds between downloads; 0 is an hour, and from Rancher 2.15, -1 is never.",
        default=None,
        wire="spec.refreshInterval",
    )
    enabled: Bool = arg(_OnUnlessOff(), "False stops downloads and installs.", default=None, wire="spec.enabled")
    exponential_backoff_min_wait: Int = arg(
        SECONDS, "Seconds before a failed download is first tried again.", default=None, wire=f"{_BACKOFF}.minWait"
    )
    exponential_backoff_max_wait: Int = arg(
        SECONDS, "The most seconds between two tries.", default=None, wire=f"{_BACKOFF}.maxWait"
    )
    exponential_backoff_max_retries: Int = arg(
        Whole(1), "How often it is tried again.", default=None, wire=f"{_BACKOFF}.maxRetries"
    )
    service_account: Str = arg(
        DNS_NAME, "Helm runs as this account, not as whoever installs.", default=None, wire="spec.serviceAccount"
    )
    service_account_namespace: Str = arg(
        DNS_LABEL, "That account's namespace.", default=None, wire="spec.serviceAccountNamespace"
    )

    @classmethod
    def validate(cls, args: Json) -> None:
        if ("url" in args) == ("git_repo" in args):
            raise InputError("give either `url` or `git_repo`.")
        if "git_branch" in args and "url" in args:
            raise InputError("`git_branch` goes with `git_repo`; pass a git address as `git_repo`, not `url`.")
        for one, other in (("username", "password"), ("service_account", "service_account_namespace")):
            if (one in args) != (other in args):
                raise InputError(f"`{one}` and `{other}` go together; give both.")
        least, most = (args.get(f"exponential_backoff_{each}_wait") for each in ("min", "max"))
        if isinstance(least, int) and isinstance(most, int) and least > most:
            raise InputError("`exponential_backoff_min_wait` is more than `exponential_backoff_max_wait`; lower it.")
        if sum(name in args for name in ("password", "ssh_private_key", "client_secret")) > 1:
            raise InputError("give only one of `password`, `ssh_private_key` and `client_secret`.")


class _Catalog(KubeKind, resource=Catalog):
    api_version, kind, plural = repos.API_VERSION, "ClusterRepo", "clusterrepos"
    _secret: Json | None = None

    def create(self) -> Json:
        reference = self._write_credentials(self.declared, {}) if _credentials(self.declared) else None
        manifest = patched(self.manifest(), {"spec": {"clientSecret": reference}} if reference else {})
        return self.kube.json("POST", self.url(), manifest)

    def update(self, live: Json, edit: Edit) -> Json:
        patch, has_login = edit.patch(), bool(_credentials(self.declared))
        is_new_login = bool(edit.names & _CREDENTIALS.keys()) or (edit.repair and self._has_dropped_credentials(live))
        refetch = repos.refetch()["spec"]
        if is_new_login:
            names = [name for name in _CREDENTIALS if self.declared.get(name)]
            login = {name: edit.after.get(name) or self.declared[name] for name in names}
            written = self._write_credentials(login, {_WRITTEN_AT: refetch["forceUpdate"]}) if login else None
            reference = written or self.declared.get("client_secret")
            patch.setdefault("spec", {})["clientSecret"] = reference
        if is_new_login or edit.repair:
            patch.setdefault("spec", {}).update(refetch)
        live = self.merge(live, patch)
        if is_new_login and not has_login:
            self.kube.delete(self._secret_url())
        return live

    def observe(self, live: Json) -> Json:
        observed = super().observe(live)
        if _credentials(self.ours) or self.op.only_reads:
            self._secret = self.kube.get(self._secret_url()) if self._uses_our_secret(live) else None
            data = dig(self._secret, "data") or {}
            observed |= {name: BASE64.from_wire(data.get(key, "")) for name, key in _CREDENTIALS.items()}
        return observed

    def pending(self, live: Json) -> str | None:
        return repos.indexing(live)

    def fault(self, live: Json) -> str | None:
        if self._has_dropped_credentials(live):
            return "it has a login that the program does not declare"
        if (dig(self._secret, "metadata", "annotations", _WRITTEN_AT) or "") > (dig(live, "spec", "forceUpdate") or ""):
            return "it has not been downloaded with its new login"
        return "Rancher could not index it" if repos.download_error(live) else None

    def delete(self, live: Json) -> None:
        if self._has_dropped_credentials(live):
            self.kube.delete(self._secret_url())
        super().delete(live)

    def clean_up(self) -> None:
        if _credentials(self.ours):
            self.kube.delete(self._secret_url())

    def _uses_our_secret(self, live: Json) -> bool:
        return bool(dig(live, "spec", "clientSecret") == self._secret_metadata())

    def _has_dropped_credentials(self, live: Json) -> bool:
        """Those of a run that the state has no record of. An adopted catalog's may be another stack's."""
        is_declared = _credentials(self.declared) or self.declared.get("client_secret")
        return self._uses_our_secret(live) and not is_declared and not self.op.mark.adopted

    def _write_credentials(self, args: Json, annotations: Json) -> Json:
        secret = {
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": self._secret_metadata() | {"annotations": annotations},
            "type": "kubernetes.io/ssh-auth" if args.get("ssh_private_key") else "kubernetes.io/basic-auth",
            "data": {key: BASE64.to_wire(value) for key, value in _credentials(args).items()},
        }
        if dig(self._secret, "type") == secret["type"]:
            self.kube.merge(self._secret_url(), secret)
        else:
            self.kube.delete(self._secret_url())  # A secret's type cannot change.
            self.kube.request("POST", kube_path("v1", "secrets", _SECRET_NAMESPACE), secret)
        return self._secret_metadata()

    def _secret_metadata(self) -> Json:
        return {"namespace": _SECRET_NAMESPACE, "name": f"rancher-components-catalog-{self.declared['name']}"}

    def _secret_url(self) -> str:
        return kube_path("v1", "secrets", _SECRET_NAMESPACE, self._secret_metadata()["name"])


def _credentials(args: Json) -> dict[str, str]:
    return {key: args[name] for name, key in _CREDENTIALS.items() if args.get(name)}
