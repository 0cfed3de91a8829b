"""The tables in docs/reference-terraform.md, against the real provider's schema and our own package."""

import json

import pytest

import rancher_components
from rancher_providers.rancher2.access.auth_providers import PROVIDERS
from rancher_providers.rancher2.clusters import management, provisioning
from tests.adopt.mapping_table import VERDICTS, exists, groups_in, target_of
from tests.support.pulumi_cli import ROOT
from tests.support.tofu import Tofu

CONFIGURATION = {
    "terraform": {"required_providers": {"rancher2": {"source": Tofu.PROVIDER_SOURCE, "version": "13.1.4"}}}
}
PAGE = (ROOT / "docs" / "reference-terraform.md").read_text()
RESOURCES, DATA_SOURCES = (
    groups_in(PAGE.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]) for heading in ("Resources", "Data sources")
)


@pytest.fixture(scope="module")
def schema(tmp_path_factory):
    """The dotted paths of all that each resource, and each data source, takes or gives."""
    tofu = Tofu(tmp_path_factory.mktemp("schema"))
    (tofu.directory / "main.tf.json").write_text(json.dumps(CONFIGURATION))
    tofu.init()
    found = json.loads(tofu.run("providers schema", "-json").stdout)["provider_schemas"][Tofu.PROVIDER_SOURCE]
    resources = found["resource_schemas"] | {"provider": found["provider"]}
    return (
        {name: set(leaves(each["block"], open_objects=True)) for name, each in resources.items()},
        {name: set(leaves(each["block"], open_objects=False)) for name, each in found["data_source_schemas"].items()},
    )


def leaves(block, *, open_objects):
    """A data source's objects repeat its resource's blocks."""
    for name, attribute in block.get("attributes", {}).items():
        inner = attribute["type"][-1]
        is_object = open_objects and isinstance(inner, list) and inner[0] == "object"
        yield from [f"{name}.{key}" for key in inner[1]] if is_object else [name]
    for name, nested in block.get("block_types", {}).items():
        inside = leaves(nested["block"], open_objects=open_objects)
        yield from [name] if name == "timeouts" else (f"{name}.{each}" for each in inside)


def entry(groups, name):
    """Our class for a resource, and the rules that hold for it."""
    covering = [group for group in groups if group.covers(name)]
    ours = [group.ours for group in covering if group.ours]
    return ours[-1] if ours else None, [rule for group in covering for rule in group.rules]


def is_answered(name, class_name, target):
    argument, _, key = target.removeprefix(f"{class_name}.").partition(".")
    if class_name == "AuthConfig" and argument in ("settings", "secrets"):  # Each provider has its own.
        return key in getattr(PROVIDERS[name.removeprefix("rancher2_auth_config_").replace("_", "")], argument).all
    if class_name == "Cluster" and argument == "spec":  # It refuses what an argument covers.
        covered = (provisioning if name.endswith("_v2") else management).covered_fields(rancher_components.Cluster)
        return not any(f"{key}.".startswith(f"{each}.") for each in covered)
    return exists(class_name, target)


def resource_target(class_name, rules, path):
    if listed := target_of(path, rules):
        return listed
    others = target_of("*", rules)
    return f"{others}.{path}" if others and not exists(class_name, path) else path


def test_every_resource_has_all_its_arguments_here(schema):
    missing = []
    for name, paths in schema[0].items():
        class_name, rules = entry(RESOURCES, name)
        assert class_name, f"{name} has no row"
        targets = {path: resource_target(class_name, rules, path) for path in paths if class_name not in VERDICTS}
        missing += [f"{name}: {path} => {to}" for path, to in targets.items() if not is_answered(name, class_name, to)]
    assert not missing, "\n".join(sorted(missing))


def test_every_data_source_has_all_its_arguments_here(schema):
    missing = []
    for name, paths in schema[1].items():
        class_name, rules = entry(DATA_SOURCES, name)
        assert class_name, f"{name} has no row"
        resource, shared = entry(RESOURCES, name)
        for path in paths if class_name not in VERDICTS else ():
            inside = [rule.ours for rule in shared if rule.theirs.startswith(f"{path}.")]
            as_resource = [target_of(path, shared)] if target_of(path, shared) else inside
            # The lookup must have what the resource has, where a row says that the keys are the resource's own.
            ways = [[path], [each.replace(f"{resource}.", "") for each in as_resource if each != resource]]
            ways = [[listed]] if (listed := target_of(path, rules)) else ways
            if not any(way and all(exists(class_name, each) for each in way) for way in ways):
                missing.append(f"{name}: {path}")
    assert not missing, "\n".join(sorted(missing))


@pytest.mark.parametrize(("groups", "which"), [(RESOURCES, 0), (DATA_SOURCES, 1)], ids=["resources", "data sources"])
def test_a_name_has_a_version_exactly_if_the_binary_lacks_it_and_every_target_exists(schema, groups, which):
    wrong = []
    for group in groups:
        known = {name: paths for name, paths in schema[which].items() if group.covers(name)}
        wrong += [name for name, since in group.names.items() if "*" not in name and bool(since) == (name in known)]
        rules = [rule for rule in group.rules if rule.theirs != "*"]
        holders = {rule: [name for name, paths in known.items() if any(map(rule.covers, paths))] for rule in rules}
        known_rows = {rule.row for rule in rules if holders[rule]}
        wrong += [f"{rule}: the version" for rule in rules if bool(rule.since) == (rule.row in known_rows)]
        for rule in rules:
            names = group.names if rule.since else holders[rule]
            classes = {name: ours for name in names if (ours := entry(groups, name)[0]) not in VERDICTS}
            wrong += [f"{rule}: {ours}" for name, ours in classes.items() if not is_answered(name, ours, rule.ours)]
    assert not wrong, "\n".join(wrong)


def test_no_row_says_none():
    assert not [line for line in PAGE.splitlines() if line.startswith("|") and "| none" in line.lower()]
    set_aside = {name for group in RESOURCES + DATA_SOURCES if group.ours in VERDICTS for name in group.names}
    assert set_aside == {"rancher2_node_pool"}
