"""The faults that sweeps inject, and the census that shows a duplicate, a leak or a wrong value."""

import base64
import contextlib
import difflib
import json
import re

from rancher_sim.cattle.store import ID_LETTERS
from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.charts.releases import RELEASE_SECRET_TYPE, decode_release

# The format is stored data, so it is written out here and not imported.
MARK = re.compile(
    r"pulumi:(?P<label>[\w./-]*):[0-9a-f]{12}:[0-9a-f]{8}(?P<adopted>:adopted)?(?:\+[0-9a-f]+)?(?![\w:+])"
)
_OWNER = "rancher-components/owner"

_KINDS = [
    kind.resource
    for kind in (*kinds.KUBERNETES_KINDS, *kinds.CATALOG_KINDS, *kinds.LOCAL_ONLY_KINDS, *kinds.OPTIONAL_KINDS)
    if kind is not kinds.OPERATION  # Rancher's own record of Helm runs, which it purges.
]

# These count or time the requests, which a retry adds to.
_BOOKKEEPING = {"resourceVersion", "generation", "observedGeneration", "managedFields", "lastUsedAt"}

_RANDOM = "[bcdfghjklmnpqrstvwxz2456789]"
_RANDOM_SUFFIX = re.compile(rf"(?<=-)(?:{_RANDOM}{{8}}|{_RANDOM}{{5}})\b")
_CATTLE_ID = re.compile(r"\b1[a-z]{1,2}[0-9]+\b")
_OF_ONE_RUN = {
    MARK: r"pulumi:\g<label>:<owner>:<claim>\g<adopted>",
    re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"): "<uid>",
    re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:.]+Z"): "<time>",
    re.compile(rf"\b{_RANDOM}{{54}}\b"): "<token>",
    re.compile(rf"\bclient-{_RANDOM}{{10}}\b"): "<client id>",
    re.compile(r'("(?:[^"]*client-secret-[0-9]+|createdAt|lastFiveCharacters)": ")\w+'): r"\1<of a client's secret>",
    re.compile(r"(?<=--ca-checksum )[0-9a-f]{64}"): "<checksum>",
    re.compile(r"on-demand-first-[0-9]+(?:-\w{6})?"): "<snapshot>",
    re.compile(r'((?:/snapshot|-rotation)": ")[0-9a-f]{16}'): r"\1<digest>",
    re.compile(r'(?<="bootstrapPassword": ")[^"]+'): "<password>",
}


def refuse_connections(sim, **when):
    return sim.faults.inject(lambda request, proceed: sim.outage(0.01), **when)


FAULTS = {
    "refused": refuse_connections,
    "502": lambda sim, **when: sim.faults.bad_gateway(**when),
    "429": lambda sim, **when: sim.faults.throttle(retry_after=0, **when),
    "webhook": lambda sim, **when: sim.faults.webhook_down(**when),
    "reply lost": lambda sim, **when: sim.faults.lose_reply(**when),
}


class Census(dict):
    """Objects by kind. As in a `Counter`, a kind with none is no key, yet can be looked up and deleted."""

    def __missing__(self, kind):
        return []

    def __delitem__(self, kind):
        self.pop(kind, None)


def census(sim):
    """The server's objects, without what differs between two runs that did the same."""
    found = contents(sim)
    for key in found["apiKey"]:
        key.update(publicValue="<access key>", secretValue="<secret key>")
    for app in found["apps.catalog.cattle.io"]:
        _keep_the_mark_that_counts(app)
    text = json.dumps(found).replace(sim.url.partition("//")[2], "<address>")
    if sim.ca_certs:
        text = text.replace(json.dumps(sim.ca_certs.strip())[1:-1], "<CA>")
    for pattern, replacement in _OF_ONE_RUN.items():
        text = pattern.sub(replacement, text)
    # An id gives way to its object's name, so that a reference to the wrong object still shows.
    pattern, names = (_CATTLE_ID, _cattle_names(found)) if sim.generation == 1 else (_RANDOM_SUFFIX, _names(found))
    text = pattern.sub(lambda id_: json.dumps(f"<{names.get(id_[0]) or 'id'}>")[1:-1], text)
    return Census({kind: sorted(objects, key=_canonical) for kind, objects in json.loads(text).items()})


def contents(sim):
    """The server's objects with their real ids. Secrets are decoded, Helm's revisions among them."""
    with sim.clock.current():
        found = _cattle_objects(sim.cattle) if sim.generation == 1 else _rancher_objects(sim.rancher)
    return Census({kind: _without_bookkeeping(objects) for kind, objects in found.items() if objects})


def difference(expected, found):
    """A unified diff, since pytest cuts its own short long before the value that differs."""
    sides = (json.dumps(each, indent=1, sort_keys=True).splitlines() for each in (expected, found))
    return "\n".join(difflib.unified_diff(*sides, "expected", "found", n=8, lineterm=""))


def _keep_the_mark_that_counts(app):
    """An install marks the chart. A run that resumes it marks the App instead, so as not to run Helm again."""
    in_the_chart = app["spec"]["chart"]["metadata"].get("annotations", {}).pop(_OWNER, None)
    app["metadata"].setdefault("annotations", {}).setdefault(_OWNER, in_the_chart)


def _rancher_objects(rancher):
    found = {kind: [] for kind in _KINDS}
    for cluster in sorted(each["metadata"]["name"] for each in rancher.objects(kinds.CLUSTER.resource)):
        place = {} if cluster == "local" else {"cluster": cluster}
        for kind in _KINDS:
            with contextlib.suppress(LookupError):  # The cluster never connected, or does not serve the kind.
                found[kind] += [each | place for each in rancher.objects(kind, cluster)]
    for secret in found[kinds.SECRET.resource]:
        if secret["type"] == RELEASE_SECRET_TYPE:
            secret["data"] = {"release": decode_release(secret)}
        else:
            secret["data"] = {key: _decoded(value) for key, value in (secret.get("data") or {}).items()}
    for user in found[kinds.USER.resource]:
        with contextlib.suppress(LookupError):  # An external user has no password.
            user["password"] = rancher.password(user["username"])
    return found


def _decoded(value):
    return base64.b64decode(value).decode(errors="backslashreplace")


def _cattle_objects(cattle):
    found = {type_: cattle.rows(type_) for type_ in ID_LETTERS}
    found["apiKey"] = cattle.rows("apiKey", state="active")  # One that could only deactivate itself is revoked too.
    settings, catalogs = cattle._world.settings, cattle._world.catalogs  # Listing them over HTTP would need a key.
    found["setting"] = [settings.describe(name) for name in settings.names()]
    found["catalog"] = [{key: each for key, each in vars(one).items() if key != "templates"} for one in catalogs.all]
    return found


def _without_bookkeeping(objects):
    def kept(node):
        return {key: value for key, value in node.items() if key not in _BOOKKEEPING}

    return json.loads(json.dumps(objects), object_hook=kept)


def _names(found):
    """By the random end of an object's name, what people call it."""
    return {
        suffix[0]: each.get("username") or each.get("displayName") or each.get("spec", {}).get("displayName")
        for objects in found.values()
        for each in objects
        if (suffix := _RANDOM_SUFFIX.fullmatch(name := each["metadata"]["name"], name.rfind("-") + 1))
        and each["kind"] != kinds.NAMESPACE.name  # Rancher names some after a project or a cluster.
    }


def _cattle_names(found):
    return {row["id"]: row["name"] for rows in found.values() for row in rows if "uuid" in row}


def _canonical(obj):
    return json.dumps(obj, sort_keys=True)
