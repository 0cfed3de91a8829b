"""The command's own behaviour: trust, credentials, files and secrets."""

import pytest
import yaml

from rancher_components.adopt import project
from rancher_components.adopt.server import Server
from rancher_providers.client.sessions import Settings
from rancher_providers.errors import WouldWrite
from rancher_sim.web import Response
from tests.adopt.test_rancher2 import add_namespace, install
from tests.support.tools import require


def test_tls_is_verified_unless_told_otherwise(sim, adopt, tmp_path):
    key = ("--url", sim.url, "--token", sim.admin_token())
    assert "is not trusted" in (refused := adopt(None, *key, fails=True)).err and "--ca-file" in refused.err
    assert not refused.folder.exists()

    insecure = adopt(None, *key, "--insecure")
    assert "insecure=True" in insecure.program

    (ca_file := tmp_path / "ca.pem").write_text("\ufeff" + sim.ca_certs, newline="\r\n")
    verified = adopt(None, *key, "--ca-file", ca_file, "--force")
    assert "insecure" not in verified.program
    assert (verified.folder / "rancher-ca.pem").read_text() == sim.ca_certs
    assert not [file for file in verified.folder.iterdir() if key[3].partition(":")[2] in file.read_text()]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((), "needs an API key"),
        (("--token", "token-abcde:wrongsecret"), "refused the API key"),
        (("--token", "wrongsecret"), "--token must be the whole bearer token"),
        (("--secret-key", "wrongsecret"), "--access-key and --secret-key go together"),
        (("--ca-file", "missing.pem"), "No such file or directory: 'missing.pem'"),
        (("--ca-file", __file__), "--ca-file must be PEM text"),
        (("--timeout", "soon"), "--timeout must be a whole number"),
        (("--stack", "prod"), "--stack goes with --set-secrets"),
        (("--set-secrets",), "has no __main__.py"),
        (("--url", ""), "Pass Rancher's address as --url"),
    ],
)
def test_a_mistake_gets_one_line(sim, adopt, arguments, expected):
    sim.finish_startup()
    said = adopt(None, "--url", sim.url, "--insecure", *arguments, fails=True).err
    assert expected in said and said.count("\n") == 1 and "wrongsecret" not in said


def test_a_key_goes_only_to_its_own_rancher(sim, cattle_sim, adopt):
    assert f"is for {sim.url}" in adopt(sim, "--url", cattle_sim.url, fails=True).err
    assert cattle_sim.requests == []

    sim.faults.respond(Response(200, b"Welcome"), times=None)
    assert "not as Rancher 2 or 1.6 does" in adopt(sim, fails=True).err
    assert not any(each.has_credentials for each in sim.requests)


def test_the_connection_cannot_write(sim):
    server = Server(Settings(sim.url, sim.ca_certs, token=sim.admin_token()), 5)
    with pytest.raises(WouldWrite):
        server.api().request("POST", "/v3/projects", {"name": "web", "clusterId": "local"})
    assert not any(each.is_write for each in sim.requests)


def test_files_are_overwritten_only_when_asked(sim, adopt):
    first = adopt(sim)
    manifest, program = first.folder / "Pulumi.yaml", first.program
    assert yaml.safe_load(manifest.read_text()).items() >= {"name": "estate", "runtime": "python"}.items()
    manifest.write_text(mine := "name: mine\nruntime: {name: python, options: {virtualenv: venv}}\n")
    (first.folder / "__main__.py").write_text("# mine\n")

    assert "pass --force" in adopt(sim, fails=True).err
    assert first.program == "# mine\n"
    assert adopt(sim, "--force").program == program
    assert manifest.read_text() == mine


def test_a_program_that_has_a_stack_is_not_overwritten_by_one_that_would_delete(sim, adopt):
    add_namespace(sim, "shop")
    first = adopt(sim)
    (first.folder / "Pulumi.prod.yaml").touch()
    add_namespace(sim, "blog")
    program = adopt(sim, "--force").program
    sim.rancher.patch("namespaces", "shop", {"metadata": {"annotations": {"objectset.rio.cattle.io/id": "now-fleets"}}})
    assert 'would delete it: Namespace "shop";' in adopt(sim, "--force", fails=True).err
    assert first.program == program and '"blog"' in program


def test_only_the_files_that_the_program_imports_ask_for_secrets(tmp_path):
    (tmp_path / "clusters").mkdir()
    texts = {"__main__.py": "import pulumi\nimport clusters.edge", "clusters/__init__.py": ""}
    texts |= {f"clusters/{name}.py": f'config.require_secret(\n"{name}_key")' for name in ("edge", "stale")}
    project.write(tmp_path, texts, force=False)
    assert project.keys_in_program(tmp_path) == ["edge_key"]


def test_set_secrets_says_what_it_could_not_set(sim, adopt, monkeypatch, tmp_path):
    install(sim, "hello", values={"password": "hunter2"})
    adopt(sim)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "needs the `pulumi` command" in adopt(sim, "--set-secrets", fails=True).err

    monkeypatch.setenv("PATH", str(require("pulumi").parent))
    monkeypatch.setenv("PULUMI_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PULUMI_BACKEND_URL", tmp_path.as_uri())
    monkeypatch.setenv("PULUMI_SKIP_UPDATE_CHECK", "true")
    said = adopt(sim, "--set-secrets", "--stack", "absent", fails=True).err
    assert "--secret local_apps_hello_password` failed" in said and "absent" in said

    sim.rancher.patch("apps", "apps/hello", {"spec": {"info": {"status": "failed"}}})
    done = adopt(sim, "--set-secrets", fails=True)
    assert "no value for local_apps_hello_password" in done.err and "its release is failed" in done.out
