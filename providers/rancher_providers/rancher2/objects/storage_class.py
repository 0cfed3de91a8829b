"""Storage classes."""

from ...errors import InputError
from ...lifecycle.edits import Edit
from ...schema.fields import RESOURCE_NAME
from ...schema.formats import FLAG, TEXT_MAP, TEXTS, Choice, Text
from ...schema.trees import Json, dig, patched
from ...sdk.fields import Bool, Str, StrList, StrMap, arg
from ..api.formats import CLUSTER_ID, DNS_NAME
from ..api.kube import KubeKind, KubeObject

_IS_DEFAULT = "storageclass.kubernetes.io/is-default-class"


class StorageClass(KubeObject, token="rancher:StorageClass"):
    """A storage class. Replacing it leaves the volumes that were made from it alone."""

    cluster_id: Str = arg(CLUSTER_ID, "The cluster.", replaces=True)
    name: Str = arg(DNS_NAME, "What claims give as `storageClassName`.", default=RESOURCE_NAME, replaces=True)
    provisioner: Str = arg(
        Text(r"\S+", "a driver's name"), "Such as `efs.csi.aws.com`.", wire="provisioner", delete_first=True
    )
    parameters: StrMap = arg(TEXT_MAP, "For the provisioner.", default=None, wire="parameters", delete_first=True)
    reclaim_policy: Str = arg(
        Choice("Delete", "Retain"),
        "What becomes of a volume when its claim goes.",
        default="Delete",
        wire="reclaimPolicy",
        delete_first=True,
    )
    volume_binding_mode: Str = arg(
        Choice("Immediate", "WaitForFirstConsumer"),
        "When a claim gets its volume.",
        default="Immediate",
        wire="volumeBindingMode",
        delete_first=True,
    )
    mount_options: StrList = arg(TEXTS, "Such as `tls`.", default=None, wire="mountOptions")
    allow_volume_expansion: Bool = arg(FLAG, "Let claims grow.", default=None, wire="allowVolumeExpansion")
    default: Bool = arg(FLAG, "Serve the claims that name no class.", default=None)

    @classmethod
    def validate(cls, args: Json) -> None:
        if isinstance(args.get("annotations"), dict) and _IS_DEFAULT in args["annotations"]:
            raise InputError(f"`annotations` must not hold {_IS_DEFAULT}; pass `default=` instead.")


class _StorageClass(KubeKind, resource=StorageClass):
    api_version, kind, plural = "storage.k8s.io/v1", "StorageClass", "storageclasses"

    def body(self) -> Json:
        body: Json = patched(super().body(), {"metadata": {"annotations": self._default_annotation()}})
        return body

    def update(self, live: Json, edit: Edit) -> Json:
        patch = edit.patch()
        if "default" in edit.names:
            patch.setdefault("metadata", {}).setdefault("annotations", {}).update(self._default_annotation())
        return self.merge(live, patch)

    def observe(self, live: Json) -> Json:
        return super().observe(live) | {"default": dig(live, "metadata", "annotations", _IS_DEFAULT) == "true"}

    def _default_annotation(self) -> Json:
        return {_IS_DEFAULT: "true" if self.declared.get("default") else None}
