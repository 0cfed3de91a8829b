"""From a filled server to an adopted one, with the real command and the real Pulumi CLI."""

import re

from rancher_components.adopt import source
from rancher_sim import Simulator, Timing
from tests.adopt import estate
from tests.adopt.estate_cattle import as_terraform_would, fill
from tests.adopt.moving import assert_no_plain_secret, everything, move_in, settle, writes
from tests.adopt.states import block, state
from tests.adopt.test_rancher2 import add_namespace
from tests.sim.cattle.wire import Wire
from tests.support.admin import Admin, eventually

LOCAL = "/k8s/clusters/local/apis"
FLEET = f"{LOCAL}/fleet.cattle.io/v1alpha1/namespaces/payments"
CLUSTER_GROUPS = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "clustergroups.fleet.cattle.io"},
    "spec": {
        "group": "fleet.cattle.io",
        "scope": "Namespaced",
        "names": {"kind": "ClusterGroup", "plural": "clustergroups"},
        "versions": [{"name": "v1alpha1", "served": True, "storage": True}],
    },
}


def test_a_large_rancher_2_with_no_state(sim, tmp_path):
    estate.build(sim, tmp_path / "terraform")
    admin = Admin.of(sim)
    admin.post("/v3/fleetworkspaces", {"name": "payments"})
    repo = {"apiVersion": "fleet.cattle.io/v1alpha1", "kind": "GitRepo", "metadata": {"name": "shop"}}
    spec = {"repo": "https://git.example.test/shop.git", "targets": [{"clusterSelector": {}}]}
    eventually(lambda: admin.http.post(f"{FLEET}/gitrepos", json=repo | {"spec": spec}).is_success)
    admin.post(f"{LOCAL}/apiextensions.k8s.io/v1/customresourcedefinitions", CLUSTER_GROUPS)
    group = {"apiVersion": "fleet.cattle.io/v1alpha1", "kind": "ClusterGroup", "metadata": {"name": "shops"}}
    group["spec"] = {"selector": {"matchLabels": {"site": "shop"}}}
    eventually(lambda: admin.http.post(f"{FLEET}/clustergroups", json=group).is_success)
    twins = [admin.post("/v3/projects", {"clusterId": "local", "name": "twin"})["id"] for _ in "12"]
    for number in range(source.LARGE // 2):
        add_namespace(sim, f"shop-{number}", annotations={"field.cattle.io/projectId": twins[number % 2]})
    (lab,) = admin.list("/v3/clusters?name=lab")
    admin.delete("/v3/projects/" + admin.list(f"/v3/projects?clusterId={lab['id']}&name=Default")[0]["id"])
    credentials = {"RANCHER_TOKEN_KEY": sim.admin_token(), "RANCHER_CA_CERTS": sim.ca_certs}
    eventually(lambda: not admin.list(f"/v3/projects?clusterId={lab['id']}&name=Default"))
    settle(sim)
    before, _ = everything(sim)

    stack, report = move_in(sim, tmp_path, credentials)
    assert re.findall(r"^  (.*?):", report.partition("Left out:")[2].partition("Next")[0], re.M) == [
        "app local/cattle-monitoring-system/rancher-monitoring-crd"
    ]
    assert "Reading cluster edge (3 of 9)" in report
    assert "shared.aws_credential.id" in (stack.directory / "clusters" / "prod.py").read_text()

    up = stack.up()
    assert {"Cluster:lab", "Cluster:gke", "Project:twin-2", "GitRepo:payments-shop", "User:ann"} <= up.changes.keys()
    assert {"AuthConfig:github", "Feature:harvester", "Certificate:web-wildcard", "ApiObject:payments"} < {*up.changes}
    assert "Manifest:payments-shops" in up.changes
    after, marked = everything(sim)
    assert after == before and len(marked) >= len(writes(sim)) > source.LARGE
    assert stack.preview("--refresh", "--expect-no-changes").changes == {}
    assert_no_plain_secret(stack, report, up.output)


def test_duplicate_grants_are_each_revoked_and_a_password_is_set_only_when_asked(tmp_path):
    with Simulator(version="v2.12.3", timing=Timing.instant()) as sim:
        admin = Admin.of(sim)
        user = admin.post("/v3/users", {"username": "ann", "password": "one-that-ann-chose"})["id"]
        grant = {"clusterId": "local", "roleTemplateId": "cluster-member", "userId": user}
        ids = [admin.post("/v3/clusterroletemplatebindings", grant)["id"] for _ in "12"]
        text = state(
            block("rancher2_user.ann", {"id": user, "password": "the-first-hunter2"}),
            block("rancher2_cluster_role_template_binding.ann", *enumerate({"id": id_} for id_ in ids)),
        ).decode()
        credentials = {"RANCHER_TOKEN_KEY": sim.admin_token(), "RANCHER_CA_CERTS": sim.ca_certs}
        stack, _ = move_in(sim, tmp_path, credentials, "--terraform-state", "-", stdin=text)
        stack.up()
        program = (main := stack.directory / "__main__.py").read_text()

        main.write_text(program := program.replace(', ignore_changes=["password"]', ""))
        stack.configure(secrets={"user_ann_password": "the-second-hunter2"})
        assert sim.rancher.password("ann") == "one-that-ann-chose"
        assert stack.up().changes == {"User:ann": "update"} and sim.rancher.password("ann") == "the-second-hunter2"

        main.write_text(re.sub(r"(?s)rancher\.RoleBinding\(.*?\n\)\n", "", program))
        stack.up()
        assert admin.list(f"/v3/clusterroletemplatebindings?userId={user}") == []


def rows_of(sim):
    """A 1.6's rows without their marks, and how many had one."""
    types = ("project", "stack", "service", "container", "host", "volume", "secret", "certificate", "registry")
    rows = [row for type_ in (*types, "registryCredential") for row in sim.cattle.rows(type_)]
    marks = [re.search(r" ?\[pulumi:.*\]$", row.get("description") or "") for row in rows]
    for row, mark in zip(rows, marks, strict=True):
        row["description"] = (row.get("description") or "").removesuffix(mark[0] if mark else "")
    return rows, sum(map(bool, marks))


def test_a_rancher_1_6_from_its_state(cattle_sim, tmp_path):
    sim = cattle_sim
    (state := tmp_path / "my state.json").write_bytes(as_terraform_would(sim, fill(sim)))
    before, _ = rows_of(sim)
    stack, report = move_in(sim, tmp_path, {}, "--terraform-state", str(state))
    assert re.findall(r"^  (rancher_\S+):", report, re.M) == ["rancher_registration_token.hosts"]
    assert (stack.directory / "removed.tf").read_text().count("destroy = false") == 8

    up = stack.up()
    assert set(up.changes) == {
        *("Provider:rancher", "Environment:prod", "Host:node-0", "Registry:quay", "Certificate:shop", "Secret:db"),
        *("Stack:nfs", "Stack:web", "Volume:uploads"),
    }
    assert rows_of(sim) == (before, 8) and len(writes(sim)) == 8
    assert stack.preview("--refresh", "--expect-no-changes").changes == {}
    assert_no_plain_secret(stack, report, up.output)


def test_a_rancher_1_6_that_was_filled_by_hand(cattle_sim, tmp_path):
    sim = cattle_sim
    prod_id = fill(sim)
    sim.cattle.set_admin_password("admin-hunter2")
    access_key, secret_key = sim.admin_token().split(":")

    def everything():
        rows, marks = rows_of(sim)
        with Wire.to(sim) as wire:
            catalogs = wire.using(f"{access_key}:{secret_key}").scoped(prod_id).items("/v1-catalog/catalogs")
        return (rows, [(each["url"], each["branch"]) for each in catalogs]), marks

    before, _ = everything()
    stack, report = move_in(
        sim, tmp_path, {"RANCHER_ACCESS_KEY": access_key, "RANCHER_SECRET_KEY": secret_key}, "--borrow"
    )

    up = stack.up()
    assert set(up.changes) == {
        *("Provider:rancher", "Environment:Default", "Environment:prod", "Catalog:shared", "Catalog:prod-private"),
        *("Stack:prod-nfs", "Stack:prod-wiki", "Stack:prod-hello", "Stack:prod-web"),
    }
    assert everything() == (before, 6)
    # A catalog's mark is a setting, and it shows that it works by being cloned again, as it is every five minutes.
    marks = [path for method, path in writes(sim) if method == "PUT"]
    assert len(marks) == 8
    assert sum("/settings/pulumi.owner.catalog." in path for path in marks) == 2
    assert {each for each in writes(sim) if each[0] != "PUT"} == {("POST", "/v1-catalog/templates")}

    assert stack.preview("--refresh", "--expect-no-changes").changes == {}
    assert_no_plain_secret(stack, report, up.output)

    stack.destroy()
    assert everything() == (before, 0)
    assert all("/settings/pulumi.owner." in path for method, path in writes(sim) if method == "DELETE")
