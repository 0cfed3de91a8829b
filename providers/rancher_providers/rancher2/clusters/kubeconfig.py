"""Kubeconfigs. We mint the token and write the file: the token of Rancher's own action could carry no owner mark."""

import base64

import yaml

from ...client.http import path
from ...schema.formats import FLAG, SECONDS
from ...schema.trees import Json
from ...sdk.fields import Bool, Int, Out, Str, arg, out
from ..access.token import Renewing, TokenKind
from ..api.formats import CLUSTER_ID
from ..api.kube import ClusterApi, existing_cluster
from ..api.provider import OnRancher


class KubeconfigFile(OnRancher, Renewing, token="rancher:Kubeconfig"):
    """A kubeconfig for one cluster, through Rancher, as the provider's user. Destroy revokes its one token."""

    cluster_id: Str = arg(
        CLUSTER_ID, "The cluster. Except for `local`, the token is valid for no other.", replaces=True
    )
    wait: Bool = arg(FLAG, "Wait until the cluster answers, so that what uses it can start.", default=True, diff=False)
    timeout: Int = arg(SECONDS, "Seconds to wait for the cluster.", default=1800, diff=False)
    kubeconfig: Out[str] = out("The file's text.", secret=True)


class _Kubeconfig(TokenKind, resource=KubeconfigFile):
    def scope(self) -> str | None:
        """Rancher redirects `kubectl` from the path of `local` to one where a scoped token is refused."""
        return None if self.declared["cluster_id"] == "local" else super().scope()

    def prove(self) -> None:
        if self.declared["wait"]:
            ClusterApi(self.api, self.declared["cluster_id"]).request("GET", "/version")
        else:
            existing_cluster(self.api, self.declared["cluster_id"])

    def observe(self, live: Json) -> Json:
        """A refresh writes the text anew around the same token, in case the provider has a new address or CA."""
        return super().observe(live) | {"kubeconfig": self._text(live.get("token") or self.stored["token"])}

    def _text(self, token: str) -> str:
        settings, name = self.api.session.settings, self.declared["cluster_id"]
        cluster: Json = {"server": settings.url + path("k8s", "clusters", name)}
        if settings.insecure:
            cluster["insecure-skip-tls-verify"] = True
        elif settings.ca_certs:
            cluster["certificate-authority-data"] = base64.b64encode(settings.ca_certs.encode()).decode()
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": name, "cluster": cluster}],
            "users": [{"name": name, "user": {"token": token}}],
            "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
            "current-context": name,
        }
        return yaml.safe_dump(config, sort_keys=False)
