"""`RancherOnAws(backup=True)` on Pulumi's mocks."""

import json

import pytest

from rancher_components import InputError
from rancher_components.aws import RancherOnAws
from tests.aws.mocked import Mocked

KEY = "a key of the user's own"


def deploy(**arguments):
    def program():
        server = RancherOnAws("r", admin_cidrs=["203.0.113.7"], **{"backup": True, **arguments})
        return {"bucket": server.backup_bucket, "key": server.backup_key}

    return Mocked(program)


def revealed(secret):
    return secret["value"]  # Only a secret has this wrapper.


@pytest.fixture(scope="module")
def mocked():
    return deploy(backup_args={"retention": 30})


def test_the_bucket_is_private_encrypted_and_versioned(mocked):
    (denial,) = json.loads(mocked["BucketPolicy:r-backup"]["policy"])["Statement"]
    (encryption,) = mocked["BucketServerSideEncryptionConfiguration:r-backup"]["rules"]

    assert list(mocked["BucketPublicAccessBlock:r-backup"].inputs.values()).count(True) == 4
    assert (denial["Effect"], denial["Condition"]) == ("Deny", {"Bool": {"aws:SecureTransport": "false"}})
    assert encryption["applyServerSideEncryptionByDefault"] == {"sseAlgorithm": "AES256"}
    assert mocked["BucketVersioning:r-backup"]["versioningConfiguration"] == {"status": "Enabled"}


def test_a_destroy_spares_the_bucket_and_the_key_and_nothing_else(mocked):
    protected = {label for label, each in mocked.declared.items() if each.request and each.request.protect}
    of_the_bucket = {label for label in mocked.declared if label.startswith("Bucket")}

    assert len(of_the_bucket) == 6
    assert protected == {*of_the_bucket, "GeneratedPassword:r-backup-key", "Parameter:r-backup-key"}
    assert {needed for label in protected for needed in mocked.needs(label)} <= protected


def test_the_operator_may_use_this_bucket_only_and_cannot_destroy_a_version(mocked):
    arn = mocked["Bucket:r-backup"].outputs["arn"]
    statements = json.loads(mocked["UserPolicy:r-backup"]["policy"])["Statement"]

    assert {(*each["Resource"], *each["Action"]) for each in statements} == {
        (arn, "s3:ListBucket"),
        (f"{arn}/rancher/*", "s3:GetObject", "s3:PutObject", "s3:DeleteObject", "s3:AbortMultipartUpload"),
    }
    assert not mocked.all("RolePolicy")


def test_the_schedule_waits_for_its_bucket_its_login_and_the_copy_of_its_key(mocked):
    spec, login = json.loads(mocked["Manifest:r-backup"]["manifest"])["spec"], mocked["AccessKey:r-backup"]
    place = {"bucketName": mocked.outputs["bucket"], "region": "test-north-1", "endpoint": "s3.localhost"}

    assert place.items() <= spec["storageLocation"]["s3"].items()
    assert spec["retentionCount"] == 30
    assert revealed(mocked["Secret:r-backup-s3"]["data"]) == {
        "accessKey": login.id,
        "secretKey": f"secret-of-{login.id}",
    }
    needed = {"UserPolicy:r-backup", "BucketVersioning:r-backup", "Parameter:r-backup-key"}
    assert needed <= mocked.needs("Manifest:r-backup-check")


def test_the_key_in_use_can_be_read_from_the_stack_and_from_aws():
    own = deploy(backup_args={"encryption_key": KEY})
    copy = own["Parameter:r-backup-key"]

    assert (copy["name"], copy["type"]) == (f"/{own.outputs['bucket']}/encryption-key", "SecureString")
    assert own.outputs["key"] == revealed(copy["value"]) == KEY
    assert revealed(own["Secret:r-backup-key"]["data"])["encryption_key"] == KEY


def test_without_backup_there_is_no_bucket():
    plain = deploy(backup=False)

    assert (plain.outputs, plain.all("Bucket"), plain.all("User")) == ({"bucket": None, "key": None}, {}, {})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"backup": "nightly"}, "`backup` must be true or false"),
        ({"backup": False, "backup_args": {"retention": 3}}, "does nothing without `backup=True`"),
        ({"backup_args": {"s3": {"bucket": "mine"}}}, "`backup_args` must not set `s3`"),
        ({"backup_args": {"encryption_key": "short"}}, "`backup_args['encryption_key']` must be one line of 16"),
        ({"backup_args": {"schedule": "nightly"}}, "`schedule`"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(InputError) as refusal:
        deploy(**arguments)

    assert message in str(refusal.value)
