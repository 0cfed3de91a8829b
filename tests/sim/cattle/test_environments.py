"""Environments, what lives in them, and the conventions of collections."""

import pytest
import trustme

from tests.sim.cattle.wire import WEB, Wire, refusal


def member(account_id: str, role: str) -> dict[str, str]:
    return {"externalId": account_id, "externalIdType": "rancher_id", "role": role}


def test_an_environment_is_forbidden_before_it_is_active_and_after_it_is_deleted(api: Wire) -> None:
    project = api.send("POST", "projects", {"name": "prod"}).json()
    env = api.scoped(project["id"])
    assert env.send("GET", "stacks").status_code == 403
    api.settle()
    assert env.send("GET", "stacks").status_code == 200

    assert api.delete(project).status_code == 200
    assert api.settled(project)["state"] == "purged"
    assert env.send("GET", "stacks").status_code == 403
    assert api.delete(project).status_code == 404
    assert api.sim.cattle.rows("stack", accountId=project["id"]) == []


def test_the_project_list_shows_memberships_only_and_ignores_state(api: Wire) -> None:
    ada = api.sim.cattle.add_user("ada")
    api.create("projects", name="prod")
    api.create("projects", name="Prod", members=[member(ada, "owner")])

    assert len(api.items("projects?name=prod&state=removed")) == 1
    assert len(api.items("projects?name=prod&all=true")) == 2


def test_setmembers_replaces_the_list_and_needs_an_owner(api: Wire) -> None:
    ada, bob = api.sim.cattle.add_user("ada"), api.sim.cattle.add_user("bob")
    project = api.create("projects", name="prod")
    as_bob = api.scoped(project["id"]).using(api.sim.cattle.api_key(bob))
    assert as_bob.send("GET", "stacks").status_code == 403

    assert refusal(api.act(project, "setmembers", members=[member(ada, "member")])) == (400, "InvalidFormat")
    assert api.act(project, "setmembers", members=[member("1a999", "owner")]).status_code == 404
    assert api.act(project, "setmembers", members=[member(ada, "owner"), member(bob, "readonly")]).status_code == 200
    assert [each["externalId"] for each in api.items(project["links"]["projectMembers"])] == [ada, bob]
    assert as_bob.send("GET", "stacks").status_code == 200
    assert as_bob.send("POST", "stacks", {"name": "web"}).status_code == 405


def test_a_custom_template_gives_its_own_stacks(api: Wire) -> None:
    template = api.create(
        "projecttemplates", name="lean", stacks=[{"name": "net", "templateId": "library:infra*ipsec"}]
    )
    project = api.create("projects", name="prod", projectTemplateId=template["id"])

    assert [stack["name"] for stack in api.scoped(project["id"]).items("stacks")] == ["net"]
    assert refusal(api.send("POST", "projects", {"projectTemplateId": "1pt99"})) == (422, "InvalidReference")
    assert refusal(api.put(template, stacks=[{"name": "net", "answers": 3}])) == (422, "InvalidFormat")


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("name=IPSEC", 1),
        ("name_ne=ipsec", 3),
        ("name_like=%25sec", 1),
        ("name_prefix=net", 1),
        ("system=false", 0),
        ("removed_notnull=1", 0),
        ("nosuch=1", 4),
        ("name_nosuch=ipsec", 4),
        ("name_prefix=net&name_ne=ipsec", 3),
    ],
)
def test_filters(env: Wire, query: str, count: int) -> None:
    assert len(env.items(f"stacks?{query}")) == count


def test_a_list_longer_than_its_limit_is_paged(env: Wire) -> None:
    first = env.get("stacks?limit=3&system=true")
    last = env.get(first["pagination"]["next"])

    assert [(len(page["data"]), page["pagination"]["partial"]) for page in (first, last)] == [(3, True), (1, False)]


def test_a_removed_row_leaves_lists_but_answers_by_id_for_two_days(env: Wire) -> None:
    secret = env.create("secrets", name="key", value="c2VjcmV0")
    env.delete(secret)

    assert env.settled(secret)["removed"] is not None
    assert (len(env.items("secrets")), len(env.items("secrets?_removed"))) == (0, 1)
    env.sim.clock.advance(48 * 3600)
    assert env.send("GET", secret["links"]["self"]).status_code == 404


def test_a_registration_token_gets_its_command_late_and_from_api_host(api: Wire, env: Wire) -> None:
    token = env.send("POST", "registrationtokens", {"name": "hosts"}).json()
    assert token["command"] is None
    assert env.settled(token)["registrationUrl"].startswith(api.sim.url)

    api.send("PUT", "settings/api.host", {"value": "rancher.example.test"})
    token = env.reread(token)
    assert token["command"].endswith(f"http://rancher.example.test/v1/scripts/{token['token']}")
    assert env.delete(token).status_code == 405


def test_a_host_loses_labels_left_out_of_a_put_and_must_be_deactivated_to_go(env: Wire) -> None:
    (host,) = env.items("hosts?hostname=no-column")
    assert env.put(host, labels={"zone": 1}).json()["labels"] == {"zone": "1"}

    assert env.delete(host).status_code == 405
    assert refusal(env.act(host, "remove")) == (422, "ActionNotAvailable")
    assert env.act(host, "deactivate").status_code == 202
    assert env.settled(host)["state"] == "inactive"
    env.delete(host)
    env.settle()
    assert env.items("hosts") == env.items("instances") == []


def test_a_registry_address_is_used_once_and_its_secret_is_not_read_back(env: Wire) -> None:
    registry = env.create("registries", serverAddress="images.example.test")
    login = env.create("registrycredentials", registryId=registry["id"], publicValue="ci", secretValue="one")

    assert refusal(env.send("POST", "registries", {"serverAddress": "IMAGES.example.test"})) == (
        400,
        "ServerAddressUsed",
    )
    assert env.put(login, secretValue="two").json()["secretValue"] is None
    assert env.sim.cattle.rows("registryCredential")[0]["secretValue"] == "two"


def test_a_certificate_is_parsed_on_every_write_and_held_by_a_balancer(env: Wire) -> None:
    leaf = trustme.CA().issue_cert("web.example.test", common_name="web")
    certificate = env.create("certificates", name="web", cert=leaf.cert_chain_pems[0].bytes().decode(), key="private")
    balancer = "web:\n  lb_config:\n    default_cert: web\n"
    env.create("stacks", name="edge", dockerCompose=WEB, rancherCompose=balancer)

    assert (certificate["CN"], certificate["subjectAlternativeNames"]) == ("web", ["web.example.test"])
    assert certificate["key"] is None
    assert refusal(env.put(certificate, description="no cert")) == (422, "InvalidFormat")
    assert refusal(env.delete(certificate)) == (405, "InvalidAction")


def test_a_secret_is_base64_and_fixed(env: Wire) -> None:
    secret = env.create("secrets", name="key", value="b25l")
    env.put(secret, name="other", value="dHdv")

    assert [(row["name"], row["value"]) for row in env.sim.cattle.rows("secret")] == [("key", "b25l")]
    assert refusal(env.send("POST", "secrets", {"name": "plain", "value": "a: b"})) == (422, "InvalidBase64")
    assert refusal(env.send("POST", "secrets", {"name": "empty"})) == (422, "EmptySecret")
