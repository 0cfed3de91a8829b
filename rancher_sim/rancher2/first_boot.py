"""What a new Rancher makes for itself, in the stages in which it does so."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.auth_providers import AUTH_PROVIDERS
from rancher_sim.rancher2.controllers.clusters import CLUSTER_NAMESPACES, add_built_in_repos
from rancher_sim.rancher2.controllers.configuration import BUILT_IN_POD_SECURITY
from rancher_sim.rancher2.norman.auth_configs import CLEANUP
from rancher_sim.rancher2.norman.clusters import GLOBAL_DATA
from rancher_sim.rancher2.objects import annotate, name_of, new_object, random_suffix
from rancher_sim.rancher2.world import World
from rancher_sim.web import Json

ADMIN_LABEL = "authz.management.cattle.io/bootstrapping"
_NORMAN = {"cattle.io/creator": "norman"}
_READ = "get list watch"
_SETTINGS = {
    **dict.fromkeys(("server-url", "eula-agreed", "k8s-version", "system-default-registry"), ""),
    **dict.fromkeys(("ui-brand", "ui-issues", "user-retention-cron"), ""),
    "first-login": "true",
    "ui-pl": "rancher",
    "ui-banners": "{}",
    "ui-default-landing": "vue",
    "password-min-length": "12",
    "auth-token-max-ttl-minutes": "129600",
    "auth-user-session-ttl-minutes": "960",
    "auth-user-session-idle-ttl-minutes": "960",
    "kubeconfig-default-token-ttl-minutes": "43200",
    "kubeconfig-generate-token": "true",
    "system-namespaces": f"kube-system,kube-public,kube-node-lease,cattle-system,{GLOBAL_DATA},cattle-fleet-system",
}
_FEATURES = (
    # name, default, dynamic, first release
    ("fleet", True, False, (2, 0)),
    ("continuous-delivery", True, False, (2, 0)),
    ("multi-cluster-management", True, False, (2, 0)),
    ("rke2", True, False, (2, 0)),
    ("harvester", True, True, (2, 0)),
    ("istio-virtual-service-ui", True, True, (2, 0)),
    ("legacy", False, True, (2, 0)),
    ("token-hashing", False, True, (2, 0)),
    ("unsupported-storage-drivers", False, True, (2, 0)),
    ("oidc-provider", False, False, (2, 12)),
    ("v3-public", True, False, (2, 14)),
    ("hide-local-auth-provider", False, True, (2, 15)),
    ("crt-token-ttl-rotation", True, True, (2, 15)),
)


def start(world: World, initial_password: str) -> None:
    """`/ping` answers from the first; login is 500, then 401; then `local` appears; writes work last."""
    _create_configuration(world)
    stages: dict[float, Callable[[World], None]] = {
        0.3: _create_auth_configs,
        0.45: partial(_create_admin, password=initial_password),
        0.6: _create_local_cluster,
        1.0: _finish,
    }
    for share, stage in stages.items():
        world.clock.after(world.timing.startup * share, partial(stage, world))


def _create_configuration(world: World) -> None:
    create, defaults = world.local.create, dict(_SETTINGS)
    if world.since(2, 9):
        defaults["agent-tls-mode"] = "strict"
    if not world.since(2, 11):
        defaults["telemetry-opt"] = "prompt"
    if world.since(2, 15):
        defaults["crt-default-ttl-minutes"] = "43200"
    for name, default in defaults.items():
        create(kinds.SETTING, new_object(name, labels=_NORMAN, default=default))
    create(kinds.SETTING, new_object("cacerts", labels=_NORMAN, default="", value=(world.ca_certs or "").strip()))
    create(
        kinds.SETTING, new_object("server-version", labels=_NORMAN, default="dev", value=world.version, source="env")
    )
    for name, enabled, dynamic, release in _FEATURES:
        if world.since(*release):
            locked = True if name == "multi-cluster-management" else None
            status = {"default": enabled, "dynamic": dynamic, "lockedValue": locked, "description": name}
            create(kinds.FEATURE, new_object(name, spec={"value": None}, status=status))
    for name in (*CLUSTER_NAMESPACES, GLOBAL_DATA, "fleet-default", "fleet-local"):
        create(kinds.NAMESPACE, new_object(name))
    for name in ("fleet-default", "fleet-local"):
        create(kinds.FLEET_WORKSPACE, new_object(name))
    for name, level in BUILT_IN_POD_SECURITY.items():
        levels = dict.fromkeys(("enforce", "audit", "warn"), level)
        create(kinds.POD_SECURITY_TEMPLATE, new_object(name, configuration={"defaults": levels, "exemptions": {}}))
    _create_drivers(world)


def _create_drivers(world: World) -> None:
    """Some of each sort: in Rancher's image and on, in it and off, and listed for download."""

    def create(kind: kinds.Kind, name: str, **content: Json) -> None:
        world.local.create(kind, new_object(name.lower(), labels=_NORMAN) | content)

    for name in (*kinds.ACTIVE_DRIVERS, "google", "openstack"):
        spec = {"displayName": name, "url": "local://", "builtin": True, "active": name in kinds.ACTIVE_DRIVERS}
        create(kinds.NODE_DRIVER, name, spec=spec)
    url = "https://github.com/nutanix/docker-machine/releases/download/v3.8.0/docker-machine-driver-nutanix"
    create(kinds.NODE_DRIVER, "nutanix", spec={"displayName": "nutanix", "url": url, "active": False})
    url = "https://github.com/rancher-plugins/kontainer-engine-driver-oke/releases/download/v1.8.8/"
    spec = {"url": f"{url}kontainer-engine-driver-oke-linux", "builtIn": False, "active": False}
    create(kinds.CLUSTER_DRIVER, "oraclecontainerengine", spec=spec, status={"displayName": "oraclecontainerengine"})
    if not world.since(2, 13):
        name, spec = "googleKubernetesEngine", {"url": "", "builtIn": True, "active": True}
        create(kinds.CLUSTER_DRIVER, name, spec=spec, status={"displayName": name})


def _create_auth_configs(world: World) -> None:
    for provider in AUTH_PROVIDERS.values():
        if world.since(*provider.since):
            config = new_object(provider.id, labels=_NORMAN, type=provider.type, enabled=provider.id == "local")
            annotate(config, {CLEANUP: "unlocked" if config["enabled"] else "rancher-locked"})
            world.local.create(kinds.AUTH_CONFIG, config)


def _create_admin(world: World, password: str) -> None:
    _create_roles(world)
    admin = new_object(f"user-{random_suffix()}", labels=_NORMAN | {ADMIN_LABEL: "admin-user"})
    admin.update(username="admin", displayName="Default Admin", mustChangePassword=True)
    world.local.create(kinds.USER, admin)
    world.passwords[name_of(admin)] = password
    binding = new_object(f"globalrolebinding-{random_suffix()}", labels={ADMIN_LABEL: "admin-user"})
    world.local.create(kinds.GLOBAL_BINDING, binding | {"userName": name_of(admin), "globalRoleName": "admin"})
    secret = new_object("bootstrap-secret", "cattle-system", stringData={"bootstrapPassword": password})
    world.local.create(kinds.SECRET, secret)


def _create_roles(world: World) -> None:
    """The built-in roles, with just enough of their rules to tell them apart."""
    everything, base = [_rule("*", "*")], [_rule(_READ, "settings features")]
    standard = [*base, _rule("create", "clusters"), _rule(_READ, "roletemplates nodedrivers")]
    for name, title, rules in (
        ("admin", "Admin", everything),
        ("user", "User", standard),
        ("user-base", "User Base", base),
        ("clusters-create", "Create Clusters", [_rule("create", "clusters")]),
    ):
        role = new_object(name, displayName=title, rules=rules, builtin=True, newUserDefault=name == "user")
        world.local.create(kinds.GLOBAL_ROLE, role)
    viewing = _rule(_READ, "namespaces resourcequotas configmaps services deployments apps projectroletemplatebindings")
    editing = _rule("*", "secrets configmaps services deployments persistentvolumeclaims apps operations")
    cluster_member = [_rule("create", "projects"), _rule(_READ, "clusterrepos storageclasses")]
    for name, title, context, rules in (
        ("cluster-owner", "Cluster Owner", "cluster", everything),
        ("cluster-member", "Cluster Member", "cluster", cluster_member),
        ("projects-view", "View All Projects", "cluster", [viewing, _rule(_READ, "projects")]),
        ("project-owner", "Project Owner", "project", everything),
        ("project-member", "Project Member", "project", [viewing, editing, _rule("create", "namespaces")]),
        ("read-only", "Read-only", "project", [viewing]),
    ):
        template = new_object(name, displayName=title, context=context, rules=rules, builtin=True)
        world.local.create(kinds.ROLE_TEMPLATE, template)


def _rule(verbs: str, resources: str) -> Json:
    return {"apiGroups": ["*"], "resources": resources.split(), "verbs": verbs.split()}


def _create_local_cluster(world: World) -> None:
    spec = {"displayName": "local", "internal": True, "fleetWorkspaceName": "fleet-local"}
    status = {"conditions": [{"type": "Ready", "status": "True"}]}
    world.local.create(kinds.CLUSTER, new_object("local", labels=_NORMAN, spec=spec, status=status))


def _finish(world: World) -> None:
    world.started = True
    add_built_in_repos(world.local)
