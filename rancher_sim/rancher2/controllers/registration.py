"""Registration tokens, and the commands by which a cluster or a node joins."""

from __future__ import annotations

import hashlib
import json

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.controller import Controller
from rancher_sim.rancher2.controllers.clusters import DEFAULT_TOKEN, ensure_default_token
from rancher_sim.rancher2.objects import decode, dig, encode, name_of, namespace_of, new_object, random_suffix, section
from rancher_sim.rancher2.world import World
from rancher_sim.web import Json

_PLACEHOLDER = "{token}"
_GRACE_SECONDS = 180 * 60


class RegistrationTokens(Controller):
    """From 2.13 the value is kept in a Secret, and the stored commands hold a placeholder."""

    def settle(self, obj: Json) -> None:
        if "token" not in section(obj, "status"):
            self.rotate(obj)
        self._write_commands(obj)

    def rotate(self, obj: Json) -> None:
        status, value, clock = section(obj, "status"), random_suffix(54), self.world.clock
        if self.world.since(2, 13):
            self.store.discard(kinds.SECRET, [_secret_of(self.world, obj)])
            secret = new_object(f"crt-token-{name_of(obj)}", namespace_of(obj), stringData={"token": value})
            self.store.ensure(kinds.SECRET, secret)
            status["tokenSecretName"] = name_of(secret)
        if self.world.feature("crt-token-ttl-rotation"):
            if "token" in status:
                status["gracePeriodExpiresAt"] = clock.timestamp(clock.now() + _GRACE_SECONDS)
            lifetime = max(int(self.world.setting("crt-default-ttl-minutes")), 1) * 60
            expiry = status["expiresAt"] = clock.timestamp(clock.now() + lifetime)

            def rotate_if_due(draft: Json) -> None:
                if draft["status"]["expiresAt"] == expiry:
                    self.rotate(draft)

            clock.again_after(lifetime, lambda: self.store.apply(self.kind, obj, rotate_if_due))
        status["token"] = "" if self.world.since(2, 13) else value
        self._write_commands(obj)

    def finalize(self, obj: Json) -> bool:
        self.store.discard(kinds.SECRET, [_secret_of(self.world, obj)])
        if name_of(obj) == DEFAULT_TOKEN:
            self.world.clock.after(self.world.settle_time, lambda: ensure_default_token(self.store, namespace_of(obj)))
        return True

    def _write_commands(self, obj: Json) -> None:
        server, token = self.world.setting("server-url"), obj["status"]["token"] or _PLACEHOLDER
        manifest = f"{server}/v3/import/{token}_{namespace_of(obj)}.yaml"
        authority = self.world.setting("cacerts")
        checksum = f" --ca-checksum {hashlib.sha256(authority.encode()).hexdigest()}" if authority else ""
        variables = dig(self.store.find(kinds.CLUSTER, namespace_of(obj)), "spec", "agentEnvVars") or []
        environment = " ".join(f'{each.get("name")}="{each.get("value", "")}"' for each in variables)
        install = (
            f"-fL {server}/system-agent-install.sh | sudo {environment} sh -s - "
            f"--server {server} --label 'cattle.io/os=linux' --token {token}{checksum}"
        )
        windows = f"-fL {server}/wins-agent-install.ps1 -o install.ps1; ./install.ps1 -Server {server} -Token {token}"
        commands = {
            "manifestUrl": manifest,
            "command": f"kubectl apply -f {manifest}",
            "insecureCommand": f"curl --insecure -sfL {manifest} | kubectl apply -f -",
            "nodeCommand": f"{environment} curl {install}",
            "insecureNodeCommand": f"{environment} curl --insecure {install}",
            "windowsNodeCommand": f"curl.exe {windows}",
            "insecureWindowsNodeCommand": f"curl.exe --insecure {windows}",
        }
        obj["status"].update(commands if server else dict.fromkeys(commands, ""))


def revealed_status(world: World, registration: Json) -> Json:
    """The status as Norman and Steve show it, with the token's value filled in."""
    status: Json = registration.get("status") or {}
    if (secret := _secret_of(world, registration)) is None:
        return status
    value = decode(secret["data"]["token"])
    return {key: text.replace(_PLACEHOLDER, value) for key, text in status.items()} | {"token": value}


def agent_manifest(world: World, cluster_id: str, token: str) -> str:
    """The namespace, the credentials and the Deployment of Rancher's own manifest, which has more."""
    server, cluster = world.setting("server-url"), world.local.get(kinds.CLUSTER, cluster_id)
    secret = f"cattle-credentials-{hashlib.sha256(token.encode()).hexdigest()[:10]}"
    variables = [{"name": "CATTLE_SERVER", "value": server}, *(cluster["spec"].get("agentEnvVars") or [])]
    container = {"name": "cluster-register", "image": f"rancher/rancher-agent:{world.version}", "env": variables}
    pod = {"containers": [container], "volumes": [{"name": "cattle-credentials", "secret": {"secretName": secret}}]}
    labels = {"app": "cattle-cluster-agent"}
    spec = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}}
    data = {"url": encode(server), "token": encode(token), "namespace": ""}
    objects = [
        new_object("cattle-system", apiVersion="v1", kind="Namespace"),
        new_object(secret, "cattle-system", apiVersion="v1", kind="Secret", type="Opaque", data=data),
        new_object("cattle-cluster-agent", "cattle-system", apiVersion="apps/v1", kind="Deployment", spec=spec),
    ]
    return "".join(f"\n---\n{json.dumps(each, indent=2)}\n" for each in objects)


def _secret_of(world: World, registration: Json) -> Json | None:
    return world.local.find(kinds.SECRET, f"crt-token-{name_of(registration)}", namespace_of(registration))
