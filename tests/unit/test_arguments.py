"""A mistake in plain arguments stops the program at its own line, with one sentence."""

import pulumi
import pytest

import rancher_components as rancher

APP = {"cluster_id": "local", "chart": "nfs", "namespace": "nfs"}
MISTAKES = [
    (rancher.Project, {}, "`cluster_id` is required"),
    (rancher.Project, {"cluster_id": "local", "lables": {}}, "did you mean `labels`?"),
    (rancher.Project, {"cluster_id": "local", "labels": {"a": "two words"}}, "`labels['a']` must be at most 63"),
    (rancher.Project, {"cluster_id": "local", "resource_quota": {"pod": 1}}, "did you mean `pods`?"),
    (rancher.Project, {"cluster_id": "local", "resource_quota": {"pods": 1}}, "give 'pods' in both"),
    (rancher.Project, {"cluster_id": "local", "resource_quota": {"limits_memory": "2GB"}}, "`2Gi`"),
    (rancher.Project, {"cluster_id": "local", "timeout": "5m"}, "`timeout` must be a whole number of seconds"),
    (rancher.Namespace, {"project_id": "p-abcde"}, "`project_id` must be a project's id"),
    (rancher.Namespace, {"project_id": "local:p-a", "name": "Web"}, "`name` must be at most 63 lower-case"),
    (rancher.Namespace, {"project_id": "local:p-a", "cluster_id": "c-b"}, "another cluster"),
    (rancher.Secret, {"cluster_id": "local", "data": {"a": "b"}}, "give `namespace`"),
    (rancher.Secret, {"project_id": "local:p-a", "data": {"a": 1}}, "`data['a']` must be text"),
    (rancher.Catalog, {"cluster_id": "local"}, "either `url` or `git_repo`"),
    (rancher.Catalog, {"cluster_id": "local", "url": "https://me:pw@charts.test"}, "no credentials"),
    (rancher.Catalog, {"cluster_id": "local", "url": "https://charts.test", "username": "me"}, "go together"),
    (rancher.App, {**APP, "version": 1.10}, "put it in quotes"),
    (rancher.App, {**APP, "version": "^1.2"}, "one exact version"),
    (rancher.App, {**APP, "values": "values.yaml"}, "not a file name"),
    (rancher.App, {**APP, "values": "a: 1\n---\nb: 2"}, "several YAML documents"),
]


@pytest.mark.parametrize(("resource", "args", "expected"), MISTAKES, ids=[mistake[2] for mistake in MISTAKES])
def test_mistake(resource, args, expected):
    with pytest.raises(rancher.InputError) as caught:
        resource("thing", **args)
    assert str(caught.value).startswith(f'{resource.__name__} "thing": ')
    assert expected in str(caught.value)


def test_a_pulumi_name_that_rancher_would_refuse_points_to_the_argument():
    with pytest.raises(rancher.InputError, match="pass `name=`"):
        rancher.Namespace("My_Web", project_id="local:p-a")


@pytest.mark.parametrize("option", ["ignore_changes", "replace_on_changes"])
def test_an_option_that_holds_no_path_is_refused(option):
    with pytest.raises(rancher.InputError, match=rf'App "nfs": `{option}` has .values\[replicas., which is no path'):
        rancher.App("nfs", **APP, opts=pulumi.ResourceOptions(**{option: ["values[replicas"]}))


@pytest.mark.parametrize(
    ("resource", "args", "message"),
    [(rancher.App, APP | {"adopt": True}, "give one"), (rancher.Token, {}, "cannot be taken over")],
)
def test_an_import_that_cannot_work_is_refused(resource, args, message):
    with pytest.raises(rancher.InputError, match=message):
        resource("nfs", **args, opts=pulumi.ResourceOptions(import_="local/a/nfs"))
