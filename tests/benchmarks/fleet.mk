.PHONY: fleet-reruns fleet-scale fleet-on-spark

fleet-reruns: setup
	$(BIN)/python -m tests.benchmarks.fleet reruns

fleet-scale: setup
	$(BIN)/python -m tests.benchmarks.fleet scale

fleet-on-spark: setup
	$(BIN)/python -m tests.benchmarks.fleet on-spark
