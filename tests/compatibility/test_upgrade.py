"""Today's code takes over the state and the server that a release left, through the real CLI."""

import json
import re

import pytest

from tests.compatibility.replay import FORMATS, Program, Replay, marks
from tests.faults.steering import MARK, contents, difference

SIGNING_IN_OR_OUT = re.compile(r"/v1-public/login|/v3/tokens\?logout|/v2-beta/token(/current)?")


class Upgrade:
    """A server and a stack as the release left them, with today's code about to run."""

    def __init__(self, program, sim, directory):
        self.program, self.sim = program, sim
        replay = Replay(program.recording, sim)
        fresh = objects(sim)
        replay.send("someone else")
        self.before_the_release = objects(sim)
        self.made_by_hand = [key for key, each in self.before_the_release.items() if each != fresh.get(key)]
        replay.send("the release")
        assert marks(sim) == replay.recording["marks"], "the replay did not rebuild the recorded server"
        self.stack = program.stack(directory, sim, "second")
        replay.load_state(self.stack)
        sim.requests.clear()

    def check_destroy(self):
        before = objects(self.sim)
        self.stack.destroy()
        after = objects(self.sim)
        assert self.stack.resources() == {}
        assert "pulumi:" not in json.dumps(contents(self.sim)), "a mark is left"

        assert self.before_the_release.keys() - after.keys() == set()
        left = sorted(name for _, name, _ in after.keys() - self.before_the_release.keys())
        assert left == self.program.left_behind
        for key in self.made_by_hand:
            assert after[key] == before[key], difference(before[key], after[key])
        still_ours = [key for key, each in after.items() if re.search('"(released|edited-)', json.dumps(each))]
        assert set(still_ours) <= set(self.made_by_hand)


def objects(sim):
    """The server's objects without their marks, by kind, name and the id that a namesake would not share."""
    found = {}
    for kind, some in contents(sim).items():
        for each in json.loads(re.sub(rf" ?\[{MARK.pattern}\]", "", json.dumps(some)), object_hook=_without_marks):
            about = each.get("metadata", each)
            name = about.get("name") or about.get("publicValue", "")
            if not name.startswith("pulumi.owner."):  # Such a 1.6 setting is nothing but a mark.
                found[kind, name, about.get("uid") or about.get("uuid")] = each
    return found


def _without_marks(node):
    """Taking a mark off may leave an empty description or no annotations, so empty values go too."""
    return {key: value for key, value in node.items() if value not in (None, "", {}) and not MARK.fullmatch(str(value))}


def owners(sim):
    """What the marks say apart from their digests: whose each object is, and whether it was adopted."""
    return {kind: {MARK.sub(r"\g<label>\g<adopted>", mark) for mark in some} for kind, some in marks(sim).items()}


def ids(stack):
    resources = json.loads(stack.run("stack", "export").stdout)["deployment"]["resources"]
    return {each["urn"]: each.get("id") for each in resources}


@pytest.fixture(params=sorted(FORMATS.glob("*/*.py")), ids=lambda path: f"format-{path.parent.name}-{path.stem}")
def upgrade(request, tmp_path):
    program = Program(request.param)
    with program.simulator() as sim:
        yield Upgrade(program, sim, tmp_path)


def test_the_same_program_changes_nothing(upgrade):
    sim, stack = upgrade.sim, upgrade.stack
    server, owned, stored, outputs = objects(sim), owners(sim), ids(stack), stack.outputs()

    assert stack.preview().changes == {}
    assert set(stack.up().changes.values()) <= {"update"}
    assert stack.preview().changes == {}
    stack.refresh("--expect-no-changes")
    assert stack.preview().changes == {}

    # A mark is written by PUT or PATCH. A Helm run and a 1.6 upgrade are POSTs.
    others = [each for each in sim.requests if each.method in ("POST", "DELETE")]
    paths = [f"{each.path}?{each.query.get('action', '')}".removesuffix("?") for each in others]
    assert [path for path in paths if not SIGNING_IN_OR_OUT.fullmatch(path)] == []
    assert objects(sim) == server, difference([*server.values()], [*objects(sim).values()])
    assert owners(sim) == owned
    assert ids(stack) == stored
    assert stack.outputs() == outputs

    upgrade.check_destroy()


def test_an_edit_and_a_destroy_need_no_refresh_first(upgrade):
    sim, stack, edited = upgrade.sim, upgrade.stack, upgrade.program.edited
    owned = owners(sim)

    stack.set(stage="edited")
    changes = stack.up().changes
    (new,) = (name for name in changes if name.endswith(":new"))
    assert changes == {**dict.fromkeys(edited, "update"), new: "create"}
    server = json.dumps(contents(sim))
    assert [name for name in edited if f"edited-{name.partition(':')[2]}" not in server] == []

    # The new object's mark is in the recorded format, and no other has changed hands.
    now = owners(sim)
    assert any("tests/test/new" in some for some in now.values())
    assert {kind: some - {"tests/test/new"} for kind, some in now.items()} == owned

    upgrade.check_destroy()
