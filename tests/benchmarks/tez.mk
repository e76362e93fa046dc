.PHONY: tez-scorecard

# Records what is not yet in the cache, which takes about half an hour of one core.
tez-scorecard: setup jdks
	$(BIN)/python -m tests.benchmarks.tez record
	$(BIN)/python -m tests.benchmarks.tez pack
	$(BIN)/python -m tests.benchmarks.tez grants
	$(BIN)/python -m tests.benchmarks.scorecard score --engine tez
