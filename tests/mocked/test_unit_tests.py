"""A user's unit tests: every resource and component, on the mocks of Pulumi's documentation and on ours."""

import asyncio
import contextvars
import inspect
import logging

import pulumi
import pytest

import rancher_components as rancher
from rancher_components import aws, cattle
from rancher_components.testing import Mocks
from tests.contract.given import Given
from tests.contract.row import all_rows
from tests.support.hosts import key_pair

# As Pulumi's language host does. Each task that a refusal leaves would log it again.
logging.getLogger("asyncio").setLevel(logging.CRITICAL)


class PlainMocks(pulumi.runtime.Mocks):
    def new_resource(self, args):
        return [args.name + "_id", args.inputs]

    def call(self, args):
        return {}


def resolved(program, mocks, preview=False):
    """What `program` returns, once its Outputs have resolved."""
    results = []

    def run():
        with asyncio.Runner() as runner:
            asyncio.set_event_loop(runner.get_loop())
            pulumi.runtime.set_mocks(mocks, preview=preview)
            pulumi.runtime.test(lambda: pulumi.Output.from_input(program()).apply(results.append))()

    contextvars.Context().run(run)
    return results[0] if results else pulumi.UNKNOWN


def outputs_of(resource):
    """Reading a property may declare a child, as it would in a user's test."""
    values = {name: getattr(resource, name) for name in dir(resource) if not name.startswith("_")}
    return {name: value for name, value in values.items() if isinstance(value, pulumi.Output)}


def rows():
    given = {"rancher": Given(None, False), "cattle": Given(None, False)}
    return [row.resource(row.name, **row.args(given[row.family])) for row in all_rows()]


def read_by_id():
    readable = {row.resource for row in all_rows() if row.readable}
    return [each.get("read", "c-abcde", **({"type": "token"} if "type" in each.beside_id else {})) for each in readable]


def lookups():
    cluster, environment = rancher.ClusterLookup("prod"), cattle.EnvironmentLookup("prod")
    here = {"cluster_id": cluster.id}
    inside = {"project_id": cluster.default_project_id, "namespace": "web"}
    person, role = rancher.PrincipalLookup("devs"), rancher.RoleLookup("Owner")
    return [
        cluster,
        environment,
        person,
        role,
        rancher.RoleBinding("devs", role=role.id, group_id=person.id, **here),
        rancher.RoleBindingLookup("owner", name="owner", **here),
        rancher.ClusterSync("prod", **here),
        rancher.ConfigMapLookup("web", namespace="web", **here),
        *(each("web", **inside) for each in (rancher.SecretLookup, rancher.CertificateLookup)),
        rancher.RegistrySecretLookup("web", **inside),
        *(each("web", **here) for each in (rancher.CatalogLookup, rancher.ClusterProxyConfigLookup)),
        *(each("web", **here) for each in (rancher.NamespaceLookup, rancher.ProjectLookup)),
        *(each("web", **here) for each in (rancher.SnapshotLookup, rancher.StorageClassLookup)),
        *(each("web") for each in (rancher.CloudCredentialLookup, rancher.SettingLookup, rancher.UserLookup)),
        *(each("web") for each in (rancher.ClusterDriverLookup, rancher.NodeDriverLookup, cattle.SettingLookup)),
        rancher.PodSecurityAdmissionTemplateLookup("web"),
        *(each("web", environment_id=environment.id) for each in (cattle.StackLookup, cattle.CertificateLookup)),
    ]


def on_machines():
    node = {"address": "192.0.2.10", "user": "root", "roles": ["server"], "private_key": key_pair()[0]}
    cluster = rancher.Rke2Cluster("main", nodes=[node])
    server = rancher.RancherServer(
        "rancher", kubeconfig=cluster.kubeconfig, kubernetes_version=cluster.version, hostname="rancher.example.com"
    )
    on = pulumi.ResourceOptions(provider=server.provider)
    return [
        cluster,
        server,
        server.provider,
        rancher.RancherBackup("nightly", s3={"bucket": "backups", "region": "eu-west-1"}, opts=on),
    ]


def on_servers():
    admin = rancher.Bootstrap("admin", url="https://rancher.example.com", initial_password="first")
    old_admin = cattle.Bootstrap("old", url="https://cattle.example.com")
    on, on_old = (pulumi.ResourceOptions(provider=each.provider) for each in (admin, old_admin))
    cluster, user = rancher.Cluster("shop", opts=on), rancher.User("dev", password="a-long-password", opts=on)
    team = rancher.Team(
        "web", cluster_id=cluster.id, namespaces=["web"], members={"dev": {"user_id": user.id}}, opts=on
    )
    environment = cattle.Environment("prod", opts=on_old)
    nfs = cattle.NfsStorage("nfs", environment_ids={"prod": environment.id}, server="nfs", opts=on_old)
    return [admin, old_admin, old_admin.provider, team, nfs, rancher.Kubeconfig("shop", cluster_id=cluster.id, opts=on)]


def on_aws():
    server = aws.RancherOnAws("rancher", admin_cidrs=["203.0.113.7/32"], nodes=3, backup=True)
    apps = aws.WorkloadCluster("apps", rancher=server, workers=1)
    old = aws.EfsStorage(
        "old",
        environment_ids={"prod": cattle.Environment("prod").id},
        vpc_id=server.vpc_id,
        subnet_ids=server.subnet_ids,
        client_security_group_ids=[apps.security_group_id],
    )
    return [server, apps, old, aws.EfsStorage("files", cluster=apps)]


PROGRAMS = [rows, read_by_id, lookups, on_machines, on_servers, on_aws]


def with_outputs(program):
    return lambda: [(type(each).__name__, outputs_of(each)) for each in program()]


@pytest.mark.parametrize("program", PROGRAMS)
def test_plain_mocks_resolve_every_output(program):
    assert resolved(with_outputs(program), PlainMocks()) is not pulumi.UNKNOWN


@pytest.mark.parametrize("mocks", [PlainMocks, Mocks])
@pytest.mark.parametrize("program", PROGRAMS)
def test_a_preview_declares_the_same(program, mocks):
    assert resolved(lambda: [each.urn for each in program()], mocks(), preview=True) is not pulumi.UNKNOWN


@pytest.mark.parametrize("program", PROGRAMS)
def test_our_mocks_leave_no_output_out(program):
    def left_out():
        found = []
        for each in program():
            optional = {name for name in getattr(each, "arguments", {}) if name not in each.computed}
            found += [
                (type(each).__name__, name, value) for name, value in outputs_of(each).items() if name not in optional
            ]
        return found

    missing = [(kind, name) for kind, name, value in resolved(left_out, Mocks()) if value is None]
    assert [each for each in missing if not each[1].endswith("ca_certs")] == []  # None stands for a public CA.


def test_the_programs_cover_every_resource_and_component():
    exported = {getattr(module, name) for module in (rancher, cattle, aws) for name in module.__all__}
    used = set()
    for program in PROGRAMS:
        resolved(lambda program=program: used.update(*(type(each).__mro__ for each in program())), Mocks())
    assert {each for each in exported if inspect.isclass(each) and issubclass(each, pulumi.Resource)} <= used


@pytest.mark.parametrize("mocks", [PlainMocks, Mocks])
def test_a_test_sees_what_was_declared(mocks):
    def program():
        web = rancher.Team("web", cluster_id="local", namespaces=["web"])
        values = {"replicas": 2, "password": pulumi.Output.secret("hunter2")}
        app = rancher.App("db", cluster_id="local", chart="db", namespace=web.namespaces["web"].name, values=values)
        return app.namespace, app.values

    assert list(resolved(program, mocks())) == ["web", {"replicas": 2, "password": "hunter2"}]


def test_a_wrong_value_is_still_refused():
    with pytest.raises(rancher.InputError, match="`project_id` must be"):
        resolved(lambda: rancher.Namespace("web", project_id=pulumi.Output.secret("web")).id, PlainMocks())


def test_our_mocks_keep_the_arguments_and_let_a_test_choose_outputs():
    class Failing(Mocks):
        def outputs(self, resource, name, arguments):
            return super().outputs(resource, name, arguments) | ({"revision": 7} if resource is rancher.App else {})

    def program():
        project = rancher.Project("web", cluster_id="local")
        values = {"password": pulumi.Output.secret("hunter2")}
        app = rancher.App("db", cluster_id="local", chart="db", namespace="db", project_id=project.id, values=values)
        return project.id, app.id, app.revision, app.status, rancher.Token("ci").token.is_secret()

    project_id, *rest = resolved(program, mocks := Failing())
    assert rest == ["local/db/db", 7, "deployed", True]
    declared = mocks.declared(rancher.App)["db"]
    assert project_id.startswith("local:p-")
    assert (declared["project_id"], declared["values"], declared["wait"]) == (project_id, {"password": "hunter2"}, True)


@pytest.mark.parametrize(
    ("get", "message"),
    [
        (lambda: rancher.Project.get("web", ""), "`id` must be an object's id"),
        (lambda: rancher.Project.get("web", "local:p-abcde", description="x"), "so leave out `description`"),
        (lambda: rancher.Project.get("web", rancher.Project("a", cluster_id="local")), r"pass its `\.id`"),
        (lambda: rancher.Project.get("web", pulumi.Output.secret("local:p-a")).id, "`id` is stored as plain text"),
        (lambda: rancher.ApiObject.get("web", "abc"), "needs `type=` too"),
        (lambda: rancher.Token.get("ci", "token-abcde"), "no object that could be read by id"),
    ],
)
def test_a_get_that_cannot_work_is_refused(get, message):
    with pytest.raises(rancher.InputError, match=message):
        resolved(get, PlainMocks())


def test_each_test_starts_afresh():
    def run():
        with asyncio.Runner() as runner:
            asyncio.set_event_loop(runner.get_loop())
            for each in (Mocks(), mocks):
                pulumi.runtime.set_mocks(each)
                pulumi.runtime.test(lambda: rancher.RancherBackup("nightly", s3={"bucket": "backups"}).name)()

    mocks = Mocks()
    contextvars.Context().run(run)
    assert [each["chart"] for each in mocks.declared(rancher.App).values()] == ["rancher-backup"]


def test_our_mocks_read_what_an_id_tells():
    def program():
        namespace, project = rancher.Namespace.get("x", "c-one/web"), rancher.Project.get("y", "c-two:p-abcde")
        return namespace.cluster_id, namespace.name, project.cluster_id

    assert list(resolved(program, Mocks())) == ["c-one", "web", "c-two"]
