"""`/k8s/clusters/<id>`: the tunnel to a cluster, and the ways in which it fails."""

from __future__ import annotations

import re
from functools import partial

from rancher_sim.rancher2 import kinds, kubernetes
from rancher_sim.rancher2.call import Call
from rancher_sim.rancher2.errors import ApiError, not_found
from rancher_sim.rancher2.steve import Steve
from rancher_sim.web import Deferred, Response

_RANCHER_GROUP = re.compile(r"apis/[^/]+\.cattle\.io(/|$)")


def handle(call: Call, cluster_id: str, path: str = "") -> Response | Deferred:
    """Where a real server would first wait for 14 seconds or more, this fails at once."""
    world, store = call.world, call.world.store_of(cluster_id)
    if cluster_id != "local" and not call.caller.is_member_of(cluster_id):
        return Response(401)
    api, _, rest = path.partition("/")
    if api == "v1":
        if store is None:
            return Response.text(
                f"lost connection to cluster: failed to find Session for client stv-cluster-{cluster_id}", 500
            )
        return Steve(call, store).handle(rest)
    if store is None:
        if not world.local.find(kinds.CLUSTER, cluster_id):
            return not_found(kinds.CLUSTER.resource, cluster_id).as_proxy()
        if cluster_id not in world.clusters:
            return ApiError(503, "ClusterUnavailable", "cluster not provisioned").as_proxy()
        return Response.text("error trying to reach service: cluster agent disconnected", 500)
    api_server = world.clusters[cluster_id].api_server
    if api_server is None or _RANCHER_GROUP.match(path):
        return kubernetes.handle(call, store, path)
    if not call.caller.is_admin:
        return ApiError(403, "Forbidden", "the simulator forwards only an admin's requests").as_kubernetes()
    return partial(api_server.forward, call.request, f"/{path}")
