"""Resources that live only in Pulumi's state."""

from .fields import Int, arg
from .formats import SECONDS
from .kind import Kind
from .resource import Resource
from .trees import Json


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
        return {**self.had, "id": id_}

    def update(self, live: Json, changed: set[str]) -> Json:
        return live
