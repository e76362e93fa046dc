.PHONY: first-look

# 60 jobs on Spark and Hive, and their reruns: about two hours, and then from the cache.
first-look: setup jdks
	$(BIN)/python -m tests.benchmarks.firstlook record
	$(BIN)/python -m tests.benchmarks.firstlook ask >/dev/null
	$(BIN)/python -m tests.benchmarks.firstlook rerun
