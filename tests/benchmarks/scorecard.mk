.PHONY: scorecard corpus advised

# Scores the committed recordings. Needs no Java.
scorecard: setup
	$(BIN)/python -m tests.benchmarks.scorecard score

# Runs Hadoop's examples, streaming, Pig and Hive, and replaces their recordings. Over an hour on two cores.
corpus: setup jdks
	$(BIN)/python -m tests.benchmarks.corpus record
	$(BIN)/python -m tests.benchmarks.corpus pack

# Runs ten held-out jobs, and then again with hmtop's advice. It replaces no recording.
advised: setup jdks
	$(BIN)/python -m tests.benchmarks.corpus advise
