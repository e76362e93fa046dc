"""How near the model comes to real Hadoop tasks. Run it with `python -m tests.benchmarks.accuracy`."""
