"""The `library` catalog. Names, questions and version ranges are Rancher's; the files are stand-ins.

Of `infra*nfs`, only revision 5 fits v1.6.30. `infra*ebs` is a second driver with a password question, and no revision
of `infra*efs` fits. The other four are the default system stacks.
"""

from collections.abc import Iterable

from rancher_sim.cattle.catalog.templates import Question, Revision, Template

_LABELS = {"io.rancher.certified": "rancher", "io.rancher.orchestration.supported": "cattle,mesos,swarm"}
_DEBUG = Question("RANCHER_DEBUG", "enum", "false", options=("true", "false"))
_AWS_QUESTIONS = (Question("AWS_ACCESS_KEY_ID"), Question("AWS_SECRET_ACCESS_KEY", "password"), _DEBUG)

_DRIVER_COMPOSE = """\
version: '2'
services:
  {service}:
    image: simulated/{service}:{version}
    labels:
      io.rancher.scheduler.global: 'true'
    environment:
{environment}"""

_NETWORK_SERVICES_COMPOSE = """\
version: '2'
services:
  network-manager:
    image: simulated/network-manager
    labels:
      io.rancher.scheduler.global: 'true'
  metadata:
    image: simulated/metadata
    labels:
      io.rancher.scheduler.global: 'true'
    environment:
      TTL: '{{ .Values.TTL }}'
"""

_IPSEC_COMPOSE = """\
version: '2'
services:
  ipsec:
    image: simulated/ipsec
    labels:
      io.rancher.scheduler.global: 'true'
    environment:
      SUBNET: ${SUBNET}
      {{- if eq .Values.RANCHER_DEBUG "true" }}
      LOG_LEVEL: debug
      {{- end }}
"""

_SCHEDULER_COMPOSE = """\
version: '2'
services:
  scheduler:
    image: simulated/scheduler
"""

_HEALTHCHECK_COMPOSE = """\
version: '2'
services:
  healthcheck:
    image: simulated/healthcheck
    labels:
      io.rancher.scheduler.global: 'true'
"""


def _required(type: str, **defaults: object) -> tuple[Question, ...]:
    return tuple(Question(variable, type, str(default), required=True) for variable, default in defaults.items())


def _nfs_questions(number: int) -> tuple[Question, ...]:
    can_retain = number >= 4
    protocols = ("nfsvers=4", "nfsvers=3") if can_retain else ("nfsvers=4",)
    on_remove = Question("ON_REMOVE", "enum", "purge", required=True, options=("purge", "retain"))
    return (
        Question("NFS_SERVER", required=True),
        Question("MOUNT_DIR", required=True),
        Question("MOUNT_OPTS"),
        Question("NFS_VERS", "enum", "nfsvers=4", required=True, options=protocols),
        *([on_remove] if can_retain else []),
        _DEBUG,
    )


def _driver_revision(
    folder: str, number: int, version: str, rancher_from: str, rancher_up_to: str, questions: tuple[Question, ...]
) -> Revision:
    service = f"{folder}-driver"
    environment = "".join(f"      {each.variable}: '${{{each.variable}}}'\n" for each in questions)
    return Revision(
        number,
        version,
        _DRIVER_COMPOSE.format(service=service, version=version, environment=environment),
        {service: {"storage_driver": {"name": f"rancher-{folder}", "scope": "environment"}}},
        questions,
        rancher_from,
        rancher_up_to,
        readme=f"A simulated {folder.upper()} volume driver.\n" if number >= 3 else "",
    )


def _infra(folder: str, name: str, category: str, revisions: Iterable[Revision]) -> Template:
    return Template(folder, name, tuple(revisions), base="infra", categories=(category,), labels=_LABELS)


_NFS_RANGES = (
    ("0.2.0", "v1.1.99", "v1.1.99"),
    ("0.2.1", "v1.1.99", "v1.3.99"),
    ("0.2.2", "v1.4.0-rc1", "v1.5.99"),
    ("0.3.0", "v1.6.0", "v1.6.5"),
    ("0.4.0", "v1.6.6-rc1", "v1.6.14"),
    ("0.5.0", "v1.6.15-rc1", ""),
)
_NFS = [_driver_revision("nfs", number, *each, _nfs_questions(number)) for number, each in enumerate(_NFS_RANGES)]
_EFS = _driver_revision("efs", 2, "0.2.2", "v1.4.0-rc1", "v1.6.7", _AWS_QUESTIONS)
_EBS = _driver_revision("ebs", 7, "0.6.1", "v1.6.29-rc1", "", _AWS_QUESTIONS)

_NETWORK_SERVICES = Revision(
    29,
    "v0.2.11",
    _NETWORK_SERVICES_COMPOSE,
    questions=_required("int", DNS_RECURSER_TIMEOUT=2, TTL=1, CPU_PERIOD=400000, CPU_QUOTA=200000),
    rancher_from="v1.6.26-rc1",
)
_IPSEC = Revision(
    18,
    "0.2.5",
    _IPSEC_COMPOSE,
    questions=(
        *_required("string", DOCKER_BRIDGE="docker0", SUBNET="10.42.0.0/16"),
        *_required("int", MTU=1500),
        *_required("boolean", RANCHER_DEBUG="false", HOST_PORTS="true"),
    ),
    rancher_from="v1.6.19-rc1",
)
_SCHEDULER = Revision(
    13,
    "v0.8.6",
    _SCHEDULER_COMPOSE,
    questions=(*_required("boolean", RANCHER_DEBUG="false"), *_required("int", HEALTHCHECK_INTERVAL=2000)),
    rancher_from="v1.6.26-rc1",
)
_HEALTHCHECK = Revision(7, "v0.3.8", _HEALTHCHECK_COMPOSE, rancher_from="v1.6.19-rc1")

LIBRARY = (
    _infra("nfs", "Rancher NFS", "Storage", _NFS),
    _infra("efs", "Rancher EFS", "Storage", [_EFS]),
    _infra("ebs", "Rancher EBS", "Storage", [_EBS]),
    _infra("network-services", "Network Services", "Framework", [_NETWORK_SERVICES]),
    _infra("ipsec", "Rancher IPsec", "Networking", [_IPSEC]),
    _infra("scheduler", "Scheduler", "Framework", [_SCHEDULER]),
    _infra("healthcheck", "Health Check Service", "Framework", [_HEALTHCHECK]),
)
