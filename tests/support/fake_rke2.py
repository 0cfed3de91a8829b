"""Plays RKE2's installer, its services and kubectl for `hosts`. It shares no code with the provider.

It is strict where a real cluster is unforgiving: without a quorum of etcd the API is down; a server cannot join while
another is down or joining; the token and the critical settings must match; and a service takes a while to start.
"""

import json
import re
import secrets
import shlex
import shutil
import threading
import time
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import yaml

ETC, DATA = "/etc/rancher/rke2", "/var/lib/rancher/rke2"
START_SECONDS = 0.15
CRITICAL = ("cluster-cidr", "service-cidr", "cluster-dns", "cluster-domain", "disable-kube-proxy")
INSTALLER = 'exec /usr/local/bin/curl --install "${INSTALL_RKE2_TYPE:-server}" "$INSTALL_RKE2_VERSION"\n'


class Exit(Exception):
    """The command fails with this on standard error."""


@dataclass
class Service:
    role: str
    version: str
    config: dict
    ready_at: float
    cluster: "Cluster | None" = None
    fatal: str = ""


@dataclass
class Node:
    host: object
    version: str
    labels: dict
    cordoned: bool = False
    annotations: dict = field(default_factory=dict)


@dataclass
class Cluster:
    config: dict
    token: str = field(default_factory=lambda: f"K10{secrets.token_hex(32)}::server:{secrets.token_hex(16)}")
    admin_key: str = field(default_factory=lambda: secrets.token_hex(16))
    members: set = field(default_factory=set)
    """The hosts in etcd."""
    nodes: dict = field(default_factory=dict)


class FakeRke2:
    def __init__(self, hosts, kubeconfig=None):
        self.hosts = hosts
        self.kubeconfig = kubeconfig
        self.clusters = []
        self.services = {}
        """By host; absent while stopped."""
        self.events = []
        """Such as "drain host-1", in order. "quorum-lost ..." names the stop or removal that cost it."""
        self.commands = []
        """Every stand-in command line."""
        self.hooks = {}
        """By event: called once, when it happens. It may stop a host, or raise `Exit`."""
        self.undrainable = set()
        self.unreleased = set()
        """Versions that the installer cannot download."""
        self._installed = {}
        self._homes = {}
        self._lock = threading.RLock()

    @property
    def cluster(self):
        (only,) = self.clusters
        return only

    def happened(self, *verbs):
        return [event for event in self.events if event.split()[0] in verbs]

    def config(self, host):
        files = [host.path(f"{ETC}/config.yaml"), *sorted(host.path(f"{ETC}/config.yaml.d").glob("*.yaml"))]
        return {key: value for file in files for key, value in (yaml.safe_load(file.read_text()) or {}).items()}

    def erase(self, host):
        """What the uninstaller does, or a fresh disk."""
        for forget in (self.services, self._installed, self._homes):
            forget.pop(host, None)
        for folder in (ETC, DATA, "/var/lib/kubelet"):
            shutil.rmtree(host.path(folder), ignore_errors=True)
        for command in ("rke2", "rke2-uninstall.sh"):
            host.path(f"/usr/local/bin/{command}").unlink(missing_ok=True)

    def play(self, host, argv):
        """Shell code that does what the command would."""
        with self._lock:
            self.commands.append(shlex.join(argv))
            if argv[:2] == ["sudo", "-n"]:
                return f"exec {shlex.join(argv[2:])}"
            try:
                command = getattr(self, "_" + argv[0].removesuffix(".sh").replace("-", "_"))
                return f"printf %s {shlex.quote(command(host, *argv[1:]) or '')}"
            except Exit as error:
                return f"printf '%s\\n' {shlex.quote(str(error))} >&2; exit 1"

    def _event(self, verb, subject):
        self.events.append(f"{verb} {subject}")
        self.hooks.pop(self.events[-1], lambda: None)()

    # The installer and the binary.

    def _curl(self, host, *args):
        if args[-1] == "https://get.rke2.io":
            return INSTALLER
        flag, role, version = args
        assert flag == "--install" and role in ("server", "agent") and version
        if version in self.unreleased:
            raise Exit(f"[INFO]  using {version} as release\n[ERROR]  download failed")
        self._event("install", host.name)
        self._installed[host] = version
        for command in ("rke2", "rke2-uninstall.sh"):
            host.add_command(f"/usr/local/bin/{command}")
        return ""

    def _rke2(self, host, *args):
        if args == ("--version",):
            return f"rke2 version {self._installed[host]} (0123abc)\ngo version go1.24\n"
        assert args[:3] == ("etcd-snapshot", "save", "--name")
        self._api(host)
        return self._event("snapshot", host.name)

    def _rke2_uninstall(self, host):
        self._event("uninstall", host.name)
        self._stop(host)
        self.erase(host)

    # systemd.

    def _systemctl(self, host, verb, *args):
        role = args[-1].removeprefix("rke2-")
        state = self._state(host, role)
        match verb, *args[:-1]:
            case ["is-active", "--quiet"]:
                if state != "active":
                    raise Exit()
            case ["show", "--value", "--property", "ActiveState"]:
                return f"{state}\n"
            case ["show", "--value", "--property", "NRestarts"]:
                return "25\n" if state != "inactive" and self.services[host].fatal else "0\n"
            case _ if host not in self._installed:
                raise Exit(f"Unit {args[-1]}.service not found.")
            case ["enable"]:
                pass
            case ["stop"]:
                if state != "inactive":
                    self._event("stop", host.name)
                    self._stop(host)
            case ["start", "--no-block"]:
                if state == "inactive":
                    self._start(host, role)
            case _:
                raise Exit(f"The stand-in does not know `systemctl {verb}`.")
        return ""

    def _journalctl(self, host, *_):
        fatal = host in self.services and self.services[host].fatal
        return f'level=fatal msg="{fatal}"\nFailed to start RKE2.\n' if fatal else 'level=info msg="Starting"\n'

    def _state(self, host, role):
        service = self.services.get(host)
        if not service or service.role != role:
            return "inactive"
        return "active" if self._runs(host) and self._has_quorum(service.cluster) else "activating"

    def _runs(self, host):
        service = self.services.get(host)
        return bool(host.is_up and service and not service.fatal and time.monotonic() >= service.ready_at)

    def _has_quorum(self, cluster):
        return sum(map(self._runs, cluster.members)) > len(cluster.members) // 2

    def _stop(self, host):
        cluster = self._homes.get(host)
        had_quorum = cluster and self._has_quorum(cluster)
        self.services.pop(host, None)
        if had_quorum and len(cluster.members) > 1 and not self._has_quorum(cluster):
            self._event("quorum-lost", host.name)

    def _start(self, host, role):
        config = self.config(host)
        service = Service(role, self._installed[host], config, time.monotonic() + START_SECONDS)
        try:
            if "no-such-flag" in str(config.get("kubelet-arg")):
                raise Exit(f"unknown flag, with the settings {config}")  # As careless as a log can be.
            if role == "server":
                _check_ingress(service)
            service.cluster = self._homes.get(host) or self._enter(host, service)
        except Exit as error:
            service.fatal = str(error)
        self.services[host] = service
        if not service.fatal:
            self._register(host, service)
        self._event("start", host.name)

    def _enter(self, host, service):
        config = service.config
        if "server" not in config:
            if service.role == "agent":
                raise Exit("--server is required")
            self.clusters.append(Cluster(config, members={host}))
            return self.clusters[-1]
        cluster = self._supervisor_at(urlsplit(config["server"]))
        if config.get("token") != cluster.token:
            raise Exit("not authorized")
        if config.get("node-name", host.name) in cluster.nodes:
            raise Exit("Node password rejected, duplicate hostname")
        if service.role == "server":
            if any(config.get(key) != cluster.config.get(key) for key in CRITICAL):
                raise Exit("critical configuration value mismatch")
            if not all(map(self._runs, cluster.members)):
                raise Exit("etcdserver: unhealthy cluster")
            cluster.members.add(host)
        return cluster

    def _supervisor_at(self, url):
        for host, service in self.services.items():
            listens = service.role == "server" and self._runs(host) and url.port == 9345
            if listens and url.hostname == service.config.get("node-ip", host.address):
                return service.cluster
        raise Exit("failed to get CA certs: connection refused")

    def _register(self, host, service):
        cluster = self._homes[host] = service.cluster
        name = service.config.get("node-name", host.name)
        given = [*service.config.get("node-label", []), *service.config.get("node-label+", [])]
        labels = dict(label.split("=", 1) for label in given)
        if service.role == "server":
            labels["node-role.kubernetes.io/etcd"] = "true"
        cluster.nodes.setdefault(name, Node(host, service.version, labels)).version = service.version
        host.write(f"{DATA}/agent/kubelet.kubeconfig", "")
        if service.role == "server":
            host.write(f"{DATA}/server/db/etcd/name", name)
            host.write(f"{DATA}/server/token", f"{cluster.token}\n")
            host.write(f"{ETC}/rke2.yaml", self.kubeconfig or _kubeconfig(cluster))
            host.add_command(f"{DATA}/bin/kubectl")

    # Kubernetes.

    def _api(self, host):
        cluster = self._homes.get(host)
        if not (cluster and host in cluster.members and self._runs(host)):
            raise Exit("The connection to the server 127.0.0.1:6443 was refused")
        if not self._has_quorum(cluster):
            raise Exit("Error from server: etcdserver: request timed out")
        return cluster

    def _kubectl(self, host, *args):
        assert args[:2] == ("--kubeconfig", f"{ETC}/rke2.yaml")
        cluster = self._api(host)
        match [arg for arg in args[2:] if not arg.startswith("--")]:
            case ["get"] if "--raw=/readyz" in args:
                return "ok"
            case ["get", "nodes"]:
                return json.dumps({"items": [self._as_json(name, node) for name, node in cluster.nodes.items()]})
            case ["delete", "node", name]:
                if node := cluster.nodes.pop(name, None):
                    self._remove_member(cluster, name, node)
                    self._event("delete", name)
            case ["drain" | "uncordon", name] | ["annotate", "node", name, _] if name not in cluster.nodes:
                raise Exit(f'Error from server (NotFound): nodes "{name}" not found')
            case ["drain", name]:
                cluster.nodes[name].cordoned = True
                if name in self.undrainable or "--ignore-daemonsets" not in args:
                    raise Exit("Cannot evict pod as it would violate the pod's disruption budget.")
                self._event("drain", name)
            case ["uncordon", name]:
                cluster.nodes[name].cordoned = False
                self._event("uncordon", name)
            case ["annotate", "node", name, annotation]:
                self._annotate(cluster, name, *annotation.partition("=")[::2])
            case _:
                raise Exit(f"The stand-in does not know `kubectl {args}`.")
        return ""

    def _annotate(self, cluster, name, key, value):
        node = cluster.nodes[name]
        if key.endswith("-"):
            node.annotations.pop(key[:-1], None)
            return
        node.annotations[key] = value
        if (key, value) == ("etcd.rke2.cattle.io/remove", "true"):
            node.annotations["etcd.rke2.cattle.io/removed-node-name"] = name
            self._remove_member(cluster, name, node)

    def _remove_member(self, cluster, name, node):
        if node.host in cluster.members:
            cluster.members.remove(node.host)
            self._event("leave-etcd", name)
            if not self._has_quorum(cluster):
                self._event("quorum-lost", name)

    def _as_json(self, name, node):
        ready = self._runs(node.host) and self._homes[node.host].config.get("cni") != ["none"]
        return {
            "metadata": {"name": name, "labels": node.labels, "annotations": node.annotations},
            "spec": {"unschedulable": True} if node.cordoned else {},
            "status": {
                "nodeInfo": {"kubeletVersion": node.version},
                "conditions": [{"type": "Ready", "status": "True" if ready else "Unknown"}],
            },
        }


def _check_ingress(service):
    """`IngressItems` in RKE2's source gained Traefik in v1.30.3."""
    release = tuple(map(int, re.findall(r"\d+", service.version)[:3]))
    if "traefik" in service.config.get("ingress-controller", []) and release < (1, 30, 3):
        raise Exit("Invalid value traefik for --ingress-controller flag: must be one of ingress-nginx")


def _kubeconfig(cluster):
    return yaml.safe_dump(
        {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "default", "cluster": {"server": "https://127.0.0.1:6443"}}],
            "users": [{"name": "default", "user": {"client-key-data": cluster.admin_key}}],
            "contexts": [{"name": "default", "context": {"cluster": "default", "user": "default"}}],
            "current-context": "default",
        }
    )
