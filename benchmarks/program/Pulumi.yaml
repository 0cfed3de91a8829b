name: benchmark
runtime: python
description: The benchmarks' workload.
