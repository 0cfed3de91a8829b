"""Rancher 2's users, roles, bindings and sign-in."""

import os
import secrets

import pulumi

import rancher_components as rancher
from tests.contract.row import Row

# The suite's program imports this module anew on each run, and must declare the same password each time.
PASSWORD = os.environ.setdefault("CONTRACT_USER_PASSWORD", secrets.token_hex(16))
READ_PODS = {"api_groups": [""], "resources": ["pods"], "verbs": ["get"]}
READ_FEATURES = {"api_groups": ["management.cattle.io"], "resources": ["features"], "verbs": ["get"]}


class UnprotectedAuthConfig(rancher.AuthConfig):
    default_options = pulumi.ResourceOptions()


def user(given):
    """Disabled, so that on a real server nobody can use what the rows grant."""
    return given.make(rancher.User, "contract-given", password=PASSWORD, enabled=False).id


def role_row(name, resource, collection, rule, replacement=None, **args):
    wire_rule = {"apiGroups": rule["api_groups"], "resources": rule["resources"], "verbs": ["watch"]}
    return Row(
        name,
        resource,
        lambda given: {"rules": [rule], "description": "dropped soon", **args},
        url=lambda out: f"/v3/{collection}/{out['id']}",
        edit={"rules": [rule | {"verbs": ["get", "list"]}], "description": None},
        edited=lambda live: live["rules"][0]["verbs"] == ["get", "list"] and not live.get("description"),
        drift=lambda admin, path: admin.put(path, {"rules": [wire_rule]}),
        replacement=replacement,
    )


def binding_row(name, collection, place, role, next_role):
    return Row(
        name,
        rancher.RoleBinding,
        lambda given: {"role": role, "user_id": user(given), **place(given)},
        url=lambda out: f"/v3/{collection}/{out['id']}",
        edit={"labels": {"ticket": "two"}},
        edited=lambda live: live["labels"].get("ticket") == "two",
        drift=lambda admin, path: admin.put(path, {"labels": {"ticket": "three"}}),
        replacement={"role": next_role},
    )


ROWS = [
    Row(
        "contract-user",
        rancher.User,
        lambda given: {"password": PASSWORD, "display_name": "One"},
        url=lambda out: f"/v3/users/{out['id']}",
        edit={"display_name": "Two", "enabled": False},
        edited=lambda live: live["name"] == "Two" and not live["enabled"],
        drift=lambda admin, path: admin.put(path, {"name": "Three"}),
        replacement={"name": "contract-user-2"},
    ),
    role_row("contract-global-role", rancher.GlobalRole, "globalroles", READ_FEATURES),
    role_row(
        "contract-role-template",
        rancher.RoleTemplate,
        "roletemplates",
        READ_PODS,
        {"context": "cluster"},
        context="project",
    ),
    binding_row("contract-global-binding", "globalrolebindings", lambda given: {}, "user-base", "user"),
    binding_row(
        "contract-cluster-binding",
        "clusterroletemplatebindings",
        lambda given: {"cluster_id": given.make(rancher.Cluster, "contract-given-people").id},
        "cluster-member",
        "cluster-owner",
    ),
    binding_row(
        "contract-project-binding",
        "projectroletemplatebindings",
        lambda given: {"project_id": given.project.id},
        "read-only",
        "project-member",
    ),
]

# On a real server this would change everyone's login page, and disabling a provider removes its users.
if not os.environ.get("RANCHER_TEST_URL") or os.environ.get("RANCHER_TEST_SIGN_IN") == "true":
    ROWS.append(
        Row(
            "contract-auth-config",
            UnprotectedAuthConfig,
            lambda given: {
                "name": "genericoidc",
                "settings": {"client_id": "one", "issuer": "https://id.test", "rancher_url": "https://rancher.test"},
                "secrets": {"client_secret": "never returned"},
            },
            url=lambda out: f"/v3/authconfigs/{out['id']}",
            edit={"access_mode": "required"},
            edited=lambda live: live["accessMode"] == "required",
            drift=lambda admin, path: admin.put(
                admin.get(path)["links"]["self"], {"type": "genericOIDCConfig", "accessMode": "unrestricted"}
            ),
            replacement={"name": "keycloakoidc"},
            remove=lambda admin, path: admin.post(admin.get(path)["actions"]["disable"]),
            exists=lambda live: live["enabled"],
        )
    )
