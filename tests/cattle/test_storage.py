"""The four ways in which redeploying NFS fails, and that no default erases data."""

import pytest

from rancher_components import InputError, cattle
from tests.cattle.conftest import NFS, Site
from tests.support.direct import ProviderError


def volume(site, stack, name="data", **args):
    return site.make(cattle.Volume, name, driver_stack_id=stack.id, **args)


def test_create_waits_for_a_name_that_is_still_held(site):
    old = site.nfs()
    site.steer.hold_removal("nfs")
    with pytest.raises(ProviderError, match=r"its removal: removing.*pulumi state delete"):
        old.update(timeout=1).delete()
    site.sim.faults.after(lambda _: site.sim.clock.after(0.3, lambda: site.steer.release_removal("nfs")))

    new = site.nfs()
    assert site.row("stack", name="nfs")["id"] == new.id != old.id
    assert 422 not in [each.status for each in site.sim.requests]


def test_a_driver_in_use_names_its_volumes(site):
    nfs = site.nfs()
    uploads = volume(site, nfs, "uploads")
    site.use_volume("uploads")
    with pytest.raises(ProviderError, match=rf"DRIVER_IN_USE\): uploads \({uploads.id}\)"):
        nfs.delete()

    uploads.delete()
    nfs.delete()
    assert site.steer.rows("storageDriver") == site.steer.erased == []


def test_a_driver_in_use_names_the_volumes_made_while_it_purged(site):
    nfs = site.nfs(answers=NFS | {"ON_REMOVE": "purge"})
    volume(site, nfs, "ours")
    theirs = site.admin.post(site.path("volumes"), {"name": "theirs", "driver": "rancher-nfs"})
    site.use_volume("ours")
    site.use_volume("theirs")
    nfs.update(answers=NFS)

    with pytest.raises(ProviderError, match=rf"erase the data of theirs \({theirs['id']}\), whatever"):
        nfs.delete()


def test_delete_waits_for_a_driver_that_outlives_its_stack(site):
    nfs = site.nfs()
    site.steer.slow_driver_removal(0.5)
    nfs.delete()

    assert site.steer.rows("storageDriver") == site.steer.rows("service", stackId=nfs.id) == []


def test_create_waits_for_the_driver_of_a_stack_deleted_by_hand(site):
    old = site.nfs()
    site.steer.slow_driver_removal(0.5)
    site.admin.delete(site.path("stacks", old.id))
    drivers_at_create = []
    site.sim.faults.before(lambda _: drivers_at_create.append(site.steer.rows("storageDriver")), method="POST")

    site.nfs()
    assert drivers_at_create == [[]]


def test_a_second_nfs_stack_is_refused(site):
    site.nfs()
    with pytest.raises(ProviderError, match='The stack "nfs" already provides the driver rancher-nfs'):
        site.nfs("nfs-too")
    assert site.steer.rows("stack", name="nfs-too") == []


def test_the_orphans_of_others_are_reported_and_never_deleted(site, warned):
    old = site.nfs()
    orphan = site.admin.post(site.path("volumes"), {"name": "data", "driver": "rancher-nfs"})
    old.delete()
    new = site.nfs()

    assert [f"data ({orphan['id']})" in text for text in warned] == [True, True]
    with pytest.raises(ProviderError, match="has lost its driver"):
        volume(site, new, adopt=True)
    assert site.row("volume")["id"] == orphan["id"]


def test_our_own_orphan_is_replaced_on_the_new_driver(site):
    old = site.nfs()
    data = site.make(cattle.Volume, "data", driver="rancher-nfs")
    old.delete()
    site.nfs()

    assert data.refresh().plan() == "replace"
    data.delete()
    site.make(cattle.Volume, "data", driver="rancher-nfs")
    site.use_volume("data")
    assert site.steer.erased == []


def test_a_plain_stack_retains_even_the_volumes_that_others_make(site):
    site.nfs()
    theirs = site.admin.post(site.path("volumes"), {"name": "data", "driver": "rancher-nfs"})
    site.use_volume("data")
    site.admin.delete(site.path("volumes", theirs["id"]))
    site.sim.clock.advance(5)

    assert site.steer.rows("volume") == site.steer.erased == []


def test_a_volume_retains_under_a_purging_driver_even_if_its_option_was_lost(site):
    data = volume(site, site.nfs(answers=NFS | {"ON_REMOVE": "purge"}))
    site.use_volume("data")
    site.admin.put(site.path("volumes", data.id), {"driverOpts": {}})
    data.delete()

    assert site.steer.rows("volume") == site.steer.erased == []


def test_a_driver_that_cannot_retain_needs_a_word_before_it_erases(site):
    ebs = site.make(cattle.Stack, "ebs", catalog_id="library/ebs")
    volume(site, ebs, "unused").delete()
    data = volume(site, ebs)
    site.use_volume("data")
    with pytest.raises(ProviderError, match='first apply `on_remove="purge"`'):
        data.delete()
    assert site.steer.erased == []

    data.update(on_remove="purge").delete()
    assert [each.volume for each in site.steer.erased] == ["data"]


def test_a_mounted_volume_is_waited_for(site):
    data = volume(site, site.nfs(), timeout=1)
    site.steer.mount_volume(site.id, "data")
    with pytest.raises(ProviderError, match="the containers that mount it to stop"):
        data.delete()


def test_a_volume_needs_a_driver(site):
    site.nfs()
    with pytest.raises(ProviderError, match=r'no storage driver named "nfs".* has: rancher-nfs'):
        site.make(cattle.Volume, "data", driver="nfs", timeout=1)


def test_moving_the_export_warns_of_the_data_left_behind(site, warned):
    nfs = site.nfs()
    data = volume(site, nfs)
    nfs.update(answers=NFS | {"MOUNT_DIR": "/new"})

    assert warned == [f"The data of these volumes stays on the old export: data ({data.id})."]
    assert data.refresh().plan() == "same"


def two_sites(site, answers=NFS, other_answers=NFS):
    """Rancher NFS in the Default environment and in another."""
    other = Site(site.sim)
    other.id = site.make(cattle.Environment, "other").id
    site.sim.clock.advance(5)
    return [(site, site.nfs(answers=answers)), (other, other.nfs(answers=other_answers))]


@pytest.mark.parametrize("on_remove", ["purge", "purge-last"])
@pytest.mark.parametrize(
    ("mount_dir", "name", "is_shared"), [("//", "data", True), ("/data", "inner", True), ("/else", "data", False)]
)
def test_a_purge_spares_what_another_environment_uses(site, on_remove, mount_dir, name, is_shared):
    made = []
    for (each, nfs), called in zip(two_sites(site, NFS, NFS | {"MOUNT_DIR": mount_dir}), ("data", name), strict=True):
        made.append(volume(each, nfs, called, on_remove=on_remove))
        each.use_volume(called)
    assert made[0].refresh().plan() == "same"

    made[0].delete()
    assert len(site.steer.erased) == (0 if is_shared else 1)
    made[1].delete()
    assert len(site.steer.erased) == (1 if is_shared else 2)


def test_an_export_that_another_environment_purges_is_not_joined(site):
    with pytest.raises(ProviderError, match='in the environment "Default" purges volumes on this export'):
        two_sites(site, NFS | {"ON_REMOVE": "purge"})


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ({"environment_ids": "1a5"}, "`environment_ids` must be a plain list"),
        ({"server": "nfs.example.test:/exports"}, "a path goes in `mount_dir`"),
        ({"mount_dir": "exports"}, "absolute path"),
        ({"volumes": "data"}, "`volumes` must be a list"),
        ({"volumes": ["../data"]}, r"`volumes\[0\]`"),
        ({"on_remove": "delete"}, '"retain" or "purge"'),
        ({"nfs_version": 4.1}, "4 or 3"),
    ],
)
def test_nfs_storage_refuses_bad_arguments(args, message):
    with pytest.raises(InputError, match=message):
        cattle.NfsStorage("nfs", **{"environment_ids": ["1a5"], "server": "nfs.example.test", **args})
