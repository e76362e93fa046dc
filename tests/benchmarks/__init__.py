"""What produces the documented figures. Run each as `python -m tests.benchmarks.NAME`."""
