"""Rancher 1.6, in the Default environment, which outlives the rows. It needs a host named `host-1`."""

import json

from rancher_components import cattle
from tests.cattle.pem import certificate
from tests.contract.row import Row
from tests.support.admin import eventually

CATALOG_URL = "/v2-beta/settings/catalog.url"
REPOSITORY = "https://git.rancher.io/community-catalog.git"
NFS = {"NFS_SERVER": "nfs.example.test", "MOUNT_DIR": "/"}
COMPOSE = "web:\n  image: nginx\n  environment:\n    COLOUR: ${COLOUR}\n"


def in_environment(**args):
    return lambda given: {"environment_id": given.make(cattle.EnvironmentLookup, "Default").id, **args}


def volume_args(given):
    here = in_environment()(given)
    nfs = given.make(cattle.Stack, "contract-given-nfs", **here, catalog_id="library:infra*nfs", answers=NFS)
    return {**here, "driver_stack_id": nfs.id, "driver_options": {"host": "one", "dropped": "soon"}}


def row_of(collection, name, resource, args, **more):
    def url(out):
        return f"/v2-beta/projects/{out['environment_id']}/{collection}/{out['id']}"

    return Row(name, resource, args, url, **{"exists": lambda live: not live["removed"], **more})


def await_state(admin, path, state):
    eventually(lambda: admin.get(path)["state"] == state)


def retire(admin, path):
    admin.post(f"{path}?action=deactivate")
    await_state(admin, path, "inactive")
    admin.post(f"{path}?action=remove")


def upgrade_by_hand(**answers):
    def drift(admin, path):
        kept = {key: admin.get(path)[key] for key in ("dockerCompose", "rancherCompose", "externalId")}
        admin.post(f"{path}?action=upgrade", {**kept, "environment": answers})
        await_state(admin, path, "upgraded")  # And there they left it.

    return drift


def global_catalog(live):
    catalogs = json.loads(live["value"])["catalogs"]
    return catalogs.get("contract-global-catalog")


def edit_global_catalog(entry):
    def edit(admin, path):
        catalogs = json.loads(admin.get(path)["value"])["catalogs"] | {"contract-global-catalog": entry}
        admin.put(path, {"value": json.dumps({"catalogs": {name: each for name, each in catalogs.items() if each}})})

    return edit


ROWS = [
    Row(
        "contract-environment",
        cattle.Environment,
        lambda given: {"description": "first", "members": {"1a1": "owner"}},
        url=lambda out: f"/v2-beta/projects/{out['id']}",
        edit={"name": "contract-environment-renamed", "description": "second"},
        edited=lambda live: live["name"].endswith("renamed") and live["description"].startswith("second"),
        drift=lambda admin, path: admin.put(path, {"name": "other", "description": "the mark is gone too"}),
        replacement={"template": "Swarm"},
        exists=lambda live: not live["removed"],
    ),
    row_of(
        "stacks",
        "contract-catalog-stack",
        cattle.Stack,
        in_environment(catalog_id="library:infra*ebs", answers={"AWS_ACCESS_KEY_ID": "one", "RANCHER_DEBUG": True}),
        edit={"answers": {"AWS_ACCESS_KEY_ID": "two"}},
        edited=lambda live: (
            {"AWS_ACCESS_KEY_ID": "two", "RANCHER_DEBUG": "false"}.items() <= live["environment"].items()
        ),
        drift=upgrade_by_hand(AWS_ACCESS_KEY_ID="three"),
        replacement={"system": False},
    ),
    row_of(
        "stacks",
        "contract-compose-stack",
        cattle.Stack,
        in_environment(docker_compose=COMPOSE, answers={"COLOUR": "red"}),
        edit={"name": "contract-compose-renamed", "answers": {"COLOUR": "blue"}},
        edited=lambda live: live["environment"] == {"COLOUR": "blue"} and live["name"].endswith("renamed"),
        drift=upgrade_by_hand(COLOUR="green"),
        replacement={"system": True},
    ),
    row_of(
        "volumes",
        "contract-volume",
        cattle.Volume,
        volume_args,
        edit={"driver_options": {"host": "two"}},
        edited=lambda live: live["driverOpts"] == {"host": "two", "onRemove": "retain"},
        drift=lambda admin, path: admin.put(path, {"driverOpts": {"host": "three"}}),
        replacement={"name": "contract-volume-2"},
    ),
    row_of(
        "registrationtokens",
        "contract-registration-token",
        cattle.RegistrationToken,
        in_environment(host_labels={"tier": "web"}),
        replacement={"description": "second"},
        remove=retire,
    ),
    row_of(
        "hosts",
        "contract-host",
        cattle.Host,
        in_environment(hostname="host-1", labels={"tier": "web", "dropped": "soon"}),
        edit={"labels": {"tier": "db"}},
        edited=lambda live: live["labels"]["tier"] == "db" and "dropped" not in live["labels"],
        drift=lambda admin, path: admin.put(path, {"labels": admin.get(path)["labels"] | {"tier": "other"}}),
        remove=lambda admin, path: admin.put(path, {"labels": {}, "description": ""}),
        exists=lambda live: "tier" in live["labels"],
    ),
    row_of(
        "registries",
        "contract-registry",
        cattle.Registry,
        in_environment(server_address="one.example.test", username="robot", password="first password"),
        edit={"name": "renamed", "password": "second password"},
        edited=lambda live: live["name"] == "renamed",
        drift=lambda admin, path: admin.put(path, {"name": "other"}),
        replacement={"server_address": "two.example.test"},
        remove=retire,
    ),
    row_of(
        "certificates",
        "contract-certificate",
        cattle.Certificate,
        in_environment(**certificate("one.example.test")),
        edit=certificate("two.example.test", 2),
        edited=lambda live: live["CN"] == "two.example.test",
        drift=lambda admin, path: admin.put(path, certificate("three.example.test", 3)),
    ),
    row_of(
        "secrets",
        "contract-cattle-secret",
        cattle.Secret,
        in_environment(value="first value", description="first"),
        edit={"description": "second"},
        edited=lambda live: live["description"].startswith("second"),
        drift=lambda admin, path: admin.put(path, {"description": "other"}),
        replacement={"value": "second value"},
    ),
    Row(
        "contract-cattle-setting",
        cattle.Setting,
        lambda given: {"name": "ui.pl", "value": "One"},
        url=lambda out: f"/v2-beta/settings/{out['id']}",
        edit={"value": "Two"},
        edited=lambda live: live["value"] == "Two",
        drift=lambda admin, path: admin.put(path, {"value": "Three"}),
        replacement={"name": "contract.custom"},
        exists=lambda live: live["inDb"],
    ),
    Row(
        "contract-environment-catalog",
        cattle.Catalog,
        in_environment(url=REPOSITORY),
        url=lambda out: f"/v1-catalog/catalogs/{out['id']}?projectId={out['environment_id']}",
        edit={"branch": "v1.6-release"},
        edited=lambda live: live["branch"] == "v1.6-release",
        drift=lambda admin, path: admin.put(path, {"branch": "master"}),
        replacement={"name": "contract-environment-catalog-2"},
    ),
    Row(
        "contract-global-catalog",
        cattle.Catalog,
        lambda given: {"url": REPOSITORY},
        url=lambda out: CATALOG_URL,
        edit={"branch": "v1.6-release"},
        edited=lambda live: global_catalog(live)["branch"] == "v1.6-release",
        drift=edit_global_catalog({"url": REPOSITORY, "branch": "master"}),
        remove=edit_global_catalog(None),
        exists=global_catalog,
    ),
]
