"""What the note in an owner mark carries from a lost update to the next one."""

from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from rancher_components import Project
from rancher_providers.lifecycle import attempts
from rancher_providers.lifecycle.marks import Mark, split_mark, with_mark

MARK = Mark.new("urn:pulumi:test::tests::pulumi-python:dynamic/rancher:Project::web")
LABELS = st.dictionaries(st.sampled_from("abcdefgh"), st.sampled_from(["x", "y"]))


@given(stored=LABELS, lost=st.lists(LABELS, max_size=3), theirs=st.sets(st.sampled_from("uvw")))
def test_exactly_the_keys_that_were_ever_declared_are_recalled(stored, lost, theirs):
    before, live, note = {"labels": stored}, stored | dict.fromkeys(theirs, "z"), ""
    for labels in lost:
        note = attempts.note_for(Project, before, {"labels": labels}, set(), note)
        live |= labels
    recalled = attempts.with_additions(Project, {"labels": live}, before, note)
    assert recalled["labels"].keys() == live.keys() - theirs


def test_an_edit_that_a_refresh_would_reveal_needs_no_note():
    before = {"labels": {"a": "x"}, "description": "old"}
    assert attempts.note_for(Project, before, {"labels": {"a": "y"}, "description": "new"}, set(), "") == ""


def test_a_note_survives_in_a_description_that_has_room_for_it():
    noted = replace(MARK, adopted=True, note="ab" * 100)
    assert split_mark(with_mark("Web", noted))[1].note == noted.note
    text, mark = split_mark(with_mark("x" * 880, noted))
    assert (text, mark, mark.note) == ("x" * 880, noted, "")
