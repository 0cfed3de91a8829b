"""Cloud credentials and machine configs at the provider level."""

import base64

import pytest

import rancher_components as rancher
from tests.support.direct import ProviderError


def stored_fields(sim, credential):
    data = sim.rancher.get("secrets", credential.id)["data"]
    return {key.partition("-")[2]: base64.b64decode(value).decode() for key, value in data.items() if value}


def test_hidden_fields_cause_no_drift_and_are_still_written(provider, sim, admin):
    fields = {"clientId": "app", "subscriptionId": "sub", "tenantId": "tenant", "clientSecret": "first-secret"}
    azure = provider.create(rancher.CloudCredential, "azure", driver="azure", config=fields)
    assert azure.refresh().plan() == "same"

    fields = {"clientId": "app", "subscriptionId": "sub", "clientSecret": "second-secret"}
    azure.update(config=fields)
    assert stored_fields(sim, azure) == fields

    admin.put(f"/v3/cloudcredentials/{azure.id}", {"azurecredentialConfig": {"clientId": "other"}})
    azure.refresh().update()
    assert stored_fields(sim, azure) == fields


def test_a_resumed_create_writes_the_newer_secret(provider, sim):
    first = provider.create(rancher.CloudCredential, "do", driver="digitalocean", config={"accessToken": "first"})
    again = provider.create(rancher.CloudCredential, "do", driver="digitalocean", config={"accessToken": "second"})
    assert (again.id, stored_fields(sim, again)) == (first.id, {"accessToken": "second"})


def test_keys_stay_out_of_errors(provider, sim):
    sim.faults.echo(method="POST", path="cloudcredentials")
    with pytest.raises(ProviderError, match="rejected") as error:
        provider.create(rancher.CloudCredential, "aws", access_key="A", secret_key="not-a-real-key")
    assert "not-a-real-key" not in str(error.value)


def test_ec2_fields_are_typed_and_defaults_are_no_drift(provider, sim):
    config = provider.create(
        rancher.MachineConfig, "nodes", root_size=40, spot=False, tags={"b": 2, "a": ""}, config={"retries": 9}
    )
    live = sim.rancher.get("amazonec2configs", "fleet-default/nodes")
    assert (config.id, live["rootSize"], live["tags"], live["retries"]) == ("amazonec2/nodes", "40", "a,,b,2", "9")
    assert config.refresh().plan() == "same"

    config.update(root_size=None, tags=None, config={"rootSize": 50})
    live = sim.rancher.get("amazonec2configs", "fleet-default/nodes")
    assert (live["rootSize"], live["tags"], live["retries"]) == ("50", "", "5")


def test_another_driver_takes_any_fields(provider, sim):
    fields = {"size": "s-4vcpu-8gb", "backups": True, "tags": ["a", 1]}
    config = provider.create(rancher.MachineConfig, "nodes", driver="digitalocean", config=fields)
    assert sim.rancher.get("digitaloceanconfigs", "fleet-default/nodes")["tags"] == ["a", "1"]
    assert config.refresh().plan() == "same"

    with pytest.raises(ProviderError, match="no active node driver nosuch"):
        provider.create(rancher.MachineConfig, "nodes", driver="nosuch", timeout=1)


@pytest.mark.parametrize(
    ("resource", "args", "message"),
    [
        (rancher.CloudCredential, {"access_key": "A"}, "`secret_key` is required"),
        (rancher.CloudCredential, {"driver": "azure", "access_key": "A"}, "the driver azure takes `client_id`"),
        (rancher.CloudCredential, {"driver": "linode"}, "in `config`"),
        (rancher.CloudCredential, {"client_id": "a", "client_secret": "b"}, '`client_id` needs `driver="azure"`'),
        (rancher.CloudCredential, {"driver": "azure", "client_id": "a", "client_secret": "b"}, "`subscription_id` is"),
        (rancher.CloudCredential, {"driver": "google", "auth_encoded_json": "key.json"}, "not its name"),
        (rancher.MachineConfig, {"fleet_workspace": "fleet-local"}, "Rancher's own cluster"),
        (rancher.CloudCredential, {"driver": "azure", "config": {"client_id": "a"}}, "camelCase"),
        (rancher.MachineConfig, {"driver": "azure", "ami": "ami-1"}, "`ami` is for EC2"),
        (rancher.MachineConfig, {"ami": "ami-1", "config": {"ami": "ami-2"}}, "the same field"),
        (rancher.MachineConfig, {"config": {"metadata": "x"}}, "has the key 'metadata'"),
        (rancher.MachineConfig, {"zone": "eu-west-1a"}, "one letter"),
        (rancher.MachineConfig, {"tags": {"teams": "a,b"}}, "free of commas"),
    ],
)
def test_mistakes_are_named_before_any_request(resource, args, message):
    with pytest.raises(rancher.InputError, match=message):
        resource.inputs_from("nodes", args)


def test_credential_fields_read_from_files_do_not_drift(provider):
    fields = {"default_region": "eu-west-1\n", "config": {"defaultBucket": "snapshots\r\n"}}
    credential = provider.create(rancher.CloudCredential, "s3", driver="s3", access_key="A", secret_key="B", **fields)
    assert credential.refresh().plan() == "same"


@pytest.mark.parametrize("field", ["rootPass", "authEncodedJson", "privateKeyFile", "applicationCredentialSecret"])
def test_each_drivers_credential_makes_the_config_secret(field):
    fields = rancher.MachineConfig.config.format
    assert (fields.holds_credential({field: "x"}), fields.holds_credential({"region": "x"})) == (True, False)
