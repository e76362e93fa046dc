.PHONY: explain-cures explain-speed master-heap

explain-cures: setup
	.venv/bin/python -m tests.benchmarks.explain.cures

explain-speed: setup
	.venv/bin/python -m tests.benchmarks.explain.speed

master-heap: setup
	.venv/bin/python -m tests.benchmarks.explain.master
