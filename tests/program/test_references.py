"""One entry names another."""

import json

import pytest

from rancher_components.program import deploy
from rancher_providers.errors import InputError
from tests.program.mocks import number

CATTLE = {"url": "https://127.0.0.1:1", "access_key": "a", "secret_key": "b"}
URL = "url: 'https://charts.example.test'"


def has(made, name, /, **inputs):
    assert {key: made.inputs(name).get(key) for key in inputs} == inputs


def test_names_become_ids_and_dependencies(program):
    made = program.run("""
        role_bindings:
          in-project: {user: deployer, project: web, role: reader}
          in-team: {group: devs, project: data, role: project-member}
          in-cluster: {user: admin, cluster: old, role: cluster-member}
          global: {user: deployer, role: user}
        projects: {web: {cluster: edge}}
        teams: {data: {cluster: old, members: {lead: {user: deployer, role: reader}}}}
        clusters:
          edge:
            kubernetes_version: v1.33.4+rke2r1
            cloud_credential: ec2
            pod_security_template: strict
            etcd: {s3: {bucket: b, cloud_credential: ec2}}
            machine_pools: [{name: all, roles: [etcd, controlplane, worker], machine_config: large}]
        cloud_credentials: {ec2: {access_key: a, secret_key: b}}
        machine_configs: {large: {region: r, zone: a, vpc_id: vpc-1, subnet_id: subnet-1}}
        pod_security_admission_templates: {strict: {name: very-strict, enforce: restricted}}
        role_templates: {reader: {context: project, inherits: [base, read-only]}, base: {context: project}}
        users: {deployer: {password: a-long-password}}
        user_lookups: {admin: }
        cluster_lookups: {old: }
        principal_lookups: {devs: {type: group}}
    """)
    has(made, "RoleBinding:in-project", user_id="id-deployer", project_id="id-edge:p-web", role="id-reader")
    assert made.needs("RoleBinding:in-project") == {"User:deployer", "Project:web", "RoleTemplate:reader"}
    has(made, "RoleBinding:in-team", group_id="github_team://devs", project_id="id-old:p-data", cluster_id=None)
    has(made, "RoleBinding:in-cluster", user_id="id-admin", cluster_id="id-old", role="cluster-member")
    has(made, "RoleBinding:global", cluster_id=None, project_id=None)
    has(made, "RoleBinding:data/lead", user_id="id-deployer", role="id-reader")
    has(made, "RoleTemplate:reader", inherits=["id-base", "read-only"])
    has(made, "Cluster:edge", cloud_credential_id="id-ec2", pod_security_template="very-strict")
    cluster = made.inputs("Cluster:edge")
    assert cluster["machine_pools"][0]["machine_config_id"] == "amazonec2/large"
    assert cluster["etcd"]["s3"]["cloud_credential_id"] == "id-ec2"
    assert made.needs("Cluster:edge") == {
        "CloudCredential:ec2",
        "MachineConfig:large",
        "PodSecurityAdmissionTemplate:strict",
    }


def test_an_entry_is_in_the_cluster_of_what_it_names(program):
    made = program.run(f"""
        clusters: {{edge: }}
        projects: {{web: {{cluster: edge, namespaces: [shop]}}}}
        teams: {{data: {{cluster: edge, namespaces: [lake]}}}}
        namespaces: {{blog: {{project: web}}, plain: , tools: {{name: real-tools, cluster_id: c-abcde}}}}
        secrets: {{login: {{namespace: blog, data: {{a: b}}}}, wide: {{project: web, data: {{a: b}}}}}}
        catalogs: {{private: {{{URL}, client_secret: login}}}}
        config_maps: {{a: {{namespace: lake}}, b: {{namespace: tools}}, c: {{namespace: shop, cluster: local}}}}
        manifests: {{m: {{manifest: {{apiVersion: v1, kind: Service, metadata: {{name: m, namespace: shop}}}}}}}}
        apps:
          listed: {{chart: c, namespace: shop}}
          by-catalog: {{chart: c, namespace: other, catalog: private}}
          alone: {{chart: c, namespace: other}}
    """)
    for name in ("Namespace:edge/shop", "Namespace:blog", "Secret:login", "Catalog:private", "ConfigMap:a"):
        has(made, name, cluster_id="id-edge")
    has(made, "Namespace:plain", cluster_id="local")
    has(made, "Secret:wide", project_id="id-edge:p-web", cluster_id=None)
    has(made, "Catalog:private", client_secret={"name": "login", "namespace": "blog"})
    has(made, "ConfigMap:b", cluster_id="c-abcde", namespace="real-tools")
    has(made, "ConfigMap:c", cluster_id="local", namespace="shop")
    has(made, "App:by-catalog", cluster_id="id-edge", catalog="private")
    has(made, "App:alone", cluster_id="local")
    assert made.needs("App:listed") == made.needs("Manifest:m") == {"Cluster:edge", "Namespace:edge/shop"}
    assert "Secret:login" in made.needs("Catalog:private")
    assert "Namespace:data/lake" in made.needs("ConfigMap:a")
    assert made.needs("ConfigMap:c") == set()


@pytest.mark.parametrize("stack_file", [None, "{}"], ids=["its own file", "config from elsewhere"])
def test_the_objects_of_a_manifest_keep_their_namespaces(program, stack_file):
    config = """
        namespaces: {a: , b: {%s}}
        manifests:
          m:
            manifest:
              - {apiVersion: v1, kind: Service, metadata: {name: web, namespace: a}, spec: {type: {secure: x}}}
              - {apiVersion: v1, kind: Service, metadata: {name: web, namespace: b}}
    """
    made = program.run(config % "name: real-b", stack_file=stack_file)
    assert made.needs("Manifest:m/Service/a/web") == made.needs("Manifest:m/Service/real-b/web")
    assert made.needs("Manifest:m/Service/a/web") == {"Namespace:a", "Namespace:b"}
    assert "manifest" in made.secrets("Manifest:m/Service/a/web")
    assert "which was renamed; give that its `name`" in program.refusal(config % "aliases: [c]", stack_file=stack_file)


@pytest.mark.parametrize("form", [lambda each: {"apiVersion": "v1", "kind": "List", "items": [each]}, json.dumps])
def test_a_manifest_follows_its_namespace_in_any_form(program, form):
    service = {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web", "namespace": "shop"}}
    config = {"clusters": {"edge": {}}, "projects": {"p": {"cluster": "edge", "namespaces": ["shop"]}}}
    made = program.run(json.dumps(config | {"manifests": {"m": {"manifest": form(service)}}}))
    has(made, "Manifest:m", cluster_id="id-edge")
    assert "Namespace:edge/shop" in made.needs("Manifest:m")


def test_a_section_that_pulumi_would_pass_over_is_refused(program, tmp_path, monkeypatch):
    program.run("{}")
    monkeypatch.setenv("PULUMI_CONFIG", json.dumps({"ranchr:projects": "{}", "aws:region": "eu-west-1"}))
    with pytest.raises(InputError, match="did you mean `rancher:projects`"):
        deploy()
    (tmp_path / "Pulumi.dev.yaml").write_text("config: {}\nrancher:projects: {}")
    with pytest.raises(InputError, match="is not under `config:`"):
        deploy()


def test_built_in_projects(program):
    made = program.run("""
        clusters: {edge: }
        namespaces: {a: {project: System}, b: {project: System}, c: {project: Default, cluster: edge}}
        role_bindings: {d: {project: System, cluster: edge, role: read-only, user_id: u-1}}
    """)
    has(made, "ProjectLookup:local/System", cluster_id="local", name="System")
    assert made.needs("Namespace:a") == made.needs("Namespace:b") == {"ProjectLookup:local/System"}
    has(made, "Namespace:c", project_id="id-edge:p-edge-default")
    has(made, "RoleBinding:d", project_id="id-edge:p-edge-system", cluster_id=None)
    assert "project_lookups" not in made.outputs


def test_an_app_is_not_put_in_local_when_its_namespace_is_in_a_cluster_given_by_id(program):
    refusal = program.refusal("""
        projects: {far: {cluster_id: c-abcde, namespaces: [blog]}}
        apps: {b: {chart: c, namespace: blog}}
    """)
    assert "which is in c-abcde; give `apps.b` that `cluster_id` too, or `cluster: local`." in refusal


def test_config_with_ids_means_what_it_always_did(program):
    made = program.run(f"""
        projects: [{{name: web, namespaces: [shop]}}, {{name: far, cluster_id: c-abcde, namespaces: [shop, blog]}}]
        catalogs:
          main: {{{URL}, name: rancher-charts}}
          far: {{{URL}, cluster_id: c-abcde, client_secret: {{name: login, namespace: default}}}}
        apps:
          a: {{chart: c, namespace: shop}}
          b: {{chart: c, namespace: blog, catalog: far, cluster: local}}
          c: {{chart: c, namespace: blog, catalog: far, cluster_id: c-abcde}}
    """)
    has(made, "Namespace:c-abcde/shop", name="shop", cluster_id="c-abcde", project_id="c-abcde:p-far")
    has(made, "App:b", cluster_id="local")
    assert made.needs("App:a") == {"Namespace:shop", "Catalog:main"}
    assert made.needs("App:b") == set()
    assert made.needs("App:c") == {"Namespace:c-abcde/blog", "Catalog:far"}
    assert not [key for key, each in made.requests["App:c"].propertyDependencies.items() if each.urns]
    assert made.needs("Catalog:far") == {"Namespace:c-abcde/shop", "Namespace:c-abcde/blog"}
    assert made.outputs.keys() == {"generated_password", "projects", "apps"}


def test_depends_on_and_a_name_that_two_sections_have(program):
    made = program.run("""
        projects: {web: {depends_on: [settings.ui-pl]}}
        project_lookups: {web: {name: Other}}
        settings: {ui-pl: {value: Ours}}
        namespaces: {a: {project: projects.web}}
    """)
    assert made.needs("Project:web") == {"Setting:ui-pl"}
    assert made.needs("Namespace:a") == {"Project:web"}


def test_rancher_1(program):
    made = program.run(
        """
        environments: {prod: {aliases: [live]}}
        catalogs: {own: {url: "https://git.example.test/own.git", environment: prod}}
        stacks:
          nfs: {environment: prod, catalog_id: "library:infra*nfs"}
          web: {environment: prod2, docker_compose: "web: {image: nginx}"}
        volumes: {data: {driver_stack: nfs}}
        registration_tokens: {hosts: }
        nfs_storages: {files: {environments: [prod, Default], server: nfs.example.test, volumes: [a]}}
        """,
        server=CATTLE,
    )
    has(made, "Volume:data", environment_id=f"1a{number('prod')}", driver_stack_id=f"1st{number('nfs')}")
    has(made, "RegistrationToken:hosts", environment_id=f"1a{number('default')}")
    has(made, "Stack:files-Default", environment_id=f"1a{number('default')}")
    assert made.needs("Stack:web") == {"EnvironmentLookup:prod2", "Catalog:own"}
    assert (made.aliases("Stack:files-prod"), made.aliases("Volume:files-prod/a")) == ({"files-live"}, {"files-live/a"})
    assert made.outputs.keys() == {
        "generated_password",
        "environments",
        "stacks",
        "volumes",
        "registration_tokens",
        "nfs_storages",
    }

    typo = "{environments: {prod: }, hosts: {a: {environment: prdo}}}"
    assert "did you mean `prod`? If it is another environment, list it under `environments` or " in program.refusal(
        typo, server=CATTLE
    )


def test_options(program):
    made = program.run("""
        clusters:
          edge:
            aliases: [old]
            ignore_changes: [cloud_credential, "machine_pools[0].machine_config", 'labels["a.b/c"]']
        projects: {web: {cluster: edge, namespaces: [shop], protect: true, retain_on_delete: "true"}}
        users: {a: {password: a-long-password}}
        teams:
          data: {members: {lead: {user: a}}, ignore_changes: [members.lead.user], retain_on_delete: true, aliases: [1]}
    """)
    requests = made.requests
    ignored = ["cloud_credential_id", "machine_pools[0].machine_config_id", 'labels["a.b/c"]']
    assert made.inputs("Cluster:edge")["__rancher"]["ignore"] == ignored
    assert made.aliases("Cluster:edge") == {"old"}
    assert made.aliases("Namespace:edge/shop") == {"old/shop", "id-edge/shop"}
    assert all(
        requests[name].protect and requests[name].retainOnDelete for name in ("Project:web", "Namespace:edge/shop")
    )
    assert requests["RoleBinding:data/lead"].ignoreChanges == ["user_id"]
    assert requests["Project:data"].retainOnDelete and made.aliases("Team:data") == {"1"}


EDGE = {"clusters": {"edge": {}}, "users": {"deployer": {"password": "a-long-password"}}}
APP = {"chart": "c", "namespace": "n"}
CHARTS = {"url": "https://charts.example.test"}


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        (
            {"projects": {"a": {"cluster": "egde"}}},
            '`projects.a.cluster` names "egde", but no cluster has that name here; did you mean `edge`? '
            "For one that exists already, list it under `cluster_lookups` or give `cluster_id`.",
        ),
        ({"projects": {"a": {"cluster": "nowhere"}}}, "choose from: edge, local."),
        ({"projects": {"a": {"cluster": ["edge"]}}}, "`projects.a.cluster` must be the name of an entry."),
        ({"projects": {"a": {"cluster": "edge", "cluster_id": "local"}}}, "has both `cluster` and `cluster_id`"),
        ({"namespaces": {"a": {"project": "system"}}}, "did you mean `System`?"),
        ({"teams": {"a": {"members": {"b": {"user": "deploy"}}}}}, '`teams.a.members.b.user` names "deploy"'),
        (
            {"principal_lookups": {"devs": {}}, "role_bindings": {"a": {"group": "devs", "role": "user"}}},
            "list it under `principal_lookups` with `type: group`",
        ),
        ({"role_bindings": {"a": {"user": "deployer", "role": "project-membr"}}}, "did you mean `project-member`?"),
        ({"namespaces": {"shop": {}}, "apps": {"a": APP | {"namespace": "shpo"}}}, "did you mean `shop`?"),
        ({"catalogs": {"charts": CHARTS}, "apps": {"a": APP | {"catalog": "chart"}}}, "did you mean `charts`?"),
        (
            {"catalogs": {"charts": CHARTS}, "apps": {"a": APP | {"catalog": "charts", "cluster": "edge"}}},
            "`apps.a.catalog` names `catalogs.charts`, which is in local and not in edge",
        ),
        (
            {"projects": {"web": {}}, "namespaces": {"a": {"project": "web", "cluster": "edge"}}},
            "`namespaces.a.project` names `projects.web`, which is in local and not in edge",
        ),
        (
            {"teams": {"a": {"namespaces": ["n"]}, "b": {"cluster": "edge", "namespaces": ["n"]}}, "apps": {"a": APP}},
            "which both local and edge have; say which with `cluster`.",
        ),
        (
            {
                "projects": {"a": {"namespaces": ["n"]}, "b": {"cluster": "edge", "namespaces": ["n"]}},
                "apps": {"a": APP},
            },
            "which both local and edge have",
        ),
        (
            {"projects": {"web": {}}, "teams": {"web": {}}, "namespaces": {"a": {"project": "web"}}},
            "could mean `projects.web` or `teams.web`",
        ),
        ({"projects": {"a": {"namespaces": ["n"]}}, "namespaces": {"n": {}}}, "and is also `namespaces.n`"),
        ({"projects": {"a": {"namespaces": ["n"]}, "b": {"namespaces": ["n"]}}}, "is listed twice"),
        (
            {"clusters": {"edge": {"depends_on": ["projects.a"]}}, "projects": {"a": {"cluster": "edge"}}},
            "`clusters.edge` needs `projects.a` needs `clusters.edge`, so none can come first",
        ),
        ({"role_templates": {"a": {"context": "project", "inherits": ["a"]}}}, "so none can come first"),
        ({"projects": {"a": {"depends_on": ["edge"]}}}, "did you mean `clusters.edge`?"),
        ({"projects": {"a": {"ignore_changes": ["lables.x"]}}}, "has the unknown key `lables`; did you mean `labels`?"),
        ({"projects": {"a": {"ignore_changes": "labels"}}}, "`ignore_changes` must be a list"),
        (
            {"namespaces": {"store": {"cluster": "edge", "aliases": ["n"]}}, "apps": {"a": APP}},
            '`apps.a.namespace` names "n", which is now `store`; write that.',
        ),
        (
            {
                "teams": {"t": {"cluster": "edge", "namespaces": ["n"], "ignore_changes": ["cluster"]}},
                "apps": {"a": APP},
            },
            "`teams.t` ignores changes of its `cluster`, but `apps.a` would follow them",
        ),
        ({"teams": {"t": {"aliases": ["projects.t"]}}}, "an alias is an old name in the same section"),
        (
            {"teams": {"t": {"namespaces": ["n"]}}, "projects": {"p": {"namespaces": ["n"]}}},
            'the namespace "n" is in `teams.t` and in `namespaces.n`',
        ),
        ({"projects.web.description": "x"}, "set it again with `--path`."),
        ({"projects": {"a": {"protect": "always"}}}, "`protect` must be true or false."),
        ({"projects": {"a": {"aliases": ["b"]}, "b": {}}}, 'has the alias "b", which `projects.b` goes by too'),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_what_is_refused(program, config, expected):
    assert expected in program.refusal(json.dumps(EDGE | config))


def test_a_name_that_is_merely_alike_is_no_typo(program):
    names = ["shop2", "shop-b", "shopping", "dev-b", "app"]
    config = {
        "namespaces": {"shop": {}, "shop-a": {}, "dev-a": {}, "api": {}},
        "config_maps": {name: {"namespace": name} for name in names},
    }
    made = program.run(json.dumps(config))
    assert [made.inputs(f"ConfigMap:{name}")["namespace"] for name in names] == names
