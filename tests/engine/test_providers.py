"""The ways a resource finds its server."""

from rancher_sim import Simulator, Timing
from tests.support.admin import Admin


def projects(sim):
    return {each["spec"]["displayName"] for each in sim.rancher.objects("projects")} - {"System", "Default"}


def test_two_ranchers_and_every_kind_of_credential(new_stack):
    program = """
    access_key, _, secret_key = p.one["token"].partition(":")
    pasted = p.one["token"] + "\\n"
    admin = rancher.Bootstrap("two", url=p.two["url"], ca_certs=p.two["ca"], initial_password=p.two["password"])
    providers = {
        "token": rancher.Provider("token", url=p.one["url"] + "/v3", ca_certs=p.one["ca"], token=pasted),
        "keys": rancher.Provider("keys", url=p.one["url"], insecure=True, access_key=access_key, secret_key=secret_key),
        "outputs": rancher.Provider("outputs", url=admin.url, token=admin.token, ca_certs=p.two["ca"]),
        "password": rancher.Provider("pw", url=admin.url, username="admin", password=admin.password, insecure=True),
    }
    for name, provider in providers.items():
        rancher.Project(name, cluster_id="local", opts=pulumi.ResourceOptions(provider=provider))

    class Component(pulumi.ComponentResource):
        def __init__(self, opts):
            super().__init__("test:index:Component", "component", None, opts)
            rancher.Project("inherited", cluster_id="local", opts=pulumi.ResourceOptions(parent=self))

    Component(pulumi.ResourceOptions(providers=[providers["token"]]))
    pulumi.export("password", admin.password)
    """
    with Simulator() as one, Simulator() as two:
        first = {"url": one.url, "ca": one.ca_certs, "token": one.admin_token()}
        stack = new_stack(
            program, one=first, two={"url": two.url, "ca": two.ca_certs, "password": two.initial_password}
        )
        stack.up()
        assert (projects(one), projects(two)) == ({"token", "keys", "inherited"}, {"outputs", "password"})
        assert stack.outputs()["password"] == two.rancher.password() != two.initial_password
        assert len(two.rancher.tokens()) == 1
        assert first["token"].partition(":")[2] not in stack.state_text()
        assert two.rancher.password() not in stack.state_text()
        stack.destroy()
        assert projects(one) == projects(two) == set()


def test_with_no_provider_config_and_then_the_environment_serve(new_stack, rancher_sim):
    program = """
    rancher.Project("a", cluster_id="local")
    rancher.Project("b", cluster_id="local", description=p.description)
    """
    stack = new_stack(program, description="first")
    output = stack.preview(fails=True).output
    assert 'Project "a" has no provider' in output
    assert "Traceback" not in output

    token = rancher_sim.admin_token()
    stack.env |= {"RANCHER_URL": rancher_sim.url, "RANCHER_TOKEN_KEY": token, "RANCHER_CA_CERTS": rancher_sim.ca_certs}
    stack.up()
    assert projects(rancher_sim) == {"a", "b"}
    assert token not in stack.state_text()

    stack.env |= {"RANCHER_TOKEN_KEY": "token-stale:stale"}
    stack.configure({"rancher:url": rancher_sim.url}, {"rancher:token": rancher_sim.admin_token()})
    stack.set(description="second")
    assert stack.up().changes == {"Provider:rancher-from-config": "update", "Project:b": "update"}


def test_each_run_may_bring_a_new_token_in_its_environment(new_stack, rancher_sim):
    def run_with(token, **variables):
        stack.env = {name: value for name, value in stack.env.items() if not name.endswith("_KEY")}
        stack.env |= {"RANCHER_URL": rancher_sim.url, "RANCHER_TOKEN_KEY": token, **variables}
        return stack

    first, second = rancher_sim.admin_token(), rancher_sim.admin_token()
    stack = new_stack('rancher.Project("web", cluster_id="local")', env={"RANCHER_CA_CERTS": rancher_sim.ca_certs})
    run_with(first).up()
    assert first.partition(":")[2] not in stack.run("stack", "export", "--show-secrets").stdout
    Admin.of(rancher_sim).delete(f"/v3/tokens/{first.partition(':')[0]}")

    access_key, _, secret_key = second.partition(":")
    assert not run_with("", RANCHER_ACCESS_KEY=access_key, RANCHER_SECRET_KEY=secret_key).preview("--refresh").changes
    assert "It came from the environment; set RANCHER_TOKEN_KEY" in run_with(first).refresh(fails=True).output
    requests = len(rancher_sim.requests)
    assert "takes its token from the environment" in run_with("").destroy(fails=True).output
    elsewhere = run_with(second, RANCHER_URL="https://127.0.0.1:1").destroy(fails=True).output
    assert "the RANCHER_* variables are for https://127.0.0.1:1" in elsewhere
    assert len(rancher_sim.requests) == requests
    run_with(f"{second}\n").destroy()
    assert projects(rancher_sim) == set()


def test_a_change_of_provider_or_of_name_keeps_the_object(new_stack):
    program = """
    provider = rancher.Provider(p.provider, url=p.url, token=p.token, ca_certs=p.ca)
    on_rancher = pulumi.ResourceOptions(provider=provider)
    rancher.App("hello", cluster_id="local", chart="hello", namespace="hello", opts=on_rancher)
    rancher.Project(p.project, name="web", cluster_id="local", adopt=p.project == "new", opts=on_rancher)
    """
    with Simulator(timing=Timing.instant()) as sim:
        stack = new_stack(program, provider="old", project="old", url=sim.url, token=sim.admin_token(), ca=sim.ca_certs)
        stack.up()
        project_id = stack.resources()["Project:old"]["id"]
        stack.set(provider="new", project="new")
        stack.up()  # To older CLIs, another provider means a replacement.
        assert "::new::" in stack.resources()["App:hello"]["provider"]
        assert len(sim.rancher.releases("hello", "hello")) == 1
        assert stack.resources()["Project:new"]["id"] == project_id
        assert projects(sim) == {"web"}
        stack.destroy()
        assert sim.rancher.objects("apps") == []
