"""The catalog client, fed the answers of the real catalog service. RANCHER_CAPTURES names their folder."""

import io
import os
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import requests
from requests.adapters import HTTPAdapter

from rancher_components import InputError
from rancher_providers.cattle import questions
from rancher_providers.cattle.catalog_id import CatalogId
from rancher_providers.cattle.session import CattleSession
from rancher_providers.cattle.stack_source import Release
from rancher_providers.cattle.templates import Templates
from rancher_providers.client.sessions import Api, Settings
from rancher_providers.lifecycle.waiting import Waiter

CAPTURES = {
    "templates": "templates-infra-storage",
    "templates/library:infra*nfs": "template-nfs-v1.6.30",
    "templates/library:infra*nfs:2": "version-nfs-2",
    "templates/library:infra*nfs:5": "version-nfs-5",
    "templates/library:infra*nfs:0.5.0": "version-nfs-5",
    "templates/library:infra*nfs:99": "error-version-404",
    "templates/library:nfs": "error-template-404",
}


@pytest.fixture
def choose(monkeypatch):
    if not (folder := os.environ.get("RANCHER_CAPTURES")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("RANCHER_CAPTURES is not set")

    def recorded(method, name):
        if method == "POST":
            return 204, ""
        if name == "catalogs":  # Not among the captures.
            return 200, '{"data": [{"name": "library"}]}'
        return 404 if "404" in CAPTURES[name] else 200, Path(folder, "rancher1", f"{CAPTURES[name]}.json").read_text()

    def replay(_adapter, request, **_):
        response = requests.Response()
        response.status_code, text = recorded(request.method, urlsplit(request.url).path.removeprefix("/v1-catalog/"))
        response.request, response.url, response.raw = request, request.url, io.BytesIO(text.encode())
        return response

    monkeypatch.setattr(HTTPAdapter, "send", replay)
    session = CattleSession(Settings("http://rancher.invalid"))
    templates = Templates(Api(session, Waiter(1)), "v1.6.30")
    return lambda text, **options: templates.choose(CatalogId.parse(text), **options)


@pytest.mark.parametrize("text", ["library:infra*nfs", "library:infra*nfs:5", "library/nfs:0.5.0"])
def test_the_real_nfs_template(choose, text):
    revision = choose(text)
    answers = questions.complete(
        revision.questions, revision.unasked, {"NFS_SERVER": "nfs.example.test", "MOUNT_DIR": "/"}, {}
    )
    release = Release(revision.file("docker-compose"), revision.file("rancher-compose"), answers, revision)

    assert release.body()["externalId"] == "catalog://library:infra*nfs:5"
    assert "rancher/storage-nfs:v0.9.1" in release.docker_compose
    assert release.driver_names == {"rancher-nfs"}
    assert (answers["ON_REMOVE"], answers["NFS_VERS"], answers["RANCHER_DEBUG"]) == ("retain", "nfsvers=4", "false")
    with pytest.raises(InputError, match=r"`NFS_SERVER` is required \(IP or hostname"):
        questions.complete(revision.questions, revision.unasked, {}, {})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("library:infra*nfs:2", r"from v1.4.0-rc1 up to v1.5.99; .* library:infra\*nfs:5 \(0.5.0\)"),
        ("library:infra*nfs:99", 'no version "99"'),
        ("library:nfs:2", r"did you mean `library:infra\*nfs`"),
    ],
)
def test_the_real_refusals(choose, text, message):
    with pytest.raises(InputError, match=message):
        choose(text)


def test_the_range_can_be_overridden(choose):
    assert choose("library:infra*nfs:2", any_version=True).version == "0.2.2"
