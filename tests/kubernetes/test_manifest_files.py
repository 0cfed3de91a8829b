"""A Manifest of several objects."""

import asyncio

import pulumi
import pytest
import yaml

import rancher_components as rancher
from rancher_providers.rancher2.objects import manifest_order
from rancher_providers.rancher2.objects.manifest_file import documents_in
from tests.kubernetes.test_objects import V1, crd, obj
from tests.rancher2.conftest import sim  # noqa: F401
from tests.support.direct import Direct, ProviderError

PROGRAM = """
    provider = rancher.Provider("r", url=p.url, token=p.token, ca_certs=p.ca)
    options = p.options | {"aliases": [pulumi.Alias(name=p.was)] if p.was else None}
    opts = pulumi.ResourceOptions(provider=provider, **options)
    text = pulumi.Output.secret(p.text).apply(str) if p.secret else p.text
    made = rancher.Manifest(p.name, cluster_id="local", manifest=text, opts=opts)
    pulumi.export("first", made.name)
    pulumi.export("objects", list(made.objects))
"""


def inside(namespace, manifest):
    return manifest | {"metadata": manifest["metadata"] | {"namespace": namespace}}


def settings(name, **data):
    return obj("v1", "ConfigMap", name, data=data)


def file_of(*objects):
    parts = [f"--- # Source: {index}.yaml\n{yaml.safe_dump(each)}" for index, each in enumerate(objects)]
    return ("\ufeff# Our objects\n" + "---\n# Switched off.\n".join(parts) + "---\n").replace("\n", "\r\n")


@pytest.fixture
def stack(sim, new_stack):  # noqa: F811
    connection = {"url": sim.url, "token": sim.admin_token(), "ca": sim.ca_certs}
    return new_stack(PROGRAM, **connection, text="", secret=False, options={}, was=None)


def written(server, method):
    return [each.path for each in server.requests if each.method == method]


def test_a_file_is_made_edited_and_deleted_object_by_object(sim, stack):  # noqa: F811
    mouse, shop = inside("shop", obj("file.test/v1", "Mouse", "jerry")), obj("v1", "Namespace", "shop")
    login = inside("shop", obj("v1", "Secret", "login", stringData={"password": "correct-horse"}))
    kept, dropped, kind = inside("shop", settings("kept", a="1", b="1")), settings("dropped"), crd("file.test", V1)
    stack.set(name="app", text=file_of(mouse, login, kept, dropped, kind, shop))
    shown = stack.up("--diff").output
    collections = [path.rpartition("/")[2] for path in written(sim, "POST")]
    assert ({*collections[:2]}, collections[-1]) == ({"namespaces", "customresourcedefinitions"}, "mice")
    assert "correct-horse" not in shown + stack.state_text()

    edited = inside("shop", settings("kept", a="2", b="2"))
    ignored = {"ignore_changes": ["manifest[2].data.b"]}
    stack.set(text=file_of(shop, kind, edited, settings("new"), login, mouse), options=ignored)
    assert stack.up().changes == {
        "Manifest:app/ConfigMap/shop/kept": "update",
        "Manifest:app/ConfigMap/new": "create",
        "Manifest:app/ConfigMap/dropped": "delete",
    }
    assert sim.rancher.get("configmaps", "shop/kept")["data"] == {"a": "2", "b": "1"}

    sim.requests.clear()
    stack.destroy()
    names = [path.rpartition("/")[2] for path in written(sim, "DELETE")]
    assert (len(names), names[0], {*names[-2:]}) == (6, "jerry", {"shop", "mice.file.test"})


def test_an_object_stays_from_one_to_several_and_back(sim, stack):  # noqa: F811
    first, second = settings("first", word="hush-hush"), settings("second")
    stack.set(name="one", text=file_of(first), secret=True)
    stack.up()
    uid = sim.rancher.get("configmaps", "default/first")["metadata"]["uid"]

    stack.set(name="two", was="one", text=file_of(first, second), options={"retain_on_delete": True})
    assert stack.up().changes == {
        "Manifests:two": "create",
        "Manifest:two/ConfigMap/first": "update",
        "Manifest:two/ConfigMap/second": "create",
    }
    assert "hush-hush" not in stack.state_text()

    stack.set(name="three", was="two", text=file_of(first), options={})
    assert stack.up().changes == {
        "Manifest:three": "update",
        "Manifests:two": "delete",
        "Manifest:two/ConfigMap/second": "delete",
    }
    assert sim.rancher.get("configmaps", "default/second")

    # An object that is put in front takes the old resource, and the old object is handed over.
    stack.set(was=None, text=file_of(settings("zeroth"), first))
    stack.up()
    assert (written(sim, "DELETE"), sim.rancher.get("configmaps", "default/first")["metadata"]["uid"]) == ([], uid)
    assert stack.outputs() == {"first": "zeroth", "objects": ["ConfigMap/zeroth", "ConfigMap/first"]}


def keys(manifest):
    return [each.key for each in documents_in("Manifest", manifest)]


def test_text_lists_and_python_lists_give_the_same_objects():
    objects = [inside("default", settings("a")), inside("shop", obj("apps/v1", "Deployment", "b"))]
    listed = {"apiVersion": "v1", "kind": "List", "items": objects}
    text = yaml.safe_dump_all(objects)
    for form in (objects, listed, yaml.safe_dump(listed), text, f"%YAML 1.1\n---\n{text}", [text, None]):
        assert keys(form) == ["ConfigMap/a", "Deployment.apps/shop/b"]


def test_the_limit_on_size_is_for_each_document_and_a_rule_inside_text_cuts_nothing():
    large = [settings(name, page="---\n" + "x" * 600_000 + "\n") for name in "ab"]
    assert [each.given for each in documents_in("Manifest", yaml.safe_dump_all(large, default_style="|"))] == large


@pytest.fixture
def later():
    """An Output that a resource has yet to give."""
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    pending = loop.create_future()
    yield pulumi.Output.from_input(pending)
    pending.set_result("late")
    loop.run_until_complete(asyncio.gather(*asyncio.all_tasks(loop)))


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (lambda _: {"manifest": [settings("a"), inside("default", settings("a"))]}, "are both ConfigMap/a; keep one"),
        (lambda _: {"manifest": file_of(settings("a"), {"kind": "Pod"})}, r"`manifest\[1\]` needs `apiVersion`"),
        (lambda _: {"manifest": "a: 1\n---\nb: 2\n---\nc: [\n"}, "not valid YAML at line 6"),
        (lambda later: {"manifest": [settings("a"), settings(later)]}, r"`manifest\[1\]` names a resource"),
        (lambda later: {"manifest": [settings("a"), later]}, r"`manifest\[1\]` names a resource"),
        (lambda _: {"wait_for": "Ready"}, "none of these objects reports the condition"),
        (lambda _: {"wait_fro": "Ready"}, 'Manifest "app": there is no argument `wait_fro`'),
        (lambda _: {"opts": pulumi.ResourceOptions(import_="local/ConfigMap/default/a")}, "this is several"),
    ],
)
def test_mistakes_are_named_before_anything_is_declared(args, message, later):
    with pytest.raises(rancher.InputError, match=message):
        rancher.Manifest("app", **{"cluster_id": "local", "manifest": [settings("a"), settings("b")], **args(later)})


def test_an_operator_runs_before_its_webhooks_and_its_objects_and_only_what_can_report_is_waited_for():
    objects = [
        crd("file.test", V1),
        obj("rbac.authorization.k8s.io/v1", "ClusterRole", "a"),
        obj("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "a"),
        obj("apps/v1", "Deployment", "a"),
        obj("cert-manager.io/v1", "Certificate", "a"),
        obj("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "a"),
        obj("file.test/v1", "Mouse", "a"),
    ]
    assert manifest_order.stages(objects) == [0, 1, 2, 3, 3, 4, 5]
    for condition, kinds in (("Available", ["Deployment"]), ("ready=true", ["Certificate", "Mouse"])):
        reports = manifest_order.reporting(objects, condition)
        assert [each["kind"] for each, does in zip(objects, reports, strict=True) if does] == kinds


def test_a_files_crd_goes_with_its_own_stacks_objects_and_no_others(sim):  # noqa: F811
    def make(stack, name, manifest):
        return Direct.on(sim, stack=stack).create(rancher.Manifest, name, cluster_id="local", manifest=manifest)

    kind = make("test", "app/CustomResourceDefinition/mice", crd("file.test", V1))
    make("test", "ours", obj("file.test/v1", "Mouse", "ours"))
    make("other", "theirs", obj("file.test/v1", "Mouse", "theirs"))
    with pytest.raises(ProviderError, match=r"these objects too: theirs\."):
        kind.delete()
