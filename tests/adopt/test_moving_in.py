"""From a filled server to an adopted one, with the real command and the real Pulumi CLI."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from rancher_providers.lifecycle.marks import ANNOTATION
from tests.adopt.estate_cattle import fill
from tests.sim.cattle.wire import Wire
from tests.support.pulumi_cli import ROOT, Stack
from tests.support.tofu import Tofu

KINDS = (
    *("projects", "namespaces", "clusterrepos", "apps", "secrets", "users"),
    *("globalrolebindings", "clusterroletemplatebindings", "projectroletemplatebindings"),
)


def command(folder, env, *arguments):
    done = subprocess.run(
        [sys.executable, "-m", "rancher_components.adopt", *arguments],
        cwd=folder,
        env={"PYTHONPATH": f"{ROOT}:{ROOT / 'providers'}", **env},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def move_in(sim, tmp_path, credentials, *flags):
    """The steps that the command prints, up to the first `up`."""
    written = tmp_path / "estate"
    written.mkdir()
    sim.requests.clear()
    report = command(written, credentials, "--url", sim.url, *flags)
    stack = Stack(tmp_path / "stack", written, env=credentials)
    shutil.copytree(written, stack.directory, dirs_exist_ok=True)
    (printed,) = re.findall(r"^  python -m rancher_components.adopt (.*)", report, re.M)
    command(stack.directory, stack.env, *printed.split())
    assert [each for each in sim.requests if each.is_write] == []
    sim.requests.clear()
    return stack, report


def writes(sim):
    return [(each.method, each.path) for each in sim.requests if each.is_write]


def assert_no_plain_secret(stack, *texts):
    on_disk = [file.read_text(errors="replace") for file in stack.directory.rglob("*") if file.is_file()]
    assert not [text for text in (*texts, *on_disk) if "hunter2" in text]


def test_a_rancher_2_that_terraform_filled(sim, tmp_path):
    token = sim.admin_token()
    (terraform := tmp_path / "terraform").mkdir()
    shutil.copy(Path(__file__).with_name("estate.tf"), terraform)
    tofu = Tofu(terraform, variables={"url": sim.url, "ca_certs": sim.ca_certs, "token": token})
    tofu.init()
    tofu.apply()
    (ca_file := tmp_path / "ca.pem").write_text(sim.ca_certs)

    def everything():
        """The server's objects without their marks, and how many had one."""
        objects = [each for kind in KINDS for each in sim.rancher.objects(kind)]
        marks = [each["metadata"].setdefault("annotations", {}).pop(ANNOTATION, None) for each in objects]
        for each in objects:
            del each["metadata"]["resourceVersion"]
        return objects, sum(map(bool, marks))

    before, _ = everything()
    stack, report = move_in(sim, tmp_path, {"RANCHER_TOKEN_KEY": token}, "--ca-file", str(ca_file))
    assert "app local/cattle-monitoring-system/rancher-monitoring-crd: a CRD chart" in report
    assert "pulumi config set --secret local_web_nfs_auth_password\n" in report

    up = stack.up()
    adopted = {name for name in up.changes if not name.startswith(("Provider:", "UserLookup:"))}
    assert adopted == {
        *("Project:web", "Project:ann-s-class-ete", "Namespace:web", "Namespace:import", "Catalog:charts"),
        *("App:nfs", "App:rancher-monitoring", "RoleBinding:global-ann-user", "RoleBinding:local-ann-cluster-member"),
        "RoleBinding:web-github-team-42-project-member",
    }
    assert everything() == (before, len(adopted))
    assert len(writes(sim)) == len(adopted)

    assert stack.preview("--refresh", "--expect-no-changes").changes == {}
    assert_no_plain_secret(stack, report, up.output)

    # The bindings are only borrowed, so they stay until the program says what should become of them.
    assert "It is only borrowed" in stack.destroy(fails=True).output
    bindings = [each["urn"] for name, each in stack.resources().items() if name.startswith("RoleBinding:")]
    for urn in bindings:
        stack.run("state", "delete", "--yes", urn)
    stack.destroy()
    assert everything() == (before, len(bindings))
    assert {method for method, _ in writes(sim)} == {"PUT", "PATCH"}
    plan = tofu.plan()
    assert plan.returncode == 0, plan.stdout


def test_a_rancher_1_6_that_was_filled_by_hand(cattle_sim, tmp_path):
    sim = cattle_sim
    prod_id = fill(sim)
    sim.cattle.set_admin_password("admin-hunter2")
    access_key, secret_key = sim.admin_token().split(":")

    def everything():
        rows = [row for type_ in ("project", "stack", "service", "container") for row in sim.cattle.rows(type_)]
        marks = [re.search(r" ?\[pulumi:.*\]$", row.get("description") or "") for row in rows]
        for row, mark in zip(rows, marks, strict=True):
            row["description"] = (row.get("description") or "").removesuffix(mark[0] if mark else "")
        with Wire.to(sim) as wire:
            catalogs = wire.using(f"{access_key}:{secret_key}").scoped(prod_id).items("/v1-catalog/catalogs")
        return (rows, [(each["url"], each["branch"]) for each in catalogs]), sum(map(bool, marks))

    before, _ = everything()
    stack, report = move_in(sim, tmp_path, {"RANCHER_ACCESS_KEY": access_key, "RANCHER_SECRET_KEY": secret_key})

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
