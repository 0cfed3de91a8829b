"""What RancherBackup refuses before it declares anything, and what it makes of input as people type it."""

import base64
import json

import pytest

import rancher_components as rancher
from rancher_components.backup import storage
from rancher_components.backup.schedule import SCHEDULE

BUCKET = {"bucket": "backups"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"s3": None}, "`s3` is None"),
        ({"s3": "backups"}, "`s3` must be a mapping"),
        ({"s3": {"folder": "a"}}, "`s3` needs the key 'bucket'"),
        ({"s3": {"bucket": "s3://backups/a"}}, r"`s3\['bucket'\]` must be the bucket's name alone"),
        ({"s3": BUCKET | {"regoin": "a"}}, "unknown key 'regoin'.*region"),
        ({"s3": BUCKET | {"folder": "a/../b"}}, r"`s3\['folder'\]` must be a plain path"),
        ({"s3": BUCKET | {"endpoint": "http://minio.test"}}, "must serve HTTPS"),
        ({"s3": BUCKET | {"endpoint": "https://me:hunter2@minio.test"}}, "with no path or login"),
        ({"s3": BUCKET | {"ca_certs": "ca.pem"}}, r"`s3\['ca_certs'\]` must be PEM text"),
        ({"s3": BUCKET | {"secret_key": "hunter2"}}, "needs both 'access_key' and 'secret_key'"),
        ({"s3": BUCKET | {"access_key": "", "secret_key": ""}}, "left out to use an IAM role"),
        ({"schedule": ""}, "`schedule` must be five cron fields"),
        ({"schedule": "0 0 3 * * *"}, "`schedule` must be five cron fields"),
        ({"schedule": "@every 1d"}, "`schedule` must be five cron fields"),
        ({"schedule": "@every 0h"}, "`schedule` must be five cron fields"),
        ({"schedule": "0 24 * * *"}, "`schedule` has a bad hour"),
        ({"schedule": "*/0 3 * * *"}, "`schedule` has a bad minute"),
        ({"schedule": "0 3 * * 7"}, "`schedule` has a bad day of the week; .* 0 to 6"),
        ({"schedule": "0 3 * * fri-mon"}, "`schedule` has a bad day of the week"),
        ({"schedule": "0 3 30,31 feb *"}, "`schedule` names a day that its month does not have"),
        ({"schedule": "CRON_TZ=Berlin 0 3 * * *"}, "`schedule` has an unknown time zone"),
        ({"retention": 0}, "`retention` must be a whole number, 1 or more"),
        ({"encryption_key": "hunter2"}, "`encryption_key` must be one line of 16 characters or more"),
        ({"encryption_key": ""}, "`encryption_key` must be one line"),
        ({"version": "latest"}, "`version` must be one exact version"),
        ({"values": "values.yaml"}, "`values` must be a mapping"),
        ({"timeout": "15m"}, "`timeout` must be a whole number"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(rancher.InputError, match=f'^RancherBackup "nightly": .*{message}') as refusal:
        rancher.RancherBackup("nightly", **{"s3": BUCKET} | arguments)

    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    "schedule",
    ["0 3 29 2 *", "0 3 31 2 MON", "5/15 1-5,23 ? Jan-Jun/2 sun", "@midnight", "@every 1h30m", "CRON_TZ=UTC @daily"],
)
def test_schedules_that_the_operator_takes(schedule):
    assert SCHEDULE.parse(f" {schedule.replace(' ', '  ')}\n") == schedule


def test_the_encryption_of_stored_backups_never_changes():
    data = storage.encryption_data("correct horse battery staple")

    for entry in json.loads(data["encryption-provider-config.yaml"])["resources"]:
        ((key,),) = (provider["secretbox"]["keys"] for provider in entry["providers"])
        assert key["name"] == "key"
        assert base64.b64decode(key["secret"]).hex() == (
            "c4bbcb1fbec99d65bf59d85c8cb62ee2db963f0fe106f483d9afa73bd4e39a8a"
        )
