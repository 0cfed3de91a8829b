"""Where backups are kept and how they are encrypted, in the forms that both a Backup and a Restore take."""

import base64
import hashlib
import json
import re
from collections.abc import Mapping
from typing import Annotated, Any, Required, TypeAlias, TypedDict

import pulumi
from pulumi import Input

from rancher_providers.schema.addresses import CERTIFICATES, Trimmed
from rancher_providers.schema.formats import Invalid, Record
from rancher_providers.schema.trees import Json
from rancher_providers.schema.typed_dicts import Wire, record_of
from rancher_providers.sdk.fields import Maybe
from rancher_providers.sdk.inputs import as_output
from rancher_providers.sdk.mocked import sparing_mocks

API_VERSION = "resources.cattle.io/v1"
CHART = "rancher-backup"
NAMESPACE = "cattle-resources-system"

_LOGIN = ("access_key", "secret_key")


class _Folder(Trimmed):
    """The operator drops outer slashes when it uploads, but not when it prunes or restores."""

    def parse(self, value: Any) -> str:
        folder = super().parse(value).strip("/")
        if folder and {"", ".", ".."} & set(folder.split("/")):
            raise Invalid("must be a plain path such as `rancher/prod`.")
        return folder


class _Endpoint(Trimmed):
    def parse(self, value: Any) -> str:
        host = super().parse(value).removeprefix("https://").rstrip("/")
        if host.startswith("http://"):
            raise Invalid("must serve HTTPS, which is all that the backup operator speaks.")
        if not re.fullmatch(r"(([\w.-]+|\[[0-9a-fA-F:]+\])(:[0-9]+)?)?", host):
            raise Invalid("must be a host with no path or login, such as `minio.example.com:9000`.")
        return host


_BUCKET_NAME = Trimmed(
    r"[A-Za-z0-9][\w.-]{1,61}[A-Za-z0-9]",
    "the bucket's name alone, of 3 to 63 characters and with no `s3://` or folder",
)
_Key: TypeAlias = Annotated[Maybe[str], Trimmed(r".+", "one line of text, or left out to use an IAM role")]


class BackupBucket(TypedDict, total=False):
    """The S3 bucket that holds Rancher's backups."""

    bucket: Required[Annotated[Input[str], _BUCKET_NAME, Wire("bucketName")]]
    """Its name."""
    folder: Annotated[Maybe[str], _Folder()]
    """A folder in it, such as `rancher/prod`."""
    region: Annotated[Maybe[str], Trimmed(r"[\w-]*", "a region such as `eu-west-1`")]
    """Its region."""
    endpoint: Annotated[Maybe[str], _Endpoint()]
    """The host of an HTTPS service, if that is not Amazon's."""
    ca_certs: Annotated[Maybe[str], CERTIFICATES, Wire("endpointCA")]
    """The endpoint's private CA, as PEM text."""
    insecure: Annotated[Maybe[bool], Wire("insecureTLSSkipVerify")]
    """Skip TLS verification."""
    access_key: _Key
    """Left out, the operator signs in with the IAM role of its pod or node."""
    secret_key: _Key
    """Goes with `access_key`."""


class _Bucket(Record):
    def parse(self, value: Any) -> Json:
        s3 = super().parse(value)
        if ("access_key" in s3) != ("secret_key" in s3):
            raise Invalid("needs both 'access_key' and 'secret_key', or neither to use an IAM role.")
        return s3


BUCKET = record_of(BackupBucket, _Bucket)
ENCRYPTION_KEY = Trimmed(r".{16,}", "one line of 16 characters or more, such as `openssl rand -base64 32` prints")


def split_login(s3: Any) -> tuple[pulumi.Output[Json], pulumi.Output[dict[str, str]] | None]:
    """The bucket's place, and the data of its credential Secret, or None if `s3` plainly has no login.

    The place is taken from the other members alone, so that a secret key does not hide it in previews.
    """
    place, login = s3, s3
    if isinstance(s3, Mapping):
        place = {key: item for key, item in s3.items() if BUCKET.parse_key(key) not in _LOGIN}
        if all(s3[key] is None for key in s3.keys() - place.keys()):
            login = None
    data = None if login is None else as_output(login).apply(sparing_mocks(_login))
    return as_output(place).apply(sparing_mocks(_place)), data


def storage_location(
    place: pulumi.Output[Json], login: pulumi.Output[dict[str, str]] | None, secret_name: pulumi.Input[str]
) -> pulumi.Output[Json]:
    reference = {"credentialSecretName": secret_name, "credentialSecretNamespace": NAMESPACE}
    has_login = False if login is None else pulumi.Output.unsecret(login.apply(bool))
    parts = pulumi.Output.all(place, reference, has_login)
    return parts.apply(lambda known: {"s3": known[0] | (known[1] if known[2] else {})})


def encryption_data(key: str) -> dict[str, str]:
    """The data of the Secret that holds the key. Stored backups depend on every constant here."""
    secret = base64.b64encode(hashlib.sha256(key.encode()).digest()).decode()
    providers = [{"secretbox": {"keys": [{"name": "key", "secret": secret}]}}]
    # Operators before 6.0 pass over the wildcard, so the kinds that hold credentials are also named.
    named = ["secrets", "tokens.management.cattle.io", "clusterregistrationtokens.management.cattle.io"]
    configuration = {
        "apiVersion": "apiserver.config.k8s.io/v1",
        "kind": "EncryptionConfiguration",
        "resources": [{"resources": kinds, "providers": providers} for kinds in (named, ["*.*"])],
    }
    return {"encryption-provider-config.yaml": json.dumps(configuration), "encryption_key": key}


def _place(given: Any) -> Json:
    s3 = {key: item for key, item in BUCKET.parse(given).items() if item and key not in _LOGIN}
    if "ca_certs" in s3:
        s3["ca_certs"] = base64.b64encode(s3["ca_certs"].encode()).decode()
    return BUCKET.to_wire({"endpoint": "s3.amazonaws.com"} | s3)


def _login(given: Any) -> dict[str, str]:
    return BUCKET.to_wire({key: item for key, item in BUCKET.parse(given).items() if key in _LOGIN})
