"""Rancher 2: one object store for each cluster, controllers that act on it late, and three APIs over it.

The APIs are Norman (`/v3`), Steve (`/v1`) and plain Kubernetes. They follow Rancher's source at v2.15.0, and recorded
exchanges where the two differ. The simulator's `version` changes these things, from the release named:

- 2.8.10, 2.9.4: an App no longer shows its values.
- 2.9: the setting `agent-tls-mode`; generic OIDC; users are writable through Steve; cluster proxy configs.
- 2.10.5, 2.11.1: a project has a `backingNamespace` of `<cluster>-<project>`.
- 2.11: the setting `telemetry-opt` is gone.
- 2.12: a project secret is copied only once it is labelled as such; `ext/` tokens; the feature `oidc-provider`.
- 2.13: `/v1-public/login`, with a shorter answer; plain Kubernetes shows `{token}` in registration commands; the
  cluster driver `googlekubernetesengine` is gone.
- 2.14: the feature `v3-public`; Steve accepts merge patches.
- 2.15: `/v3`, `/api` and `/apis` redirect; registration tokens rotate; identical bindings collide; a binding whose role
  has gone cannot be removed; Apps are labelled with their repository.

Beyond what docs/internals/simulator.md lists, these are not simulated:

- A driver's binary. Its name is read from its address, and its machine configs and credentials take any fields.
- Nodes under `/v3`, where the list is empty.
- Steve's `filter=` and `pagesize=`, login cookies, and the `ext.cattle.io` API beyond making a token.
- The wait of 14 seconds or more before a dead tunnel fails. It fails at once.
"""

from rancher_sim.rancher2.rancher import Rancher

__all__ = ["Rancher"]
