"""Why Rancher NFS fails as a user stack, and the four ways in which deleting and redeploying it fails."""

import pytest

from rancher_sim.cattle import ErasedData
from rancher_sim.web import Json
from tests.sim.cattle.wire import STEP, Wire, refusal

DRIVERS = "storagedrivers?name=rancher-nfs&removed_null=1"
CONSUMER = "app:\n  image: app\n  volume_driver: rancher-nfs\n  volumes: ['data:/data']\n"


def create_volume(env: Wire, **more: object) -> Json:
    return env.create("volumes", name="data", driver="rancher-nfs", **more)


def test_a_system_stack_gets_one_active_driver(env: Wire) -> None:
    nfs = env.install_nfs()
    (driver,) = env.items(DRIVERS)

    assert (driver["state"], [driver["serviceId"]]) == ("active", nfs["serviceIds"])
    assert env.container_states(nfs) == ["running"]


def test_a_user_stack_looks_healthy_but_has_no_driver(env: Wire) -> None:
    nfs = env.install_nfs(system=False)

    assert (nfs["state"], nfs["healthState"]) == ("active", "healthy")
    assert (env.items(DRIVERS), env.container_states(nfs)) == ([], ["stopped"])


def test_the_name_is_held_until_removal_is_over(env: Wire) -> None:
    nfs = env.install_nfs()
    env.sim.cattle.hold_removal("nfs")
    env.delete(nfs)

    assert env.settled(nfs)["state"] == "removing"
    assert refusal(env.send("POST", "stacks", {"name": "nfs"})) == (422, "NotUnique")
    env.sim.cattle.release_removal("nfs")
    assert env.send("POST", "stacks", {"name": "nfs"}).status_code == 201


def test_a_volume_that_was_ever_mounted_blocks_the_delete(env: Wire) -> None:
    nfs, volume = env.install_nfs(), create_volume(env)
    assert volume["state"] == "inactive"
    consumer = env.create("stacks", name="app", dockerCompose=CONSUMER, startOnCreate=True)
    assert env.reread(volume)["state"] == "active"
    assert env.delete(volume).status_code == 405

    env.delete(consumer)
    assert env.settled(volume)["state"] == "detached"
    blocked = env.delete(nfs)
    assert (*refusal(blocked), blocked.json()["detail"]) == (409, "DRIVER_IN_USE", volume["id"])

    env.delete(volume)
    env.settle()
    assert env.delete(nfs).status_code == 200


def test_a_driver_that_outlives_its_stack_stops_the_new_plugin(env: Wire) -> None:
    old = env.install_nfs()
    env.sim.cattle.slow_driver_removal(100 * STEP)
    env.delete(old)
    assert env.settled(old)["state"] == "removed"

    new = env.install_nfs()
    assert (len(env.items(DRIVERS)), new["healthState"], env.container_states(new)) == (2, "healthy", ["stopped"])
    env.settle(100)
    assert (len(env.items(DRIVERS)), env.container_states(new)) == (1, ["running"])


def test_a_second_stack_under_another_name_never_starts(env: Wire) -> None:
    env.install_nfs()

    assert env.container_states(env.install_nfs("nfs-too")) == ["stopped"]


@pytest.mark.parametrize(("on_remove", "erases"), [("purge", True), ("retain", False)])
def test_a_volume_that_was_never_mounted_is_orphaned_for_good(env: Wire, on_remove: str, erases: bool) -> None:
    old, volume = env.install_nfs(), create_volume(env)
    assert env.delete(old).status_code == 200
    env.settle()
    env.install_nfs(ON_REMOVE=on_remove)

    assert env.reread(volume)["storageDriverId"] == volume["storageDriverId"] != env.items(DRIVERS)[0]["id"]
    assert not env.sim.cattle.mount_volume(env.environment_id, "data")
    assert env.sim.cattle.erased == [ErasedData(env.environment_id, "data", "mount failed")] * erases


@pytest.mark.parametrize(
    ("answers", "options", "erases"),
    [
        ({}, {}, True),
        ({"ON_REMOVE": "retain"}, {}, False),
        ({}, {"onRemove": "retain"}, False),
        ({"ON_REMOVE": "retain"}, {"onRemove": "purge"}, True),
    ],
)
def test_deleting_a_volume_erases_its_data_unless_retained(
    env: Wire, answers: dict[str, str], options: dict[str, str], erases: bool
) -> None:
    env.install_nfs("nfs", system=True, **answers)
    volume = create_volume(env, driverOpts=options)
    assert env.sim.cattle.mount_volume(env.environment_id, "data")
    env.sim.cattle.unmount_volume(env.environment_id, "data")
    env.delete(volume)
    env.settle()

    assert env.sim.cattle.erased == [ErasedData(env.environment_id, "data", "volume removed")] * erases


def test_a_volume_name_is_checked_only_against_a_driver_id(env: Wire) -> None:
    assert env.create("volumes", name="early", driver="rancher-nfs")["storageDriverId"] is None
    env.install_nfs()
    first, twin = create_volume(env), create_volume(env)
    by_id = {"name": "data", "storageDriverId": first["storageDriverId"]}

    assert first["id"] != twin["id"]
    assert refusal(env.send("POST", "volumes", by_id)) == (422, "NotUnique")
