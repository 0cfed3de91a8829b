"""Every nested argument has an exported, documented `TypedDict`, and `help()` tells all that the reference does."""

import inspect
import pydoc
import typing

import pulumi
import pytest

import rancher_components as rancher
from rancher_components import aws, cattle
from rancher_providers.schema.formats import Choice, ListOf, MapOf, Record
from rancher_providers.schema.typed_dicts import keys_of, plain_types, record_of, typed_dicts_in
from rancher_providers.sdk.descriptions import RECEIVERS, argument_rows, key_rows, type_text, typed_dicts_under
from rancher_providers.sdk.resource import Resource

EXPORTED = [getattr(package, name) for package in (rancher, cattle, aws) for name in package.__all__]
CLASSES = [each for each in EXPORTED if issubclass(each, pulumi.Resource)]
TYPED_DICTS = [each for each in EXPORTED if typing.is_typeddict(each)]


def help_of(cls):
    return " ".join(pydoc.render_doc(cls, renderer=pydoc.plaintext).replace("\n |", " ").split())


def innermost(format_):
    if isinstance(format_, ListOf | MapOf):
        return innermost(format_.member(0))
    return getattr(format_, "record", None) or format_


def declarations():
    """The name, the type and the format of every resource's argument and every nested key."""
    for cls in [each for each in CLASSES if issubclass(each, Resource)]:
        for row in argument_rows(cls):
            yield f"{cls.__name__}.{row.name}", row.annotation, cls.arguments[row.name].format
    for each in [each for each in TYPED_DICTS if each not in RECEIVERS]:
        for name, key in keys_of(each).items():
            yield f"{each.__name__}.{name}", key.type, record_of(each).members[name]


def literals_in(annotation):
    for each in plain_types(annotation):
        is_literal = typing.get_origin(each) is typing.Literal
        for argument in typing.get_args(each):
            yield from [argument] if is_literal else literals_in(argument)


def test_the_exported_typed_dicts_are_those_that_arguments_take():
    assert {each for cls in CLASSES for each in typed_dicts_under(argument_rows(cls))} == set(TYPED_DICTS)


def test_a_type_has_the_keys_and_the_choices_that_are_checked():
    for name, annotation, format_ in declarations():
        checked = innermost(format_)
        keys = {key for each in typed_dicts_in(annotation) for key in keys_of(each)}
        assert keys == set(checked.members if isinstance(checked, Record) else ()), name
        if isinstance(checked, Choice):
            assert set(literals_in(annotation)) == set(checked.options), name


@pytest.mark.parametrize("typed_dict", TYPED_DICTS, ids=lambda each: each.__name__)
def test_help_describes_every_key(typed_dict):
    text = help_of(typed_dict)
    assert not inspect.getdoc(typed_dict).startswith(("Keys:", "dict("))
    for row in key_rows(typed_dict):
        assert row.doc and row.doc in text and f"{row.name}: {type_text(row.annotation)}" in text, row.name


@pytest.mark.parametrize("cls", CLASSES, ids=lambda each: f"{each.__module__.split('.')[1]}.{each.__name__}")
def test_help_and_the_signature_describe_every_argument(cls):
    text, rows = help_of(cls), {row.name: row for row in argument_rows(cls)}
    for name, parameter in inspect.signature(cls).parameters.items():
        assert parameter.annotation not in ("", parameter.empty) and "[]" not in parameter.annotation, name
        if name not in ("resource_name", "opts"):
            assert rows[name].doc and rows[name].doc in text, name


def test_what_help_shows():
    text = help_of(rancher.Cluster)
    assert "machine_pools: 'Input[list[MachinePool]] | None' = None" in text
    assert "timeout: int (default: `1800`) Seconds that one create, update or delete may take." in text
    assert "node_command: Output[str] The shell command that joins a node" in text
    assert "Keys of PoolAutoscale: min: int (required) The fewest machines." in text
    assert "region: str (required) Such as `eu-west-1`. Cannot change." in text
    assert "namespaces: 'list[str] | None' = None" in help_of(rancher.Team)
    assert "subnet_ids: list[Output[str]] Its public subnets." in help_of(aws.RancherOnAws)


def test_a_subclass_in_a_program_has_help_too():
    class Squad(rancher.Team):
        """Ours."""

        def __init__(self, resource_name, size: "int" = 3, **more):
            super().__init__(resource_name, **more)

    assert "Squad(resource_name, size: 'int' = 3, **more) Ours." in help_of(Squad)


SET_BY_THE_COMPONENT = {
    aws.Rke2Args: "nodes version api_address",
    aws.ServerArgs: "kubeconfig hostname password version kubernetes_version cluster_identifier lets_encrypt_email",
    aws.BackupArgs: "s3",
    aws.ClusterArgs: "name kubernetes_version cni machine_pools eks aks gke",
    aws.NfsArgs: "environment_ids server",
}


@pytest.mark.parametrize("typed_dict", RECEIVERS, ids=lambda each: each.__name__)
def test_arguments_that_are_passed_on_follow_the_inner_class(typed_dict):
    theirs = {row.name: type_text(row.annotation) for row in argument_rows(RECEIVERS[typed_dict])}
    expected = {name: text for name, text in theirs.items() if name not in SET_BY_THE_COMPONENT[typed_dict].split()}
    ours = {name: type_text(key.type).removeprefix("RestoreOnAws | ") for name, key in keys_of(typed_dict).items()}
    assert ours == expected
