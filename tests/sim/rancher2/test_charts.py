"""Repositories, chart actions and releases."""

import base64
import gzip
import json

import pytest

from rancher_sim import Simulator
from tests.sim.rancher2.wire import STEP, STEPPED, Json, Wire

REPOS = "/v1/catalog.cattle.io.clusterrepos"
BUILT_IN = f"{REPOS}/rancher-charts"
APP = "/v1/catalog.cattle.io.apps/web/hello"
URL = "https://charts.example.test"


def conditions(obj: Json) -> dict[str, str]:
    return {each["type"]: each["status"] for each in obj["status"].get("conditions", [])}


def versions(admin: Wire, chart: str) -> list[str]:
    return [each["version"] for each in admin.get(f"{BUILT_IN}?link=index")["entries"][chart]]


def run(admin: Wire, action: str, *charts: Json) -> tuple[bool, str]:
    """Whether the operation failed, and its log."""
    output = admin.post(f"{BUILT_IN}?action={action}", namespace="web", charts=charts)
    operation = admin.get(f"/v1/catalog.cattle.io.operations/web/{output['operationName']}")
    return operation["metadata"]["state"]["error"], admin.send("GET", operation["links"]["logs"]).text


def hello(version: str = "1.0.0", **more: object) -> Json:
    return {"chartName": "hello", "releaseName": "hello", "version": version, **more}


@pytest.mark.parametrize("timing", [STEPPED])
def test_downloaded_is_stale_after_a_change(sim: Simulator, admin: Wire) -> None:
    admin.post(REPOS, metadata={"name": "charts"}, spec={"url": URL})
    assert admin.status("GET", f"{REPOS}/charts?link=index") == 500
    sim.clock.advance(STEP)
    sim.rancher.fail_repo(f"{URL}/typo")
    repo = admin.ok("PATCH", f"{REPOS}/charts", {"spec": {"url": f"{URL}/typo"}})
    assert (conditions(repo)["Downloaded"], repo["status"]["observedGeneration"]) == ("True", 1)
    sim.clock.advance(STEP)
    repo = admin.get(f"{REPOS}/charts")
    assert (conditions(repo)["Downloaded"], repo["status"]["url"]) == ("False", f"{URL}/typo")
    assert admin.get(f"{REPOS}/charts?link=index")["entries"]


def test_an_oci_repository_with_credentials(sim: Simulator, admin: Wire) -> None:
    sim.rancher.require_repo_login("oci://registry.example.test/charts", "reader", "secret")
    admin.post(REPOS, metadata={"name": "charts"}, spec={"url": "oci://registry.example.test/charts"})
    assert conditions(admin.get(f"{REPOS}/charts"))["OCIDownloaded"] == "False"
    where, login = {"name": "login", "namespace": "cattle-system"}, {"username": "reader", "password": "secret"}
    admin.post("/v1/secrets", metadata=where, type="kubernetes.io/basic-auth", stringData=login)
    admin.ok("PATCH", f"{REPOS}/charts", {"spec": {"clientSecret": where}})
    assert conditions(admin.get(f"{REPOS}/charts"))["OCIDownloaded"] == "True"


def test_an_oci_index_describes_only_the_newest_version(admin: Wire) -> None:
    admin.post(REPOS, metadata={"name": "charts"}, spec={"url": "oci://registry.example.test/charts"})
    entries = admin.get(f"{REPOS}/charts?link=index")["entries"]["rancher-monitoring"]
    assert ["annotations" in each for each in entries] == [True, False, False]


def test_a_new_version_shows_only_after_a_fetch(sim: Simulator, admin: Wire) -> None:
    sim.rancher.publish_chart("hello", "2.1.0")
    assert versions(admin, "hello") == ["2.0.0", "1.1.0", "1.0.0"]
    admin.ok("PATCH", BUILT_IN, {"spec": {"forceUpdate": "2030-01-01T00:00:00Z"}})
    sim.rancher.publish_chart("hello", "2.2.0")
    assert versions(admin, "hello")[0] == "2.1.0"
    sim.clock.advance(3601)
    assert versions(admin, "hello")[0] == "2.2.0"


@pytest.mark.parametrize(("version", "majors"), [("v2.8.5", ["103"]), ("v2.15.0", ["107", "104"])])
def test_the_index_is_filtered_but_info_is_not(admin: Wire, majors: list[str]) -> None:
    assert [each.partition(".")[0] for each in versions(admin, "rancher-monitoring")] == majors
    assert len(admin.get(f"{BUILT_IN}?link=index&skipFilter=true")["entries"]["rancher-monitoring"]) == 3
    assert admin.get(f"{BUILT_IN}?link=info&chartName=hello")["chart"]["version"] == "3.0.0"
    assert admin.status("GET", f"{BUILT_IN}?link=info&chartName=nope") == 500


@pytest.mark.parametrize(("version", "on_app"), [("v2.8.5", {"replicas": 2}), ("v2.15.0", None)])
def test_where_the_values_of_a_release_are(admin: Wire, on_app: Json | None) -> None:
    run(admin, "install", hello(values={"replicas": 2}))
    assert admin.get(APP)["spec"].get("values") == on_app
    name = "sh.helm.release.v1.hello.v1"
    assert admin.get(f"/v1/secrets/web/{name}")["data"] == {}
    assert admin.get(f"/v1/secrets/web/{name}?includeHelmData=true")["data"]["release"]["config"] == {"replicas": 2}
    packed = admin.get(f"/api/v1/namespaces/web/secrets/{name}")["data"]["release"]
    assert json.loads(gzip.decompress(base64.b64decode(base64.b64decode(packed))))["config"] == {"replicas": 2}


def test_an_upgrade_reuses_values_unless_told_to_reset_them(sim: Simulator, admin: Wire) -> None:
    run(admin, "install", hello(values={"replicas": 2}))
    run(admin, "upgrade", hello("1.1.0"))
    run(admin, "upgrade", hello("1.1.0", resetValues=True))
    assert [each.get("config") for each in sim.rancher.releases("web", "hello")] == [{"replicas": 2}] * 2 + [None]


def test_only_an_upgrade_recovers_from_a_failed_install(sim: Simulator, admin: Wire) -> None:
    sim.rancher.fail_install("hello", "image pull failed")
    failed, log = run(admin, "install", hello())
    assert (failed, log.splitlines()[-1]) == (True, "Error: INSTALLATION FAILED: image pull failed")
    assert admin.get(APP)["status"]["summary"] == {"state": "failed", "error": True}
    assert "cannot re-use a name" in run(admin, "install", hello())[1]
    run(admin, "upgrade", hello())
    assert admin.get(APP)["status"]["summary"] == {"state": "deployed"}


def test_the_client_must_install_the_crd_chart_itself(sim: Simulator, admin: Wire) -> None:
    crd, main = ({"chartName": name, "releaseName": name} for name in ("rancher-monitoring-crd", "rancher-monitoring"))
    assert "CRDs are missing" in run(admin, "install", main)[1]
    assert run(admin, "install", crd, main)[0] is False
    admin.post("/v1/catalog.cattle.io.apps/web/rancher-monitoring?action=uninstall")
    assert [each["metadata"]["name"] for each in sim.rancher.objects("apps")] == ["rancher-monitoring-crd"]


def test_a_fleet_repo_reports_its_commit_or_its_failure(sim: Simulator, admin: Wire) -> None:
    repos = "/v1/fleet.cattle.io.gitrepos"
    admin.post(repos, metadata={"name": "apps", "namespace": "fleet-default"}, spec={"repo": URL})
    assert admin.get(f"{repos}/fleet-default/apps")["status"]["commit"]
    sim.rancher.fail_repo(URL)
    admin.ok("PATCH", f"{repos}/fleet-default/apps", {"spec": {"branch": "next"}})
    assert conditions(admin.get(f"{repos}/fleet-default/apps"))["Stalled"] == "True"


@pytest.mark.parametrize("timing", [STEPPED])
@pytest.mark.parametrize(("path", "ends", "jobs_left"), [("web", "Current", 0), ("wbe", "Failed", 1)])
def test_only_the_job_shows_that_fleet_is_still_reading(
    sim: Simulator, admin: Wire, path: str, ends: str, jobs_left: int
) -> None:
    repos, jobs = "/v1/fleet.cattle.io.gitrepos", "/apis/batch/v1/namespaces/fleet-default/jobs"
    sim.rancher.fill_git_repo(URL, {"web": None})
    admin.post(repos, metadata={"name": "apps", "namespace": "fleet-default"}, spec={"repo": URL, "paths": [path]})
    sim.clock.advance(STEP)
    repo = admin.get(f"{repos}/fleet-default/apps")
    assert (repo["status"]["gitJobStatus"], conditions(repo)["Stalled"]) == ("Current", "False")
    assert admin.get(jobs)["items"][0]["status"]["active"] == 1
    sim.clock.advance(STEP)
    assert admin.get(f"{repos}/fleet-default/apps")["status"]["gitJobStatus"] == ends
    assert len(admin.get(jobs)["items"]) == jobs_left
