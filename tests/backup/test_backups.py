"""RancherBackup and the simulator's operator, with no CLI in between."""

import base64
import itertools
import sys
from functools import partial

import pytest
import trustme

import rancher_components as rancher
from rancher_components.backup.schedule import may_start_together
from rancher_providers import generated
from rancher_providers.lifecycle import waiting
from rancher_providers.rancher2.objects import manifest
from tests.backup.site import new_site
from tests.faults.steering import FAULTS
from tests.faults.test_sweeps import struck, sweep
from tests.support.direct import ProviderError

LOGIN = {"access_key": "me", "secret_key": "first"}


@pytest.fixture(autouse=True)
def little_patience(monkeypatch):
    monkeypatch.setattr(waiting, "SHORTEST_PAUSE", 0.001)
    monkeypatch.setattr(manifest, "FAILING_SECONDS", 0.1)


@pytest.fixture
def site():
    with new_site() as site:
        yield site


@pytest.mark.parametrize(
    ("version", "resource_set"),
    [("v2.9.3", "rancher-resource-set"), ("v2.11.3", "rancher-resource-set-full"), (None, "rancher-resource-set-full")],
)
def test_each_release_gets_the_set_that_holds_secrets(version, resource_set):
    with new_site(version) as site:
        site.up(nightly={})

        assert site.schedule["spec"]["resourceSetName"] == resource_set
        assert site.schedule["spec"]["storageLocation"] == {
            "s3": {"bucketName": "backups", "endpoint": "s3.amazonaws.com"}
        }
        assert all(file.encryption for file in site.bucket.files.values())


def test_a_bucket_as_people_type_it(site):
    ca = trustme.CA().cert_pem.bytes().decode()
    typed = {"bucket": "backups\n", "folder": "/a/b/", "endpoint": "https://minio.test:9000/", "region": None}
    site.bucket.logins = [("me", "first")]

    site.up(nightly={"s3": typed | {"ca_certs": ca, "insecure": "false", "accessKey": "me", "secretKey": "first\n"}})

    sent = site.schedule["spec"]["storageLocation"]["s3"]
    assert sent.pop("credentialSecretName").startswith("nightly-")
    assert sent == {
        "bucketName": "backups",
        "folder": "a/b",
        "endpoint": "minio.test:9000",
        "endpointCA": base64.b64encode(ca.encode()).decode(),
        "credentialSecretNamespace": "cattle-resources-system",
    }


def test_up_waits_for_a_slow_first_backup(site):
    site.bucket.upload_seconds = 0.3

    site.up(nightly={})

    assert site.schedule["status"]["filename"] in site.bucket.files


def test_a_missing_bucket_fails_with_the_operators_reason_until_it_is_there(site):
    site.bucket.exists = False
    with pytest.raises(ProviderError, match=r"s3 bucket \[backups\] not found"):
        site.up(nightly={})

    site.bucket.exists = True
    site.sim.clock.advance(2)
    site.up(nightly={})
    assert site.schedule["status"]["filename"] in site.bucket.files


def test_a_wrong_new_credential_fails_and_the_schedule_runs_on(site):
    site.bucket.logins = [("me", "first"), ("me", "second")]
    site.up(nightly={"s3": {"bucket": "backups", **LOGIN}, "retention": 2})

    with pytest.raises(ProviderError, match="Access Denied"):
        site.up(nightly={"s3": {"bucket": "backups", **LOGIN, "secret_key": "typo"}, "retention": 2})
    before = list(site.bucket.files)
    site.pass_days(1)
    assert site.schedule["status"]["filename"] in site.bucket.files.keys() - before

    site.up(nightly={"s3": {"bucket": "backups", **LOGIN, "secret_key": "second"}, "retention": 2})
    site.bucket.logins = [("me", "second")]
    site.pass_days(2)
    assert len(site.bucket.files) == 2
    assert not any(file.startswith("check-") for file in site.bucket.files)
    assert len(site.sim.rancher.objects("backups")) == 2


def test_a_new_schedule_counts_at_once(site):
    site.up(nightly={"schedule": "@yearly"})
    site.up(nightly={"schedule": "@every 1h"})
    before = set(site.bucket.files)

    site.sim.clock.advance(3601)

    assert len(site.bucket.files.keys() - before) == 1


def test_a_schedule_that_has_begun_to_fail_shows_after_a_refresh(site):
    site.up(nightly={})
    site.bucket.logins = []
    site.pass_days(1)

    site.engine.refresh()
    with pytest.raises(ProviderError, match="Access Denied"):
        site.up(nightly={})


def test_retention_spares_a_backup_whose_name_ends_alike(site):
    site.up(nightly={"retention": 1}, db_nightly={"retention": 3, "schedule": "30 3 * * *"})

    site.pass_days(4)

    assert sorted(file.partition("-")[0] for file in site.bucket.files) == ["db", "db", "db", "nightly"]


def test_two_cannot_ask_for_different_operators(site):
    with pytest.raises(rancher.InputError, match='"weekly": `values` is for the operator, which is shared'):
        site.up(nightly={}, weekly={"values": {"debug": True}, "schedule": "@weekly"})


def test_two_that_could_swap_keys_are_refused(site):
    with pytest.raises(rancher.InputError, match='"second": it can start together with RancherBackup "first"'):
        site.up(first={}, second={"schedule": "0 */3 * * *"})
    key = {"encryption_key": "one-key-for-both-of-them"}
    site.up(first=key, second=key)


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("@daily", "@weekly", True),
        ("@hourly", "0 3 * * *", True),
        ("0 3 * * *", "CRON_TZ=Europe/Berlin 0 4 * * *", True),
        ("@every 6h", "@every 6h", True),
        ("0 3 * * *", "0 4 * * *", False),
        ("*/20 * * * *", "10 3 * * *", False),
        ("@every 6h", "@daily", False),
    ],
)
def test_which_schedules_can_start_together(one, other, expected):
    assert may_start_together(one, other) == may_start_together(other, one) == expected


def at_write(strike, sim, number):
    """Strikes that write of a run. Each kind's own sweep covers its reads."""
    writes, fault = itertools.count(1), strike(sim, number=sys.maxsize)

    def effect(request, proceed):
        if next(writes) != number:
            return proceed()
        fault.hits += 1
        return fault.effect(request, proceed)

    sim.faults.inject(effect, method="POST|PUT|PATCH|DELETE", times=None)
    return fault


def test_a_fault_at_each_write(site, monkeypatch):
    monkeypatch.setattr(generated._GeneratedPassword, "obtain", lambda _: {"value": "the same in every life"})
    first = {"s3": {"bucket": "backups", **LOGIN}}
    second = {"s3": {"bucket": "backups", **LOGIN, "secret_key": "second"}, "schedule": "@weekly"}
    specs = []

    def phase(**by_name):
        site.up(**by_name)
        specs.append([each["spec"] for each in site.sim.rancher.objects("backups")])

    def attempt(strike, number):
        specs.clear()
        counts, hits = struck(site.sim, phases, strike, number)
        return counts | {"backups": list(specs)}, hits

    phases = {"create": partial(phase, nightly=first), "update": partial(phase, nightly=second), "delete": phase}
    attempt(None, 0)  # The first life leaves the CRD chart and the namespace.
    expected, _ = attempt(None, 0)
    assert [len(each) for each in expected["backups"]] == [2, 2, 0]
    for name in ("webhook", "reply lost"):
        sweep(partial(attempt, partial(at_write, FAULTS[name])), expected)
