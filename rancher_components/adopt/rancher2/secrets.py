"""Reading secrets, certificates and registry logins: those of a namespace, and those of a whole project."""

import base64
import contextlib
from collections.abc import Hashable

import rancher_components as rancher
from rancher_providers.client.http import path
from rancher_providers.lifecycle.object_kind import ObjectKind
from rancher_providers.rancher2.api.formats import BASE64
from rancher_providers.schema.trees import Json
from rancher_providers.sdk.resource import Resource

from ..program import Declaration
from ..reader import Candidate, Location
from ..survey import UNTOUCHED, Skip, Survey
from .base import KubeReader, NormanReader, namespace_of
from .charts import Catalogs
from .contents import OF_SOFTWARE, is_of_software
from .projects import Namespaces

_TYPED: dict[str, type[Resource]] = {
    **dict.fromkeys(("kubernetes.io/tls", "certificate"), rancher.Certificate),
    **dict.fromkeys(("kubernetes.io/dockerconfigjson", "dockerCredential"), rancher.RegistrySecret),
}
"""By the type that Kubernetes gives it, or that `/v3` does."""
_MINTED = ("helm.sh/release.v1", "kubernetes.io/service-account-token", "bootstrap.kubernetes.io/token")
_LOGINS = ("kubernetes.io/basic-auth", "kubernetes.io/ssh-auth", "kubernetes.io/tls", "rke.cattle.io/auth-config")
"""The types that people put in a workspace, for Fleet and for registries. The rest there are Rancher's."""


class Secrets(KubeReader):
    resource, noun, api_version, plural = rancher.Secret, "secret", "v1", "secrets"
    protects = True

    def __init__(self, survey: Survey, site: Location, namespaces: Namespaces, catalogs: Catalogs) -> None:
        super().__init__(survey, site)
        self._namespaces, self._catalogs = namespaces, catalogs

    def listing(self) -> list[Json]:
        return self.objects(fieldSelector=",".join(f"type!={each}" for each in _MINTED)) if self.is_wanted() else []

    def why_not(self, live: Json) -> str:
        namespace = namespace_of(live)
        if namespace in self._namespaces.of_people:
            return OF_SOFTWARE if is_of_software(live) else ""
        is_login = namespace in self._namespaces.workspaces and live.get("type") in _LOGINS and not is_of_software(live)
        return "" if is_login or (namespace, self.name_of(live)) in self._catalogs.logins else UNTOUCHED

    def take(self, candidate: Candidate) -> Declaration:
        """A certificate that does not parse, or a login that has only a token, is still a secret."""
        is_raw = any(each.type == "rancher2_secret_v2" for each in candidate.managed)
        if not is_raw and (typed := _TYPED.get(candidate.live.get("type", ""))):
            with contextlib.suppress(Skip, ValueError):
                attempt = Candidate(candidate.live, candidate.managed, candidate.namesakes)
                return self.declare(typed, attempt, self.identity(candidate.live))
        return super().take(candidate)

    def arguments(self, kind: ObjectKind, candidate: Candidate) -> Json:
        args = super().arguments(kind, candidate)
        return args | _text_data(candidate) if kind.resource is rancher.Secret else args


class ProjectSecrets(NormanReader):
    resource, noun = rancher.Secret, "secret"
    protects, offers = True, "name"

    def __init__(self, survey: Survey, site: Location, projects: list[Json]) -> None:
        super().__init__(survey, site)
        self._projects = projects

    def listing(self) -> list[Json]:
        estate, found = self.survey.estate, []
        for project in self._projects:
            if not estate or estate.has_any(self.resource, project["id"]):
                found += self._of_project(project)
        return found

    def identity(self, live: Json) -> Json:
        return {"project_id": live["projectId"], "name": live["name"]}

    def id_of(self, live: Json) -> str:
        return f"{live['projectId']}/{live['name']}"

    def namesake_key(self, live: Json) -> Hashable:
        return self.id_of(live)

    def words_for(self, live: Json) -> list[str]:
        return [self.site.name, self.survey.by_id("projects")[live["projectId"]]["name"], live["name"]]

    def take(self, candidate: Candidate) -> Declaration:
        live = candidate.live
        typed = _TYPED.get(live["type"]) or _TYPED.get(live.get("kind", ""))
        if not typed and live.get("kind") not in (None, "Opaque", "secret"):
            raise Skip(f"a project's {live['kind']} has no resource of its own; declare it as an `ApiObject`")
        return self.declare(typed or self.resource, candidate, self.identity(live))

    def arguments(self, kind: ObjectKind, candidate: Candidate) -> Json:
        args = super().arguments(kind, candidate)
        if kind.resource is rancher.Secret:
            return args | _text_data(candidate)
        if not (hidden := kind.concealed(candidate.live) or _from_state(candidate)):
            raise Skip("Rancher shows its key or its passwords only to an administrator")
        return args | hidden

    def _of_project(self, project: Json) -> list[Json]:
        target = path("v3", "project", project["id"], "secrets")
        what = f"secrets of project {self.site.name}/{project['name']}"
        listed = self.survey.permitted(what, lambda: self.survey.server.api().list(target))
        return [each | {"projectId": project["id"]} for each in sorted(listed, key=self.name_of)]


def _text_data(candidate: Candidate) -> Json:
    """Bytes that are not text would not survive stack config. A key that is not declared is left alone."""
    stored = candidate.live.get("data") or {}
    data = {key: BASE64.from_wire(value or "") for key, value in sorted(stored.items())}
    if binary := [key for key, text in data.items() if BASE64.to_wire(text) != (stored[key] or "")]:
        candidate.notes.append(f"Not declared, because they are not text: {', '.join(binary)}.")
    return {"data": {key: text for key, text in data.items() if key not in binary}}


def _from_state(candidate: Candidate) -> Json:
    if key := candidate.attribute("key"):
        return {"key": base64.b64decode(key).decode(errors="replace")}
    logins = {
        each["address"]: {name: each[name] for name in ("username", "password")}
        for each in candidate.attribute("registries") or []
    }
    return {"registries": logins} if logins else {}
