"""Every exported class has a section, and a stack pays only for those that it uses."""

import importlib
import json

import pulumi
import pytest

from rancher_components.program import rancher1, rancher2
from rancher_components.program.options import OPTIONS
from rancher_components.program.sections import Section
from scripts import reference
from tests.unit.test_imports import run_python

GENERATIONS = (rancher1.GENERATION, rancher2.GENERATION)
SECTIONS = [section for generation in GENERATIONS for section in generation.sections.values()]


def test_everything_exported_has_a_section_or_is_the_server():
    modules = [importlib.import_module(name) for _, name in reference.PAGES.values()]
    exported = {getattr(module, name) for module in modules for name in module.__all__}
    servers = {each for generation in GENERATIONS for each in (generation.bootstrap, generation.provider)}
    assert {each for each in exported if issubclass(each, pulumi.Resource)} == servers | {each.cls for each in SECTIONS}


def test_no_argument_is_hidden_by_an_option_or_a_section_by_a_key_of_the_server():
    assert {(each.key, name) for each in SECTIONS for name in each.arguments if name in OPTIONS} == {
        ("efs_storages", "protect")
    }
    assert not [key for each in GENERATIONS for key in each.sections if key in each.server_arguments]


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("RoleBinding", "role_bindings"),
        ("Rke2Cluster", "rke2_clusters"),
        ("StorageClass", "storage_classes"),
        ("Registry", "registries"),
        ("ApiKey", "api_keys"),
    ],
)
def test_a_section_is_the_plural_in_snake_case(name, key):
    assert Section("", name).key == key


def test_a_stack_imports_only_the_sections_that_it_has():
    code = """
import json, os, sys, pulumi
from tests.program.mocks import Mocks
config = {"url": "https://127.0.0.1:1", "token": "token-a:b", "users": '{"a": {"adopt": true}}'}
os.environ["PULUMI_CONFIG"] = json.dumps({f"project:{key}": value for key, value in config.items()})
pulumi.runtime.set_mocks(Mocks())
from rancher_components.program import deploy
pulumi.runtime.test(deploy)()
print(json.dumps(list(sys.modules)))
"""
    imported = set(json.loads(run_python(code)))
    assert "rancher_providers.rancher2.access.user" in imported
    unused = ("rancher2.clusters.cluster", "rancher2.apps.catalog", "cattle")
    assert not imported & {"paramiko", "pulumi_aws", "pulumi_kubernetes", *(f"rancher_providers.{n}" for n in unused)}


@pytest.mark.parametrize(
    ("config", "token"),
    [
        ("secrets: {a: {namespace: b, data: {c: d}}}", "rancher:Secret"),
        ("{secrets: {a: {value: b}}, hosts: {}}", "cattle:Secret"),
        ("{secrets: {a: {value: b}}, generation: 1}", "cattle:Secret"),
    ],
)
def test_any_section_that_only_1_6_has_chooses_it(program, config, token):
    server = {"url": "https://127.0.0.1:1", "access_key": "a", "secret_key": "b"}
    assert program.run(config, server=server).requests["Secret:a"].type.endswith(token)


def test_outputs(program):
    made = program.run("""
        clusters: {edge: }
        projects: {web: {namespaces: [shop]}}
        catalogs: {charts: {url: "https://charts.example.test"}}
        teams: {data: }
        tokens: {ci: }
        kubeconfigs: {edge: {cluster: edge}}
    """)
    outputs = made.outputs
    assert outputs.keys() == {"generated_password", "clusters", "projects", "apps", "teams", "tokens", "kubeconfigs"}
    assert {"id", "registration_command", "node_command", "system_project_id"} <= outputs["clusters"]["edge"].keys()
    assert outputs["teams"]["data"].keys() == {"project_id"}
    assert "token" in outputs["tokens"]["ci"] and "kubeconfig" in outputs["kubeconfigs"]["edge"]
    assert not [each for each in made.requests.values() if "AgentManifest" in each.type or "kubernetes" in each.type]


def test_backups_go_by_either_name_and_the_first_sets_the_operator(program):
    config = """
        catalogs: {mirror: {url: "https://charts.example.test"}}
        %s:
          a: {s3: {bucket: one}, catalog: mirror}
          b: {s3: {bucket: two}, schedule: 10 3 * * *}
          c: {s3: {bucket: three}, schedule: 20 3 * * *, catalog: mirror}
    """
    for key in ("backups", "rancher_backups"):
        made = program.run(config % key)
        assert made.outputs["backup_keys"].keys() == {"a", "b", "c"}
        assert made.inputs("App:admin-backup-operator")["catalog"] == "mirror"
        assert "Catalog:mirror" in made.needs("RancherBackup:a")


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ("rolebindings: {}", "there is no key `rolebindings`; did you mean `role_bindings`?"),
        ("volume: {}", "did you mean `volumes`?"),
        ("{clusters: {}, volumes: {}}", "`clusters` does not apply to Rancher 1.6"),
        ("{generation: 2, volumes: {}}", "`volumes` does not apply to Rancher 2"),
        ("projects: {a: {clustr: b}}", "`projects.a`: there is no key `clustr`; did you mean `cluster`?"),
        ("projects: {a: {protected: true}}", "did you mean `protect`?"),
        ("teams: {a: {members: {b: {usr: c}}}}", "`teams.a.members.b`: there is no key `usr`; did you mean `user`?"),
        ("clusters: {a: {machine_pools: [{machine_confg: b}]}}", "did you mean `machine_config`?"),
        ("backups: {a: }", "`backups.a`: `s3` is required."),
        ("tokens: [{name: a}]", "must be a mapping of names to arguments"),
        ("users: [{name: a}, {name: a}]", 'lists "a" twice'),
        ("users: {a: false}", "`users.a` must be a mapping"),
        ("users: {a: []}", "`users.a` must be a mapping"),
        ("rancher_servers: {a: {hostname: b}}", "`rancher_servers.a` makes the server, so remove `token`."),
        (
            "{users: {a: {password: a-long-password}}, teams: {b: }, tokens: {c: {ttl: soon}}}",
            'Token "c": `ttl` must be a whole number',
        ),
    ],
)
def test_what_is_refused_before_anything_is_made(program, config, expected):
    assert expected in program.refusal(config)


def test_only_null_is_left_out(program):
    made = program.run(
        "{users: {a: {adopt: true, enabled: false, description: '', display_name: null}}, tokens: {b: }}"
    )
    assert {"enabled": False, "description": ""}.items() <= made.inputs("User:a").items()
    assert "display_name" not in made.inputs("User:a") and "Token:b" in made.requests
