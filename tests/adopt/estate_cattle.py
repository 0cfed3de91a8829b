"""A Rancher 1.6 in use, filled over raw HTTP as its UI would."""

import json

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
