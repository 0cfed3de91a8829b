"""What is taken from a Rancher 2, and what is left out and why."""

import re

import pytest

from rancher_components import App, Catalog, Cluster, Namespace, Project, RoleBinding, User
from rancher_providers.lifecycle.marks import ANNOTATION
from rancher_sim import Simulator, Timing
from tests.support.admin import Admin, eventually
from tests.support.direct import Direct

INSTALL = "/v1/catalog.cattle.io.clusterrepos/{}?action=install"


def install(sim, name, *, namespace="apps", catalog="rancher-charts", chart="hello", version="1.0.0", **more):
    request = {"chartName": chart, "version": version, "releaseName": name, **more}
    Admin.of(sim).post(INSTALL.format(catalog), {"namespace": namespace, "charts": [request]})
    eventually(lambda: sim.rancher.get("apps", f"{namespace}/{name}"))


def add_catalog(sim, name, **spec):
    manifest = {"apiVersion": "catalog.cattle.io/v1", "kind": "ClusterRepo", "metadata": {"name": name}, "spec": spec}
    Admin.of(sim).post("/k8s/clusters/local/apis/catalog.cattle.io/v1/clusterrepos", manifest)


def add_namespace(sim, name, cluster="local", **metadata):
    manifest = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, **metadata}}
    Admin.of(sim).post(f"/k8s/clusters/{cluster}/api/v1/namespaces", manifest)


def in_project(project_id):
    return {"annotations": {"field.cattle.io/projectId": project_id}}


def test_a_new_server_has_nothing_to_take(sim, adopt):
    sim.page_size = 2
    done = adopt(sim)
    assert "It takes over: none." in done.out
    assert "adopt=" not in done.program and "Lookup" not in done.program
    assert "projects: local/Default, local/System" in done.out
    assert "local/kube-system" in done.out and "local/rancher-charts" in done.out
    assert "Left out:" not in done.out


def test_each_cluster_is_read_as_far_as_it_can_be(sim, adopt):
    admin = Admin.of(sim)
    ids = {name: admin.post("/v3/clusters", {"name": name})["id"] for name in ("edge", "away", "broken")}
    for name, id_ in ids.items():
        sim.rancher.connect_agent(name)
        eventually(lambda id_=id_: admin.get(f"/v3/clusters/{id_}")["state"] == "active")
        admin.post("/v3/projects", {"name": "web", "clusterId": id_})
        (default,) = admin.list(f"/v3/projects?clusterId={id_}&name=Default")
        add_namespace(sim, "shop", id_, **in_project(default["id"]))
    sim.rancher.disconnect_agent("away")
    sim.rancher.break_proxy("broken")

    done = adopt(sim, "--timeout", 1)
    assert 'edge_cluster = rancher.Cluster("edge", adopt="own", opts=protected)' in done.flat
    assert 'Namespace("edge-shop", project_id=edge_cluster.default_project_id, name="shop", adopt="own"' in done.flat
    assert 'Project("away-web", cluster_id=away_cluster.id, name="web", adopt="own"' in done.flat
    assert "It takes over: 3 Clusters, 3 Projects, 1 Namespace." in done.out
    assert "what is inside cluster away: the cluster is not connected" in done.out
    assert "what is inside cluster broken: Gave up after 1 s" in done.out


def test_projects_of_one_name_are_chosen_by_id_which_a_borrower_cannot_do(sim, adopt):
    first, second = (Admin.of(sim).post("/v3/projects", {"name": "web", "clusterId": "local"})["id"] for _ in "12")
    add_namespace(sim, "shop", **in_project(second))
    add_namespace(sim, "stray", **in_project("c-other:p-abcde"))
    done = adopt(sim)
    assert f'protect=True, import_="{first}")' in done.flat and f'import_="{second}")' in done.flat
    assert 'Namespace("stray", cluster_id="local", adopt="own", opts=protected)' in done.flat

    done = adopt(sim, "--force", "--borrow")
    assert done.out.count("project local/web: it has a namesake") == 2 and first in done.out
    assert f'Namespace("shop", project_id="{second}", adopt=True, opts=on_rancher)' in done.flat


def test_only_a_persons_labels_and_annotations_are_declared(sim, adopt):
    annotations = {
        "kubectl.kubernetes.io/last-applied-configuration": "{}",
        "lifecycle.cattle.io/create.x": "true",
        "example.test/api-token": "hunter2",
        "example.test/docs": "https://me:hunter2@wiki.example.test",
        "example.test/owner": "The web team",
    }
    add_namespace(sim, "shop", labels={"pod-security.kubernetes.io/enforce": "baseline"}, annotations=annotations)
    done = adopt(sim)
    assert 'labels={"pod-security.kubernetes.io/enforce": "baseline"}' in done.flat
    assert '"example.test/owner": "The web team"' in done.flat
    assert done.program.count("require_secret") == 2
    assert not [word for word in ("hunter2", "cattle.io", "last-applied") if word in done.program]


def test_duplicate_bindings_are_both_taken_and_automatic_ones_are_not(adopt):
    with Simulator(version="v2.12.3", timing=Timing.instant()) as sim:
        admin = Admin.of(sim)
        project = admin.post("/v3/projects", {"name": "web", "clusterId": "local"})
        grant = {"projectId": project["id"], "roleTemplateId": "project-owner"}
        for _ in range(2):
            admin.post("/v3/projectroletemplatebindings", grant | {"groupPrincipalId": "github_team://1"})
        external = {
            "apiVersion": "management.cattle.io/v3",
            "kind": "ProjectRoleTemplateBinding",
            "metadata": {"name": "seven"},
            "projectName": project["id"],
            "roleTemplateName": "project-owner",
            "userPrincipalName": "github_user://7",
        }
        place = f"/k8s/clusters/local/apis/management.cattle.io/v3/namespaces/{project['backingNamespace']}"
        admin.post(f"{place}/projectroletemplatebindings", external)
        done = adopt(sim)
    assert "It takes over: 1 Project, 3 RoleBindings." in done.out
    assert done.program.count("import_=") == 2 and 'user_id="github_user://7"' in done.program
    assert "global/admin/admin" in done.out and "web/admin/project-owner" in done.out


def test_a_plain_group_names_its_binding_and_is_a_namesake_of_its_principal(sim, adopt):
    admin = Admin.of(sim)
    grant = {"clusterId": "local", "roleTemplateId": "cluster-member"}
    for key in ("groupId", "groupPrincipalId"):
        admin.post("/v3/clusterroletemplatebindings", grant | {key: "github_team://1"})
    done = adopt(sim)
    assert done.program.count("import_=") == 2
    assert done.program.count('"local-github-team-1-cluster-member') == 2


def test_what_another_project_manages_is_not_taken(sim, adopt, tmp_path):
    provider = Direct.on(sim)
    project = provider.create(Project, "web", cluster_id="local")
    provider.create(Namespace, "shop", project_id=project.id)
    provider.create(Catalog, "charts", cluster_id="local", url="https://charts.example.test")
    provider.create(App, "hello", cluster_id="local", chart="hello", namespace="shop")
    user = provider.create(User, "ann", password="long-enough-password")
    provider.create(RoleBinding, "ann", role="user", user_id=user.id)
    provider.create(Cluster, "edge")
    assert adopt(sim).out.count("another Pulumi project manages it (tests/test/") == 7

    (tmp_path / "estate" / "Pulumi.yaml").write_text("name: tests\nruntime: python\n")
    again = adopt(sim, "--force")
    assert "1 User, 1 RoleBinding, 1 Project, 1 Namespace, 1 Catalog, 1 App, 1 Cluster." in again.out
    assert ANNOTATION not in again.program


def test_apps_and_catalogs_that_cannot_be_taken_say_why(sim, adopt):
    sim.admin_token()
    sim.rancher.fail_repo("https://down.example.test")
    add_catalog(sim, "down", url="https://down.example.test")
    add_catalog(sim, "login", url="https://me:hunter2@charts.example.test")
    add_catalog(sim, "gone", url="https://gone.example.test")
    install(sim, "orphan", catalog="gone")
    sim.rancher.delete("clusterrepos", "gone")
    install(sim, "old")
    sim.rancher.patch("apps", "apps/old", {"spec": {"chart": {"metadata": {"version": "0.1.0"}}}})
    install(sim, "rancher-webhook", namespace="cattle-system")
    install(sim, "gitops", annotations={"fleet.cattle.io/bundle-id": "gitops"})
    sim.rancher.fail_install("hello")
    install(sim, "failed")
    sim.requests.clear()

    done = adopt(sim, "--timeout", 1)
    for expected in (
        'catalog local/down: Rancher could not index the catalog "down"',
        "catalog local/login: mend it in Rancher first, since `url` must be an https:// or oci:// address",
        "apps: local/cattle-system/rancher-webhook",
        "app local/apps/gitops: Fleet deploys it",
        "app local/apps/failed: its release is failed",
        "It takes over: 1 Namespace, 2 Apps.",
    ):
        assert expected in done.out
    assert "hunter2" not in done.out + done.program
    assert not any(each.is_write for each in sim.requests)


def test_an_unrecorded_catalog_is_inferred_only_when_one_fits(adopt):
    with Simulator(version="v2.12.3", timing=Timing.instant()) as sim:
        install(sim, "anywhere")
        sim.rancher.publish_chart("ours", "1.0.0", {})
        add_catalog(sim, "charts", url="https://charts.example.test")
        install(sim, "ours", catalog="charts", chart="ours")
        done = adopt(sim)
    assert 'catalog=charts_catalog.name, chart="ours"' in done.flat
    assert "anywhere: its catalog is unknown; those that offer hello 1.0.0 are: charts, rancher-charts" in done.out


@pytest.mark.parametrize(
    ("values", "declared"),
    [
        ({"global": {"cattle": {"clusterId": "local", "url": "https://r.test", "rkePathPrefix": ""}}}, None),
        ({"global": {"systemDefaultRegistry": "mine.test"}}, '{"global": {"systemDefaultRegistry": "mine.test"}}'),
        ({"global": {"cattle": {"clusterName": "x", "psp": True}}}, '{"global": {"cattle": {"psp": True}}}'),
    ],
)
def test_values_lose_only_what_an_upgrade_puts_back(sim, adopt, values, declared):
    install(sim, "hello", values=values)
    assert f'version="1.0.0", {f"values={declared}, " if declared else ""}adopt=' in adopt(sim).flat


def test_releases_of_one_name_get_names_of_their_own(sim, adopt):
    for namespace in ("a", "b"):
        install(sim, "web", namespace=namespace, values={"password": f"hunter2-{namespace}"})
    done = adopt(sim)
    assert 'App("b-web", cluster_id="local", namespace=b_namespace.name, name="web"' in done.flat
    assert "--secret local_a_web_password\n" in done.out and "--secret local_b_web_password\n" in done.out


def test_a_project_owners_key_gives_what_it_can_see(sim, adopt):
    admin = Admin.of(sim)
    web, _ = (admin.post("/v3/projects", {"name": name, "clusterId": "local"}) for name in ("web", "hidden"))
    login = {"username": "ann", "password": "long-enough-password"}
    user = admin.post("/v3/users", login)
    admin.post("/v3/globalrolebindings", {"globalRoleId": "user", "userId": user["id"]})
    grant = {"projectId": web["id"], "roleTemplateId": "project-owner", "userId": user["id"]}
    admin.post("/v3/projectroletemplatebindings", grant)
    token = admin.post("/v3-public/localProviders/local?action=login", login)["token"]
    sim.rancher.patch("settings", "ui-pl", {"value": "Example Shop"})
    done = adopt(sim, "--token", token)
    assert "Setting" not in done.program and "  settings: ui-pl\n" in done.out and "403" not in done.out
    assert 'user_id=ann_user.id, adopt="own", opts=protected)' in done.flat
    assert 'Project("web"' in done.flat and "hidden" not in done.program + done.out


def add(sim, kind, namespace, name, cluster="local", **fields):
    metadata = {"name": name, **fields.pop("metadata", {})}
    manifest = {"apiVersion": "v1", "kind": kind, "metadata": metadata, **fields}
    Admin.of(sim).post(f"/k8s/clusters/{cluster}/api/v1/namespaces/{namespace}/{kind.lower()}s", manifest)


def test_only_the_secrets_and_config_maps_of_people_are_taken(sim, adopt):
    add_namespace(sim, "shop")
    add(sim, "Secret", "shop", "mixed", data={"text": "aHVudGVyMg==", "bytes": "/w=="})
    add(sim, "Secret", "shop", "broken", type="kubernetes.io/tls", stringData={"tls.crt": "x", "tls.key": "hunter2"})
    add(sim, "Secret", "shop", "of-chart", metadata={"labels": {"app.kubernetes.io/managed-by": "Helm"}})
    add(sim, "Secret", "kube-system", "of-kubernetes", stringData={"a": "b"})
    add(sim, "Secret", "cattle-system", "login", stringData={"username": "me", "password": "hunter2"})
    add_catalog(
        sim, "charts", url="https://a.example.test", clientSecret={"namespace": "cattle-system", "name": "login"}
    )
    add(sim, "ConfigMap", "shop", "app", data={"level": "debug", "DB_PASSWORD": "hunter2", "ini": "a\npass hunter2"})
    done = adopt(sim)
    assert "It takes over: 1 Namespace, 3 Secrets, 1 ConfigMap, 1 Catalog." in done.out
    assert "secrets: local/shop/of-chart" in done.out and "of-kubernetes" not in done.out + done.program
    assert "# Not declared, because they are not text: bytes." in done.program and '"bytes"' not in done.program
    assert '"name": cattle_system_login_secret.name' in done.flat and '"level": "debug"' in done.flat
    assert "hunter2" not in done.out + done.program


def test_an_object_that_makes_no_sense_leaves_out_only_itself(sim, adopt):
    add_namespace(sim, "odd", annotations={"field.cattle.io/resourceQuota": '{"limit": [1]}'})
    add_namespace(sim, "shop")
    done = adopt(sim)
    assert "It takes over: 1 Namespace." in done.out and "namespace local/odd: what Rancher has for it" in done.out


def test_namesakes_never_share_a_config_key(sim, adopt):
    for account in "12":
        fields = {"accessKey": f"AKIA{account}", "secretKey": f"hunter2-{account}"}
        Admin.of(sim).post("/v3/cloudcredentials", {"name": "aws", "amazonec2credentialConfig": fields})
    keys = re.findall(r'require_secret\("(.*?)"', adopt(sim).flat)
    assert len(set(keys)) == 4 and keys == re.findall(r'require_secret\("(.*?)"', adopt(sim, "--force").flat)


def test_what_is_switched_off_says_so(sim, adopt):
    Admin.of(sim).post("/v3/users", {"username": "ann", "password": "long-enough-password", "enabled": False})
    add_catalog(sim, "charts", url="https://charts.example.test", enabled=False)
    sim.rancher.patch("nodedrivers", "azure", {"spec": {"active": False}})
    done = adopt(sim)
    assert done.flat.count("enabled=False") == 2 and 'NodeDriver("azure", active=False, adopt' in done.flat


def test_values_beyond_the_room_in_stack_config_stay_in_rancher(sim, adopt):
    for name, size in (("small", 10), ("large", 70_000), ("larger", 80_000)):
        add(sim, "Secret", "default", name, stringData={"value": "x" * size})
    done = adopt(sim)
    assert 'name="larger", data={}, adopt' in done.flat and done.program.count("require_secret") == 2
    assert "so 1 of the secrets, config maps and apps" in done.out


def test_a_cluster_is_declared_without_what_rancher_and_past_operations_added(sim, adopt):
    config = {"cni": "cilium", "token": "hunter2", "kube-apiserver-arg": ["audit-log-maxage=7"]}
    rke = {
        "machineGlobalConfig": config,
        "etcdSnapshotCreate": {"generation": 3},
        "networking": {"stackPreference": "dual"},
    }
    rke["upgradeStrategy"] = {"workerDrainOptions": {"enabled": True}, "controlPlaneDrainOptions": {"timeout": 120}}
    spec = {"kubernetesVersion": "v1.33.4+rke2r1", "rkeConfig": rke}
    spec["defaultPodSecurityAdmissionConfigurationTemplateName"] = "rancher-restricted"
    manifest = {"apiVersion": "provisioning.cattle.io/v1", "kind": "Cluster", "metadata": {"name": "lab"}, "spec": spec}
    admin = Admin.of(sim)
    admin.post("/k8s/clusters/local/apis/provisioning.cattle.io/v1/namespaces/fleet-default/clusters", manifest)
    eventually(lambda: admin.list("/v3/clusters?name=lab"))
    done = adopt(sim)
    for expected in (
        'cni="cilium"',
        '"kube-apiserver-arg": ["audit-log-maxage=7"]',
        '"token": config.require_secret("cluster_lab_token")',
        'upgrade_strategy={"worker_drain_options": {"enabled": True, "delete_empty_dir_data": False, ',
        '"grace_period": 0, "ignore_daemon_sets": False, "timeout": 0}}',
        'spec={"rkeConfig": {"networking": {"stackPreference": "dual"}}}',
    ):
        assert expected in done.flat
    assert "psact" not in done.program
