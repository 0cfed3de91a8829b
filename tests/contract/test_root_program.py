"""The main job, from stack config. With RANCHER_TEST_URL it bootstraps only if it has RANCHER_TEST_PASSWORD."""

from tests.support.admin import eventually
from tests.support.pulumi_cli import ROOT
from tests.support.repositories import CHART
from tests.support.target import needs_rancher_2, target

pytestmark = needs_rancher_2

APP = "/k8s/clusters/local/apis/catalog.cattle.io/v1/namespaces/contract-root/apps/contract-root"
CONFIG = {
    "projects.contract-root.namespaces[0]": "contract-root",
    "apps.contract-root.catalog": "contract-root",
    "apps.contract-root.chart": CHART,
    "apps.contract-root.namespace": "contract-root",
    "apps.contract-root.wait": "false",
    "apps.contract-root.values.controller.logLevel": 2,
}


def test_one_up_installs_an_app_and_destroy_removes_it(new_stack):
    with target() as server:
        stack, admin = new_stack(ROOT), server.admin()
        connection = {key: str(value).lower() if value is True else value for key, value in server.connection.items()}
        config = {key: value for key, value in connection.items() if value} | CONFIG
        passwords = {"initial_password": server.password, "password": f"{server.password}-changed"}
        credentials = passwords if server.password else {"token": server.token}
        stack.configure(config | {"catalogs.contract-root.url": server.charts}, secrets=credentials)
        try:
            stack.up()
            assert admin.get(APP)["spec"]["info"]["status"] == "deployed"
            stack.preview("--refresh", "--expect-no-changes")
        finally:
            if server.password:
                stack.configure(secrets={"password": server.password})
                stack.up()
        project_id = stack.outputs()["projects"]["contract-root"]

        stack.destroy()

        eventually(lambda: admin.get(f"/v3/projects/{project_id}") is None)
        assert admin.get(APP) is None
