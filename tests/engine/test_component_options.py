"""What a component's options and aliases do, under the real engine."""

import pytest

from tests.support.admin import Admin

PRELUDE = """
    from rancher_components import cattle

    def options(**more):
        given = dict(p.options)
        if "aliases" in given:
            given["aliases"] = [pulumi.Alias(**alias) for alias in given["aliases"]]
        return pulumi.ResourceOptions(**given, **more)
"""

TEAM = """
    provider = rancher.Provider("sim", **p.connection)
    rancher.Team(p.called, cluster_id="local", namespaces=["shop"], **p.arguments, opts=options(provider=provider))
"""

NFS = """
    provider = cattle.Bootstrap("admin", url=p.url).provider
    cattle.NfsStorage("nfs", environment_ids=[p.environment], **p.arguments, opts=options(provider=provider))
"""

BOOTSTRAP = """
    parent = pulumi.ComponentResource("tests:index:Site", "site") if p.nested else None
    module = cattle if p.generation == 1 else rancher
    admin = module.Bootstrap(p.called, **p.server, **p.arguments, opts=options(parent=parent))
    on_it = pulumi.ResourceOptions(provider=admin.provider)
    if p.generation == 1:
        cattle.Environment("web", opts=on_it)
    else:
        rancher.Project("web", cluster_id="local", opts=on_it)
    pulumi.export("password", admin.password)
"""


@pytest.fixture
def team(new_stack, rancher_sim):
    connection = {"url": rancher_sim.url, "ca_certs": rancher_sim.ca_certs, "token": rancher_sim.admin_token()}
    return new_stack(PRELUDE + TEAM, connection=connection, called="shop", arguments={}, options={})


@pytest.fixture(params=[1, 2], ids=["1.6", "2"])
def bootstrap(request, new_stack):
    sim = request.getfixturevalue("cattle_sim" if request.param == 1 else "rancher_sim")
    server = {"url": sim.url, "ca_certs": sim.ca_certs, "initial_password": sim.initial_password}
    params = {"generation": request.param, "called": "admin", "nested": False, "arguments": {}, "options": {}}
    return new_stack(PRELUDE + BOOTSTRAP, server=server, **params)


def test_a_retained_team_outlives_destroy(team, rancher_sim):
    team.set(options={"retain_on_delete": True})
    team.up()
    team.destroy()

    assert rancher_sim.rancher.get("namespaces", "shop")
    assert "shop" in [each["name"] for each in Admin.of(rancher_sim).list("/v3/projects")]


def test_a_team_ignores_only_the_paths_that_are_named(team, rancher_sim):
    first = {"description": "first", "labels": {"kept": "1", "edited": "1"}}
    team.set(arguments=first, options={"ignore_changes": ["description", "labels.kept"]})
    team.up()
    team.set(arguments={"description": "second", "labels": {"kept": "2", "edited": "2"}})
    team.up()

    (project,) = [each for each in Admin.of(rancher_sim).list("/v3/projects") if each["name"] == "shop"]
    assert project["description"] == "first"
    for labels in (project["labels"], rancher_sim.rancher.get("namespaces", "shop")["metadata"]["labels"]):
        assert (labels["kept"], labels["edited"]) == ("1", "2")


def test_a_team_replaces_only_what_takes_the_argument(team):
    team.set(arguments={"description": "first"}, options={"replace_on_changes": ["description"]})
    team.up()
    team.set(arguments={"description": "second"})

    assert team.preview().changes["Project:shop"] == "replace"


def test_a_renamed_team_keeps_its_objects_and_their_names(team, rancher_sim):
    def identities():
        projects = {each["name"]: each["id"] for each in Admin.of(rancher_sim).list("/v3/projects")}
        return projects, rancher_sim.rancher.get("namespaces", "shop")["metadata"]["uid"]

    team.up()
    before = identities()
    team.set(called="store", options={"aliases": [{"name": "shop"}]})
    rancher_sim.faults.echo(method="PUT", path="/v3/projects")  # The first try stops before it reaches the namespace.
    team.up(fails=True)
    team.up()
    assert identities() == before

    team.set(options={})
    assert team.preview().changes == {}


def test_an_imported_team_owns_its_project_and_namespaces(team, rancher_sim):
    team.set(options={"retain_on_delete": True})
    team.up()
    project_id = team.resources()["Project:shop"]["id"]
    team.destroy()

    team.set(called="store", arguments={"name": "shop"}, options={"import_": project_id})
    team.up()
    assert team.resources()["Project:store"]["id"] == project_id
    team.set(options={})
    assert team.preview().changes == {}

    team.destroy()
    assert rancher_sim.rancher.get("namespaces", "shop") is None
    assert project_id not in [each["id"] for each in Admin.of(rancher_sim).list("/v3/projects")]


def test_a_path_that_leads_nowhere_is_refused(team):
    team.set(options={"ignore_changes": ["namespaces"]})

    output = team.preview(fails=True).output

    assert 'Team "shop": `ignore_changes` cannot be applied to `namespaces`; take it out, or choose from:' in output
    assert "Traceback" not in output


def test_an_ignored_argument_reaches_into_the_secret_answers(new_stack, cattle_sim):
    params = {"url": cattle_sim.url, "environment": cattle_sim.cattle.default_environment_id}
    stack = new_stack(PRELUDE + NFS, **params, options={"ignore_changes": ["server"]})
    stack.set(arguments={"server": "first.example.test", "mount_dir": "/first"})
    stack.up()
    stack.set(arguments={"server": "second.example.test", "mount_dir": "/second"})
    stack.up()

    (nfs,) = cattle_sim.cattle.rows("stack", name="nfs")
    assert (nfs["environment"]["NFS_SERVER"], nfs["environment"]["MOUNT_DIR"]) == ("first.example.test", "/second")


def test_one_answer_replaces_the_nfs_stack_and_another_does_not(new_stack, cattle_sim):
    params = {"url": cattle_sim.url, "environment": cattle_sim.cattle.default_environment_id}
    stack = new_stack(PRELUDE + NFS, **params, options={"replace_on_changes": ["server"]})
    stack.set(arguments={"server": "first.example.test"})
    stack.up()

    stack.set(arguments={"server": "first.example.test", "mount_dir": "/second"})
    assert list(stack.preview().changes.values()) == ["update"]
    stack.set(arguments={"server": "second.example.test"})
    assert list(stack.preview().changes.values()) == ["replace"]


def test_a_retained_bootstrap_still_revokes_its_token(new_stack, rancher_sim):
    server = {
        "url": rancher_sim.url,
        "ca_certs": rancher_sim.ca_certs,
        "initial_password": rancher_sim.initial_password,
    }
    params = {"generation": 2, "called": "admin", "nested": False, "arguments": {}}
    stack = new_stack(PRELUDE + BOOTSTRAP, server=server, **params, options={"retain_on_delete": True})
    stack.up()
    assert rancher_sim.rancher.tokens()

    stack.destroy()

    assert rancher_sim.rancher.tokens() == []


def test_an_ignored_password_stays_the_one_that_is_reported(bootstrap):
    bootstrap.set(arguments={"password": "the-first-password"}, options={"ignore_changes": ["password"]})
    bootstrap.up()
    bootstrap.set(arguments={"password": "the-second-password"})

    assert bootstrap.up().changes == {}
    assert bootstrap.outputs() == {"password": "the-first-password"}


def test_a_new_name_and_parent_replace_nothing(bootstrap):
    bootstrap.up()
    before = bootstrap.outputs()
    bootstrap.set(called="root", nested=True, options={"aliases": [{"name": "admin", "parent": None}]})

    assert bootstrap.preview().changes == bootstrap.up().changes == {"Site:site": "create"}
    assert bootstrap.outputs() == before
