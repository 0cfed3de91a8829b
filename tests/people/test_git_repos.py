"""A GitRepo is done only when Fleet's job has read the repository."""

import pytest

from rancher_components import GitRepo, InputError, Secret
from rancher_providers.rancher2.api import kube
from rancher_providers.rancher2.apps import git_repo
from rancher_sim import Response, Simulator, Timing
from tests.support.direct import Direct, ProviderError

REPO, CHARTS = "https://git.example.test/apps", "https://charts.example.test"


@pytest.fixture
def sim(request, monkeypatch):
    monkeypatch.setattr(git_repo, "ERROR_SECONDS", 0)
    timing = Timing(startup=0, settle=0, removal=0, app_install=0.2)
    with Simulator(version=getattr(request, "param", "v2.15.0"), timing=timing) as simulator:
        simulator.rancher.fill_git_repo(REPO, {"web": None, "private": CHARTS})
        yield simulator


@pytest.mark.parametrize("sim", ["v2.9.0", "v2.15.0"], indirect=True)
def test_a_bad_path_fails_a_create_and_an_edit(sim):
    repo = Direct.on(sim).fail(r"no resource found.*\[wbe\]", GitRepo, "apps", repo=REPO, paths=["wbe"])
    assert repo.update(paths=["web"])["commit"]
    with pytest.raises(ProviderError, match="no resource found"):
        repo.update(paths=["gone"])


def test_the_failed_job_of_another_repository_holds_up_nothing(sim):
    provider = Direct.on(sim)
    provider.fail("no resource found", GitRepo, "apps-2", repo=REPO, paths=["wbe"])
    assert provider.create(GitRepo, "apps", repo=REPO, paths=["web"], timeout=5)["commit"]


def test_who_may_not_list_jobs_watches_for_an_error_instead(sim, monkeypatch):
    monkeypatch.setattr(kube, "ROLES_SECONDS", 0)
    monkeypatch.setattr(git_repo, "UNSEEN_JOB_SECONDS", 0.6)
    forbidden = Response.json({"kind": "Status", "reason": "Forbidden", "message": "jobs is forbidden"}, 403)
    sim.faults.respond(forbidden, path="/jobs", times=None)
    repo = Direct.on(sim).fail("no resource found", GitRepo, "apps", repo=REPO, paths=["wbe"])
    assert repo.update(paths=["web"])["commit"]


def test_a_helm_secret_goes_to_the_repositories_that_match(sim):
    provider, args = Direct.on(sim), {"repo": REPO, "paths": ["private"], "helm_secret_name": "helm"}
    sim.rancher.require_repo_login(CHARTS, "me", "helm-password")
    login = {"type": "kubernetes.io/basic-auth", "data": {"username": "me", "password": "helm-password"}}
    provider.create(Secret, "helm", cluster_id="local", namespace="fleet-default", **login)
    repo = provider.fail("401 Unauthorized", GitRepo, "apps", **args, helm_repo_url_regex="https://other")
    assert repo.update(helm_repo_url_regex=r"https://charts\.example\.test")["commit"]


@pytest.mark.parametrize("regex", [None, ""])
def test_a_helm_secret_needs_a_regex(regex):
    with pytest.raises(InputError, match="`helm_secret_name` needs `helm_repo_url_regex`"):
        GitRepo("apps", repo=REPO, helm_secret_name="helm", helm_repo_url_regex=regex)


def test_a_rename_that_would_uninstall_everything_is_refused(sim):
    repo = Direct.on(sim).create(GitRepo, "apps", repo=REPO, paths=["web"])
    with pytest.raises(ProviderError, match="first apply `keep_resources=True`"):
        repo.plan(name="other", keep_resources=True)
    assert repo.update(keep_resources=True).plan(name="other") == "replace"
