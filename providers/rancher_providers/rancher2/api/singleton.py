"""What always exists under `/v3`, and so outlives the resource that set it."""

from ...lifecycle.marks import ANNOTATION
from ...lifecycle.singletons import SingletonKind
from ...schema.trees import Json, patched
from .norman import NormanKind, mark_patch


class NormanSingletonKind(SingletonKind, NormanKind):
    def read(self) -> Json | None:
        return self.api.get(self.url(self.declared["name"]))

    def marked_body(self) -> Json:
        body: Json = patched(self.body(), mark_patch(self.op.mark))
        return body

    def metadata_removal(self) -> Json:
        """The patch that takes off the mark, and the labels and annotations that the resource put on."""
        labels = dict.fromkeys(self.ours.get("labels", {}))
        annotations = dict.fromkeys([*self.ours.get("annotations", {}), ANNOTATION])
        return {"annotations": annotations, **({"labels": labels} if labels else {})}

    def pending(self, live: Json) -> str | None:
        return None
