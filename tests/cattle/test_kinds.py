"""What the contract suite does not show about the smaller kinds."""

import base64
import json
import shlex
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qsl

import pytest

from rancher_components import InputError, cattle
from tests.cattle.conftest import Site
from tests.cattle.pem import certificate
from tests.support.direct import Direct, ProviderError

REPOSITORY = "https://git.example.test/catalog.git"


def roles(site, environment):
    return {each["externalId"]: each["role"] for each in site.steer.rows("projectMember", projectId=environment.id)}


def test_members_are_merged_with_those_of_others(site):
    one, two = site.steer.add_user("one"), site.steer.add_user("two")
    prod = site.make(cattle.Environment, "prod", members={one: "Member", f"rancher_id:{two}": "readonly"})
    assert roles(site, prod) == {"1a1": "owner", one: "member", two: "readonly"}

    prod.update(members={two: "owner"})
    assert roles(site, prod) == {"1a1": "owner", two: "owner"}
    assert prod.refresh().plan() == prod.plan(template="cattle") == "same"
    with pytest.raises(ProviderError, match="no owner"):
        prod.update(members={"1a1": "member"})


@pytest.mark.parametrize(
    ("args", "message"),
    [({"members": {"1a99": "owner"}}, "whom Rancher does not know"), ({"template": "Catle"}, "did you mean `Cattle`")],
)
def test_a_refused_environment_leaves_nothing_that_destroy_would_miss(site, args, message):
    failed = site.fail(message, cattle.Environment, "prod", **args)
    assert bool(failed.id) == ("members" in args)
    if failed.id:
        failed.delete()
    assert site.steer.rows("project", name="prod") == []


def test_a_removed_environment_is_proof_but_a_403_is_not(site):
    user = site.steer.add_user("user")
    prod = site.make(cattle.Environment, "prod", members={user: "member"})
    as_user = Direct.on(site.sim, token=site.steer.api_key(user))
    theirs = site.make(cattle.Secret, "theirs", environment_id=prod.id, value="text", provider=as_user)
    ours = site.make(cattle.Secret, "ours", environment_id=prod.id, value="text")

    prod.update(members=None)
    with pytest.raises(ProviderError, match="gone or closed to this API key"):
        theirs.refresh()

    site.admin.post(f"/v2-beta/projects/{prod.id}?action=deactivate")
    site.await_state(f"/v2-beta/projects/{prod.id}", "inactive")
    with pytest.raises(ProviderError, match="is deactivated"):
        ours.refresh()

    prod.delete()
    assert ours.refresh() is None
    ours.delete()
    with pytest.raises(ProviderError, match=rf"no environment .* {site.id} \(Default\)"):
        site.make(cattle.Secret, "late", environment_id=prod.id, value="text")


def test_an_owner_who_is_no_admin_can_manage_an_environment(site):
    as_user = Direct.on(site.sim, token=site.steer.api_key(site.steer.add_user("user")))
    own = as_user.create(cattle.Environment, "own")
    made = [
        site.nfs(environment_id=own.id, provider=as_user),
        site.make(cattle.Catalog, "mine", environment_id=own.id, url=REPOSITORY, provider=as_user).update(branch="b"),
    ]
    for each in (*made, own):
        each.delete()
    assert site.steer.rows("project", name="own") == []


def test_an_id_that_a_reinstalled_server_reused_is_not_ours(site):
    ours = site.make(cattle.Environment, "prod")
    site.sim.reinstall()
    theirs = Site(site.sim).admin.post("/v2-beta/projects", {"name": "theirs"})
    assert theirs["id"] == ours.id

    assert ours.refresh() is None
    ours.delete()
    assert len(site.sim.cattle.rows("project", name="theirs")) == 1


def test_the_host_command_keeps_labels_as_text(site):
    labels = {"team": "a&b=c", "note": "it's $(here)"}
    token = site.make(cattle.RegistrationToken, "join", host_labels=labels, agent_ip="10.0.0.7")

    words = shlex.split(token["command"])
    assert words[:6] == ["sudo", "docker", "run", "-e", "CATTLE_AGENT_IP=10.0.0.7", "-e"]
    assert dict(parse_qsl(words[6].removeprefix("CATTLE_HOST_LABELS="))) == labels
    assert words[-1] == token["registration_url"]
    assert "CATTLE_HOST_LABELS" not in token.update(host_labels=None)["command"]


def test_an_adopted_host_that_registers_late_gets_its_labels(site):
    def register(request):
        if "hostname" not in request.query:  # The list for the status line, which ends an attempt.
            hook.cancel()
            site.steer.add_host(site.id, "late")

    hook = site.sim.faults.after(register, method="GET", path="/hosts", times=None)
    site.make(cattle.Host, "late", labels={"tier": "db"}, adopt=True)

    assert site.row("host", hostname="late")["labels"]["tier"] == "db"


def test_a_host_is_waited_for_and_outlives_its_labels(site):
    with pytest.raises(ProviderError, match=r'"late" to register \(the hosts are: host-1\)'):
        site.make(cattle.Host, "late", timeout=1)
    site.steer.add_host(site.id, "late", {"theirs": "kept"})
    before = site.row("host", hostname="late")["labels"]

    host = site.make(cattle.Host, "late", labels={"tier": "db"})
    assert site.row("host", id=host.id)["labels"] == before | {"tier": "db"}
    host.delete()
    assert site.row("host", id=host.id)["labels"] == before

    site.make(cattle.Host, "late", remove_on_destroy=True).delete()
    assert site.steer.rows("host", hostname="late") == []


def test_a_registry_s_login_is_added_changed_and_dropped(site):
    registry = site.make(cattle.Registry, "quay", server_address="Quay.example.test")
    registry.update(username="robot", password="first").update(password="second")
    login = site.row("registryCredential", registryId=registry.id)
    assert (login["publicValue"], login["secretValue"], login["state"]) == ("robot", "second", "active")
    assert registry.refresh().plan(server_address="quay.example.test") == "same"

    registry.update(username=None, password=None)
    site.sim.clock.advance(5)
    assert site.steer.rows("registryCredential") == []


def test_a_certificate_in_use_says_so(site):
    pem = {name: text.replace("\n", "\r\n") for name, text in certificate("web.example.test").items()}
    web = site.make(cattle.Certificate, "web", **pem)
    assert (web["common_name"], web.refresh().plan()) == ("web.example.test", "same")
    assert site.make(cattle.CertificateLookup, "WEB")["subject_alternative_names"] == ["web.example.test"]
    site.make(cattle.Stack, "lb", docker_compose="lb: {image: lb}", rancher_compose="lb: {lb_config: {certs: [web]}}")

    with pytest.raises(ProviderError, match=r"load balancer still uses it.*lb"):
        web.delete()


def test_a_secret_left_by_a_killed_run_is_kept_if_it_fits_and_else_replaced_in_the_open(site):
    unsaved = site.make(cattle.Secret, "key", value="earlier")
    for _ in range(2):
        resumed = site.make(cattle.Secret, "key", value="earlier")
        assert (resumed.id, resumed.refresh().plan()) == (unsaved.id, "same")
    assert "+" not in resumed.outputs["__state"]["mark"]  # The fingerprint.

    other = site.fail("may have another `value`", cattle.Secret, "key", value="später")
    assert (site.row("secret")["id"], other.plan()) == (unsaved.id, "replace")
    other.up()
    assert base64.b64decode(site.row("secret")["value"]).decode() == "später"


def test_a_setting_of_someone_else_needs_adopt_and_is_left(site):
    site.admin.put("/v2-beta/settings/telemetry.opt", {"value": "in"})
    with pytest.raises(ProviderError, match="adopt=True"):
        site.make(cattle.Setting, "telemetry.opt", value="out")

    site.make(cattle.Setting, "telemetry.opt", value="out", adopt=True).delete()
    assert site.steer.setting("telemetry.opt") == "out"
    assert "pulumi" not in str(site.admin.list("/v2-beta/settings"))


def test_global_catalogs_made_at_once_keep_each_other_and_the_built_in_ones(site):
    before = json.loads(site.steer.setting("catalog.url"))
    with ThreadPoolExecutor() as pool:
        made = list(pool.map(lambda name: site.provider.create(cattle.Catalog, name, url=REPOSITORY), "abcd"))
        assert json.loads(site.steer.setting("catalog.url"))["catalogs"].keys() == {*before["catalogs"], *"abcd"}
        list(pool.map(lambda each: each.delete(), made))

    assert json.loads(site.steer.setting("catalog.url")) == before


def test_the_older_form_of_the_catalog_setting_is_kept(site):
    site.admin.put("/v2-beta/settings/catalog.url", {"value": "old=https://git.example.test/old.git"})
    site.provider.create(cattle.Catalog, "new", url=REPOSITORY)

    old = {"url": "https://git.example.test/old.git", "branch": "master"}
    assert json.loads(site.steer.setting("catalog.url"))["catalogs"]["old"] == old


@pytest.mark.parametrize("is_global", [True, False])
def test_a_catalog_that_will_not_clone_can_be_destroyed_and_its_password_masked(site, is_global):
    args = {
        "url": REPOSITORY,
        "username": "me",
        "password": "p@ss/word",
        **({"environment_id": None} if is_global else {}),
    }
    address = REPOSITORY.replace("://", "://me:p%40ss%2Fword@")
    site.steer.break_repository(address)
    site.fail(r"could not clone it.*//\[secret\]@", cattle.Catalog, "private", **args).delete()
    site.sim.clock.advance(5)
    assert site.admin.get(f"/v1-catalog/catalogs/private?projectId={site.id}") is None

    site.make(cattle.Catalog, "public", url=REPOSITORY)
    site.steer.mend_repository(address)
    private = site.make(cattle.Catalog, "private", **args).refresh()
    assert (private["url"], private.plan()) == (REPOSITORY, "same")


def test_an_environment_s_catalog_cannot_take_a_global_name(site):
    with pytest.raises(ProviderError, match='global catalog "library" already'):
        site.make(cattle.Catalog, "library", url=REPOSITORY, adopt=True)


def test_lookups_find_by_name_and_delete_nothing(site):
    ipsec = site.make(cattle.StackLookup, "ipsec")
    assert (ipsec["scope"], ipsec["installed_id"]) == ("system", "library:infra*ipsec:18")
    default, version = (
        site.make(cattle.EnvironmentLookup, "default"),
        site.make(cattle.SettingLookup, "rancher.server.version"),
    )
    assert (default.id, version["value"]) == (site.id, "v1.6.30")

    for lookup in (ipsec, default, version):
        assert lookup.refresh().plan() == "same"
        lookup.delete()
    assert site.writes() == []
    with pytest.raises(ProviderError, match=r"did you mean `ui\.pl`"):
        site.make(cattle.SettingLookup, "ui-pl")


def test_an_ambiguous_name_lists_the_ids(site):
    twin = site.admin.post("/v2-beta/projects", {"name": "Default"})
    site.await_state(f"/v2-beta/projects/{twin['id']}", "active")
    with pytest.raises(ProviderError, match=rf"Several match.*{twin['id']}"):
        site.make(cattle.EnvironmentLookup, "Default")


def test_a_catalog_s_login_is_compared_like_any_other_field(site):
    args = {"url": REPOSITORY, "username": "me@work", "password": "p@ss:w/rd%41"}
    site.make(cattle.Catalog, "private", **args)
    site.sim.requests.clear()
    heir = site.make(cattle.Catalog, "private", Direct.on(site.sim, stack="heir"), **args, adopt=True)
    assert "PUT /v1-catalog/catalogs/private" not in site.writes()
    assert heir.refresh().plan() == "same"

    path = f"/v1-catalog/catalogs/private?projectId={site.id}"
    declared = site.admin.get(path)
    for login in ("me%40work:other@", ""):
        site.admin.put(path, declared | {"url": REPOSITORY.replace("://", f"://{login}")})
        heir.refresh().update()
        assert site.admin.get(path)["url"] == declared["url"]


@pytest.mark.parametrize(
    ("resource", "args", "message"),
    [
        (cattle.Setting, {"name": "api.security.enabled", "value": True}, "would switch access control off"),
        (cattle.Catalog, {"url": "https://me:word@git.example.test/c"}, "pass them as `username` and `password`"),
        (cattle.Environment, {"members": {"someone": "owner"}}, "an account's id"),
        (cattle.Registry, {"server_address": "https://quay.example.test"}, "no scheme or path"),
        (cattle.Registry, {"server_address": "quay.example.test", "username": "robot"}, "go together"),
        (cattle.Certificate, certificate("a.example.test") | {"key": "tls.key"}, "not a file name"),
        (cattle.Volume, {}, "either `driver_stack_id` or `driver`"),
        (cattle.Volume, {"driver": "d", "driver_options": {"onRemove": "purge"}}, "pass `on_remove=`"),
    ],
)
def test_bad_arguments_are_refused_in_the_constructor(resource, args, message):
    here = {"environment_id": "1a5"} if "environment_id" in resource.arguments else {}
    with pytest.raises(InputError, match=message):
        resource.inputs_from("name", here | args)
