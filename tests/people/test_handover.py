"""A binding outlives a change of its Pulumi name, and only within its own stack."""

import pytest

import rancher_components as rancher
from tests.support.direct import Direct, ProviderError

TEAM = """
    opts = pulumi.ResourceOptions(provider=rancher.Provider("sim", **p.connection))
    members = {key: {"group_id": f"github_team://{team}"} for key, team in p.members.items()}
    rancher.Team("web", cluster_id="local", members=members, opts=opts)
    rancher.RoleBinding(p.lone, role="user", group_id="github_team://9", opts=opts)
"""
GRANT = {"role": "user", "group_id": "github_team://9"}


def test_keys_are_renamed_and_swapped_with_no_binding_made_or_deleted(sim, admin, new_stack):
    def groups():
        found = admin.list("/v3/projectroletemplatebindings") + admin.list("/v3/globalrolebindings")
        return sorted(each["groupPrincipalId"][-1] for each in found if each.get("groupPrincipalId"))

    connection = {"url": sim.url, "ca_certs": sim.ca_certs, "token": sim.admin_token()}
    stack = new_stack(TEAM, connection=connection, members={"ada@example.test": 1, "b": 2, "c": 3, "d": 4}, lone="x")
    stack.up()
    sim.requests.clear()

    stack.set(members={"ada": 1, "b": 3, "c": 2, "d": 4}, lone="y")
    stack.up()
    assert {each.method for each in sim.requests if each.is_write} == {"PUT"}

    stack.set(members={"twin": 4, "ada": 1, "b": 3, "c": 2, "d": 4})
    assert "declares the same object; keep one" in stack.preview(fails=True).output

    stack.set(members={"c": 2, "d": 4})
    assert stack.up().changes == {"RoleBinding:web/ada": "delete", "RoleBinding:web/b": "delete"}
    assert groups() == ["2", "4", "9"]


def test_a_namesake_stack_is_handed_nothing(sim):
    Direct.on(sim).create(rancher.RoleBinding, "old", **GRANT)
    for stranger in (Direct.on(sim, lineage="second"), Direct.on(sim, stack="other")):
        stranger.fail("It already exists", rancher.RoleBinding, "new", **GRANT)


def test_a_borrowed_binding_stays_borrowed(sim, admin):
    admin.post("/v3/globalrolebindings", {"globalRoleId": "user", "groupPrincipalId": GRANT["group_id"]})
    provider = Direct.on(sim)
    old, new = (provider.create(rancher.RoleBinding, name, adopt=True, **GRANT) for name in ("old", "new"))
    old.delete()
    with pytest.raises(ProviderError, match="It is only borrowed"):
        new.delete()


def test_a_binding_that_the_program_still_declares_is_neither_taken_nor_revoked(sim, admin):
    def run_with(managed):
        run = provider.new_run()
        run.diff(managed.id, managed.outputs, managed.inputs, run.check(managed.inputs, managed.inputs))
        return run

    provider = Direct.on(sim)
    old = provider.create(rancher.RoleBinding, "old", **GRANT)
    with pytest.raises(ProviderError, match="It already exists"):
        run_with(old).create(provider.inputs(rancher.RoleBinding, "new", GRANT, {}))

    new = provider.create(rancher.RoleBinding, "new", **GRANT)  # A rename whose run stops here, and is undone.
    run_with(old).delete(new.id, new.outputs, new.inputs)
    assert admin.get(f"/v3/globalrolebindings/{old.id}")
    old.delete()
    assert admin.get(f"/v3/globalrolebindings/{old.id}") is None
