"""`config`, `selector_config` and `chart_values`: what reaches the nodes, and what Rancher rewrites."""

import pytest

import rancher_components as rancher
from rancher_providers.rancher2.clusters.cluster_config import GLOBAL_CONFIG, SELECTOR_CONFIG
from rancher_providers.sdk.bags import META
from rancher_sim import Simulator, Timing
from tests.clusters.test_clusters import KIND, NEW, live
from tests.support.admin import eventually
from tests.support.direct import Direct, ProviderError

MODE, CLOUD = "write-kubeconfig-mode", "cloud-provider-config"
FIRST, SECOND = "users: [{token: first-marker}]\n", "users: [{token: second-marker}]\n"


def rke(sim):
    return live(sim)["spec"]["rkeConfig"]


def cloud_configs(sim):
    return [entry["config"].get(CLOUD) for entry in rke(sim)["machineSelectorConfig"]]


def harvester(text=FIRST, **more):
    return {"config": {"cloud-provider-name": "harvester", CLOUD: text, **more}}


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        (f"{MODE}: 0640", {MODE: "0640"}),
        (f"{MODE}: 0o640", {MODE: "0640"}),
        (f"{MODE}: 640", {MODE: "640"}),
        ({MODE: 644.0}, {MODE: "644"}),
        ({MODE: "400"}, {MODE: "400"}),
        ("etcd-s3-folder: 2026.10\ntls-san: [010]", {"etcd-s3-folder": "2026.10", "tls-san": ["010"]}),
        ("lb-server-port: 6445\nselinux: yes", {"lb-server-port": "6445", "selinux": True}),
    ],
)
def test_numbers_go_as_the_text_that_was_typed(typed, sent):
    assert GLOBAL_CONFIG.parse(typed) == sent
    assert SELECTOR_CONFIG.parse([{"config": typed}]) == [{"config": sent}]


def test_a_selector_entry_as_text_or_in_snake_case_gets_ranchers_spelling():
    text = f"machine_label_selector:\n  match_labels: {{a: true}}\nconfig:\n  {MODE}: 0600\n"
    entry = {"machineLabelSelector": {"matchLabels": {"a": "true"}}, "config": {MODE: "0600"}}
    assert SELECTOR_CONFIG.parse([text, entry]) == [entry, entry]


def test_a_drivers_fields_keep_their_digits():
    stored = rancher.MachineConfig.inputs_from("a", {"driver": "azure", "config": "image: 22.10\nproject: 0123"})
    assert stored["config"] == '{"image": "22.10", "project": "0123"}'


@pytest.mark.parametrize(
    ("args", "message"),
    [
        *(({"config": {MODE: mode}}, "a file mode in quotes") for mode in (0o640, 0o644, 0o600, 689, "rw-r--r--")),
        ({"config": {"kubelet-arg": [{"max-pods": 250}]}}, "`kubelet-arg` as one value or a list"),
        ({"selector_config": ["profile: cis"]}, "unknown key 'profile'; choose from: machine_label_selector, config"),
        ({"selector_config": [{"machineLabelSelector": {"role": "a"}, "config": {}}]}, "unknown key 'role'"),
    ],
)
def test_what_rancher_would_drop_or_misread_is_refused(args, message):
    with pytest.raises(rancher.InputError, match=message):
        rancher.Cluster.inputs_from("prod", {"kubernetes_version": NEW, **args})


def test_a_number_that_is_on_the_server_is_left_until_its_value_changes(provider, sim):
    port = "lb-server-port"
    cluster = provider.create(rancher.Cluster, "prod", kubernetes_version=NEW, config={port: 6445})
    sim.rancher.patch(KIND, "fleet-default/prod", {"spec": {"rkeConfig": {"machineGlobalConfig": {port: 6445}}}})
    assert cluster.refresh().plan() == "same"
    cluster.update(config={port: 6446})
    assert rke(sim)["machineGlobalConfig"][port] == "6446"


def test_a_null_in_chart_values_is_a_value_through_every_edit(provider, sim):
    cluster = provider.create(rancher.Cluster, "prod", kubernetes_version=NEW, chart_values={"dns": {"cpu": 1}})
    sim.rancher.patch(KIND, "fleet-default/prod", {"spec": {"rkeConfig": {"chartValues": {"theirs": {"a": 1}}}}})
    for values in ({"cpu": None}, {"cpu": None, "n": 2}, {"cpu": None, "limits": {"memory": None}}, {"n": None}):
        cluster.update(chart_values={"dns": values})
        assert rke(sim)["chartValues"] == {"dns": values, "theirs": {"a": 1}}
        assert cluster.refresh().plan() == "same"

    sim.rancher.patch(KIND, "fleet-default/prod", {"spec": {"rkeConfig": {"chartValues": {"dns": {"n": 3}}}}})
    cluster.refresh().update()
    assert rke(sim)["chartValues"]["dns"] == {"n": None}


def test_writing_a_null_loses_no_concurrent_edit(provider, sim):
    cluster = provider.create(rancher.Cluster, "prod", kubernetes_version=NEW)
    theirs = {"metadata": {"labels": {"theirs": "kept"}}}
    race = sim.faults.before(lambda _: sim.rancher.patch(KIND, "fleet-default/prod", theirs), method="PUT")
    cluster.update(chart_values={"dns": {"cpu": None}})
    assert (race.hits, live(sim)["metadata"]["labels"]["theirs"]) == (1, "kept")
    assert rke(sim)["chartValues"] == {"dns": {"cpu": None}}


@pytest.fixture
def moved(provider, sim):
    cluster = provider.create(rancher.Cluster, "prod", kubernetes_version=NEW, selector_config=[harvester()] * 2)
    eventually(lambda: all(each.startswith("secret://") for each in cloud_configs(sim)))
    return cluster


def test_harvesters_credentials_stay_in_their_secrets(moved, sim):
    references = cloud_configs(sim)
    assert moved.refresh().plan() == "same"
    moved.update(selector_config=[{"config": {"debug": True}}, harvester(selinux=True), harvester()])
    assert cloud_configs(sim) == [None, *references]
    assert moved.refresh().plan() == "same"
    with pytest.raises(ProviderError, match="would stay readable"):
        moved.update(selector_config=[harvester(), harvester(SECOND)])
    assert cloud_configs(sim) == [None, *references]


def test_the_text_is_secret_and_a_declared_reference_is_compared(moved, sim):
    assert moved.outputs[META]["secret"] == ["selector_config"]
    moved.update(selector_config=[harvester("secret://fleet-default:mine")])
    assert moved.outputs[META]["secret"] == []
    by_hand = {"machineSelectorConfig": [harvester("secret://fleet-default:other")]}
    sim.rancher.patch(KIND, "fleet-default/prod", {"spec": {"rkeConfig": by_hand}})
    assert moved.refresh().plan() == "update"


def test_the_same_holds_for_a_cluster_given_as_a_manifest(provider, sim):
    def manifest(entry):
        spec = {"kubernetesVersion": NEW, "rkeConfig": {"machineSelectorConfig": [entry]}}
        metadata = {"name": "prod", "namespace": "fleet-default"}
        return {"apiVersion": "provisioning.cattle.io/v1", "kind": "Cluster", "metadata": metadata, "spec": spec}

    made = provider.create(rancher.Manifest, "prod", cluster_id="local", manifest=manifest(harvester()))
    eventually(lambda: cloud_configs(sim) != [FIRST])
    references = cloud_configs(sim)
    assert (made.refresh().plan(), made.outputs[META]["secret"]) == ("same", ["manifest"])
    made.update(manifest=manifest(harvester(debug=True)))
    with pytest.raises(ProviderError, match="would stay readable"):
        made.update(manifest=manifest(harvester(SECOND)))
    assert cloud_configs(sim) == references


def test_no_credential_in_a_document_reaches_the_state_or_the_console(new_stack, rancher_sim):
    program = """
        opts = pulumi.ResourceOptions(provider=rancher.Provider("r", **p.connection))
        rancher.Cluster("prod", kubernetes_version=p.version, selector_config=p.entries, config=p.config, opts=opts)
        rancher.MachineConfig("machines", config={"secretKey": "third-marker"}, opts=opts)
    """
    connection = {"url": rancher_sim.url, "token": rancher_sim.admin_token(), "ca_certs": rancher_sim.ca_certs}
    rancher_sim.rancher.patch("settings", "server-url", {"value": rancher_sim.url})
    config = {"etcd-s3-secret-key": "second-marker"}
    stack = new_stack(program, connection=connection, version=NEW, entries=[harvester()], config=config)
    assert "-marker" not in stack.up("--diff").output + stack.state_text()


def test_a_rancher_that_would_ignore_traefik_until_its_upgrade_refuses_it():
    with Simulator(timing=Timing.instant(), plain_http=True, version="v2.10.3") as sim:
        old = Direct.on(sim)
        with pytest.raises(ProviderError, match=r"v2\.10\.3 ignores `ingress-controller`"):
            old.create(rancher.Cluster, "prod", kubernetes_version=NEW, config={"ingress-controller": "traefik"})
        assert sim.rancher.get(KIND, "fleet-default/prod") is None
