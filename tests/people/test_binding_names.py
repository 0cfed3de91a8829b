"""Bindings as Terraform makes them: with a name, or with a group that is not called a principal."""

import pytest

import rancher_components as rancher
from tests.support.direct import ProviderError

BINDINGS = "/v3/clusterroletemplatebindings"
GRANT = {"role": "cluster-member", "group_id": "github_team://41", "cluster_id": "local"}


def test_a_name_is_kept_through_an_edit_and_stays_when_dropped(provider, admin):
    binding = provider.create(rancher.RoleBinding, "b", **GRANT, name="named-one")
    assert (binding.id, binding.refresh().plan()) == ("local:named-one", "same")
    assert binding.preview(role="cluster-owner").delete_first
    assert binding.up(role="cluster-owner").id == "local:named-one"
    assert admin.get(f"{BINDINGS}/{binding.id}")["roleTemplateId"] == "cluster-owner"
    assert binding.up(name="named-two").id == "local:named-two"
    assert (binding.update(name=None).id, binding.refresh().plan()) == ("local:named-two", "same")
    assert not binding.preview(role="cluster-member").delete_first
    binding.delete()


def test_a_name_that_is_taken_is_refused_before_anything_is_revoked(provider, admin):
    first = provider.create(rancher.RoleBinding, "first", **GRANT, name="named-one")
    other = GRANT | {"group_id": "github_team://42"}
    provider.fail('Another binding is called "named-one"', rancher.RoleBinding, "second", **other, name="named-one")
    second = provider.create(rancher.RoleBinding, "second", **other)
    with pytest.raises(ProviderError, match="Another binding"):
        second.up(name="named-one")
    assert admin.get(f"{BINDINGS}/{second.id}")
    first.delete()
    second.delete()


def test_a_binding_for_a_plain_group_is_adopted(provider, admin):
    made = admin.post(BINDINGS, {"clusterId": "local", "roleTemplateId": GRANT["role"], "groupId": GRANT["group_id"]})
    binding = provider.create(rancher.RoleBinding, "b", **GRANT, adopt="own")
    assert (binding.id, binding.refresh().plan()) == (made["id"], "same")
    binding.delete()
