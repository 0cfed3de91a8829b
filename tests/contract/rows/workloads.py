"""Rancher 2's registry secrets, certificates, features, pod security, Fleet and the generic resource."""

import base64

import rancher_components as rancher
from tests.contract.row import Row
from tests.people.pairs import pair

LOCAL = "/k8s/clusters/local"
FIRST, SECOND = pair(1), pair(2)


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def registries(username, *addresses):
    return {"registries": {address: {"username": username, "password": "contract"} for address in addresses}}


def in_namespace(given):
    return {"cluster_id": "local", "namespace": given.namespace.name}


def namespaced_url(out):
    return f"{LOCAL}/api/v1/namespaces/{out['namespace']}/secrets/{out['name']}"


ROWS = [
    Row(
        "contract-project-registry",
        rancher.RegistrySecret,
        lambda given: {"project_id": given.project.id, **registries("one", "a.test", "b.test")},
        url=lambda out: f"/v3/project/{out['project_id']}/dockercredentials/{out['id']}",
        edit=registries("two", "a.test"),
        edited=lambda live: {at: login["username"] for at, login in live["registries"].items()} == {"a.test": "two"},
        drift=lambda admin, path: admin.put(path, registries("three", "a.test")),
        replacement={"name": "contract-project-registry-2"},
    ),
    Row(
        "contract-namespaced-registry",
        rancher.RegistrySecret,
        lambda given: in_namespace(given) | registries("one", "a.test"),
        url=namespaced_url,
        edit=registries("two", "a.test"),
        edited=lambda live: encoded("two:contract").encode() in base64.b64decode(live["data"][".dockerconfigjson"]),
        drift=lambda admin, path: admin.patch(path, {"data": {".dockerconfigjson": encoded('{"auths": {}}')}}),
        replacement={"name": "contract-namespaced-registry-2"},
    ),
    Row(
        "contract-project-certificate",
        rancher.Certificate,
        lambda given: {"project_id": given.project.id, **FIRST},
        url=lambda out: f"/v3/project/{out['project_id']}/certificates/{out['id']}",
        edit=SECOND,
        edited=lambda live: live["cn"] == "site2.test",
        drift=lambda admin, path: admin.put(path, FIRST | {"annotations": admin.get(path)["annotations"]}),
        replacement={"name": "contract-project-certificate-2"},
    ),
    Row(
        "contract-namespaced-certificate",
        rancher.Certificate,
        lambda given: in_namespace(given) | FIRST,
        url=namespaced_url,
        edit=SECOND,
        edited=lambda live: live["data"] == {"tls.crt": encoded(SECOND["certs"]), "tls.key": encoded(SECOND["key"])},
        drift=lambda admin, path: admin.patch(path, {"data": {"tls.crt": encoded(FIRST["certs"])}}),
        replacement={"name": "contract-namespaced-certificate-2"},
    ),
    Row(
        "contract-feature",
        rancher.Feature,
        # It only adds choices to a form in the UI, is off by default, and changes without a restart.
        lambda given: {"name": "unsupported-storage-drivers", "value": False},
        url=lambda out: f"/v3/features/{out['id']}",
        edit={"value": True},
        edited=lambda live: live["value"],
        drift=lambda admin, path: admin.put(path, {"value": False}),
        remove=lambda admin, path: admin.put(path, {"value": False, "annotations": {}}),
        exists=lambda live: live["value"] or "rancher-components/owner" in live.get("annotations", {}),
    ),
    Row(
        "contract-pod-security",
        rancher.PodSecurityAdmissionTemplate,
        lambda given: {"enforce": "baseline", "exempt_namespaces": ["kube-system"]},
        url=lambda out: f"/v3/podsecurityadmissionconfigurationtemplates/{out['id']}",
        edit={"enforce": "restricted", "exempt_namespaces": None},
        edited=lambda live: (
            live["configuration"]["defaults"]["enforce"] == "restricted"
            and not live["configuration"].get("exemptions", {}).get("namespaces")
        ),
        drift=lambda admin, path: admin.put(path, {"configuration": {"defaults": {"enforce": "privileged"}}}),
        replacement={"name": "contract-pod-security-2"},
    ),
    Row(
        "contract-git-repo",
        rancher.GitRepo,
        lambda given: {
            "repo": given.git,
            "paths": ["simple"],
            "keep_resources": True,
            "targets": [{"cluster_selector": {"match_labels": {"contract-suite": "matches-no-cluster"}}}],
        },
        url=lambda out: f"{LOCAL}/apis/fleet.cattle.io/v1alpha1/namespaces/fleet-default/gitrepos/{out['name']}",
        edit={"polling_interval": 120},
        edited=lambda live: live["spec"].get("pollingInterval") in ("120s", "2m0s"),
        drift=lambda admin, path: admin.patch(path, {"spec": {"pollingInterval": "1m30s"}}),
        replacement={"name": "contract-git-repo-2"},
    ),
    Row(
        "contract-api-object",
        rancher.ApiObject,
        lambda given: {
            "type": "podSecurityAdmissionConfigurationTemplate",
            "body": {"name": "contract-api-object", "description": "first"},
        },
        url=lambda out: f"/v3/podsecurityadmissionconfigurationtemplates/{out['id']}",
        edit={"body": "name: contract-api-object\ndescription: second\n"},
        edited=lambda live: live["description"] == "second",
        drift=lambda admin, path: admin.put(path, {"description": "third"}),
        replacement={"body": {"name": "contract-api-object-2", "description": "second"}},
    ),
]
