"""The schema is current, and agrees with the program."""

import json

import jsonschema
import pytest
import yaml

from rancher_components.program import json_schema
from scripts import reference
from tests.program.mocks import SERVER

CATTLE = {"url": "https://127.0.0.1:1", "access_key": "a", "secret_key": "b"}
POOL = "kubernetes_version: v1.33.4+rke2r1, cloud_credential_id: cc-1, machine_pools: [{name: a, %s}]"
ROLES = "roles: [etcd, controlplane, Worker]"


@pytest.fixture(scope="module")
def validator():
    schema = json_schema.schema()
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


def stack_file(config):
    return {"config": {f"rancher:{key}": value for key, value in config.items()}}


def server_for(config):
    return CATTLE if config.keys() & {"stacks", "environments", "volumes"} or config.get("generation") == 1 else SERVER


def test_the_committed_schema_is_current():
    assert reference.SCHEMA.read_text() == json_schema.text(), "run `make reference`"
    assert json.loads(json_schema.text()) == json.loads(json.dumps(json_schema.schema()))


def test_what_pulumi_itself_writes_passes(validator):
    config = {"aws:region": "eu-west-1", "pulumi:tags": {"a": "b"}, "rancher:token": {"secure": "v1:a"}}
    config |= {"rancher:insecure": "true", "rancher:timeout": "600", "projects": {"web": None}}
    validator.validate(
        {"encryptionsalt": "v1:a", "secretsprovider": "passphrase", "environment": ["a"], "config": config}
    )
    assert not validator.is_valid({"confg": {}})
    assert not validator.is_valid({"config": {"projects": {"web": {"descripton": "a"}}}})


@pytest.mark.parametrize(
    "text",
    [
        "projects: [{name: web, namespaces: [a], adopt: own, protect: 'true', aliases: [old], timeout: '60'}]",
        "projects: {web: {description: {secure: a}, labels: {a: 1, b: {secure: c}}, resource_quota: null}}",
        "apps: {a: {chart: c, namespace: n, values: {secure: 'a: 1'}}, b: {chart: c, namespace: n, values: 'a: 1'}}",
        "clusters: {edge: {%s}}" % (POOL % f"{ROLES}, machineConfigRef: amazonec2/a, drainBeforeDelete: true"),
        "{machine_configs: {m: {driver: other}}, clusters: {edge: {%s}}}" % (POOL % f"{ROLES}, machine_config: m"),
        "{user_lookups: {admin: }, teams: {a: {members: {b: {user: admin}}, ignore_changes: [labels]}}}",
        "manifests: {a: {manifest: [{apiVersion: v1, kind: A, metadata: {name: a}}]}}",
        "backups: {a: {s3: {bucket: abc, access_key: a, secret_key: {secure: b}}, retention: 3}}",
        "{generation: 1, secrets: {a: {value: b}}, catalogs: {a: {url: 'https://a.test/b', branch: main}}}",
        "{environments: {prod: }, nfs_storages: {a: {server: b, environments: {main: prod}, on_remove: purge}}}",
    ],
)
def test_both_accept(validator, program, text):
    config = yaml.safe_load(text)
    validator.validate(stack_file(config))
    program.run(text, server=server_for(config))


@pytest.mark.parametrize(
    "text",
    [
        "project: {}",
        "{stacks: {}, apps: {}}",
        "{generation: 2, stacks: {}}",
        "{generation: 1, secrets: {a: {data: {b: c}}}}",
        "projects: {web: {descripton: a}}",
        "projects: {web: {cluster: local, cluster_id: local}}",
        "projects: {web: {cluster: {secure: local}}}",
        "projects: {web: {name: {secure: a}}}",
        "projects: {web: {protect: maybe}}",
        "projects: {web: {timeout: 0}}",
        "projects: {web: {resource_quota: {cpus: 1}}}",
        "projects: [{description: a}]",
        "tokens: [{name: a}]",
        "namespaces: {a: {name: Not_A_Label}}",
        "apps: {a: {namespace: n}}",
        "apps: {a: }",
        "apps: {a: {chart: c, namespace: n, values: [a]}}",
        "role_templates: {a: {context: global}}",
        "clusters: {edge: {%s}}" % (POOL % ROLES),
        "teams: {a: {members: {b: {usr: c}}}}",
        "backups: {a: {s3: {folder: b}}}",
        "volumes: {a: {driver: b, on_remove: keep}}",
    ],
)
def test_both_refuse(validator, program, text):
    config = yaml.safe_load(text)
    assert not validator.is_valid(stack_file(config))
    program.refusal(text, server=server_for(config))
