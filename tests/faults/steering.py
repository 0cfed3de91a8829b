"""The faults that sweeps inject, and the census that shows a duplicate or a leak."""

from collections import Counter

from rancher_sim.rancher2 import kinds

_KINDS = [
    f"{kind.plural}.{kind.group}".rstrip(".")
    for kind in (*kinds.KUBERNETES_KINDS, *kinds.CATALOG_KINDS, *kinds.LOCAL_ONLY_KINDS)
    if kind is not kinds.OPERATION  # Rancher's own record of Helm runs, which it purges.
]
_CATTLE_TYPES = ["project", "stack", "password", "storageDriver", "volume", "secret", "certificate"]
_CATTLE_TYPES += ["registry", "registryCredential", "registrationToken"]


def refuse_connections(sim, **when):
    return sim.faults.inject(lambda request, proceed: sim.outage(0.01), **when)


FAULTS = {
    "refused": refuse_connections,
    "502": lambda sim, **when: sim.faults.bad_gateway(**when),
    "429": lambda sim, **when: sim.faults.throttle(retry_after=0, **when),
    "webhook": lambda sim, **when: sim.faults.webhook_down(**when),
    "reply lost": lambda sim, **when: sim.faults.lose_reply(**when),
}


def census(sim):
    """How many objects of each kind there are. Helm's revisions are secrets, so a doubled upgrade shows too."""
    sim.clock.advance(0)
    if sim.generation == 1:
        keys = sim.cattle.rows("apiKey", state="active")  # One that could only deactivate itself is revoked too.
        return +Counter({type_: len(sim.cattle.rows(type_)) for type_ in _CATTLE_TYPES} | {"apiKey": len(keys)})
    return +Counter({kind: len(sim.rancher.objects(kind)) for kind in _KINDS})
