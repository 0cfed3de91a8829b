"""What is taken from a Rancher 1.6, and what is left out and why."""

import pytest

from rancher_sim import Simulator, Timing
from tests.adopt.estate_cattle import as_terraform_would, fill
from tests.adopt.states import block, state
from tests.sim.cattle.wire import WEB, Wire


@pytest.fixture
def sim():
    with Simulator(generation=1, timing=Timing.instant()) as simulator:
        yield simulator


@pytest.fixture
def prod(sim):
    with Wire.to(sim) as api:
        yield api.scoped(fill(sim))


def test_an_open_server_needs_no_key(sim, prod, adopt):
    sim.page_size = 2
    done = adopt(None, "--url", f"{sim.url}/v2-beta")
    assert "It takes over: 2 Catalogs, 2 Environments, 4 Stacks." in done.out
    assert "cattle:token" not in done.out
    assert "catalogs: global/community, global/library" in done.out and "prod/ipsec" in done.out
    assert "stack prod/clicked-together: it was made with no compose file" in done.out
    assert 'answers={"NFS_SERVER": "files.example.test", "MOUNT_DIR": "/"}' in done.flat
    assert "depends_on=[prod_private_catalog])" in done.flat
    assert 'url="https://git.example.test/private.git", username=config.require_secret(' in done.flat


def test_compose_text_is_written_down_only_if_all_of_it_is_plain(sim, prod, adopt):
    for name, extra in (("inline", "  environment:\n    DB: hunter2\n"), ("comment", "# hunter2\n")):
        prod.create("stacks", name=name, dockerCompose=WEB + extra, environment={"TAG": "1", "EXTRA": "hunter2"})
    done = adopt(sim)
    assert f'docker_compose="""\\\n{WEB}""",\n    answers={{"TAG": "1.27"}},' in done.program
    assert 'docker_compose=config.require_secret("prod_inline_docker-compose")' in done.flat
    assert "# The text the stack was made with" in done.program
    assert "hunter2" not in done.program + done.out


def test_what_is_unsettled_is_left_out(sim, prod, adopt):
    sim.cattle.fail_next_create("no such image")
    prod.create("stacks", name="failed", **prod.catalog_stack("private:hello:0", {}))
    prod.create("stacks", name="lost", externalId="catalog://gone:thing:1", dockerCompose=WEB)
    sim.cattle.crash_containers("nfs")
    api = prod.scoped("")
    assert api.act(api.create("projects", name="asleep"), "deactivate").is_success
    twin = api.create("projects", name="PROD")
    api.settle()

    done = adopt(sim, "--borrow")
    for expected in (
        "stack prod/failed: it is error",
        "stack prod/lost: gone:thing:1 is no longer in a catalog",
        "stack prod/nfs: it is not ready",
        "environment asleep and all that is in it: it is inactive",
        "environment prod: it has a namesake",
        twin["id"],
    ):
        assert expected in done.out
    assert f'Stack("prod-wiki", environment_id="{prod.environment_id}"' in done.flat


def test_a_closed_server_asks_for_a_key(sim, adopt):
    sim.cattle.set_admin_password("admin-password")
    assert "needs an API key; set RANCHER_TOKEN_KEY" in adopt(None, "--url", sim.url, fails=True).err


def test_an_answer_without_a_question_is_kept_if_the_template_uses_it(sim, prod, adopt):
    body = prod.catalog_stack("private:hello:0", {})
    prod.create("stacks", name="loud", **body | {"environment": {"LOG_LEVEL": "debug", "LEFT_OVER": "1"}})
    done = adopt(sim)
    assert 'catalog_id="private:hello:0", answers={"LOG_LEVEL": ' in done.flat
    assert "LEFT_OVER" not in done.program


def test_with_no_state_what_rancher_never_shows_is_listed(sim, prod, adopt):
    as_terraform_would(sim, prod.environment_id)
    assert prod.scoped("").put(prod.scoped("").get("settings/ui.pl"), value="Example Shop").is_success
    done = adopt(sim)
    assert "1 Setting, 2 Catalogs, 2 Environments, 1 Host, 1 Registry, 4 Stacks, 1 Volume." in done.out
    assert "certificate prod/shop: Rancher never shows its key" in done.out and "secret prod/db: " in done.out
    assert 'labels={"tier": "web"}' in done.flat and "driver_stack_id=prod_nfs_stack.id" in done.flat


def test_the_state_of_another_server_takes_nothing_by_its_ids(sim, prod, adopt):
    other = state(block("rancher_environment.qa", {"id": prod.environment_id, "name": "qa"}))
    done = adopt(sim, "--terraform-state", "-", stdin=other)
    assert 'rancher_environment.qa: its id is that of "prod" here' in done.out and done.removed == []
