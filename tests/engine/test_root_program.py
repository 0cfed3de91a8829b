"""The program that is deployed from stack config alone."""

import re
import shutil

import pytest

from tests.support.pulumi_cli import ROOT

MARKER = "marker-in-structured-config"


@pytest.fixture
def stack(new_stack):
    return new_stack(ROOT)


def own_changes(run):
    """Newer engines update their default provider on any change of config."""
    return {name: step for name, step in run.changes.items() if name != "Provider:default"}


def test_rancher_2(stack, rancher_sim):
    sim = rancher_sim
    stack.configure(
        {
            "url": sim.url,
            "ca_certs": sim.ca_certs,
            "projects.web.namespaces[0]": "shop",
            "catalogs.charts.url": "https://charts.example.test",
            "apps[0].name": "hello",
            "apps[0].catalog": "charts",
            "apps[0].chart": "hello",
            "apps[0].namespace": "shop",
            "apps[0].values.replicas": 2,
        },
        secrets={"initial_password": sim.initial_password, "apps[0].values.password": MARKER},
    )
    output = stack.up("--diff").output
    (release,) = sim.rancher.releases("shop", "hello")
    assert (release["config"]["replicas"], release["config"]["password"]) == (2, MARKER)
    project_id = sim.rancher.get("namespaces", "shop")["metadata"]["annotations"]["field.cattle.io/projectId"]
    assert stack.outputs() == {
        "url": sim.url,
        "password": sim.rancher.password(),
        "projects": {"web": project_id},
        "apps": {"hello": "2.0.0"},
    }
    assert MARKER not in output + stack.state_text()
    stack.preview("--expect-no-changes")


def test_a_token_means_no_bootstrap(stack, rancher_sim):
    config = {"url": rancher_sim.url, "insecure": "true", "projects.web.description": "Web"}
    stack.configure(config, secrets={"token": rancher_sim.admin_token()})
    assert not stack.up().steps.keys() & {"AdminSetup:admin", "AdminToken:admin"}
    assert stack.outputs()["projects"].keys() == {"web"}
    assert rancher_sim.rancher.password() == rancher_sim.initial_password


def test_rancher_1(stack, cattle_sim):
    nfs = {"catalog_id": "library:infra*nfs", "answers.NFS_SERVER": "nfs.example.test", "answers.MOUNT_DIR": "/"}
    stack.configure({"url": cattle_sim.url, **{f"stacks.nfs.{key}": value for key, value in nfs.items()}})
    stack.up()
    (made,) = cattle_sim.cattle.rows("stack", name="nfs")
    assert (made["system"], made["accountId"]) == (True, cattle_sim.cattle.default_environment_id)
    assert cattle_sim.cattle.security_history == ["open", "closed"]


@pytest.mark.parametrize("generation", [1, 2])
def test_a_token_comes_and_goes_and_the_password_stays(stack, request, generation):
    sim = request.getfixturevalue("cattle_sim" if generation == 1 else "rancher_sim")
    section = "environments" if generation == 1 else "projects"
    stack.configure({"url": sim.url, "insecure": "true", f"{section}.web.description": "Web"})
    if generation == 2:
        stack.configure(secrets={"initial_password": sim.initial_password})
    stack.up()
    before = stack.outputs()
    key = dict(zip(("access_key", "secret_key"), sim.admin_token().split(":"), strict=True))
    credential = "AdminKey:admin" if generation == 1 else "AdminToken:admin"

    stack.run("config", "rm-all", "initial_password")
    stack.configure(secrets=key)
    assert own_changes(stack.up()) == {"Provider:admin": "update", "AdminSetup:admin": "delete", credential: "delete"}
    assert stack.outputs()["generated_password"] == before["password"]

    stack.run("config", "rm-all", *key)
    assert "replace" not in stack.preview().changes.values()
    assert own_changes(stack.up()) == {"Provider:admin": "update", "AdminSetup:admin": "create", credential: "create"}
    assert stack.outputs() == before


def test_the_password_survives_a_change_of_generation(stack, rancher_sim, cattle_sim):
    stack.configure({"url": cattle_sim.url, "insecure": "true", "generation": 1})
    stack.up()
    password = stack.outputs()["password"]

    stack.configure({"url": rancher_sim.url, "generation": 2}, secrets={"token": rancher_sim.admin_token()})
    stack.up()

    assert stack.outputs()["generated_password"] == password


def test_what_is_inside_a_declared_environment_waits_for_it_by_any_name(stack, cattle_sim):
    compose = "web: {image: nginx}"
    config = {"environments.main.name": "Prod", "stacks.web.environment": "prod", "stacks.web.docker_compose": compose}
    stack.configure({"url": cattle_sim.url, "insecure": "true", **config})
    stack.up()

    state = stack.resources()
    assert state["Environment:main"]["urn"] in state["EnvironmentLookup:prod"]["dependencies"]
    assert state["Stack:web"]["inputs"]["environment_id"] == state["Environment:main"]["id"]


@pytest.mark.parametrize(
    ("typed", "where"),
    [("apps: {db: {values: {tag: 12.10}}}", "apps.db.values.tag"), ("password: 00123456789012", "password")],
)
def test_a_number_that_yaml_would_change_is_refused(stack, rancher_sim, typed, where):
    with (stack.directory / "Pulumi.test.yaml").open("a") as file:
        file.write(f"config:\n  rancher:url: {rancher_sim.url}\n  rancher:{typed}\n")

    output = stack.up(fails=True).output

    assert f"`{where}` holds a number that would not arrive as typed" in output
    assert rancher_sim.requests == []


ESTATE = """
config:
  rancher:url: {url}
  rancher:insecure: true
  rancher:role_bindings:
    deployer: {{user: deployer{n}, project: web{n}, role: reader{n}}}
  rancher:apps:
    hello: {{catalog: charts{n}, chart: hello, namespace: blog{n}, values: {{greeting: readable-value}}}}
    db: {{catalog: charts{n}, chart: hello, namespace: shop}}
  rancher:teams:
    data{n}: {{cluster: edge{n}, namespaces: [lake], members: {{lead: {{user: deployer{n}}}}}, aliases: {data}}}
  rancher:namespaces:
    blog{n}: {{project: web{n}, aliases: {blog}}}
  rancher:catalogs:
    charts{n}: {{cluster: edge{n}, url: "https://charts.example.test", aliases: {charts}}}
  rancher:projects:
    web{n}: {{cluster: edge{n}, namespaces: [shop], aliases: {web}}}
  rancher:role_templates:
    reader{n}: {{context: project, inherits: [read-only], aliases: {reader}}}
  rancher:users:
    deployer{n}: {{aliases: {deployer}}}
  rancher:clusters:
    edge{n}: {{aliases: {edge}}}
"""
MODELINE = "# yaml-language-server: $schema=stack.schema.json\n"


def test_entries_name_each_other_keep_one_secret_and_are_renamed(stack, rancher_sim):
    sim, file = rancher_sim, stack.directory / "Pulumi.test.yaml"
    sim.rancher.join_automatically()
    head = MODELINE + file.read_text()

    def configure(suffix, *, aliases=False):
        names = ("data", "blog", "charts", "web", "reader", "deployer", "edge")
        former = {name: [name] if aliases else [] for name in names}
        file.write_text(head + ESTATE.format(url=sim.url, n=suffix, **former))
        passwords = dict.fromkeys(("apps.db.values.password", f"users.deployer{suffix}.password"), MARKER)
        stack.configure(secrets={"initial_password": sim.initial_password, **passwords})

    configure("")
    assert file.read_text().startswith(MODELINE)
    assert re.search(r'namespace *: "blog"', stack.preview("--diff").output)
    output = stack.up("--diff").output
    state, outputs = stack.resources(), stack.outputs()
    edge = outputs["clusters"]["edge"]
    assert {state[name]["inputs"]["cluster_id"] for name in ("Project:web", "App:hello", "App:db")} == {edge["id"]}
    assert state["RoleBinding:deployer"]["inputs"]["user_id"] == outputs["users"]["deployer"]["id"]
    assert "readable-value" in output
    for secret in (MARKER, edge["manifest_url"]):
        assert secret not in output + stack.state_text()

    configure("-2", aliases=True)
    sim.requests.clear()
    changes = own_changes(stack.up())
    assert set(changes.values()) == {"update"} and not changes.keys() & {"App:hello", "App:db", "RoleBinding:deployer"}
    assert {each.method for each in sim.requests} <= {"GET", "PUT", "PATCH"}
    assert stack.outputs()["clusters"] == {"edge-2": edge}

    configure("-2")
    assert own_changes(stack.preview()) == {}
    stack.destroy()


def test_a_secret_from_another_file_stays_secret(stack, rancher_sim):
    """The stack's own file says that this value is plain, and another secret."""
    config = {"url": rancher_sim.url, "insecure": "true", "projects.web.description": "plain"}
    stack.configure(config, secrets={"token": rancher_sim.admin_token(), "projects.web.annotations.a": "other"})
    shutil.copy(stack.directory / "Pulumi.test.yaml", stack.directory / "other.yaml")
    stack.run("config", "set", "--config-file", "other.yaml", "--secret", "--path", "projects.web.description", MARKER)

    output = stack.up("--config-file", "other.yaml", "--diff").output

    assert "Project:web" in stack.resources() and MARKER not in output + stack.state_text()


def test_a_mistake_in_the_last_entry_stops_the_first(stack, rancher_sim):
    config = {"url": rancher_sim.url, "insecure": "true", "projects.web.description": "Web"}
    stack.configure(config | {"namespaces.Shop.project": "web"}, secrets={"initial_password": "unused"})

    output = stack.up(fails=True).output

    assert 'Namespace "Shop"' in output and "Traceback" not in output
    assert rancher_sim.requests == []
