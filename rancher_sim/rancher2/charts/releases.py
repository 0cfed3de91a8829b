"""Helm's record of a release, one Secret a revision, and the App that mirrors the newest."""

from __future__ import annotations

import base64
import gzip
import json

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.objects import annotate, annotations_of, encode, label, labels_of, new_object
from rancher_sim.rancher2.store import Store
from rancher_sim.web import Json

RELEASE_SECRET_TYPE = "helm.sh/release.v1"
REPO_LABEL = "catalog.cattle.io/cluster-repo-name"


def decode_release(secret: Json) -> Json:
    """Helm gzips and base64-encodes the JSON, and Kubernetes encodes that once more."""
    release: Json = json.loads(gzip.decompress(base64.b64decode(base64.b64decode(secret["data"]["release"]))))
    return release


class History:
    """The revisions of one release."""

    def __init__(self, store: Store, namespace: str, name: str) -> None:
        self.store, self.namespace, self.name = store, namespace, name

    def revisions(self) -> list[Json]:
        """Oldest first."""
        return [decode_release(secret) for secret in self._secrets()]

    def record(self, release: Json, status: str, description: str) -> None:
        release["info"].update(status=status, description=description)
        labels = {"owner": "helm", "name": self.name, "status": status, "version": str(release["version"])}
        packed = encode(base64.b64encode(gzip.compress(json.dumps(release).encode())).decode())
        name = f"sh.helm.release.v1.{self.name}.v{release['version']}"
        secret = new_object(name, self.namespace, labels=labels, type=RELEASE_SECRET_TYPE, data={"release": packed})
        self._put(kinds.SECRET, secret)

    def prune(self, keep: int) -> None:
        secrets = self._secrets()
        self.store.discard(kinds.SECRET, secrets[: max(len(secrets) - keep, 0)])

    def mirror(self, repo_name: str | None = None) -> None:
        """Bring the App into line with the newest revision."""
        if not (revisions := self.revisions()):
            self.store.discard(kinds.APP, [self.store.find(kinds.APP, self.name, self.namespace)])
            return
        release, world = revisions[-1], self.store.world
        status = release["info"]["status"]
        spec: Json = {key: release[key] for key in ("name", "namespace", "version")}
        spec["helmVersion"] = 4 if world.since(2, 15) else 3
        spec["chart"] = {"metadata": release["chart"]["metadata"]}
        spec["info"] = {"status": status, "description": release["info"]["description"]}
        spec["info"] |= {f"{which}Deployed": release["info"][f"{which}_deployed"] for which in ("first", "last")}
        spec["resources"] = [
            {"apiVersion": "apps/v1", "kind": "Deployment", "name": self.name, "namespace": self.namespace}
        ]
        if not (world.since(2, 9, 4) or (2, 8, 10) <= world.release < (2, 9)):
            spec["values"], spec["chart"]["values"] = release.get("config"), release["chart"]["values"]
        flags = {"error": status == "failed", "transitioning": status.startswith("pending") or status == "uninstalling"}
        summary = {"state": status, **{flag: True for flag, is_set in flags.items() if is_set}}
        app = new_object(self.name, self.namespace, spec=spec, status={"summary": summary})
        record = self._secrets()[-1]["metadata"]
        owner = {"apiVersion": "v1", "kind": "Secret", "name": record["name"], "uid": record["uid"]}
        app["metadata"]["ownerReferences"] = [owner | {"controller": True, "blockOwnerDeletion": False}]
        annotate(app, {"objectset.rio.cattle.io/id": "helm-app", "objectset.rio.cattle.io/owner-name": record["name"]})
        if repo_name and world.since(2, 15):
            label(app, {REPO_LABEL: repo_name})
        self._put(kinds.APP, app)
        if stored := self.store.find(kinds.APP, self.name, self.namespace):
            with self.store.editing(kinds.APP, stored) as draft:
                draft["status"]["observedGeneration"] = draft["metadata"]["generation"]

    def _secrets(self) -> list[Json]:
        found = [
            secret
            for secret in self.store.select(kinds.SECRET, self.namespace)
            if secret["type"] == RELEASE_SECRET_TYPE and labels_of(secret).get("name") == self.name
        ]
        return sorted(found, key=lambda secret: int(labels_of(secret)["version"]))

    def _put(self, kind: kinds.Kind, obj: Json) -> None:
        if not self.store.find(kind, obj["metadata"]["name"], self.namespace):
            self.store.ensure(kind, obj)
            return
        with self.store.editing(kind, obj) as draft:
            label(draft, labels_of(obj))
            annotate(draft, annotations_of(obj))
            draft["metadata"] |= {key: value for key, value in obj["metadata"].items() if key == "ownerReferences"}
            draft.update({key: value for key, value in obj.items() if key != "metadata"})
