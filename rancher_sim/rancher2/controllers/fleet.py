"""Fleet's GitRepo: a poll finds the commit, and then a Job reads the repository."""

from __future__ import annotations

import posixpath
import re
from fnmatch import fnmatch

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.charts.repositories import commit_of, fetch_error
from rancher_sim.rancher2.controller import Controller
from rancher_sim.rancher2.objects import condition_status, dig, name_of, namespace_of, new_object, section
from rancher_sim.web import Json

_NO_REGEX = (
    "helmRepoURLRegex is empty, so Helm credentials were not forwarded; "
    "set spec.helmRepoURLRegex to allow credential forwarding"
)


class GitRepos(Controller):
    """While the Job runs, the GitRepo's status is the same as after its success."""

    finalizer = "fleet.cattle.io/gitrepo-finalizer"

    def admit(self, obj: Json, old: Json | None, user: str | None) -> None:
        if not dig(obj, "spec", "repo"):
            raise self.invalid(obj, "spec.repo: Required value")

    def settle(self, obj: Json) -> None:
        spec, status, generation = obj["spec"], section(obj, "status"), obj["metadata"]["generation"]
        if status.get("observedGeneration") == generation and condition_status(obj, "GitPolling") == "True":
            return
        self._discard_jobs(obj)
        error = fetch_error(self.store, spec["repo"], spec.get("clientSecretName"), namespace_of(obj))
        status.update(observedGeneration=generation, gitJobStatus="Current", readyClusters=0, desiredReadyClusters=0)
        self.set_conditions(obj, "True", "Accepted")
        self.set_conditions(obj, "False", "Reconciling")
        self.set_conditions(obj, "False" if error else "True", "GitPolling", "Ready", message=error or "")
        self.set_conditions(obj, "True" if error else "False", "Stalled", message=error or "")
        if not error:
            status["commit"] = commit_of(spec["repo"], spec.get("revision") or spec.get("branch"))
            self._start_job(obj)

    def finalize(self, obj: Json) -> bool:
        self._discard_jobs(obj)
        return True

    def _start_job(self, repo: Json) -> None:
        generation, commit = repo["metadata"]["generation"], repo["status"]["commit"]
        started = {"startTime": self.world.clock.timestamp(), "active": 1}
        job = new_object(f"{name_of(repo)}-{commit[:5]}", namespace_of(repo), spec={}, status=started)
        owner = {"apiVersion": repo["apiVersion"], "kind": "GitRepo", "name": name_of(repo), "controller": True}
        job["metadata"]["ownerReferences"] = [owner | {"uid": repo["metadata"]["uid"]}]
        job["metadata"]["annotations"] = {"generation": str(generation), "commit": commit}
        self.store.ensure(kinds.JOB, job)

        def finish(draft: Json) -> None:
            if draft["metadata"]["generation"] == generation:
                self._finish_job(draft)

        self.later(self.world.timing.app_install, repo, finish)

    def _finish_job(self, repo: Json) -> None:
        error = self._read_error(repo)
        for job in self._jobs(repo):
            with self.store.editing(kinds.JOB, job) as draft:
                draft["status"] = {"startTime": job["status"]["startTime"], "failed" if error else "succeeded": 1}
                self.set_conditions(draft, "True", "Failed" if error else "Complete")
        if error:
            repo["status"]["gitJobStatus"] = "Failed"
            self.set_conditions(repo, "True", "Stalled", message=error)
        elif self.world.since(2, 10):
            self._discard_jobs(repo)

    def _read_error(self, repo: Json) -> str | None:
        """A path that matches nothing is an error only if no other path matches."""
        spec = repo["spec"]
        if (folders := self.world.library.git_folders.get(spec["repo"])) is None:
            return None
        paths = spec.get("paths") or ["."]
        found = [helm_repo for folder, helm_repo in folders.items() if any(_is_under(folder, each) for each in paths)]
        if not found:
            return f"no resource found at the following paths to deploy: [{' '.join(paths)}]"
        secret, regex = spec.get("helmSecretName"), spec.get("helmRepoURLRegex")
        for url in filter(None, found):
            sent = secret if regex and re.match(regex, url) else None
            if error := fetch_error(self.store, url, sent, namespace_of(repo)):
                return f"{error}: {_NO_REGEX}" if secret and not regex else error
        return None

    def _jobs(self, repo: Json) -> list[Json]:
        return [
            job
            for job in self.store.select(kinds.JOB, namespace_of(repo))
            if any(owner.get("uid") == repo["metadata"]["uid"] for owner in job["metadata"].get("ownerReferences", []))
        ]

    def _discard_jobs(self, repo: Json) -> None:
        self.store.discard(kinds.JOB, self._jobs(repo))


def _is_under(folder: str, path: str) -> bool:
    pattern = posixpath.normpath(path.strip("/"))
    return pattern == "." or fnmatch(folder, pattern) or fnmatch(folder, f"{pattern}/*")
