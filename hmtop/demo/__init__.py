"""A real one-node YARN cluster and small jobs, for `hmtop demo`, the tests and the benchmarks."""
