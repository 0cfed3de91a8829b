"""Choosing a template, answering it, upgrading, and what ready means."""

import httpx
import pytest

from rancher_components import InputError, cattle
from rancher_sim import Simulator
from rancher_sim.web import Response
from tests.cattle.conftest import NFS, QUICK, Site
from tests.support.direct import Direct, ProviderError

COMPOSE = "web:\n  image: nginx:1\n  environment:\n    COLOUR: ${COLOUR:-grey}\n"


@pytest.mark.parametrize(
    "catalog_id",
    [
        *("library:infra*nfs:5", "library:infra*nfs:0.5.0", "library:infra*nfs", "library/nfs:0.5.0", "library/nfs"),
        " system-catalog://library:infra*nfs:5\n",
    ],
)
def test_every_form_of_id_gives_the_system_stack(site, catalog_id):
    nfs = site.nfs(catalog_id=catalog_id)

    row = site.row("stack", id=nfs.id)
    assert (row["system"], row["externalId"]) == (True, "catalog://library:infra*nfs:5")
    assert (nfs["installed_id"], nfs["version"], nfs["scope"]) == ("library:infra*nfs:5", "0.5.0", "system")
    assert nfs.refresh().plan() == "same"


def test_with_no_version_it_takes_the_best_that_fits_and_stays_there(site):
    assert (
        site.make(cattle.Stack, "best", catalog_id="community:wiki", answers={"ADMIN_PASSWORD": "x" * 8})["version"]
        == "2.0.0"
    )

    wiki = site.wiki("1.0.0").update(catalog_id="community:wiki", answers={"ADMIN_PASSWORD": "another one"})
    assert (wiki["version"], wiki["scope"], wiki.refresh().plan()) == ("1.0.0", "user", "same")


def test_an_older_server_gets_an_older_revision():
    with Simulator(generation=1, version="v1.6.10", timing=QUICK) as sim:
        assert Site(sim).nfs()["version"] == "0.4.0"


@pytest.mark.parametrize(
    ("catalog_id", "message"),
    [
        ("library:infra*nfs:2", r"up to v1.5.99; .* v1.6.30 are: library:infra\*nfs:5 \(0.5.0\).*ignore_version_range"),
        ("library:infra*nfs:v0.5.0", r'no version "v0.5.0"; .* library:infra\*nfs:5'),
        ("library:infra*efs", r"are: none"),
        ("library:nfs:2", r"did you mean `library:infra\*nfs`"),
        ("library/NFS", r"did you mean `library:infra\*nfs`"),
        ("Library:infra*nfs", r"no catalog .* did you mean `library`"),
    ],
)
def test_a_wrong_id_names_the_right_one(site, catalog_id, message):
    with pytest.raises(ProviderError, match=message):
        site.nfs(catalog_id=catalog_id)
    assert site.steer.rows("stack", name="nfs", include_removed=True) == []


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ({}, "either `catalog_id` or `docker_compose`"),
        ({"catalog_id": "nfs"}, "must look like"),
        ({"catalog_id": "library/nfs", "rancher_compose": "a: b"}, "goes with `docker_compose`"),
        ({"docker_compose": "docker-compose.yml"}, "not its name"),
        ({"catalog_id": "library/nfs", "name": "my_nfs"}, "letters, digits and dashes"),
        ({"catalog_id": "library/nfs", "environment_id": "Default"}, "EnvironmentLookup"),
        ({"catalog_id": "library/nfs", "answers": {"A": ["b"]}}, r"`answers\['A'\]` must be text"),
    ],
)
def test_bad_arguments_are_refused_in_the_constructor(args, message):
    with pytest.raises(InputError, match=message):
        cattle.Stack.inputs_from("nfs", {"environment_id": "1a5", **args})


def test_a_stale_index_is_refreshed(site):
    site.admin.post(f"/v1-catalog/catalogs?projectId={site.id}", {"name": "new", "url": "https://git.example.test/n"})

    assert site.make(cattle.Stack, "hello", catalog_id="new:hello:1.1.0")["installed_id"] == "new:hello:1.1.0"


def test_a_provider_alone_waits_for_a_starting_server(sim):
    provider = Direct("cattle", url=sim.url)
    stack = provider.create(
        cattle.Stack, "nfs", environment_id=sim.cattle.default_environment_id, catalog_id="library/nfs", answers=NFS
    )
    assert len(sim.cattle.rows("service", stackId=stack.id)) == 1


def test_only_a_change_of_scope_or_template_replaces(site):
    nfs = site.nfs()
    assert nfs.plan(system=True) == nfs.plan(catalog_id="mirror/nfs:0.6.0") == nfs.plan(name="other") == "update"
    assert nfs.plan(system=False) == nfs.plan(catalog_id="library:infra*ebs") == "replace"
    assert nfs.plan(catalog_id=None, docker_compose=COMPOSE) == "replace"

    wiki = site.wiki(system=True)
    assert (wiki["scope"], wiki.plan(system=None)) == ("system", "replace")


def test_storage_as_a_user_stack_is_never_silent(site, warned):
    nfs = site.nfs(system=False)
    assert "works only in a system stack" in warned[0]
    assert nfs.plan(system=None) == "replace"

    with pytest.raises(ProviderError, match="pass `system=True`"):
        site.make(cattle.Stack, "own", docker_compose="d: {image: d}", rancher_compose="d: {storage_driver: {}}")


def test_an_environment_key_gets_an_error_not_a_user_stack(site):
    limited = Direct.on(site.sim, token=site.steer.api_key(site.id))
    with pytest.raises(ProviderError, match="may not make system stacks"):
        site.nfs(provider=limited)

    # Even if the schema misleads us.
    schema = {"id": "stack", "type": "schema", "resourceFields": {"system": {"create": True}}}
    site.sim.faults.respond(Response.json(schema), path="schemas/stack")
    args = {"catalog_id": "library:infra*nfs", "answers": NFS}
    misplaced = site.fail("made it a user stack", cattle.Stack, "nfs", provider=limited, **args)
    assert misplaced.plan() == "replace"
    misplaced.delete()
    assert site.steer.rows("stack", name="nfs") == []
    assert site.wiki(provider=limited)["scope"] == "user"


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ({"title": "Home"}, "`title` is not a question.*did you mean `TITLE`"),
        ({"ADMIN_PASSWORD": None}, "`ADMIN_PASSWORD` is required"),
        ({"TITLE": ""}, "`TITLE` is required"),
        ({"ADMIN_PASSWORD": "sh0rt"}, "at least 8 characters"),
        ({"PORT": "http"}, "`PORT` must be a whole number"),
        ({"PORT": 70000}, "at most 65535"),
        ({"CACHE_RATIO": "0,5"}, "must be a number"),
        ({"SEARCH": "yes"}, "one of: true, false"),
        ({"THEME": "Dark"}, "one of: light, dark"),
        ({"SLUG": "A b"}, "only of the characters a-z0-9-"),
        ({"OWNER": "<me>"}, "free of the characters <>"),
    ],
)
def test_answers_are_checked_against_the_questions(site, answers, message):
    with pytest.raises(ProviderError, match=message) as raised:
        site.wiki("1", answers)
    assert "sh0rt" not in str(raised.value)
    assert site.writes() == []


def test_a_password_that_the_server_echoes_is_masked(site):
    site.sim.faults.echo(method="POST", path="stacks")
    with pytest.raises(ProviderError, match=r'ADMIN_PASSWORD": ?"\[secret\]') as raised:
        site.wiki()
    assert "horse" not in str(raised.value)


def test_a_dropped_answer_returns_to_its_default(site):
    nfs = site.nfs(answers=NFS | {"ON_REMOVE": "purge", "NFS_VERS": "nfsvers=3", "MOUNT_OPTS": "soft"})
    nfs.update(answers=NFS)

    defaults = {"ON_REMOVE": "retain", "NFS_VERS": "nfsvers=4", "MOUNT_OPTS": "", "RANCHER_DEBUG": "false"}
    assert site.row("stack", id=nfs.id)["environment"] == NFS | defaults


def test_adoption_keeps_undeclared_answers_and_restarts_nothing(site):
    first = site.nfs(answers=NFS | {"MOUNT_OPTS": "soft"})
    site.sim.requests.clear()
    heir = site.nfs(provider=Direct.on(site.sim, stack="heir"), answers={"MOUNT_DIR": "/"}, adopt=True)
    assert heir.id == first.id and "POST upgrade" not in site.writes()

    heir.update(answers={"MOUNT_DIR": "/exports"})
    assert (NFS | {"MOUNT_DIR": "/exports", "MOUNT_OPTS": "soft"}).items() <= site.row("stack", id=first.id)[
        "environment"
    ].items()


@pytest.mark.parametrize(("declared", "running"), [("one", "from-the-ui"), ("two", "two")])
def test_adoption_deploys_compose_text_only_if_the_stack_was_made_from_another(site, declared, running):
    made = site.admin.post(site.path("stacks"), {"name": "web", "dockerCompose": "web:\r\n  image: one\r\n"})
    path = site.path("stacks", made["id"])
    site.await_state(path, "active")
    site.admin.post(f"{path}?action=upgrade", {"dockerCompose": "web: {image: from-the-ui}"})
    site.await_state(path, "upgraded")
    site.admin.post(f"{path}?action=finishupgrade", {})
    site.await_state(path, "active")

    def image():
        return site.row("service", name="web")["launchConfig"]["imageUuid"].removeprefix("docker:")

    web = site.make(cattle.Stack, "web", docker_compose=f"web:\n  image: {declared}\n", adopt=True)
    assert (image(), web.refresh().plan()) == (running, "same")

    for text in ("three", "one"):  # Back to the stored text is a change like any other.
        web.update(docker_compose=f"web:\n  image: {text}\n")
        assert image() == text


def test_a_built_in_stack_can_be_adopted_as_soon_as_its_environment_is_made(site):
    prod = site.make(cattle.Environment, "prod")
    args = {"environment_id": prod.id, "catalog_id": "library/ipsec", "answers": {"MTU": 1400}, "adopt": True}
    ipsec = site.make(cattle.Stack, "ipsec", **args)
    ipsec.delete()

    assert site.row("stack", accountId=prod.id, name="ipsec")["environment"]["MTU"] == "1400"


def test_a_user_stack_is_not_adopted_as_a_system_stack(site):
    site.nfs(system=False)
    with pytest.raises(ProviderError, match="is a user stack, which cannot change"):
        site.nfs(provider=Direct.on(site.sim, stack="heir"), adopt=True)


def test_upgrades_finish_themselves_and_keep_to_the_template_s_path(site):
    wiki = site.wiki("0")
    with pytest.raises(ProviderError, match=r"upgrades only from >=1.1.0, and 1.0.0 is installed"):
        wiki.update(catalog_id="community:wiki:2")
    wiki.update(catalog_id="community:wiki:1").update(catalog_id="community:wiki:2.0.0")

    row = site.row("stack", id=wiki.id)
    assert (row["state"], row["externalId"], wiki["version"]) == ("active", "catalog://community:wiki:2", "2.0.0")


def test_compose_text_upgrades_and_a_dropped_variable_empties(site):
    web = site.make(cattle.Stack, "web", docker_compose=COMPOSE, answers={"COLOUR": "red"})
    assert web.plan(docker_compose="\ufeff" + COMPOSE.replace("\n", "\r\n")) == "same"
    web.update(docker_compose=COMPOSE.replace("nginx:1", "nginx:2"), answers=None)

    launch = site.row("service", stackId=web.id)["launchConfig"]
    assert (launch["imageUuid"], launch["environment"]) == ("docker:nginx:2", {"COLOUR": "grey"})
    assert web.refresh().plan() == "same"


def test_an_upgrade_that_hangs_is_rolled_back(site):
    wiki = site.wiki("0")
    site.steer.hang_next_upgrade("No such image")
    with pytest.raises(ProviderError, match=r"No such image.*was rolled back"):
        wiki.update(catalog_id="community:wiki:1", timeout=1)

    row = site.row("stack", id=wiki.id)
    assert (row["state"], row["externalId"]) == ("active", "catalog://community:wiki:0")
    assert {each["state"] for each in site.steer.rows("service", stackId=wiki.id)} == {"active"}


def test_an_upgrade_whose_containers_crash_is_rolled_back(site):
    nfs = site.nfs()
    site.sim.faults.before(lambda _: site.steer.crash_containers("nfs"), path="action=upgrade")
    with pytest.raises(ProviderError, match=r"containers of nfs-driver to run.*was rolled back"):
        nfs.update(answers=NFS | {"NFS_SERVER": "wrong.example.test"}, timeout=1)

    assert site.row("stack", id=nfs.id)["environment"]["NFS_SERVER"] == NFS["NFS_SERVER"]


@pytest.mark.parametrize("state", ["upgrading", "upgraded", "canceled-upgrade"])
def test_a_stack_found_mid_upgrade_is_recovered(site, warned, state):
    web = site.make(cattle.Stack, "web", docker_compose=COMPOSE)
    path = site.path("stacks", web.id)
    if state != "upgraded":
        site.steer.hang_next_upgrade()
    site.admin.post(f"{path}?action=upgrade", {"dockerCompose": "web:\n  image: other\n"})
    if state == "canceled-upgrade":
        site.admin.post(f"{path}?action=cancelupgrade")
    site.await_state(path, state)

    assert web.refresh().update().refresh().plan() == "same"
    assert site.row("service", stackId=web.id)["launchConfig"]["imageUuid"] == "docker:nginx:1"
    assert "middle of an upgrade" in warned[0]


def test_a_failed_create_gives_the_reason_and_the_next_run_replaces_it(site):
    site.steer.fail_next_create("Bad image name")
    args = {"catalog_id": "library:infra*nfs", "answers": NFS}
    nfs = site.fail("could not create it: Bad image name", cattle.Stack, "nfs", **args)
    failed = site.row("stack", name="nfs")["id"]
    assert (nfs.id, nfs.plan()) == (failed, "replace")
    assert nfs.up().id == site.row("stack", name="nfs")["id"] != failed


def test_a_stack_found_in_error_is_left_to_its_owner(site):
    site.steer.fail_next_create()
    failed = site.admin.post(site.path("stacks"), {"name": "nfs", "dockerCompose": COMPOSE})
    site.await_state(site.path("stacks", failed["id"]), "error")

    with pytest.raises(ProviderError, match="adopt=True"):
        site.nfs()
    with pytest.raises(ProviderError, match="has failed, and can only be removed"):
        site.nfs(adopt=True)
    assert site.row("stack", name="nfs")["id"] == failed["id"]


def test_a_stack_that_fails_after_it_was_saved_is_replaced(site):
    web = site.make(cattle.Stack, "web", docker_compose=COMPOSE)
    failed = httpx.get(site.sim.url + site.path("stacks", web.id)).json() | {"state": "error"}
    site.sim.faults.respond(Response.json(failed), path=web.id)

    assert web.refresh().plan() == "replace"


def test_crashing_storage_is_not_ready_though_rancher_calls_it_healthy(site):
    site.steer.crash_containers("nfs")
    with pytest.raises(ProviderError, match=r"nfs-nfs-driver-1 is stopped"):
        site.nfs(timeout=1)
    first = site.row("stack", name="nfs")
    assert first["healthState"] == "healthy"

    site.steer.heal_containers("nfs")
    assert site.nfs().id == first["id"]


def test_it_need_not_wait_or_start(site):
    site.steer.crash_containers("web")
    site.make(cattle.Stack, "web", docker_compose=COMPOSE, wait=False)
    idle = site.make(cattle.Stack, "idle", docker_compose=COMPOSE, start=False)

    assert site.row("service", stackId=idle.id)["state"] == "inactive"


def test_with_no_hosts_it_says_so_and_returns(site, warned):
    site.steer.no_hosts()
    nfs, wiki = site.nfs(), site.wiki()

    assert (nfs["state"], wiki["state"]) == ("active", "activating")
    assert site.row("storageDriver")["state"] == "active"
    assert [text for text in warned if "no active host" in text] == warned != []
    nfs.update(answers=NFS | {"MOUNT_DIR": "/other"})
    with pytest.raises(ProviderError, match="still waits for its first host"):
        wiki.update(catalog_id="community:wiki:1")


def test_stopped_storage_is_not_ready(site):
    path = site.path("stacks", site.nfs().id)
    site.admin.post(f"{path}?action=deactivateservices")
    site.sim.clock.advance(5)

    with pytest.raises(ProviderError, match="nfs-driver to be started in Rancher"):
        site.nfs(provider=Direct.on(site.sim, stack="heir"), adopt=True, timeout=1)


def test_a_resumed_create_forgets_the_answers_dropped_since(site):
    unsaved = site.nfs(answers=NFS | {"MOUNT_OPTS": "typo", "ON_REMOVE": "purge"})
    nfs = site.nfs()

    assert (nfs.id, nfs.plan()) == (unsaved.id, "same")
    assert {"MOUNT_OPTS": "", "ON_REMOVE": "retain"}.items() <= site.row("stack", id=nfs.id)["environment"].items()


def test_an_attempt_that_never_became_active_is_resumed_or_else_made_again(site):
    site.steer.no_hosts()
    unsaved = site.make(cattle.Stack, "web", docker_compose=COMPOSE)
    assert site.make(cattle.Stack, "web", docker_compose=COMPOSE).id == unsaved.id

    corrected = site.fail("other files", cattle.Stack, "web", docker_compose=COMPOSE.replace("nginx:1", "nginx:2"))
    assert (corrected.id, corrected.plan()) == (unsaved.id, "replace")
    corrected.up()
    assert site.row("stack", name="web")["id"] == corrected.id != unsaved.id
