"""The one program of the contract suite: every chosen row, at one stage of its life."""

import importlib

import pulumi

from tests.contract.given import Given
from tests.contract.row import all_rows

_MODULES = {"rancher": "rancher_components", "cattle": "rancher_components.cattle"}


def read(p):
    provider = importlib.import_module(_MODULES[p.family]).Provider("contract", **p.connection)
    for row in all_rows():
        if row.name in p.found:
            row.resource.get(row.name, **p.found[row.name], opts=pulumi.ResourceOptions(provider=provider))


def declare(p):
    provider = importlib.import_module(_MODULES[p.family]).Provider("contract", **p.connection)
    given = Given(provider, p.adopt, **p.repositories)
    for row in all_rows():
        if row.name in p.rows and (row.adoptable or not p.adopt):
            edit = row.edit if p.stage in ("edited", "replaced") else None
            replacement = row.replacement if p.stage == "replaced" else None
            adopt = {"adopt": True} if p.adopt else {}
            # No edit replaces a cluster or an environment unless it is asked to.
            asked = list(row.replacement or ()) if row.resource.irreplaceable else None
            opts = given.opts.merge(pulumi.ResourceOptions(replace_on_changes=asked))
            row.resource(row.name, **row.args(given) | (edit or {}) | (replacement or {}) | adopt, opts=opts)
