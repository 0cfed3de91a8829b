"""Takes all the rows of one generation through their whole life in one stack, and records what happened."""

from tests.support.admin import eventually
from tests.support.pulumi_cli import Stack

PROGRAM = "from tests.contract.program import declare; declare(p)"
READER = "from tests.contract.program import read; read(p)"


class Journey:
    """`runs[stage]` is the CLI's run, `state[stage]` the resources after it, and `live[stage]` the server's objects."""

    def __init__(self, directory, rows, target):
        self._rows = rows
        self._admin = target.admin()
        self.runs, self.state, self.live = {}, {}, {}
        access_key, _, secret_key = target.token.partition(":")
        params = {
            "family": rows[0].family,
            "rows": [row.name for row in rows],
            "connection": target.connection | {"access_key": access_key, "secret_key": secret_key},
            "repositories": {"charts": target.charts, "git": target.git},
        }
        self._stack = Stack(directory / "owner", PROGRAM, stage="made", adopt=False, **params)
        try:
            self._travel(directory, params)
        except AssertionError:
            self._stack.run("destroy", "--yes", "--skip-preview", check=False)  # A real server is used again.
            raise

    def _travel(self, directory, params):
        stack, rows, admin = self._stack, self._rows, self._admin
        self._record("create", stack.up())
        self._record("refresh", stack.refresh())
        self._record("no-op", stack.preview())

        stack.set(stage="edited")
        self._record("update", stack.up())

        for row in rows:
            if row.drift:
                row.drift(admin, self.path(row, "update"))
                eventually(lambda row=row: not row.edited(self._look(row, "update")))
        self._record("drift", stack.refresh())
        self._record("mend", stack.up())

        for row in rows:
            row.remove(admin, self.path(row, "mend"))
        eventually(lambda: not any(self._look(row, "mend") for row in rows), seconds=300)
        self._record("remake", stack.up("--refresh"))

        stack.set(stage="replaced")
        self._record("replace", stack.up())
        self.live["replaced"] = self._look_at_all("remake")

        found = {row.name: self._whereabouts(row) for row in rows if row.readable}
        reader = Stack(directory / "reader", READER, name="reader", found=found, **params)
        reader.up()
        self.state["get"] = reader.resources()
        reader.destroy()
        self.live["get"] = self._look_at_all("replace")

        heir = Stack(directory / "heir", PROGRAM, name="heir", stage="replaced", adopt=True, **params)
        self.runs["adopt"], self.state["adopt"] = heir.up(), heir.resources()
        heir.destroy()
        self.live["release"] = self._look_at_all("replace")

        self.runs["destroy"], self.state["destroy"] = stack.destroy(), stack.resources()
        self.live["destroy"] = self._look_at_all("replace")

    def path(self, row, stage):
        resource = self.state[stage][row.label]
        return row.url({**resource["outputs"], "id": resource["id"]})

    def _whereabouts(self, row):
        resource = self.state["replace"][row.label]
        return {"id": resource["id"], **{name: resource["outputs"].get(name) for name in row.resource.beside_id}}

    def _record(self, stage, run):
        self.runs[stage], self.state[stage] = run, self._stack.resources()
        self.live[stage] = self._look_at_all(stage)

    def _look_at_all(self, stage):
        return {row.name: self._look(row, stage) for row in self._rows}

    def _look(self, row, stage):
        live = self._admin.get(self.path(row, stage))
        return live if live and row.exists(live) else None
