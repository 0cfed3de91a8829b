"""Whole programs, through the real CLI."""

import httpx

from rancher_sim import Simulator
from rancher_sim.clock import Timing
from tests.support.pulumi_cli import ROOT, Stack

PROGRAM = """
    from rancher_components import cattle
    from rancher_providers.generated import GeneratedPassword

    admin = cattle.Bootstrap("admin", url=p.url, password=p.password, key_rotation=p.rotation)
    on_rancher = pulumi.ResourceOptions(provider=admin.provider)
    prod = cattle.Environment("prod", opts=on_rancher)
    dns_name = GeneratedPassword("efs").id.apply(lambda id_: f"{id_}.efs.example.test")
    if p.nfs:
        nfs = cattle.Stack(
            "nfs", environment_id=prod.id, answers={"NFS_SERVER": dns_name}, answers_file="nfs.env", **p.nfs,
            opts=on_rancher.merge(pulumi.ResourceOptions(delete_before_replace=True)),
        )
        cattle.Volume("data", environment_id=prod.id, driver_stack_id=nfs.id, opts=on_rancher)
        pulumi.export("version", nfs.version)
    cattle.Stack(
        "wiki", environment_id=prod.id, catalog_id="community/wiki", answers={"ADMIN_PASSWORD": "passed plainly"},
        opts=on_rancher,
    )
    pulumi.export("secret_key", admin.secret_key)
"""


def working_nfs(sim, **where):
    (stack,) = sim.cattle.rows("stack", name="nfs", **where)
    (driver,) = sim.cattle.rows("storageDriver", name="rancher-nfs", accountId=stack["accountId"])
    assert (stack["system"], stack["state"], driver["state"]) == (True, "active", "active")
    assert [each["state"] for each in sim.cattle.rows("container", serviceId=driver["serviceId"])] == ["running"]
    return stack


def test_from_first_boot_to_destroy(new_stack):
    with Simulator(generation=1, timing=Timing(startup=10)) as sim:
        old_nfs = {"catalog_id": "library/nfs:0.4.0", "ignore_version_range": True}
        stack = new_stack(PROGRAM, url=sim.url, password="first: password", rotation=None, nfs=old_nfs)
        answers_file = stack.directory / "nfs.env"
        answers_file.write_bytes(b"\xef\xbb\xbf# Saved on Windows\r\nMOUNT_DIR=/\r\nMOUNT_OPTS=soft\r\n")
        sim.reinstall()  # So that it is still starting.

        stack.up()
        nfs = working_nfs(sim)
        assert sim.cattle.security_history == ["open", "closed"]
        assert sim.cattle.setting("api.host") == sim.url
        assert len(sim.cattle.rows("stack", accountId=nfs["accountId"], system=True)) == 5
        assert nfs["externalId"] == "catalog://library:infra*nfs:4"
        assert nfs["environment"] == {
            **{"NFS_SERVER": "generated.efs.example.test", "MOUNT_DIR": "/", "MOUNT_OPTS": "soft"},
            **{"NFS_VERS": "nfsvers=4", "ON_REMOVE": "retain", "RANCHER_DEBUG": "false"},
        }
        assert stack.up("--refresh").changes == {}

        stack.set(password="second password")
        assert stack.preview().changes == {"AdminSetup:admin": "update", "Provider:admin": "update"}

        answers_file.write_text("MOUNT_DIR=/\nRANCHER_DEBUG=true\n")
        stack.set(rotation="now")
        assert stack.preview().changes["Stack:nfs"] == "update"
        changes = stack.up().changes
        assert (changes["AdminKey:admin"], changes["Stack:nfs"], changes.get("Volume:data")) == (
            "replace",
            "update",
            None,
        )
        assert {"MOUNT_OPTS": "", "RANCHER_DEBUG": "true"}.items() <= working_nfs(sim)["environment"].items()
        assert httpx.post(f"{sim.url}/v2-beta/token", json={"code": "admin:second password"}).status_code == 201
        assert len(sim.cattle.rows("apiKey", state="active")) == 1

        stack.set(nfs={"catalog_id": "library:infra*nfs:5"})
        assert stack.up().changes == {"Stack:nfs": "update"}
        outputs = stack.outputs()
        assert (working_nfs(sim)["id"], outputs["version"]) == (nfs["id"], "0.5.0")

        assert sim.cattle.mount_volume(nfs["accountId"], "data")
        sim.cattle.unmount_volume(nfs["accountId"], "data")
        sim.cattle.slow_driver_removal(1)
        stack.set(nfs=None)
        assert stack.up().changes == {"Stack:nfs": "delete", "Volume:data": "delete"}
        assert sim.cattle.rows("storageDriver") == []

        stack.set(nfs={"catalog_id": "library:infra*nfs"})
        stack.up()
        again = working_nfs(sim)
        assert sim.cattle.mount_volume(nfs["accountId"], "data")
        sim.cattle.unmount_volume(nfs["accountId"], "data")

        # Within one replacement, the volume goes first and comes back on the new driver.
        replacement = stack.up("--replace", stack.resources()["Stack:nfs"]["urn"])
        assert replacement.changes == {"Stack:nfs": "replace", "Volume:data": "replace"}
        assert working_nfs(sim)["id"] != again["id"]
        assert sim.cattle.mount_volume(nfs["accountId"], "data")
        sim.cattle.unmount_volume(nfs["accountId"], "data")

        sim.cattle.revoke_keys()
        assert "using the password" in stack.destroy().output
        assert [each["name"] for each in sim.cattle.rows("project")] == ["Default"]
        assert (sim.cattle.security_history, sim.cattle.erased) == (["open", "closed"], [])
        for secret in ("first: password", "second password", "passed plainly", outputs["secret_key"]):
            assert secret not in stack.state_text()


def test_a_key_is_left_behind_only_at_an_old_address(new_stack):
    program = """
        from rancher_components import cattle

        admin = cattle.Bootstrap("admin", url=p.url, timeout=4)
        if p.fail:
            cattle.Environment("prod", template="none", opts=pulumi.ResourceOptions(provider=admin.provider))
    """
    with Simulator(generation=1, timing=Timing.instant()) as new:
        with Simulator(generation=1, timing=Timing.instant()) as old:
            stack = new_stack(program, url=old.url, fail=False)
            stack.up()
            old.faults.drop(times=None)

            stack.set(url=new.url, fail=True)  # So the old key's delete falls to a later run than the new key.
            stack.up(fails=True)
            stack.set(fail=False)
            assert "was not revoked at its old address" in stack.up().output

        new.faults.bad_gateway(times=None)
        assert "Gave up after 4 s" in stack.destroy(fails=True).output
        new.faults.clear()
        stack.destroy()
        assert new.cattle.rows("apiKey", state="active") == []


def test_the_example(tmp_path, cattle_sim):
    sim = cattle_sim
    stack = Stack(tmp_path, ROOT / "examples" / "cattle-nfs")
    lists = {"environments[0]": "test", "environments[1]": "prod", "volumes[0]": "uploads"}
    stack.configure({"url": sim.url, "nfs_server": "fs-1.efs.example.test", **lists})

    stack.up()
    for name in ("test", "prod"):
        (environment,) = sim.cattle.rows("project", name=name)
        assert working_nfs(sim, accountId=environment["id"])["environment"]["ON_REMOVE"] == "retain"
        assert sim.cattle.mount_volume(environment["id"], "uploads")
        sim.cattle.unmount_volume(environment["id"], "uploads")
    outputs = stack.outputs()
    assert f"{sim.url}/v1/scripts/" in outputs["host_commands"]["prod"]
    assert outputs["password"] not in stack.state_text() and "/v1/scripts/" not in stack.state_text()

    stack.configure({"nfs_server": "fs-2.efs.example.test"})
    assert stack.preview().changes == {"Stack:nfs-test": "update", "Stack:nfs-prod": "update"}

    sim.reinstall()
    stack.up("--refresh")
    assert sim.cattle.security_history == ["open", "closed"]
    assert len(sim.cattle.rows("volume", name="uploads")) == 2

    stack.preview("--expect-no-changes")
    stack.destroy()
    assert sim.cattle.rows("volume") == sim.cattle.rows("apiKey", state="active") == sim.cattle.erased == []


def test_storage_does_not_wait_for_the_hosts_that_follow_it(new_stack, cattle_sim):
    cattle_sim.cattle.no_hosts()
    program = """
        from rancher_components import cattle

        default = cattle.EnvironmentLookup("Default")  # On an open server, with only RANCHER_URL.
        nfs = cattle.NfsStorage("nfs", environment_ids=[default.id], server="nfs.example.test", volumes=["data"])
        compose = nfs.driver.apply(lambda name: f"app: {{image: app, volume_driver: {name}, volumes: ['data:/d']}}")
        cattle.Stack("app", environment_id=default.id, docker_compose=compose)
        pulumi.export("stack_ids", nfs.stack_ids)
    """
    stack = new_stack(program, env={"RANCHER_URL": cattle_sim.url})

    assert stack.up().output.count("no active host yet") >= 2
    environment_id = cattle_sim.cattle.default_environment_id
    cattle_sim.cattle.add_host(environment_id)
    cattle_sim.clock.advance(10)
    assert stack.outputs()["stack_ids"] == {environment_id: working_nfs(cattle_sim)["id"]}
    assert [each["state"] for each in cattle_sim.cattle.rows("volume", name="data")] == ["active"]


SHARED = """
    from rancher_components import cattle

    ids = {name: cattle.Environment(name).id for name in ("a", "b")}
    args = {"server": "nfs.example.test", "volumes": ["data"], "on_remove": "purge", "timeout": 77}
    if p.as_released:  # What such a component's children were before its driver was made to retain.
        parent = pulumi.ResourceOptions(parent=pulumi.ComponentResource("rancher:cattle:NfsStorage", "nfs"))
        answers = {"NFS_SERVER": args["server"], "MOUNT_DIR": "/", "NFS_VERS": "nfsvers=4", "ON_REMOVE": "purge"}
        for name, id_ in ids.items():
            here = {"environment_id": id_, "opts": parent}
            nfs = cattle.Stack(
                f"nfs-{name}", name="nfs", catalog_id="library:infra*nfs", answers=answers, timeout=77, **here
            )
            cattle.Volume(f"nfs-{name}/data", name="data", driver_stack_id=nfs.id, on_remove="purge", **here)
    else:
        cattle.NfsStorage("nfs", environment_ids=ids, **args)
"""


def test_a_shared_directory_is_purged_last_with_no_driver_redeployed(new_stack):
    with Simulator(generation=1, timing=Timing.instant()) as sim:
        stack = new_stack(SHARED, env={"RANCHER_URL": sim.url}, as_released=True)
        stack.up()
        stack.set(as_released=False)
        assert stack.up().changes == {"Volume:nfs-a/data": "update", "Volume:nfs-b/data": "update"}
        answers = [each["environment"]["ON_REMOVE"] for each in sim.cattle.rows("stack", name="nfs")]
        assert answers == ["purge"] * 2
        assert stack.resources()["Volume:nfs-a/data"]["outputs"]["timeout"] == 77
        for volume in sim.cattle.rows("volume"):
            assert volume["driverOpts"] == {"onRemove": "retain"}
            assert sim.cattle.mount_volume(volume["accountId"], "data")
            sim.cattle.unmount_volume(volume["accountId"], "data")

        stack.destroy()
        assert [each.volume for each in sim.cattle.erased] == ["data"]
