"""How nodes leave a custom cluster, on the small engine: each case, a fault at every request, and seeded sequences."""

import contextlib
import itertools
from concurrent.futures import ThreadPoolExecutor

import pulumi
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import rancher_components as rancher
from rancher_providers.lifecycle import waiting
from rancher_providers.rancher2.clusters import node_removal
from rancher_providers.rancher2.clusters.custom_node import CustomNode
from rancher_providers.rancher2.clusters.registration import Registration
from rancher_sim import Simulator, Timing
from tests.faults.engine import Engine
from tests.faults.steering import FAULTS
from tests.support.admin import Admin
from tests.support.direct import Direct, ProviderError

ROLES = {"server": ["etcd", "controlplane", "worker"], "worker": ["worker"]}
ETCD = "rke.cattle.io/etcd-role"
MACHINES = "/machines/"


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(waiting, "SHORTEST_PAUSE", 0.001)
    monkeypatch.setattr(node_removal, "TEARDOWN_DRAIN_SECONDS", 0)


class LastNodeFirst(Engine):
    """Deletes the dropped and the replaced in one order, as Pulumi does; or, with `at_once`, all together."""

    at_once = False

    def _delete(self, keys):
        def delete(stored):
            self._delete_one(stored)
            self._doomed = [each for each in self._doomed if each is not stored]
            if stored in dropped:
                del self._state[keys[dropped.index(stored)]]

        dropped = [self._state[key] for key in keys]
        doomed = sorted(
            [*dropped, *self._doomed], key=lambda each: [each.inputs.get("role", ""), each.inputs.get("number", 0)]
        )
        if self.at_once:
            with ThreadPoolExecutor(len(doomed)) as threads:
                list(threads.map(self._delete_one, doomed))
        else:
            list(map(delete, reversed(doomed)))


class Estate:
    """A cluster and its instances, which are named as `server-1`. It watches every request for an unsafe moment."""

    def __init__(self, sim, workspace):
        self.workspace = workspace
        self.sim, self.rancher, self.engine, self.token = sim, sim.rancher, LastNodeFirst(), sim.admin_token()
        self.instances, self.timeout, self.is_labelled = {}, 10, True
        self.removed, self.mistakes, self._serial = [], [], itertools.count(1)
        self.rancher.patch("settings", "server-url", {"value": sim.url})
        self.up()
        self.watch()

    def watch(self):
        def watch(request, proceed):
            before = self.machines()
            response = proceed()
            if request.method == "DELETE" and (machine := before.get(request.path.rpartition("/")[2])):
                leaving = [each for each in before.values() if "deletionTimestamp" in each["metadata"]]
                if machine not in leaving:
                    self.removed.append(machine["metadata"]["labels"]["place"])
                    if all(ETCD in each["metadata"]["labels"] for each in (machine, *leaving)) and leaving:
                        self.mistakes.append("two servers left at once")
            return response

        self.sim.faults.inject(watch, times=None)

    def machines(self):
        return {each["metadata"]["name"]: each for each in self.rancher.objects("machines")}

    def places(self):
        return sorted(each["metadata"]["labels"]["place"] for each in self.machines().values())

    def is_connected(self):
        (cluster,) = (each for each in self.rancher.objects("clusters") if each["spec"]["displayName"] == "apps")
        return {"type": "Connected", "status": "True"}.items() <= next(
            each for each in cluster["status"]["conditions"] if each["type"] == "Connected"
        ).items()

    def launch(self, place, *, registers=True):
        number = next(self._serial)
        self.instances[place] = {"instance_id": f"i-{number}", "address": f"127.0.2.{number}"}
        return self.register(place) if registers else None

    def register(self, place):
        instance = self.instances[place]
        labels = {"place": place} | (
            {"rancher-components/instance": instance["instance_id"]} if self.is_labelled else {}
        )
        roles = ROLES[place.partition("-")[0]]
        node = instance["node"] = self.rancher.register_node("apps", roles, address=instance["address"], labels=labels)
        return node

    def node(self, place):
        return self.instances[place]["node"]

    def size(self, servers, workers=0):
        wanted = [f"{role}-{n + 1}" for role, count in (("server", servers), ("worker", workers)) for n in range(count)]
        self.instances = {place: self.instances.get(place) for place in wanted}
        for place in wanted:
            if not self.instances[place]:
                self.launch(place)
        return self

    def up(self):
        self.engine.up(self._program)
        return self

    def fail(self, message):
        with pytest.raises(ProviderError, match=message):
            self.up()

    def _program(self):
        opts = pulumi.ResourceOptions(provider=rancher.Provider("given", url=self.sim.url, token=self.token))
        cluster = rancher.Cluster(
            "apps", kubernetes_version="v1.33.4+rke2r1", fleet_workspace=self.workspace, opts=opts
        )
        launched = [{key: each[key] for key in ("instance_id", "address")} for each in self.instances.values()]
        servers = sum(place.startswith("server") for place in self.instances)
        earlier = []
        for index, place in enumerate(self.instances):
            role, _, number = place.partition("-")
            node = CustomNode(
                place,
                **launched[index],
                **{"cluster_id": cluster.id, "cluster_name": "apps", "role": role, "number": number},
                **{"servers": servers, "earlier_servers": launched[: min(index, servers)], "timeout": self.timeout},
                is_old_stack=not self.is_labelled,
                opts=pulumi.ResourceOptions.merge(opts, pulumi.ResourceOptions(depends_on=earlier[-1:])),
            )
            earlier.append(node)


@contextlib.contextmanager
def estate_on(version="v2.15.0", timing=None, workspace=None):
    with Simulator(timing=timing or Timing.instant(), plain_http=True, version=version) as sim:
        if workspace:
            Admin.of(sim).post("/v3/fleetworkspaces", {"name": workspace})
        estate = Estate(sim, workspace)
        yield estate
        assert estate.mistakes == []


@pytest.fixture
def estate():
    with estate_on() as estate:
        yield estate


@pytest.fixture
def impatient(estate):
    estate.timeout = 1
    return estate


@pytest.mark.parametrize("version", ["v2.8.5", "v2.15.0"])
def test_five_servers_become_one_in_turn(version):
    with estate_on(version, Timing(startup=0, settle=0.03, removal=0), "payments") as estate:
        estate.size(5, workers=1)
        estate.sim.clock.advance(5)
        estate.up().size(1).up()

        assert estate.removed == ["worker-1", "server-5", "server-4", "server-3", "server-2"]
        assert estate.places() == ["server-1"] and estate.is_connected()
        assert not [each for each in estate.sim.requests if each.method == "PATCH" and MACHINES in each.path]


@pytest.mark.parametrize("version", ["v2.8.5", "v2.15.0"])
def test_a_blocked_drain_keeps_the_instance_and_the_next_run_finishes(version):
    with estate_on(version) as estate:
        estate.timeout = 1
        estate.rancher.block_drain(node := estate.size(1, workers=1).up().node("worker-1"))

        estate.size(1).fail(r"drain and remove ip-127-0-2-2 \(Cannot evict pod .* `pulumi state delete")

        estate.rancher.block_drain(node, None)
        assert estate.up().places() == ["server-1"]


@pytest.mark.parametrize("is_labelled", [True, False], ids=["by label", "by address"])
def test_a_dead_server_that_is_dropped_too_leaves_first(estate, is_labelled):
    estate.is_labelled = is_labelled
    estate.rancher.stop_node(estate.size(3).up().node("server-2"))

    estate.size(1).up()

    assert estate.removed == ["server-2", "server-3"] and estate.is_connected()


def test_a_dead_server_that_stays_stops_the_shrinking_short_of_the_majority(impatient):
    impatient.rancher.stop_node(node := impatient.size(5).up().node("server-1"))

    impatient.size(1).fail("ip-127-0-2-1 to be started or deleted in Rancher, since etcd has no majority to spare")

    assert impatient.removed == ["server-5", "server-4"] and impatient.is_connected()
    impatient.rancher.start_node(node)
    assert impatient.up().places() == ["server-1"]


@pytest.mark.parametrize(("servers", "place"), [(1, "server-1"), (3, "server-2"), (1, "worker-1")])
def test_a_node_stays_until_its_successor_has_joined(impatient, servers, place):
    before = impatient.size(servers, workers=1).up().places()

    impatient.launch(place, registers=False)
    impatient.fail(r"waiting for i-\d to join the cluster in place of ip-")
    assert impatient.removed == []

    impatient.register(place)
    assert (impatient.up().places(), impatient.removed) == (before, [place])


def test_a_dead_server_leaves_before_its_successor_which_etcd_would_not_take(estate):
    estate.rancher.stop_node(estate.size(3).up().node("server-2"))
    estate.launch("server-2"), estate.launch("server-3")

    estate.up()

    assert estate.removed == ["server-2", "server-3"]
    assert [each["status"]["phase"] for each in estate.machines().values()] == ["Running"] * 3


def test_the_only_server_is_kept_when_it_is_dead(impatient):
    impatient.rancher.stop_node(impatient.size(1).up().node("server-1"))
    impatient.launch("server-1")

    impatient.fail("the cluster to connect to Rancher")

    assert impatient.removed == []


def test_nodes_that_never_joined_hold_nothing_up(estate):
    estate.size(1).up()
    estate.rancher.stop_node(estate.node("server-1"))
    estate.rancher.stop_node(estate.launch("server-2"))
    estate.rancher.start_node(estate.node("server-1"))
    estate.launch("server-3", registers=False)
    assert [each["status"]["phase"] for each in estate.up().machines().values()].count("Provisioning") == 1

    assert estate.size(1).up().places() == ["server-1"]


def test_a_successor_with_the_same_address_is_not_taken_for_its_predecessor(estate):
    estate.is_labelled = False
    estate.rancher.stop_node(estate.size(1, workers=1).up().node("worker-1"))
    estate.is_labelled, estate.instances["worker-1"]["instance_id"] = True, "i-successor"
    successor = estate.register("worker-1")

    estate.up()

    assert estate.removed == ["worker-1"] and successor.partition(":")[2] in estate.machines()


def test_shrinking_in_the_run_that_first_records_the_nodes_is_refused(estate):
    estate.is_labelled = False
    estate.size(3).size(1).fail("The server ip-127-0-2-[23] is in etcd but not in the program.*put `nodes` back")


@pytest.mark.parametrize("trouble", ["block_drain", "stop_node"])
def test_a_destroy_finishes_whatever_the_nodes_do(estate, trouble):
    estate.size(3, workers=1).up()
    for place in estate.instances:
        getattr(estate.rancher, trouble)(estate.node(place))

    estate.engine.destroy()

    assert estate.removed == (["worker-1", "server-3", "server-2"] if trouble == "block_drain" else [])
    assert estate.machines() == {}


def test_a_destroy_gives_up_on_a_node_that_rancher_never_lets_go(impatient):
    said = []
    impatient.engine.console.warn = lambda urn, text: said.append(text)
    impatient.rancher.hold_removal("machines", impatient.size(1, workers=1).up().node("worker-1"))

    impatient.engine.destroy()

    assert len(said) == 1 and said[0].endswith("Its instance goes all the same.")


def test_servers_that_are_deleted_at_the_same_time_take_turns():
    with estate_on(timing=Timing(startup=0, settle=0.05, removal=0)) as estate:
        estate.size(5).sim.clock.advance(5)
        estate.up()
        estate.engine.at_once = True

        estate.size(1).up()

        assert estate.places() == ["server-1"] and estate.is_connected()


def test_replacing_only_the_record_leaves_the_node_alone(estate):
    estate.size(1, workers=1).up()
    (stored,) = (each for key, each in estate.engine._state.items() if key[1] == "worker-1")

    estate.engine._delete_one(stored)

    assert estate.removed == []


def test_a_live_registration_sees_a_rotation_and_does_not_wait_for_a_rancher_that_is_down(estate):
    cluster_id, provider = estate.engine.outputs(rancher.Cluster, "apps")["id"], Direct.on(estate.sim)
    live, plain = (provider.create(Registration, "r", cluster_id=cluster_id, live=each) for each in (True, None))
    assert live.plan() == "same"

    estate.rancher.rotate_registration_token("apps")
    assert (live.plan(), plain.plan()) == ("replace", "same")

    estate.sim.faults.clear()
    estate.sim.faults.bad_gateway(times=None)
    assert live.plan() == "same"


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_at_every_request(estate, fault):
    """A shrink, and a teardown that has to call a drain off."""

    def tear_down():
        (key,) = (key for key in estate.engine._state if key[1] == "worker-1")
        estate.engine._dispatchers = {}
        estate.engine._delete([key])

    estate.size(1).up()
    estate.sim.faults.clear()
    for phase in (lambda: estate.size(1).up(), tear_down):
        for number in itertools.count(1):
            estate.size(1 if phase is tear_down else 2, workers=phase is tear_down).up()
            if phase is tear_down:
                estate.rancher.block_drain(estate.node("worker-1"))
            estate.sim.requests.clear()
            struck = FAULTS[fault](estate.sim, number=number)
            phase()
            estate.sim.faults.clear()
            assert estate.size(1).places() == ["server-1"] and estate.is_connected()
            if not struck.hits:
                break
        assert number > 4


PLACES = st.sampled_from([f"server-{number}" for number in range(1, 6)] + ["worker-1"])
STEP = st.tuples(st.sampled_from([1, 3, 5]), st.integers(0, 1), st.sets(PLACES, max_size=2), st.none() | PLACES)


def test_seeded_sequences_never_cost_etcd_its_majority():
    """Each step resizes and replaces at once, perhaps just after a node has died."""
    removed = []

    @settings(max_examples=10, phases=[Phase.generate])
    @given(st.lists(STEP, min_size=2, max_size=3))
    def run(steps):
        with estate_on() as estate:
            estate.size(3, workers=1).up()
            for servers, workers, replaced, dead in steps:
                if dead in estate.instances and "server-3" in estate.instances:
                    estate.rancher.stop_node(estate.node(dead))
                    replaced = replaced | {dead}
                before = set(estate.instances)
                estate.size(servers, workers)
                list(map(estate.launch, sorted(replaced & before & set(estate.instances))))
                estate.up()
                assert estate.is_connected()
                assert {each["status"]["phase"] for each in estate.machines().values()} == {"Running"}
                assert {f"fleet-default:{name}" for name in estate.machines()} == set(
                    map(estate.node, estate.instances)
                )
            removed.extend(estate.removed)

    run()
    assert len(removed) > 20
