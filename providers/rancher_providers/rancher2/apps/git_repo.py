"""Fleet's GitRepo: one repository, deployed to every cluster that its targets select."""

from typing import TypedDict

from ...errors import ApiError, Failed, InputError
from ...lifecycle.operation import Operation
from ...lifecycle.waiting import Grace
from ...schema.addresses import Trimmed
from ...schema.fields import RESOURCE_NAME
from ...schema.formats import FLAG, TEXT, TEXTS, ListOf
from ...schema.trees import Json, dig
from ...schema.typed_dicts import record_of
from ...sdk.fields import (
    Bool,
    Int,
    Maybe,
    NestedList,
    Out,
    Str,
    StrList,
    arg,
    out,
)
from ..api.exact import ExactRecord
from ..api.formats import DNS_LABEL, DNS_NAME
from ..api.kube import KubeKind, KubeObject, kube_path
from ..api.norman import condition
from ..api.selectors import LabelSelector
from ..clusters.cluster_formats import CA_BUNDLE, Duration
from .catalog import GIT_URL

ERROR_SECONDS = 30
"""How long an error may last. Fleet polls every 15 s, and until then shows the error of the previous spec."""
UNSEEN_JOB_SECONDS = 30
"""How long to watch for an error, for a user who may not list the workspace's Jobs."""

_FAILING = {"Accepted": "False", "GitPolling": "False", "Stalled": "True"}


class GitRepoTarget(TypedDict, total=False):
    """Clusters in a Fleet workspace. A cluster must meet every key that is given."""

    name: Maybe[str]
    """A name for the target."""
    cluster_name: Maybe[str]
    """The cluster of this name in Fleet."""
    cluster_selector: Maybe[LabelSelector]
    """Clusters by their labels; `{}` is all of them."""
    cluster_group: Maybe[str]
    """The clusters in the group of this name."""
    cluster_group_selector: Maybe[LabelSelector]
    """The clusters in the groups that have these labels."""


class GitRepo(KubeObject, token="rancher:GitRepo"):
    """A git repository that Fleet deploys. It is done when Fleet has read it; clusters then catch up by themselves."""

    name: Str = arg(DNS_LABEL, "The name in Fleet.", default=RESOURCE_NAME, replaces=True)
    workspace: Str = arg(
        DNS_LABEL,
        "The Fleet workspace; `fleet-local` holds Rancher's own cluster.",
        default="fleet-default",
        replaces=True,
    )
    repo: Str = arg(GIT_URL, "The repository's address.", wire="spec.repo")
    branch: Str = arg(Trimmed(), "The branch to follow; `master` if left out.", default=None, wire="spec.branch")
    revision: Str = arg(Trimmed(), "A commit or tag, in place of `branch`.", default=None, wire="spec.revision")
    paths: StrList = arg(
        TEXTS, "The folders to deploy; the whole repository if left out.", default=None, wire="spec.paths"
    )
    targets: NestedList[GitRepoTarget] = arg(
        ListOf(record_of(GitRepoTarget, ExactRecord, inner=ExactRecord)),
        "The clusters to deploy to; the cluster group `default` if left out.",
        default=None,
        wire="spec.targets",
    )
    target_namespace: Str = arg(
        DNS_LABEL, "Put everything in this namespace.", default=None, wire="spec.targetNamespace"
    )
    service_account: Str = arg(
        DNS_NAME, "Deploy as this account in each cluster.", default=None, wire="spec.serviceAccount"
    )
    client_secret_name: Str = arg(
        DNS_NAME,
        "A basic-auth or ssh-auth Secret in the workspace, for git.",
        default=None,
        wire="spec.clientSecretName",
    )
    helm_secret_name: Str = arg(
        DNS_NAME,
        "The same for private Helm repositories; it needs `helm_repo_url_regex`.",
        default=None,
        wire="spec.helmSecretName",
    )
    helm_repo_url_regex: Str = arg(
        TEXT, "The Helm repositories that may be sent that secret.", default=None, wire="spec.helmRepoURLRegex"
    )
    ca_certs: Str = arg(CA_BUNDLE, "The repository's private CA.", default=None, wire="spec.caBundle")
    insecure: Bool = arg(FLAG, "Skip TLS verification.", default=False, wire="spec.insecureSkipTLSVerify")
    polling_interval: Int = arg(
        Duration(1, "seconds"), "Seconds between looks at git.", default=None, wire="spec.pollingInterval"
    )
    paused: Bool = arg(FLAG, "Hold back new commits from the clusters.", default=None, wire="spec.paused")
    correct_drift: Bool = arg(
        FLAG, "Undo changes made by hand in the clusters.", default=None, wire="spec.correctDrift.enabled"
    )
    keep_resources: Bool = arg(FLAG, "On destroy, leave what it deployed.", default=None, wire="spec.keepResources")
    wait: Bool = arg(FLAG, "Wait for Fleet to read the repository, and fail if it cannot.", default=True, diff=False)
    commit: Out[str] = out("The commit that Fleet had read at the last `up` or refresh.", wire="status.commit")

    @classmethod
    def validate(cls, args: Json) -> None:
        if "branch" in args and "revision" in args:
            raise InputError("give `branch` or `revision`, not both.")
        if "helm_secret_name" in args and not args.get("helm_repo_url_regex"):
            raise InputError(
                "`helm_secret_name` needs `helm_repo_url_regex`, or Fleet sends the secret to no repository; "
                r"give one such as `^https://charts\.example\.com(/|$)`."
            )

    @classmethod
    def check_replacement(cls, stored: Json) -> None:
        if not stored.get("keep_resources"):
            raise InputError(
                "A new `name` or `workspace` has Fleet remove all that it deployed; first apply `keep_resources=True`, "
                'or if you mean that, set `replace_on_changes=["name", "workspace"]`.'
            )


class _GitRepo(KubeKind, resource=GitRepo):
    id_parts = ("cluster_id", "workspace", "name")
    api_version, kind, plural = "fleet.cattle.io/v1alpha1", "GitRepo", "gitrepos"

    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        self._error = Grace(op.waiter, ERROR_SECONDS)
        self._unseen_job = Grace(op.waiter, UNSEEN_JOB_SECONDS)
        self._may_list_jobs = True

    def cluster_id(self) -> str:
        return "local"

    def namespace(self) -> str:
        return str(self.declared["workspace"])

    def delete(self, live: Json) -> None:
        if self.declared.get("keep_resources") and not dig(live, "spec", "keepResources"):  # It was changed by hand.
            self.merge(live, {"spec": {"keepResources": True}})
        super().delete(live)

    def pending(self, live: Json) -> str | None:
        if not self.declared["wait"]:
            return None
        status = live.get("status") or {}
        is_current = status.get("observedGeneration") == live["metadata"].get("generation")
        for type_, failing in _FAILING.items():
            found = condition(status.get("conditions"), type_)
            if found.get("status") == failing and (is_current or type_ != "Stalled"):  # Or it is an earlier Job's.
                error = found.get("message") or "no reason given"
                if self._error.over():
                    raise Failed(f"Fleet could not read the repository: {error}")
                return f"Fleet to read the repository ({error})"
        is_reconciling = condition(status.get("conditions"), "Reconciling").get("status") == "True"
        has_started = is_current and status.get("commit") and status.get("gitJobStatus") == "Current"
        is_done = has_started and not is_reconciling and self._job_has_succeeded()
        return None if is_done else "Fleet to read the repository"

    def _job_has_succeeded(self) -> bool:
        """The GitRepo reads the same while its Job runs as afterwards. Fleet may delete one that has succeeded."""
        if self._may_list_jobs:
            try:
                jobs = self.kube.json("GET", kube_path("batch/v1", "jobs", self.namespace()))["items"]
                return all(dig(job, "status", "succeeded") for job in jobs if self._owns(job))
            except ApiError as error:
                if error.status != 403:
                    raise
                self._may_list_jobs = False
        return self._unseen_job.over()

    def _owns(self, job: Json) -> bool:
        """Up to Rancher 2.8 the owner is a GitJob of the same name."""
        owners = job["metadata"].get("ownerReferences") or []
        return any(each["kind"] in ("GitRepo", "GitJob") and each["name"] == self.declared["name"] for each in owners)
