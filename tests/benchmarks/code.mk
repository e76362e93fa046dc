.PHONY: spark-code

# 16 faulty PySpark jobs, their twins and their cures: half an hour on two cores, and then from the cache.
spark-code: setup
	$(BIN)/python -m tests.benchmarks.code
