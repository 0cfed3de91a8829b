"""Only what was set with `--secret` is secret, unless the program cannot tell what that is."""

import pytest

from rancher_components.program.stack_file import TypedConfig

APPS = """
    apps:
      db: {chart: c, namespace: n, values: {replicas: 2, password: {secure: hunter2}}}
      web: {chart: c, namespace: n, values: {replicas: 3}}
"""


def test_siblings_and_other_entries_stay_readable(program):
    made = program.run(f"""{APPS}
    users: [{{name: a, display_name: A, description: {{secure: hidden}}, password: declared-secret}}]
    teams: {{t: {{description: {{secure: hidden}}, labels: {{a: b}}, namespaces: [n]}}}}
    """)
    assert (made.secrets("App:db"), made.secrets("App:web")) == ({"values"}, set())
    whole = '{"password": "hunter2", "replicas": 2}'
    assert made.inputs("App:db")["values"] == {"password": "[secret]", "replicas": 2, "__whole value": whole}
    assert made.secrets("User:a") == {"description", "password"}
    assert (made.secrets("Project:t"), made.secrets("Namespace:t/n")) == ({"description"}, set())


@pytest.mark.parametrize(
    "stack_file",
    [
        "{}",
        APPS.replace("replicas: 3", "replicas: 4"),
        APPS.replace("replicas: 3", "replicas: '3'"),
        APPS.replace("{secure: hunter2}", "hunter2"),
        APPS.replace(", values: {replicas: 3}", ""),
        APPS + "      more: {}",
        "apps: {secure: all-of-it}",
    ],
    ids=["absent", "another value", "another type", "no secret", "fewer keys", "more keys", "one secret"],
)
def test_config_from_elsewhere_is_secret_throughout(program, stack_file):
    made = program.run(APPS, stack_file=stack_file)
    assert made.secrets("App:db") == made.secrets("App:web") == {"values"}


def test_names_still_work_when_all_else_is_secret(program):
    config = """
        users: {a: {password: a-long-password}}
        teams:
          t:
            cluster: local
            description: {secure: hidden}
            labels: {a: b}
            namespaces: [n]
            protect: true
            members: {lead: {user: a, role: project-owner}}
    """
    made = program.run(config, stack_file="{}")
    assert made.secrets("Project:t") == {"description", "labels"}
    assert made.inputs("RoleBinding:t/lead")["user_id"] == "id-a" and made.requests["Project:t"].protect


@pytest.mark.parametrize(
    ("config", "where"),
    [
        ("apps: {db: {namespace: %s}}", "apps.db.namespace"),
        ("users: [{name: %s}]", "users.name"),
        ("projects: {a: {cluster: %s}}", "projects.a.cluster"),
        ("projects: {a: {namespaces: [%s]}}", "projects.a.namespaces[0]"),
        ("teams: {a: {members: {b: {user: %s}}}}", "teams.a.members.b.user"),
        ("users: {a: {aliases: [%s]}}", "users.a.aliases[0]"),
        ("rke2_clusters: {a: {nodes: [{address: %s}]}}", "rke2_clusters.a.nodes[0].address"),
    ],
)
def test_what_would_be_stored_plain_cannot_be_set_secret(program, config, where):
    message = program.refusal(config % "{secure: hunter2}")
    assert f"`{where}` cannot be kept secret" in message and "hunter2" not in message


def test_the_file_is_matched_through_anchors_and_any_spelling(tmp_path, monkeypatch):
    text = """config:
      own:apps:
        a: &a {t: True, n: ~, e: , f: 0.5, 5: x, text: "1", lines: "a\\nb", p: {secure: x}}
        b: {<<: *a, f: 2, l: [1, {secure: y}]}
    """
    (tmp_path / "Pulumi.yaml").write_text("name: own")
    (tmp_path / "Pulumi.dev.yaml").write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("pulumi.get_stack", lambda: "dev")
    a = {"t": True, "n": None, "e": None, "f": 0.5, "5": "x", "text": "1", "lines": "a\nb", "p": "one"}
    arrived = {"a": a, "b": a | {"f": 2, "l": [1, "two"]}}
    assert TypedConfig("own").encrypted_paths("apps", arrived) == {("a", "p"), ("b", "p"), ("b", "l", 1)}
