.PHONY: spark-corpus spark-advice spark-event-log

spark-corpus: setup
	.venv/bin/python -m tests.benchmarks.spark record
	.venv/bin/python -m tests.benchmarks.spark peaks

spark-advice: setup
	.venv/bin/python -m tests.benchmarks.spark advice

spark-event-log: setup
	.venv/bin/python -m tests.benchmarks.spark event-log
