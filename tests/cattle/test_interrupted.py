"""What the next run does with the work of one that was killed or failed, also if the program has changed since."""

import pytest

from rancher_components import cattle
from rancher_sim import Simulator, Timing
from rancher_sim.web import Response
from tests.cattle.conftest import NFS, Site, killed_after
from tests.support.direct import Direct, ProviderError

SERVER_ERROR = Response.json({"type": "error", "status": 500, "code": "Server Error"}, 500)


def leave_upgraded(site, stack, **edit):
    with killed_after("POST", "upgrade"):
        stack.update(**edit)
    site.await_state(site.path("stacks", stack.id), "upgraded")
    site.sim.requests.clear()


def test_a_killed_upgrade_that_works_is_only_finished(site):
    nfs, edit = site.nfs(), {"answers": NFS | {"MOUNT_OPTS": "soft"}}
    leave_upgraded(site, nfs, **edit)
    nfs.update(**edit)

    assert [each for each in site.writes() if each.startswith("POST")] == ["POST finishupgrade"]


def test_a_killed_upgrade_whose_containers_crash_is_rolled_back(site):
    nfs, edit = site.nfs(), {"answers": NFS | {"NFS_SERVER": "typo.example.test"}}
    site.steer.crash_containers("nfs")
    leave_upgraded(site, nfs, **edit)
    with pytest.raises(ProviderError, match=r"containers of nfs-driver to run.*was rolled back"):
        nfs.update(**edit, timeout=1)

    assert site.row("stack", id=nfs.id)["environment"]["NFS_SERVER"] == NFS["NFS_SERVER"]


def test_a_killed_upgrade_whose_answer_was_dropped_again_is_rolled_back(site):
    nfs = site.nfs()
    leave_upgraded(site, nfs, answers=NFS | {"ON_REMOVE": "purge"})

    assert nfs.refresh().update().refresh().plan() == "same"
    assert site.row("stack", id=nfs.id)["environment"]["ON_REMOVE"] == "retain"
    assert "POST finishupgrade" not in site.writes()


def test_a_killed_upgrade_whose_version_was_dropped_again_is_rolled_back(site):
    wiki = site.wiki("1.0.0").update(catalog_id="community:wiki")
    leave_upgraded(site, wiki, catalog_id="community:wiki:1")

    assert wiki.refresh().update()["version"] == "1.0.0"


def test_a_killed_upgrade_of_compose_text_never_becomes_what_a_rollback_returns_to(site):
    web = site.make(cattle.Stack, "web", docker_compose="web: {image: one}")
    leave_upgraded(site, web, docker_compose="web: {image: two}")
    site.steer.crash_containers("web")
    with pytest.raises(ProviderError, match="was rolled back"):
        web.update(docker_compose="web: {image: two}", timeout=2)

    assert site.row("service", name="web")["launchConfig"]["imageUuid"] == "docker:one"


def test_destroy_takes_back_the_labels_of_a_failed_create(site):
    before = site.row("host", accountId=site.id)
    site.sim.faults.inject(lambda request, proceed: proceed() and SERVER_ERROR, method="PUT", path="hosts/")
    site.fail("500", cattle.Host, before["hostname"], labels={"a": "b"}).delete()

    after = site.row("host", id=before["id"])
    assert (after["state"], after["labels"], after["description"]) == ("active", before["labels"], "")


def test_a_failed_replacement_leaves_the_registration_token_in_use(site):
    token = site.make(cattle.RegistrationToken, "join")
    site.sim.faults.respond(SERVER_ERROR, method="POST", path="registrationtokens$")
    with pytest.raises(ProviderError, match="500"):
        site.make(cattle.RegistrationToken, "join", description="next")

    assert site.row("registrationToken", id=token.id)["state"] == "active"


def test_a_resumed_environment_waits_for_its_system_stacks():
    with Simulator(generation=1, timing=Timing(startup=0.2, settle=1)) as sim:
        site = Site(sim)
        with killed_after("POST", "projects"):
            site.make(cattle.Environment, "prod")
        prod = site.make(cattle.Environment, "prod")

        assert "healthcheck" in [each["name"] for each in site.steer.rows("stack", accountId=prod.id)]


def test_a_resumed_registry_loses_a_dropped_login_but_not_that_of_someone_else(site):
    with killed_after("POST", "registrycredentials"):
        site.make(cattle.Registry, "r", server_address="r.example.test", username="ours", password="dropped")
    theirs = {"registryId": site.row("registry")["id"], "publicValue": "theirs", "secretValue": "kept"}
    site.admin.post(site.path("registrycredentials"), theirs)
    site.make(cattle.Registry, "r", server_address="r.example.test")
    site.sim.clock.advance(5)

    assert [each["publicValue"] for each in site.steer.rows("registryCredential")] == ["theirs"]


@pytest.mark.parametrize("scope", [{}, {"environment_id": None}])
def test_a_resumed_catalog_loses_a_dropped_login_but_an_adopted_one_keeps_it(site, scope):
    def stored():
        return site.admin.get(f"/v1-catalog/catalogs/c?projectId={site.id}")["url"]

    args = {"url": "https://git.example.test/c.git", **scope}
    site.make(cattle.Catalog, "c", **args, username="u", password="dropped")  # Never saved.
    assert site.make(cattle.Catalog, "c", **args).refresh().plan() == "same"
    assert stored() == args["url"]

    site.make(cattle.Catalog, "c", **args, username="u", password="kept")
    site.make(cattle.Catalog, "c", **args, provider=Direct.on(site.sim, stack="heir"), adopt=True)
    assert "u:kept@" in stored()


def test_a_resumed_catalog_stack_that_is_now_compose_text_is_made_again(site):
    site.wiki()  # Never saved.
    wiki = site.fail("other files", cattle.Stack, "wiki", docker_compose="mine: {image: one}").up()

    assert [each["name"] for each in site.steer.rows("service", stackId=wiki.id)] == ["mine"]
