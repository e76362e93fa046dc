"""The Sort tab: the native benchmarks, as they run."""
