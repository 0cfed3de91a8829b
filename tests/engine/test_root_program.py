"""The program that is deployed from stack config alone."""

import pytest

from tests.support.pulumi_cli import ROOT

MARKER = "marker-in-structured-config"


@pytest.fixture
def stack(new_stack):
    return new_stack(ROOT)


def test_rancher_2(stack, rancher_sim):
    sim = rancher_sim
    stack.configure(
        {
            "url": sim.url,
            "ca_certs": sim.ca_certs,
            "projects.web.namespaces[0]": "shop",
            "catalogs.charts.url": "https://charts.example.test",
            "apps[0].name": "hello",
            "apps[0].catalog": "charts",
            "apps[0].chart": "hello",
            "apps[0].namespace": "shop",
            "apps[0].values.replicas": 2,
        },
        secrets={"initial_password": sim.initial_password, "apps[0].values.password": MARKER},
    )
    output = stack.up("--diff").output
    (release,) = sim.rancher.releases("shop", "hello")
    assert (release["config"]["replicas"], release["config"]["password"]) == (2, MARKER)
    project_id = sim.rancher.get("namespaces", "shop")["metadata"]["annotations"]["field.cattle.io/projectId"]
    assert stack.outputs() == {
        "url": sim.url,
        "password": sim.rancher.password(),
        "projects": {"web": project_id},
        "apps": {"hello": "2.0.0"},
    }
    assert MARKER not in output + stack.state_text()
    stack.preview("--expect-no-changes")


def test_a_token_means_no_bootstrap(stack, rancher_sim):
    config = {"url": rancher_sim.url, "insecure": "true", "projects.web.description": "Web"}
    stack.configure(config, secrets={"token": rancher_sim.admin_token()})
    assert stack.up().changes == {"Provider:admin": "create", "Project:web": "create"}
    assert rancher_sim.rancher.password() == rancher_sim.initial_password


def test_rancher_1(stack, cattle_sim):
    nfs = {"catalog_id": "library:infra*nfs", "answers.NFS_SERVER": "nfs.example.test", "answers.MOUNT_DIR": "/"}
    stack.configure({"url": cattle_sim.url, **{f"stacks.nfs.{key}": value for key, value in nfs.items()}})
    stack.up()
    (made,) = cattle_sim.cattle.rows("stack", name="nfs")
    assert (made["system"], made["accountId"]) == (True, cattle_sim.cattle.default_environment_id)
    assert cattle_sim.cattle.security_history == ["open", "closed"]


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({"caCerts": "x"}, "there is no key `caCerts`; did you mean `ca_certs`?"),
        ({"apps.nfs.namespce": "x"}, "Stack config `apps.nfs`: there is no key `namespce`; did you mean `namespace`?"),
        ({"apps.a.chart": "a", "stacks.b.system": "true"}, "`apps` does not apply to Rancher 1.6"),
    ],
    ids=["top level", "nested", "mixed generations"],
)
def test_a_misspelt_key_is_an_error(stack, config, expected):
    stack.configure({"url": "https://127.0.0.1:1", **config})
    output = stack.preview(fails=True).output
    assert expected in output
    assert "Traceback" not in output
