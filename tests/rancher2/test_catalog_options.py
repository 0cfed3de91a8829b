"""A Catalog that is switched off, retries in its own way, or has Helm run as a service account."""

import pytest

from rancher_components import Catalog, InputError
from tests.rancher2.test_apps import URL

REPO = "/k8s/clusters/local/apis/catalog.cattle.io/v1/clusterrepos/options"
OPTIONS = {
    "exponential_backoff_min_wait": 2,
    "exponential_backoff_max_wait": 20,
    "exponential_backoff_max_retries": 3,
    "service_account": "helm",
    "service_account_namespace": "default",
    "refresh_interval": -1,
}


def test_a_disabled_catalog_is_done_without_a_download_and_holds_its_options(provider, admin):
    catalog = provider.create(Catalog, "options", cluster_id="local", url=URL, enabled=False, **OPTIONS)
    assert admin.get(REPO)["spec"] == {
        "url": URL,
        "enabled": False,
        "insecureSkipTLSVerify": False,
        "exponentialBackOffValues": {"minWait": 2, "maxWait": 20, "maxRetries": 3},
        "serviceAccount": "helm",
        "serviceAccountNamespace": "default",
        "refreshInterval": -1,
    }
    assert catalog.update(exponential_backoff_max_retries=None).refresh().plan() == "same"
    assert admin.get(REPO)["spec"]["exponentialBackOffValues"] == {"minWait": 2, "maxWait": 20}
    catalog.delete()


def test_a_catalog_that_does_not_say_is_enabled(provider, admin):
    catalog = provider.create(Catalog, "options", cluster_id="local", url=URL, enabled=True)
    admin.patch(REPO, {"spec": {"enabled": None}})
    assert catalog.refresh().plan() == "same"
    admin.patch(REPO, {"spec": {"enabled": False}})
    catalog.refresh().update()
    assert admin.get(REPO)["spec"]["enabled"]


@pytest.mark.parametrize(
    ("edit", "message"),
    [({"service_account_namespace": None}, "go together"), ({"exponential_backoff_min_wait": 21}, "lower it")],
)
def test_options_that_rancher_would_pass_over_or_fail_on_are_refused(edit, message):
    with pytest.raises(InputError, match=message):
        Catalog("options", cluster_id="local", url=URL, **OPTIONS | edit)
