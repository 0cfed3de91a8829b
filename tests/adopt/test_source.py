"""Whatever a server holds, the program is valid Python that says exactly that, and no secret is in it."""

import ast
import keyword
import sys
from types import SimpleNamespace
from unittest import mock

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from rancher_components import App, Project
from rancher_components.adopt import secrecy, source
from rancher_components.adopt.program import ConfigSecret, Heading, OutputOf, Program
from rancher_providers.client.sessions import Settings
from rancher_providers.schema import suspicion
from tests.support.strategies import documents

names = st.text(min_size=1) | st.sampled_from([*keyword.kwlist, "config", "provider", "2fa", "a::b", "web", "Web"])
texts = st.text() | st.text("\"'\\\n\r #{}x\u2028\0")


def resolved(value):
    if isinstance(value, dict):
        return {key: resolved(item) for key, item in value.items()}
    if isinstance(value, list):
        return [resolved(item) for item in value]
    if isinstance(value, OutputOf):
        return value.target.name
    return value.value if isinstance(value, ConfigSecret) else value


def run(program):
    """The calls that the program makes, on stand-ins whose `id` is their Pulumi name."""
    calls, config = [], {each.key: each.value for each in program.secrets}

    def declare(resource_name, **args):
        calls.append((resource_name, args))
        return SimpleNamespace(id=resource_name)

    pulumi = mock.Mock(Config=lambda: SimpleNamespace(require_secret=config.get, require_secret_object=config.get))
    modules = {"pulumi": pulumi, "rancher_components": mock.Mock(Project=declare, App=declare)}
    with mock.patch.dict(sys.modules, modules):
        exec(source.render(program, "rancher", Settings("https://rancher.example.test"))[source.MAIN].encode(), {})
    return calls


@given(st.lists(names, min_size=1, max_size=5), texts, documents)
@example(["class", "class", "Class", '"', "'"], "one\ntwo\n", {})
def test_the_program_says_what_was_declared(project_names, text, values):
    program = Program()
    for name in project_names:
        project = program.declare(Project, name, {"name": name, "description": text}, Heading(name))
        project.notes.append(text)
        guarded = secrecy.guarded(values, lambda path, value, name=name: program.secret((name, *path), value))
        args = {"namespace": OutputOf(project, "id"), "values": guarded}
        program.declare(App, name, args, Heading(name))

    calls = run(program)
    assert len({name for name, _ in calls[::2]}) == len(project_names)
    assert [args.get("name", name) for name, args in calls[::2]] == project_names
    for (name, args), declared in zip(calls, program.declarations, strict=True):
        assert "::" not in name and args.pop("opts")
        assert args == resolved(declared.args)
    assert all(args["values"] == values for _, args in calls[1::2])


@given(st.lists(names, min_size=1, max_size=5, unique=True))
@example(["class", "2", "edge-10", "edge-2", "edge_2", "", "shared"])
def test_each_cluster_of_a_large_program_gets_a_module_that_can_be_imported(cluster_names):
    program = Program()
    for name in cluster_names:
        program.declare(Project, name, {}, Heading(name, ("clusters", name)))
    with mock.patch.object(source, "LARGE", 0):
        files = source.render(program, "rancher", Settings("https://rancher.example.test"))
    trees = {name: ast.parse(text) for name, text in files.items()}
    imported = [node.names[0].name for node in trees[source.MAIN].body if isinstance(node, ast.Import)]
    assert len(imported) == len(cluster_names) and all(f"{name.replace('.', '/')}.py" in files for name in imported)


def test_places_that_read_alike_get_keys_of_their_own():
    program = Program()
    secrets = [program.secret(place, "x") for place in (("a.b",), ("a-b",), ("A.b",), ("a", "b"))]
    assert len({each.key for each in secrets}) == 4


@pytest.mark.parametrize(
    ("key", "text"),
    [
        ("userdata", "echo hello"),
        ("notify", "https://hooks.example.test/services/T0/B0/x"),
        ("start", "mysql -uroot -pX"),
        ("start", "curl -u bob:x https://example.test"),
        ("start", "agent --join-token x"),
        ("init.sh", "set -e\necho root:x | chpasswd"),
    ],
)
def test_a_secret_in_a_command_or_an_address_is_noticed(key, text):
    assert not suspicion.is_harmless((key,), text)
    assert suspicion.is_harmless(("start",), "docker run -p8080:80 -u 1000 nginx")


@pytest.mark.parametrize(
    "values",
    [
        {"adminPassword": "x"},
        {"auth": {"name": "x"}},
        {"pin": 123},
        {"account": 123456},
        {"anything": "x"},
        {"env": [{"value": "x"}]},
        {"args": ["-p", "x"]},
        {"host": "postgres://me:x@db"},
        {"path": "/hooks/T0A1B2C3D4E5F6G7H8"},
        {"name": "123e4567-e89b-12d3-a456-426614174000"},
        {"policy": "two\nlines"},
        {"users": {"A1B2C3D4E5F6G7H8I9": True}},
        {"secrets": {"tolerations": {"a": "x"}}},
    ],
    ids=str,
)
def test_in_doubt_a_value_is_secret(values):
    hidden = []
    secrecy.guarded(values, lambda path, value: hidden.append(value))
    assert len(hidden) == 1


def test_everyday_values_stay_readable():
    values = {
        "image": {"repository": "ghcr.io/acme/web", "tag": "v1.2.3", "pullPolicy": "Always"},
        "replicaCount": 3,
        "service": {"type": "ClusterIP", "port": 8080},
        "ingress": {"ingressClass": "nginx", "hosts": ["shop.example.test"]},
        "resources": {"limits": {"cpu": "500m", "memory": "1Gi"}},
        "tolerations": [{"key": "node-role.kubernetes.io/control-plane", "effect": "NoSchedule"}],
        "backup": {"schedule": "0 3 * * *"},
        "auth": {"enabled": True, "password": ""},
    }
    assert secrecy.guarded(values, lambda path, value: "hidden") == values
