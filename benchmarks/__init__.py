"""Benchmarks on the simulator. `docs/performance.md` has the method and the figures."""
