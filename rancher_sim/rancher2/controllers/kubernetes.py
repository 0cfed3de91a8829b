"""What Kubernetes itself does to config maps, storage classes and CRDs."""

from __future__ import annotations

from rancher_sim.rancher2.controller import Controller
from rancher_sim.rancher2.kinds import Kind
from rancher_sim.rancher2.objects import dig, name_of
from rancher_sim.rancher2.validation import check_string_map
from rancher_sim.web import Json


class ConfigMaps(Controller):
    def admit(self, obj: Json, old: Json | None, user: str | None) -> None:
        for key in ("data", "binaryData"):
            check_string_map(self.kind, key, obj.get(key) or {})
            if not obj.get(key):
                obj.pop(key, None)
        if old and old.get("immutable"):
            for key in ("data", "binaryData", "immutable"):
                if obj.get(key) != old.get(key):
                    raise self.invalid(obj, f"{key}: Forbidden: field is immutable when `immutable` is set")


class StorageClasses(Controller):
    def admit(self, obj: Json, old: Json | None, user: str | None) -> None:
        if not obj.get("provisioner"):
            raise self.invalid(obj, "provisioner: Required value")
        check_string_map(self.kind, "parameters", obj.get("parameters") or {})
        for key in ("parameters", "mountOptions"):
            if not obj.get(key):
                obj.pop(key, None)
        obj["reclaimPolicy"] = obj.get("reclaimPolicy") or "Delete"
        obj["volumeBindingMode"] = obj.get("volumeBindingMode") or "Immediate"
        for key in ("provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"):
            if old and obj.get(key) != old.get(key):
                raise self.invalid(obj, f"{key}: Forbidden: updates to {key} are forbidden.")


class CustomResourceDefinitions(Controller):
    """A CRD's kind is served only once it has settled. Its schema is neither checked nor applied."""

    finalizer = "customresourcecleanup.apiextensions.k8s.io"

    def admit(self, obj: Json, old: Json | None, user: str | None) -> None:
        for path in ("group", "scope", "names.plural", "names.kind", "versions"):
            if not dig(obj, "spec", *path.split(".")):
                raise self.invalid(obj, f"spec.{path}: Required value")
        if name_of(obj) != _defined_kind(obj).resource:
            raise self.invalid(obj, 'metadata.name: Invalid value: must be spec.names.plural+"."+spec.group')
        names = obj["spec"]["names"]
        names.setdefault("singular", names["kind"].lower())
        names.setdefault("listKind", f"{names['kind']}List")
        obj["spec"].setdefault("conversion", {"strategy": "None"})

    def settle(self, obj: Json) -> None:
        self.store.kinds[name_of(obj)] = _defined_kind(obj)
        self.set_conditions(obj, "True", "NamesAccepted", "Established")
        obj["status"]["acceptedNames"] = obj["spec"]["names"]

    def finalize(self, obj: Json) -> bool:
        if kind := self.store.kinds.pop(name_of(obj), None):
            self.store.discard(kind, self.store.select(kind))
        return True


def _defined_kind(definition: Json) -> Kind:
    spec = definition["spec"]
    first, *others = (version.get("name", "") for version in spec["versions"])
    names, namespaced = spec["names"], spec["scope"] == "Namespaced"
    return Kind(spec["group"], first, names["kind"], names["plural"], namespaced, other_versions=tuple(others))
