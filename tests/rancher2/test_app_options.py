"""An App's project, its chart's annotations, and the flags that say how Helm is run."""

import pytest

from rancher_components import App, InputError, Namespace, Project
from tests.rancher2.test_app_installs import MONITORING
from tests.rancher2.test_apps import HELLO, project_of
from tests.support.direct import Direct, ProviderError

FLAGS = dict.fromkeys(
    ("cleanup_on_fail", "disable_hooks", "disable_open_api_validation", "skip_schema_validation", "force_upgrade"), True
)
ON_INSTALL = {"--disable-openapi-validation=true", "--no-hooks=true", "--skip-schema-validation=true", "--wait=true"}


def helm_runs(sim):
    commands = [each["status"]["command"] for each in sim.rancher.objects("operations")]
    return {(command[1], command[-1]): set(command[2:-2]) for command in commands}


def test_each_action_gets_the_flags_that_it_takes(sim, provider):
    provider.create(App, "hello", **HELLO, **FLAGS).update(values={"a": 1}).delete()
    provider.create(App, "plain", **HELLO).update(values={"a": 1}).delete()
    assert helm_runs(sim) == {
        ("install", "hello"): ON_INSTALL,
        ("upgrade", "hello"): ON_INSTALL | {"--cleanup-on-fail=true", "--force-replace=true", "--server-side=false"},
        ("uninstall", "hello"): {"--no-hooks=true"},
        ("install", "plain"): {"--wait=true"},
        ("upgrade", "plain"): {"--wait=true"},
        ("uninstall", "plain"): set(),
    }


def test_a_crd_chart_gets_the_flags_of_its_app_and_is_always_waited_for(sim, provider):
    provider.create(App, "m", **MONITORING, **FLAGS, wait=False)
    assert helm_runs(sim)["install", "rancher-monitoring-crd"] == ON_INSTALL


def test_a_flag_alone_never_runs_helm_and_holds_for_the_next_run(sim, provider):
    provider.create(App, "hello", **HELLO)
    app = Direct.on(sim, stack="other").create(App, "hello", **HELLO, **FLAGS | {"disable_hooks": False}, adopt="own")
    assert app.plan(disable_hooks=True) == "same"
    app.up(disable_hooks=True).refresh().delete()
    assert helm_runs(sim) == {("install", "hello"): {"--wait=true"}, ("uninstall", "hello"): {"--no-hooks=true"}}


def test_the_namespace_follows_the_project_without_helm(sim, provider):
    web, shop = (provider.create(Project, name, cluster_id="local").id for name in ("web", "shop"))
    app = provider.create(App, "hello", **HELLO, project_id=web)
    assert (project_of(sim, "apps"), app.refresh().plan()) == ("web", "same")
    for edit, project in [
        ({"project_id": shop}, "shop"),
        ({"project_id": None, "system": True}, "System"),
        ({"project_id": web, "system": False}, "web"),
        ({"project_id": None}, "web"),
    ]:
        assert (app.update(**edit).refresh().plan(), project_of(sim, "apps")) == ("same", project)
    assert app["revision"] == 1


def test_a_namespace_is_not_taken_from_a_project_that_no_preview_showed(sim, provider):
    web, shop = (provider.create(Project, name, cluster_id="local").id for name in ("web", "shop"))
    namespace = provider.create(Namespace, "apps", project_id=web)
    provider.fail('`project_id` would take the namespace "apps"', App, "hello", **HELLO, project_id=shop)
    provider.fail("no project with the id", App, "new", **HELLO | {"namespace": "new"}, project_id="local:p-typo")
    app = provider.create(App, "hello", **HELLO)
    with pytest.raises(ProviderError, match="would take the namespace"):
        app.up(project_id=shop)
    app.up(project_id=web)
    namespace.update(project_id=shop)
    assert (app.refresh().update()["revision"], project_of(sim, "apps")) == (1, "web")
    adopted = Direct.on(sim, stack="other").create(App, "hello", **HELLO, project_id=shop, adopt="own")
    assert (adopted["revision"], project_of(sim, "apps")) == (1, "shop")


@pytest.mark.parametrize(
    ("args", "message"),
    [({"project_id": "local:p-a", "system": True}, "keep one"), ({"project_id": "c-1:p-a"}, "project of that cluster")],
)
def test_the_project_is_named_once_and_is_in_the_cluster(args, message):
    with pytest.raises(InputError, match=message):
        App("hello", **HELLO, **args)


def test_annotations_go_into_the_chart_and_outlast_other_edits(sim, provider):
    def own():
        annotations = sim.rancher.releases("apps", "hello")[-1]["chart"]["metadata"]["annotations"]
        return {key: value for key, value in annotations.items() if "/" not in key}

    app = provider.create(App, "hello", **HELLO, annotations={"a": "1", "b": "2"})
    assert (app.update(values={"x": 1}).refresh().plan(), own()) == ("same", {"a": "1", "b": "2"})
    assert (app.update(annotations={"a": "3"}).refresh().plan(), own()) == ("same", {"a": "3"})
    assert (app.update(annotations=None).refresh().plan(), own()) == ("same", {})
