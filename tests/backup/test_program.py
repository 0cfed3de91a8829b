"""RancherBackup through the real CLI."""

import base64

from tests.support.pulumi_cli import ROOT

NAMESPACE = "cattle-resources-system"
GIVEN_KEY, SECRET_KEY = "a key of the user's own", "the-secret-half"

PROGRAM = """
    provider = rancher.Provider("p", url=p.url, ca_certs=p.ca_certs, token=p.token)
    for name, arguments in p.backups.items():
        aliases = [pulumi.Alias(name=each) for each in arguments.pop("was", [])]
        opts = pulumi.ResourceOptions(provider=provider, aliases=aliases, **arguments.pop("opts", {}))
        if arguments.pop("hidden", False):
            arguments = {key: pulumi.Output.secret(value) for key, value in arguments.items()}
        pulumi.export(name, rancher.RancherBackup(name, **arguments, opts=opts).encryption_key)
"""


def keys_in(secrets):
    data = (each.get("data", {}) for each in secrets)
    return {base64.b64decode(each["encryption_key"]).decode() for each in data if "encryption_key" in each}


def test_two_backups_from_first_preview_to_destroy(new_stack, rancher_sim):
    server, bucket = rancher_sim.rancher, rancher_sim.rancher.bucket("backups")
    bucket.logins = [("me", SECRET_KEY)]
    nightly = {"s3": {"bucket": "backups", "access_key": "me", "secret_key": SECRET_KEY}}
    weekly = {"s3": {"bucket": "other"}, "schedule": "@weekly", "hidden": True}
    connection = {"url": rancher_sim.url, "ca_certs": rancher_sim.ca_certs, "token": rancher_sim.admin_token()}
    stack = new_stack(PROGRAM, **connection, backups={"nightly": nightly, "weekly": weekly})

    planned = stack.preview().changes
    up = stack.up()
    assert up.changes == planned
    assert [name for name in planned if name.startswith("App:")] == ["App:p-backup-operator"]
    assert bucket.files and server.bucket("other").files
    generated = set(stack.outputs().values())
    stack.up("--refresh", "--expect-no-changes")

    # The one that came first goes; the other is renamed, and keeps a schedule that it is told to ignore.
    renamed = weekly | {"was": ["weekly"], "schedule": "@daily", "opts": {"ignore_changes": ["schedule"]}}
    stack.set(backups={"sundays": renamed})
    changes = stack.up().changes
    assert {name for name, step in changes.items() if step != "update"} == {
        name for name in planned if "nightly" in name
    }
    assert len(server.releases(NAMESPACE, "rancher-backup")) == 1
    assert [each["spec"].get("schedule") for each in server.objects("backups")] == [None, "@weekly"]

    stack.set(backups={"sundays": renamed | {"encryption_key": GIVEN_KEY, "values": {"debug": True}}})
    planned = stack.preview().changes
    assert stack.up().changes == planned
    assert planned == {
        "App:p-backup-operator": "update",
        "Secret:sundays-key": "replace",
        "Manifest:sundays-check": "replace",
        "Manifest:sundays": "update",
    }
    *_, newest = server.bucket("other").files.values()
    assert keys_in(each for some in newest.objects.values() for each in some) == {*generated, GIVEN_KEY}
    for secret in (*generated, GIVEN_KEY, SECRET_KEY):
        for form in (secret, base64.b64encode(secret.encode()).decode()):
            assert form not in stack.state_text() + up.output

    files = list(server.bucket("other").files)
    stack.destroy()
    assert list(server.bucket("other").files) == files
    assert (server.objects("backups"), server.releases(NAMESPACE, "rancher-backup")) == ([], [])
    left = [each for each in server.objects("secrets", namespace=NAMESPACE) if each["type"] == "Opaque"]
    assert (len(left), keys_in(left)) == (3, {*generated, GIVEN_KEY})


def test_the_root_program_with_a_secret_in_the_section(new_stack, rancher_sim):
    stack, bucket = new_stack(ROOT), rancher_sim.rancher.bucket("backups")
    bucket.logins = [("me", SECRET_KEY)]
    section = {"backups.nightly.s3.bucket": "backups", "backups.nightly.s3.access_key": "me"}
    secrets = {"token": rancher_sim.admin_token(), "backups.nightly.s3.secret_key": SECRET_KEY}
    stack.configure({"url": rancher_sim.url, "ca_certs": rancher_sim.ca_certs, **section}, secrets)
    stack.up()

    stack.configure({"backups.nightly.schedule": "@hourly"})
    changes = stack.up().changes

    assert {name: step for name, step in changes.items() if "nightly" in name} == {"Manifest:nightly": "replace"}
    assert [each["spec"].get("schedule") for each in rancher_sim.rancher.objects("backups")] == [None, "@hourly"]
    assert keys_in(rancher_sim.rancher.objects("secrets")) == {stack.outputs()["backup_keys"]["nightly"]}
    assert SECRET_KEY not in stack.state_text()
