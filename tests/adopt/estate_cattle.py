"""A Rancher 1.6 in use, filled over raw HTTP as its UI would."""

import json

from tests.adopt.states import block, state
from tests.cattle.pem import certificate
from tests.sim.cattle.wire import WEB, Wire


def fill(sim):
    """Gives the id of the environment `prod`."""
    sim.finish_startup()
    with Wire.to(sim) as api:
        api.settle()
        setting = api.get("settings/catalog.url")
        catalogs = json.loads(setting["value"])["catalogs"]
        catalogs["shared"] = {"url": "https://git.example.test/shared.git", "branch": "stable"}
        assert api.put(setting, value=json.dumps({"catalogs": catalogs})).is_success

        environment = api.create("projects", name="prod", description="Live traffic")
        members = [
            *api.items(f"projects/{environment['id']}/projectmembers"),
            {"externalIdType": "rancher_id", "externalId": sim.cattle.add_user("ann"), "role": "readonly"},
        ]
        assert api.act(environment, "setmembers", members=members).is_success

        prod = api.scoped(environment["id"])
        private = {"name": "private", "url": "https://ci:git%2Fhunter2@git.example.test/private.git", "kind": "native"}
        assert prod.send("POST", "/v1-catalog/catalogs", private | {"branch": "master"}).is_success
        assert prod.send("POST", "/v1-catalog/templates?action=refresh").is_success
        prod.install_nfs()
        prod.create("stacks", name="wiki", **prod.catalog_stack("community:wiki:0", {"ADMIN_PASSWORD": "wiki-hunter2"}))
        prod.create("stacks", name="hello", **prod.catalog_stack("private:hello:0", {}))
        prod.create("stacks", name="web", dockerCompose=WEB, environment={"TAG": "1.27"}, startOnCreate=True)
        prod.create("stacks", name="clicked-together")
        return environment["id"]


def as_terraform_would(sim, prod_id):
    """Adds one of each kind that terraform-provider-rancher 1.5 has, and gives the state that it would keep."""
    pair = certificate("shop.example.test")
    host_id = sim.cattle.add_host(prod_id, "node-1", {"tier": "web", "io.rancher.host.os": "linux"})
    with Wire.to(sim) as api:
        prod = api.scoped(prod_id)
        prod.settle()
        registry = prod.create("registries", name="quay", serverAddress="quay.io")
        login = {"registryId": registry["id"], "publicValue": "puller", "secretValue": "quay-hunter2"}
        login_id = prod.create("registrycredentials", **login)["id"]
        made = {
            "certificate": (prod.create("certificates", name="shop", **pair), pair),
            "secret": (prod.create("secrets", name="db", value="ZGItaHVudGVyMg=="), {"value": "db-hunter2"}),
            "volume": (prod.create("volumes", name="uploads", driver="rancher-nfs"), {"driver": "rancher-nfs"}),
            "registration_token": (prod.create("registrationtokens", name="hosts"), {"token": "join-hunter2"}),
            "registry": (registry, {"server_address": "quay.io"}),
        }
        stacks = {each["name"]: each["id"] for each in prod.items("stacks")}
    place = {"environment_id": prod_id}
    return state(
        block("rancher_environment.prod", {"id": prod_id, "name": "prod"}),
        block("rancher_host.node", (0, {"id": host_id, "hostname": "node-1", **place})),
        *(
            block(f"rancher_{type_}.{row['name']}", {"id": row["id"], "name": row["name"], **place, **attributes})
            for type_, (row, attributes) in made.items()
        ),
        block(
            "rancher_registry_credential.quay",
            {"id": login_id, "name": "login", "registry_id": registry["id"], "secret_value": "quay-hunter2"},
        ),
        block("rancher_stack.this", *((name, {"id": stacks[name], "name": name, **place}) for name in ("nfs", "web"))),
    )
