"""Runs a program on Pulumi's mocks and keeps what it declared. Nothing is contacted."""

import asyncio
import contextvars
from dataclasses import dataclass

import pulumi
import trustme
from pulumi.runtime.mocks import MockMonitor

from rancher_components import Provider
from tests.aws.account import Account, kind_of
from tests.support.hosts import key_pair

RANCHER_CA = trustme.CA().cert_pem.bytes().decode()
NODE_COMMAND = (
    " curl -fL https://localhost/system-agent-install.sh | sudo  sh -s - --server https://localhost"
    " --label 'cattle.io/os=linux' --token join-token"
)

# The outputs of resources that are not AWS's.
_OUTPUTS = {
    "KeyPair": {"public_key": "ssh-ed25519 AAAA", "private_key": key_pair()[0], "defaults_are_recorded": True},
    "Rke2Nodes": {"admin_kubeconfig": "clusters: [{cluster: {server: 'https://127.0.0.1:6443'}}]"},
    "GeneratedPassword": {"value": "a-generated-password"},
    "Setting": {"value": RANCHER_CA},
    "AdminToken": {"token": "token-1:secret"},
    "AdminKey": {"access_key": "public", "secret_key": "secret"},
    "App": {"version": "110.0.0+up11.0.0"},
    "Registration": {"node_command": NODE_COMMAND},
}


def on_rancher():
    return pulumi.ResourceOptions(provider=Provider("given", url="https://localhost", token="token-1:secret"))


@dataclass
class Declared:
    token: str
    id: str
    inputs: dict
    outputs: dict
    request: object = None

    def __getitem__(self, name):
        return self.inputs[name]


class Mocked(pulumi.runtime.Mocks):
    """`program` may return Outputs in a dict, whose values end up in `outputs`."""

    def __init__(self, program, **account):
        self.account = Account(**account)
        self.declared = {}
        self.outputs = {}
        self._by_urn = {}
        # A context and a loop of its own, so that a program that fails leaves nothing for the next test.
        contextvars.Context().run(self._run, program)

    def __getitem__(self, label):
        return self.declared[label]

    def all(self, kind):
        return {
            label.partition(":")[2]: each
            for label, each in sorted(self.declared.items())
            if label.startswith(f"{kind}:")
        }

    def needs(self, label):
        """Everything that is made before this resource and removed after it."""
        found, pending = set(), [label]
        while pending:
            if request := self.declared[pending.pop()].request:
                urns = [*request.dependencies, request.provider.rpartition("::")[0]]
                new = {self._by_urn[urn] for urn in urns if urn in self._by_urn} - found
                found |= new
                pending += new
        return found

    def admitted(self, group):
        """`{port: {source, ...}}` for a security group; the port is None for all traffic."""
        names = {each.id: name for name, each in self.all("SecurityGroup").items()}
        ports = {}
        for rule in self.all("SecurityGroupIngressRule").values():
            if names[rule["securityGroupId"]] == group:
                source = rule.inputs.get("cidrIpv4") or rule["referencedSecurityGroupId"]
                sources = ports.setdefault(rule.inputs.get("fromPort"), set())
                assert names.get(source, source) not in sources, "AWS refuses a duplicate rule"
                sources.add(names.get(source, source))
        return ports

    def new_resource(self, args):
        if args.typ.startswith("aws:"):
            id_, computed = self.account.create(args.typ, args.inputs)
        else:
            id_, computed = _id(args), _OUTPUTS.get(kind_of(args.typ), {})
        label = _label(args.typ, args.name)
        assert label not in self.declared, f"{label} is declared twice"
        self.declared[label] = Declared(args.typ, id_, args.inputs, computed)
        return id_, {**args.inputs, **computed}

    def call(self, args):
        return self.account.call(args.token, args.args)

    def record(self, request, urn):
        label = self._by_urn[urn] = _label(request.type, request.name)
        if label in self.declared:
            self.declared[label].request = request

    def _run(self, program):
        with asyncio.Runner() as runner:
            asyncio.set_event_loop(runner.get_loop())
            pulumi.runtime.set_mocks(self, preview=False, monitor=_Monitor(self))
            pulumi.runtime.test(lambda: pulumi.Output.from_input(program() or {}).apply(self.outputs.update))()


class _Monitor(MockMonitor):
    """Mocks are not shown options or dependencies; the monitor is."""

    def RegisterResource(self, request):
        response = super().RegisterResource(request)
        self.mocks.record(request, response.urn)
        return response


def _label(token, name):
    """As `Instance:r-server-1`, with a prefix where two packages have a kind of one name."""
    package = "nodes." if token.endswith("/nodes:KeyPair") else ""
    return f"{package}{kind_of(token)}:{name}"


def _id(args):
    ids = {"Cluster": "c-m-1", "BuiltInProject": f"c-m-1:p-{args.name}", "Project": "local:p-abcde", "Stack": "1st1"}
    return ids.get(kind_of(args.typ), args.name)
