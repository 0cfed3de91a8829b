"""Every Rancher 2 kind, as a user of the recorded release declared it. The recording depends on what it declares."""

import pulumi

import rancher_components as rancher
from rancher_providers.nodes.key_pair import KeyPair
from rancher_providers.nodes.last_known import LastKnown

GENERATION = 2
LOCAL = "/k8s/clusters/local"
CHARTS = "https://charts.example.test"

# What someone else made before the first `up`, for the program to adopt.
EXISTING = [
    ("POST", "/v3/projects", {"clusterId": "local", "name": "legacy", "description": "made by hand"}),
    ("POST", f"{LOCAL}/api/v1/namespaces", {"metadata": {"name": "legacy"}}),
    ("POST", f"{LOCAL}/api/v1/namespaces/legacy/configmaps", {"metadata": {"name": "legacy"}, "data": {"a": "b"}}),
    ("POST", "/v3/users", {"username": "legacy", "password": "a-password-set-by-hand"}),
    ("POST", "/v3/clusters", {"name": "legacy"}),
    ("PUT", "/v3/settings/ui-brand", {"value": "legacy"}),
    (
        "POST",
        f"{LOCAL}/apis/catalog.cattle.io/v1/clusterrepos",
        {
            "apiVersion": "catalog.cattle.io/v1",
            "kind": "ClusterRepo",
            "metadata": {"name": "legacy"},
            "spec": {"url": CHARTS},
        },
    ),
    (
        "POST",
        f"{LOCAL}/v1/catalog.cattle.io.clusterrepos/legacy?action=install",
        {"namespace": "legacy", "charts": [{"chartName": "csi-driver-nfs", "releaseName": "legacy"}]},
    ),
]

# At the stage "edited", each of these puts `edited-<its name>` on the server.
EDITED = ["Project:web", "Namespace:legacy", "App:nfs", "Cluster:pools", "Manifest:robot", "User:ada", "Setting:ui-pl"]

# The first boot adds no object, so a destroy leaves none.
LEFT_BEHIND = []


def declare(p):
    """`p.stage` is "first", then "second", which adds labels and so leaves notes in marks, then "edited"."""

    def text(name):
        return f"edited-{name}" if p.stage == "edited" else "released"

    added = {} if p.stage == "first" else {"added": "later"}
    admin = rancher.Bootstrap("admin", url=p.url, initial_password=p.initial_password)
    opts = pulumi.ResourceOptions(provider=admin.provider)
    local = {"cluster_id": "local", "opts": opts}

    # Projects, and what is in them.
    web = rancher.Project(
        "web",
        description=text("web"),
        resource_quota={"pods": 10, "limits_memory": "2Gi"},
        namespace_default_resource_quota={"pods": 5, "limits_memory": "1Gi"},
        labels={"team": "web", **added},
        **local,
    )
    namespace = rancher.Namespace("web", project_id=web.id, labels={"team": "web"}, opts=opts)
    login = {"registry.example.test": {"username": "robot", "password": "not-a-real-password"}}
    for scope, place in {
        "project": {"project_id": web.id, "opts": opts},
        "namespace": {"namespace": namespace.name, **local},
    }.items():
        rancher.Secret(f"{scope}-secret", data={"key": "value"}, **place)
        rancher.RegistrySecret(f"{scope}-registry", registries=login, **place)
        rancher.Certificate(f"{scope}-certificate", certs=p.certificate, key=p.key, **place)
    rancher.ConfigMap("settings", namespace=namespace.name, data={"key": "value"}, **local)
    rancher.StorageClass("nfs", provisioner="nfs.csi.k8s.io", parameters={"share": "/one"}, **local)
    account = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "robot"}}
    rancher.Manifest("robot", manifest={**account, "imagePullSecrets": [{"name": text("robot")}]}, **local)

    # Apps.
    charts = rancher.Catalog("charts", url=CHARTS, username="reader", password="not-a-real-password", **local)
    values = {"controller": {"logLevel": 2, "name": text("nfs")}, "feature": {"enableFSGroupPolicy": False}}
    rancher.App("nfs", catalog=charts.name, chart="csi-driver-nfs", namespace=namespace.name, values=values, **local)
    rancher.GitRepo(
        "examples",
        repo="https://git.example.test/fleet-examples",
        paths=["simple"],
        targets=[{"cluster_selector": {"match_labels": {"tier": "edge"}}}],
        opts=opts,
    )

    # Clusters.
    version = "v1.33.4+rke2r1"
    edge = rancher.Cluster("imported", labels={"tier": "edge"}, opts=opts)
    rancher.Cluster("custom", kubernetes_version=version, cni="canal", config={"debug": True}, opts=opts)
    keys = rancher.CloudCredential("aws", access_key="ACCESS", secret_key="not-a-real-key", opts=opts)
    large = rancher.MachineConfig("large", instance_type="t3.large", root_size=40, config={"retries": 9}, opts=opts)
    rancher.Cluster(
        "pools",
        kubernetes_version=version,
        cloud_credential_id=keys.id,
        machine_pools=[  # Not in alphabetical order, which a release may have stored them in.
            {"name": "workers", "machine_config_id": large.id, "roles": ["worker"], "quantity": 2},
            {"name": "servers", "machine_config_id": large.id, "roles": ["etcd", "controlplane"]},
        ],
        labels={"tier": text("pools")},
        opts=opts,
    )
    rancher.Kubeconfig("local", **local)
    rancher.PodSecurityAdmissionTemplate("baseline", enforce="baseline", exempt_namespaces=["kube-system"], opts=opts)

    # People.
    ada = rancher.User("ada", password="not-a-real-password", display_name=text("ada"), opts=opts)
    rule = {"api_groups": [""], "resources": ["pods"], "verbs": ["get"]}
    auditor = rancher.GlobalRole("auditor", rules=[rule], opts=opts)
    viewer = rancher.RoleTemplate("viewer", context="project", rules=[rule], opts=opts)
    rancher.RoleBinding("global", role=auditor.id, user_id=ada.id, opts=opts)
    rancher.RoleBinding("cluster", role="cluster-member", user_id=ada.id, cluster_id=edge.id, opts=opts)
    rancher.RoleBinding("project", role=viewer.id, user_id=ada.id, project_id=web.id, opts=opts)
    rancher.Team("data", namespaces=["etl", "reports"], members={"lead": {"user_id": ada.id}}, **local)
    rancher.Token("ci", description="for CI", opts=opts)
    rancher.AuthConfig(
        "genericoidc",
        settings={"client_id": "one", "issuer": "https://id.example.test", "rancher_url": "https://example.test"},
        secrets={"client_secret": "not-a-real-secret"},
        opts=pulumi.ResourceOptions(provider=admin.provider, protect=False),
    )

    # The server's own configuration.
    rancher.Setting("ui-pl", value=text("ui-pl"), opts=opts)
    rancher.Feature("unsupported-storage-drivers", value=True, opts=opts)
    generic = {"name": "generic", "description": "through ApiObject"}
    rancher.ApiObject("generic", type="podSecurityAdmissionConfigurationTemplate", body=generic, opts=opts)

    # Lookups.
    rancher.ClusterLookup("local", opts=opts)
    rancher.ProjectLookup("System", **local)
    rancher.SettingLookup("server-version", opts=opts)
    rancher.UserLookup("admin", opts=opts)
    rancher.PrincipalLookup("admin", opts=opts)
    rancher.RoleLookup("Project Member", opts=opts)

    # Adopted objects.
    rancher.Project("legacy", labels={"team": "old", **added}, adopt=True, **local)
    rancher.Namespace("legacy", labels={"team": text("legacy")}, adopt=True, **local)
    rancher.ConfigMap("legacy", namespace="legacy", data={"ours": "too"}, adopt=True, **local)
    rancher.User("legacy", adopt=True, opts=opts)
    rancher.Cluster("legacy", adopt=True, opts=opts)
    rancher.Setting("ui-brand", value="legacy", adopt=True, opts=opts)
    old_charts = rancher.Catalog("legacy", url=CHARTS, adopt=True, **local)
    rancher.App("legacy", catalog=old_charts.name, chart="csi-driver-nfs", namespace="legacy", adopt=True, **local)

    # These two are not public, but the components that make them need machines.
    pulumi.export("key", KeyPair("machines").private_key)
    pulumi.export("kept", LastKnown("kubeconfig", value="not-a-real-kubeconfig").value)

    if p.stage == "edited":
        rancher.Project("new", **local)

    pulumi.export("password", admin.password)
