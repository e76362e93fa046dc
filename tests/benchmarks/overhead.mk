.PHONY: overhead

# What real JVMs take beside their heaps, against the model. It needs 9 GiB free.
overhead: setup jdks
	$(BIN)/python -m tests.benchmarks.overhead
