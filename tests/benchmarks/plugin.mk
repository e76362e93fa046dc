.PHONY: plugin-verdicts plugin-cost plugin-driver python-cost

plugin-verdicts: setup
	.venv/bin/python -m tests.benchmarks.plugin verdicts
	.venv/bin/python -m tests.benchmarks.plugin verdicts --half fresh

plugin-cost: setup
	.venv/bin/python -m tests.benchmarks.plugin cost

python-cost: setup
	.venv/bin/python -m tests.benchmarks.plugin python-cost

plugin-driver: setup
	.venv/bin/python -m tests.benchmarks.plugin driver
