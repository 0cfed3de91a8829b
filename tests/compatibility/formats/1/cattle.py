"""Every Rancher 1.6 kind, as a user of the recorded release declared it. The recording depends on what it declares."""

import pulumi

from rancher_components import cattle

GENERATION = 1
REPOSITORY = "https://git.rancher.io/community-catalog.git"
COMPOSE = "web:\n  image: nginx\n  environment:\n    COLOUR: ${COLOUR}\n"

# What someone else made before the first `up`, for the program to adopt. `1a2` is the Default environment.
EXISTING = [
    ("POST", "/v2-beta/projects", {"name": "legacy", "description": "made by hand"}),
    (
        "POST",
        "/v2-beta/projects/1a2/stacks",
        {"name": "legacy", "dockerCompose": COMPOSE, "environment": {"COLOUR": "grey"}, "startOnCreate": True},
    ),
    ("PUT", "/v2-beta/settings/telemetry.opt", {"value": "out"}),
]

# At the stage "edited", each of these puts `edited-<its name>` on the server.
EDITED = ["Environment:prod", "Environment:legacy", "Stack:web", "Host:host-1", "Setting:ui.pl"]

# What a destroy leaves of the first boot: the admin's password and these settings.
LEFT_BEHIND = ["admin", "api.auth.local.access.mode", "api.auth.provider.configured", "api.host"]


def declare(p):
    """`p.stage` is "first", then "second", which adds answers and so leaves notes in marks, then "edited"."""

    def text(name):
        return f"edited-{name}" if p.stage == "edited" else "released"

    added = {} if p.stage == "first" else {"ADDED": "later"}
    admin = cattle.Bootstrap("admin", url=p.url)
    opts = pulumi.ResourceOptions(provider=admin.provider)
    prod = cattle.Environment("prod", description=text("prod"), members={"1a1": "owner"}, opts=opts)
    in_prod = {"environment_id": prod.id, "opts": opts}
    in_default = {"environment_id": cattle.EnvironmentLookup("Default", opts=opts).id, "opts": opts}

    # Stacks and storage.
    web = cattle.Stack("web", docker_compose=COMPOSE, answers={"COLOUR": text("web"), **added}, **in_prod)
    ebs = {"AWS_ACCESS_KEY_ID": "ACCESS", "RANCHER_DEBUG": True}
    cattle.Stack("ebs", catalog_id="library:infra*ebs", answers=ebs, description="disks", **in_default)
    nfs = cattle.NfsStorage(
        "nfs", environment_ids={"prod": prod.id}, server="nfs.example.test", volumes=["uploads"], opts=opts
    )
    cattle.Volume("logs", driver_stack_id=nfs.stacks[0].id, driver_options={"host": "one"}, **in_prod)

    # Hosts and credentials.
    cattle.RegistrationToken("hosts", host_labels={"tier": "web"}, **in_prod)
    cattle.Host("host-1", labels={"tier": text("host-1")}, **in_default)
    login = {"username": "robot", "password": "not-a-real-password"}
    cattle.Registry("images", server_address="registry.example.test", **login, **in_prod)
    site = cattle.Certificate("site", cert=p.certificate, key=p.key, **in_prod)
    cattle.Secret("database", value="not-a-real-secret", description="for the web stack", **in_prod)

    # Those whose marks are kept in settings.
    cattle.Setting("ui.pl", value=text("ui.pl"), opts=opts)
    cattle.Catalog("everywhere", url=REPOSITORY, opts=opts)
    cattle.Catalog("prod-only", url=REPOSITORY, branch="v1.6-release", **in_prod)

    # Lookups.
    cattle.SettingLookup("rancher.server.version", opts=opts)
    cattle.StackLookup("web", name=web.name, **in_prod)
    cattle.CertificateLookup("site", name=site.name, **in_prod)

    # Adopted objects.
    cattle.Environment("legacy", description=text("legacy"), adopt=True, opts=opts)
    cattle.Stack("legacy", docker_compose=COMPOSE, answers={"COLOUR": "grey", **added}, adopt=True, **in_default)
    cattle.Setting("telemetry.opt", value="out", adopt=True, opts=opts)

    if p.stage == "edited":
        cattle.Environment("new", opts=opts)

    pulumi.export("password", admin.password)
