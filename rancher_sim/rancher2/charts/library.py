"""The outside world of chart repositories. Every URL offers the same small charts, and nothing is ever fetched.

`hello` 3.0.0 needs a newer Kubernetes, so the index hides it, although `link=info` does not. `rancher-monitoring` has a
fixed namespace and release name, and fails without its CRD chart. `rancher-backup` has each version's resource sets,
and an operator that acts on `Backup` objects.
"""

from __future__ import annotations

import hashlib
import re
from collections import defaultdict
from dataclasses import dataclass, field, replace

from rancher_sim.rancher2.charts.buckets import Bucket
from rancher_sim.rancher2.kinds import CRD, Kind
from rancher_sim.rancher2.objects import new_object
from rancher_sim.web import Json

AUTO_INSTALL = "catalog.cattle.io/auto-install"
BACKUP_CHART = "rancher-backup"
BACKUP_NAMESPACE = "cattle-resources-system"
BACKUP, RESOURCE_SET, RESTORE = (
    Kind("resources.cattle.io", "v1", name, f"{name.lower()}s") for name in ("Backup", "ResourceSet", "Restore")
)


def crd_charts(annotations: Json) -> list[str]:
    return [each.partition("=")[0].strip() for each in annotations.get(AUTO_INSTALL, "").split(",") if each]


@dataclass(frozen=True)
class Chart:
    name: str
    version: str
    values: Json = field(default_factory=dict)
    annotations: dict[str, str] = field(default_factory=dict)
    kube_version: str = ""
    objects: tuple[tuple[Kind, Json], ...] = ()
    """Those of its objects that the simulator has a use for. They have no namespace."""

    def metadata(self) -> Json:
        """The content of `Chart.yaml`."""
        optional = {"annotations": dict(self.annotations), "kubeVersion": self.kube_version}
        return {
            "apiVersion": "v2",
            "name": self.name,
            "version": self.version,
            "appVersion": self.version.rpartition("+up")[2],
            "description": f"A simulated {self.name} chart",
            **{key: value for key, value in optional.items() if value},
        }

    def index_entry(self) -> Json:
        archive = f"{self.name}-{self.version}.tgz"
        return {**self.metadata(), "digest": hashlib.sha256(archive.encode()).hexdigest()}

    @property
    def is_stable(self) -> bool:
        return "-" not in self.version.partition("+")[0]

    def suits(self, rancher_version: str, kubernetes_version: str) -> bool:
        return (
            _satisfies(kubernetes_version, self.kube_version)
            and _satisfies(kubernetes_version, self.annotations.get("catalog.cattle.io/kube-version", ""))
            and _satisfies(rancher_version, self.annotations.get("catalog.cattle.io/rancher-version", ""))
        )


@dataclass
class InstallFailure:
    message: str
    times: int | None


class ChartLibrary:
    def __init__(self) -> None:
        self.charts = _built_in_charts()
        self.outages: dict[str, str] = {}
        """By repository URL, the error that fetching it gives."""
        self.logins: dict[str, tuple[str, str]] = {}
        """By repository URL, the username and password that it demands."""
        self.git_folders: dict[str, dict[str, str | None]] = {}
        """By git URL, its folders, each with the Helm repository that its chart comes from, if any."""
        self.install_failures: dict[str, InstallFailure] = {}
        self.buckets: defaultdict[str, Bucket] = defaultdict(Bucket)
        """By name, where the backup chart's operator uploads to."""

    def snapshot(self) -> tuple[Chart, ...]:
        """Every chart as of now, newest first."""
        return tuple(sorted(self.charts, key=lambda chart: (_numbers(chart.version), chart.is_stable), reverse=True))

    def objects_of(self, release: Json) -> tuple[tuple[Kind, Json], ...]:
        wanted = release["chart"]["metadata"]
        return next(
            each.objects for each in self.charts if (each.name, each.version) == (wanted["name"], wanted["version"])
        )

    def fetch_error(self, url: str, login: tuple[str, str] | None) -> str | None:
        if url in self.logins and login != self.logins[url]:
            return f"failed to fetch {url}: 401 Unauthorized"
        return self.outages.get(url)

    def take_install_failure(self, chart: str) -> str | None:
        failure = self.install_failures.get(chart)
        if failure is None or failure.times == 0:
            return None
        if failure.times is not None:
            failure.times -= 1
        return failure.message


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in re.findall(r"\d+", re.split(r"[-+]", version)[0]))


def _satisfies(version: str, constraint: str) -> bool:
    """Understands the `>= a < b` ranges that Rancher's charts use. A development build satisfies all."""
    have = _numbers(version)
    bounds = re.findall(r"(>=|<)\s*(\S+)", constraint) if have else []
    return all((have >= _numbers(bound)) == (operator == ">=") for operator, bound in bounds)


def _built_in_charts() -> list[Chart]:
    controller = {"controller": {"replicas": 1}}
    efs = {"controller": {"deleteAccessPointRootDir": False}, "storageClasses": []}
    return [
        *(Chart("csi-driver-nfs", version, controller) for version in ("4.9.0", "4.10.0", "4.11.0", "4.12.0-rc.1")),
        *(Chart("aws-efs-csi-driver", version, efs) for version in ("3.1.9", "3.2.0", "4.4.1")),
        *(Chart("hello", version, {"greeting": "hello", "replicas": 1}) for version in ("1.0.0", "1.1.0", "2.0.0")),
        # `link=info` picks this one when no version is named, though `link=index` hides it.
        Chart("hello", "3.0.0", {"greeting": "hello", "replicas": 1}, kube_version=">= 1.99.0-0"),
        *_monitoring("103.2.0+up57.0.3", ">= 2.8.0-0 < 2.9.0-0"),
        *_monitoring("104.1.0+up57.0.3", ">= 2.9.0-0"),
        *_monitoring("107.1.0+up69.8.2", ">= 2.12.0-0"),
        *_backup("103.0.4+up4.0.4", ">= 2.8.0-0 < 2.9.0-0", ""),
        *_backup("104.0.2+up5.0.2", ">= 2.9.0-0 < 2.11.0-0", ""),
        *_backup("106.0.0+up7.0.0", ">= 2.11.0-0 < 2.12.0-0", "", "-basic", "-full"),
        *_backup("107.0.0+up8.0.0", ">= 2.12.0-0 < 2.15.0-0", "-basic", "-full"),
        *_backup("110.0.0+up11.0.0", ">= 2.15.0-0", "-basic", "-full"),
    ]


def _monitoring(version: str, rancher_versions: str) -> tuple[Chart, Chart]:
    main, crds = _with_crd_chart("rancher-monitoring", "cattle-monitoring-system", version, rancher_versions)
    return replace(main, values={"grafana": {"enabled": True}}), crds


def _backup(version: str, rancher_versions: str, *set_suffixes: str) -> tuple[Chart, Chart]:
    main, crds = _with_crd_chart(BACKUP_CHART, BACKUP_NAMESPACE, version, rancher_versions)
    sets = tuple((RESOURCE_SET, new_object(f"rancher-resource-set{suffix}")) for suffix in set_suffixes)
    definitions = tuple((CRD, _definition(kind)) for kind in (BACKUP, RESOURCE_SET, RESTORE))
    return replace(main, values={"debug": False}, objects=sets), replace(crds, objects=definitions)


def _with_crd_chart(name: str, namespace: str, version: str, rancher_versions: str) -> tuple[Chart, Chart]:
    common = {"catalog.cattle.io/certified": "rancher", "catalog.cattle.io/namespace": namespace}
    main = {
        AUTO_INSTALL: f"{name}-crd=match",
        "catalog.cattle.io/release-name": name,
        "catalog.cattle.io/rancher-version": rancher_versions,
    }
    companion = {"catalog.cattle.io/hidden": "true", "catalog.cattle.io/release-name": f"{name}-crd"}
    return Chart(name, version, {}, common | main), Chart(f"{name}-crd", version, {}, common | companion)


def _definition(kind: Kind) -> Json:
    names = {"kind": kind.name, "plural": kind.plural}
    versions = [{"name": kind.version, "served": True, "storage": True}]
    return new_object(
        kind.resource, spec={"group": kind.group, "scope": "Cluster", "names": names, "versions": versions}
    )
