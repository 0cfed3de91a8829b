"""Where a `RancherOnAws` keeps its backups and their key. Neither depends on the nodes, so both outlive them."""

import json
from typing import Any

import pulumi
import pulumi_aws as aws

from rancher_providers.generated import GeneratedPassword
from rancher_providers.schema.trees import Json
from rancher_providers.sdk.mocked import unless_missing

from ..backup.storage import BackupBucket
from .scope import Scope, after

DAYS_TO_UNDELETE = 30
FOLDER = "rancher"
"""All that the operator may write, so the rest of the bucket can hold other things, such as etcd snapshots."""


class BackupStore:
    """A protected bucket, a user who may do no more in it than the backup operator needs, and the encryption key."""

    def __init__(self, scope: Scope, given_key: pulumi.Input[str] | None) -> None:
        self._scope = scope
        self._bucket = bucket = aws.s3.Bucket(
            scope.name, bucket_prefix="rancher-backup-", tags=scope.tags, opts=scope.tagged(protect=True)
        )
        self.bucket_name = bucket.bucket
        login = self._log_in()
        self.s3: BackupBucket = {
            "bucket": after(self._secure(), bucket.bucket),
            "folder": FOLDER,
            "region": bucket.region,
            "endpoint": bucket.bucket_regional_domain_name.apply(unless_missing(lambda name: name.partition(".")[2])),
            "access_key": login.id,
            "secret_key": login.secret,
        }

        generated = GeneratedPassword(f"{scope.name}-key", opts=scope.parent.unretained_child(protect=True)).value
        key = pulumi.Output.all(given_key, generated).apply(lambda both: str(both[0] or both[1]))
        # The state may be lost with the server, so AWS has a copy before the first backup is made.
        copy = aws.ssm.Parameter(
            f"{scope.name}-key",
            name=pulumi.Output.format("/{0}/encryption-key", bucket.bucket),
            type="SecureString",
            value=key,
            tags=scope.tags,
            opts=scope.tagged(protect=True, additional_secret_outputs=["value"]),
        )
        self.key = after([copy], key)

    def _secure(self) -> list[pulumi.Resource]:
        """Protected too, or `destroy --exclude-protected` would leave the bucket without them."""
        name, bucket = self._scope.name, self._bucket.bucket

        def options(*depends_on: pulumi.Resource) -> pulumi.ResourceOptions:
            return self._scope.options(protect=True, depends_on=depends_on)

        private = aws.s3.BucketPublicAccessBlock(
            name,
            bucket=bucket,
            block_public_acls=True,
            block_public_policy=True,
            ignore_public_acls=True,
            restrict_public_buckets=True,
            opts=options(),
        )
        versioned = aws.s3.BucketVersioning(
            name, bucket=bucket, versioning_configuration={"status": "Enabled"}, opts=options()
        )
        encrypted = aws.s3.BucketServerSideEncryptionConfiguration(
            name,
            bucket=bucket,
            rules=[{"apply_server_side_encryption_by_default": {"sse_algorithm": "AES256"}}],
            opts=options(),
        )
        tls_only = aws.s3.BucketPolicy(
            name, bucket=bucket, policy=self._bucket.arn.apply(_tls_only), opts=options(private)
        )
        pruned = aws.s3.BucketLifecycleConfiguration(
            name,
            bucket=bucket,
            rules=[
                {
                    "id": "forget-deleted-backups",
                    "status": "Enabled",
                    "filter": {},
                    "noncurrent_version_expiration": {"noncurrent_days": DAYS_TO_UNDELETE},
                    "expiration": {"expired_object_delete_marker": True},
                    "abort_incomplete_multipart_upload": {"days_after_initiation": 1},
                }
            ],
            opts=options(versioned),
        )
        return [encrypted, tls_only, pruned]

    def _log_in(self) -> aws.iam.AccessKey:
        """A user, since the operator's pod cannot reach the node's role, and more hops would let every pod reach it."""
        scope = self._scope
        user = aws.iam.User(scope.name, name=self._bucket.bucket, tags=scope.user_tags, opts=scope.options("tagged"))
        policy = aws.iam.UserPolicy(
            scope.name,
            name="backups",
            user=user.name,
            policy=self._bucket.arn.apply(_for_operator),
            opts=scope.options(),
        )
        options = scope.parent.child(depends_on=[policy], additional_secret_outputs=["secret", "sesSmtpPasswordV4"])
        return aws.iam.AccessKey(scope.name, user=user.name, opts=options)


def _for_operator(bucket_arn: str) -> str:
    """Its deletes only hide a file, since it may not touch versions."""
    on_files = ["s3:GetObject", "s3:PutObject", "s3:DeleteObject", "s3:AbortMultipartUpload"]
    return _policy(
        {"Effect": "Allow", "Action": ["s3:ListBucket"], "Resource": [bucket_arn]},
        {"Effect": "Allow", "Action": on_files, "Resource": [f"{bucket_arn}/{FOLDER}/*"]},
    )


def _tls_only(bucket_arn: str) -> str:
    everything: dict[str, Any] = {"Principal": "*", "Action": "s3:*", "Resource": [bucket_arn, f"{bucket_arn}/*"]}
    return _policy({"Effect": "Deny", **everything, "Condition": {"Bool": {"aws:SecureTransport": "false"}}})


def _policy(*statements: Json) -> str:
    return json.dumps({"Version": "2012-10-17", "Statement": statements})
