"""Rancher 1.6 (Cattle).

It follows the source of v1.6.30, and starts open and still booting. Unknown fields and filters are ignored, removed
rows answer by id for 48 hours, and everything under an environment that is not active is 403. Each environment gets one
host. Storage drivers, services and containers are read-only.

A storage driver exists only for a system stack, and its plugin starts only if exactly one driver has its name. These
steps bring about the four ways in which deleting and redeploying NFS fails:

- The name is still held (422 `NotUnique`): `hold_removal("nfs")`, delete, create.
- The delete is refused (409 `DRIVER_IN_USE`): `mount_volume`, `unmount_volume`, delete the stack.
- Two drivers share a name and the new plugin exits: `slow_driver_removal(60)`, delete, create.
- An orphaned volume never mounts: create a volume, delete the stack, create it again, `mount_volume`.

Beyond what docs/internals/simulator.md lists, these are not simulated:

- Sorting, `409 Conflict` races, `422 InvalidState`, and a secrets back end that is down.
- The stacks of the Kubernetes, Mesos, Swarm and Windows templates; `upgrade.manager`; the effect of `accessMode`.
- What deleting an environment does to volume data: its rows go, and nothing is added to `erased`.
- Differences between 1.6 releases. `version` changes the reported version, and so which revisions fit. Before v1.6.26
  an environment lacks some system stacks, because the catalog holds only their last revisions.
"""

from rancher_sim.cattle.cattle import Cattle
from rancher_sim.cattle.world import ErasedData

__all__ = ["Cattle", "ErasedData"]
