"""Resources that live only in Pulumi's state."""

from ..schema.formats import SECONDS
from ..schema.trees import Json
from ..sdk.fields import Int, arg
from ..sdk.resource import Resource
from .kind import Kind


class StateOnly(Resource):
    timeout: Int = arg(SECONDS, "Unused.", default=300, diff=False)


class StateOnlyKind(Kind):
    """Its outputs are generated once. Each needs a `wire` path that is its own name."""

    marked = False

    def generate(self) -> Json:
        raise NotImplementedError

    def find(self) -> list[Json]:
        return []

    def create(self) -> Json:
        self.op.mark = self.op.mark.as_adopted()  # There is nothing outside the state to delete.
        return {"id": "generated", **self.generate()}

    def get(self, id_: str) -> Json:
        return {**self.stored, "id": id_}

    def update(self, live: Json, changed: set[str]) -> Json:
        return live
