"""What all kinds of resource share. Each kind overrides the parts in which it differs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from rancher_sim.cattle.api import listing
from rancher_sim.cattle.api.fields import Field, Operation, accept
from rancher_sim.cattle.errors import ApiError, invalid
from rancher_sim.cattle.identity import Caller
from rancher_sim.cattle.store import Row
from rancher_sim.cattle.world import World
from rancher_sim.web import Json, Request, Response

INFRASTRUCTURE_ROLES = ("owner", "member", "project")
WORKLOAD_ROLES = (*INFRASTRUCTURE_ROLES, "restricted")
NAMED = {"name": Field(), "description": Field()}
COLUMNS = ("id", "uuid", "kind", "name", "description", "state", "accountId", "created", "removed")


def body_of(request: Request) -> Json:
    try:
        return request.json()
    except ValueError as error:
        raise ApiError(400) from error


@dataclass(frozen=True)
class Call:
    request: Request
    caller: Caller
    root: str
    """The URL that links start from, with the environment's prefix if the request had one."""

    @property
    def role(self) -> str:
        return self.caller.role

    @property
    def account_id(self) -> str:
        return self.caller.scope.id

    def accept(self, fields: Mapping[str, Field], operation: Operation = "c") -> Json:
        return accept(fields, body_of(self.request), operation, self.role)


class Kind:
    type: ClassVar[str]
    plural: ClassVar[str]
    base_type: ClassVar[str | None] = None
    fields: ClassVar[Mapping[str, Field]] = NAMED
    columns: ClassVar[tuple[str, ...]] = COLUMNS
    """Only these filter; the other fields live in a JSON column."""
    readers: ClassVar[tuple[str, ...] | None] = None
    writers: ClassVar[tuple[str, ...]] = INFRASTRUCTURE_ROLES
    write_methods: ClassVar[tuple[str, ...]] = ("POST", "PUT", "DELETE")
    actions: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "activate": ("inactive",),
        "deactivate": ("active", "activating", "registering"),
        "remove": ("inactive", "registering"),
    }
    """The states that each action may start from."""
    links: ClassVar[Mapping[str, tuple[str, str]]] = {}
    """For each link to a collection: the type of its rows, and the field by which they point back."""

    def __init__(self, world: World) -> None:
        self.world, self.store = world, world.store

    def methods(self, call: Call) -> tuple[str, ...]:
        return ("GET", *self.write_methods) if call.role in self.writers else ("GET",)

    def can_see(self, call: Call, row: Row) -> bool:
        return call.role == "admin" or row["accountId"] == call.account_id

    def find(self, call: Call, id: str) -> Row:
        row = self.store.get(self.type, id)
        if row is None or not self.can_see(call, row):
            raise ApiError(404)
        return row

    def collection(self, call: Call, rows: list[Row] | None = None) -> Json:
        if rows is None:
            rows = self.store.all(self.type) if "_removed" in call.request.query else self.store.live(self.type)
            rows = [row for row in rows if self.can_see(call, row)]
        page, pagination = listing.page_of(call.request, listing.filtered(call.request, rows, self.columns))
        return listing.collection(call.request, self.type, [self.show(call, row) for row in page], pagination)

    def create(self, call: Call, values: Json) -> Row:
        return self.store.register(self.type, call.account_id, values)

    def update(self, call: Call, row: Row, values: Json) -> None:
        row.fields.update(values)

    def delete(self, call: Call, row: Row) -> None:
        if row.state not in self.actions["remove"]:
            raise ApiError(405)
        self.remove(row)

    def remove(self, row: Row) -> None:
        self.store.remove(row)

    def available_actions(self, call: Call, row: Row) -> list[str]:
        return [name for name, states in self.actions.items() if row.state in states and call.role in self.writers]

    def act(self, call: Call, row: Row, action: str) -> Response | None:
        """Start the action's process. An action that is no process returns its own answer."""
        if action == "remove":
            self.delete(call, row)
        elif action == "activate":
            self.store.move(row, "activating", "active")
        else:
            self.store.move(row, "deactivating", "inactive")
        return None

    def show(self, call: Call, row: Row, *, just_created: bool = False) -> Json:
        url = f"{call.root}/{self.plural}/{row.id}"
        hidden = {name: None for name, field in self.fields.items() if "o" in field.access and not just_created}
        return {
            **self.snapshot(row),
            **hidden,
            "links": {"self": url, **{name: f"{url}/{name.lower()}" for name in self.links}},
            "actions": {name: f"{url}/?action={name}" for name in self.available_actions(call, row)},
        }

    def snapshot(self, row: Row) -> Json:
        """The row with whatever is computed on reading it."""
        types = {"type": self.type, "baseType": self.base_type or self.type}
        return {**dict.fromkeys(self.fields), **row.fields, **types}

    def schema(self, call: Call) -> Json:
        methods = self.methods(call)
        fields = {name: field.describe(call.role) for name, field in self.fields.items()}
        return {
            "id": self.type,
            "type": "schema",
            "pluralName": self.plural,
            "links": {"self": f"{call.root}/schemas/{self.type}", "collection": f"{call.root}/{self.plural}"},
            "collectionMethods": [method for method in methods if method in ("GET", "POST")],
            "resourceMethods": [method for method in methods if method != "POST"],
            "resourceFields": fields,
        }

    def refuse_twin(self, field: str, value: str | None, *, itself: Row | None = None, **among: object) -> None:
        """422 if a live row has this value, compared case-blind. A row being removed is still live."""
        for row in self.store.live(self.type, **among):
            if value and row is not itself and (row[field] or "").lower() == value.lower():
                raise invalid("NotUnique", field)

    def referenced(self, call: Call, type: str, field: str, id: str) -> Row:
        row = self.store.get(type, id)
        if row is None or not (row["accountId"] == call.account_id or row["isPublic"] or call.role == "admin"):
            raise invalid("InvalidReference", field)
        return row


class ReadOnlyKind(Kind):
    writers = ()
