"""How a path among a component's arguments becomes a path among a child's."""

import pytest

from rancher_components.option_paths import step, translate

ROUTES = {
    "labels": "labels",
    "server": "answers.NFS_SERVER",
    "nodes": ("nodes", "private_keys"),
    "values.<key>": "values",
    "inner_args.<key>": "",
    f"members{step('ann@example.test')}.role": "role",
}


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("labels", ["labels"]),
        ('labels["example.test/team"]', ['labels["example.test/team"]']),
        ('["server"]', ["answers.NFS_SERVER"]),
        ("nodes", ["nodes", "private_keys"]),
        ("values.hosts[0].name", ["values.hosts[0].name"]),
        ('inner_args["config"].debug', ["config.debug"]),
        ('members["ann@example.test"].role', ["role"]),
        ("members.*.role", ["role"]),
        ("members[*].role", ["role"]),
    ],
)
def test_a_path_is_translated(path, expected):
    assert translate(path, ROUTES) == expected


@pytest.mark.parametrize(
    "path",
    ["", "*", "label", "labels.", "labels[x]", "nodes[0]", "values", "values.*", "inner_args", "members.bob.role"],
)
def test_a_path_that_would_reach_too_much_or_nothing_leads_nowhere(path):
    assert translate(path, ROUTES) == []
