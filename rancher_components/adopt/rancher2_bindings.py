"""Reading who has which role: globally, in a cluster, and in its projects."""

from rancher_providers.rancher2.access.people_lookups import UserLookup
from rancher_providers.rancher2.access.role_binding import RoleBinding
from rancher_providers.schema.trees import Json

from .program import Reference
from .rancher2_cluster import ClusterSite, users_metadata
from .survey import RANCHERS_OWN, Skip, Survey

_RANCHERS_LABELS = {"authz.management.cattle.io/bootstrapping", "authz.management.cattle.io/grb-owner"}


class Bindings:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._users = {each["id"]: each for each in self._list("users")}
        self._of_clusters = self._list("clusterroletemplatebindings")
        self._of_projects = self._list("projectroletemplatebindings")
        survey.section = "Users"
        self._lookups = {
            id_: survey.look_up(UserLookup, name, {"name": name}, id_)
            for name, id_ in sorted((user.get("username") or "", id_) for id_, user in self._users.items())
            if name
        }

    def read_global(self) -> None:
        self._survey.section = "Global roles"
        for_new_users = {each["id"] for each in self._list("globalroles") if each.get("newUserDefault")}
        for live in self._list("globalrolebindings"):
            at_first_sign_in = live["globalRoleId"] in for_new_users and not live.get("creatorId")
            self._adopt(live, live["globalRoleId"], "global", {}, is_automatic=at_first_sign_in)

    def read_cluster(self, site: ClusterSite) -> None:
        for live in self._of_clusters:
            if live.get("clusterId") == site.id:
                self._adopt(live, live["roleTemplateId"], site.name, {"cluster_id": site.reference})
        for live in self._of_projects:
            if (project_id := live.get("projectId") or "").startswith(f"{site.id}:"):
                project = site.projects.get(project_id)
                where = project.target.name if project else project_id.replace(":", "-")
                self._adopt(live, live["roleTemplateId"], where, {"project_id": project or project_id})

    def _adopt(self, live: Json, role: str, where: str, place: Json, *, is_automatic: bool = False) -> None:
        who, subject = self._subject(live)
        name = f"{where}-{who}-{role}"
        with self._survey.considering(f"binding {where}/{who}/{role}"):
            if is_automatic or not subject or self._is_ranchers(live):
                raise Skip(RANCHERS_OWN)
            args = {**place, "role": role, **subject, **users_metadata(self._survey, live, "binding", name)}
            self._survey.adopt(RoleBinding, name, args, id_=live["id"])

    def _subject(self, live: Json) -> tuple[str, dict[str, Reference | str]]:
        """A word for whom the binding is about, and the argument that names them. Service accounts have none."""
        if group := live.get("groupPrincipalId"):
            return group, {"group_id": group}
        if not (user := live.get("userId") or live.get("userPrincipalId")):
            return live.get("serviceAccount") or live["id"], {}
        known = self._users.get(user, {})
        return known.get("username") or known.get("name") or user, {"user_id": self._lookups.get(user) or user}

    def _is_ranchers(self, live: Json) -> bool:
        """A creator's, the first admin's, one that follows from a global role, or a cluster's system account's."""
        principals = self._users.get(live.get("userId"), {}).get("principalIds") or []
        return (
            live["id"].rpartition(":")[2].startswith("creator-")
            or not _RANCHERS_LABELS.isdisjoint(live.get("labels") or {})
            or any(each.startswith("system://") for each in [*principals, live.get("userPrincipalId") or ""])
        )

    def _list(self, collection: str) -> list[Json]:
        """Oldest first. A key that may not list them loses only these."""
        with self._survey.considering(f"all {collection}"):
            found = self._survey.server.api().list(f"/v3/{collection}")
            return sorted(found, key=lambda each: (each.get("created") or "", each["id"]))
        return []
