.PHONY: bench-sort bench-sorter

# The sort's figures in docs/figures.md.
bench-sort: setup
	$(BIN)/hmtop bench sort --distribution all --peer numpy --peer vqsort --rounds 3
	$(BIN)/python -m tests.benchmarks.sort_passes
	$(BIN)/hmtop bench sort --argsort --size 256m --rounds 3
	$(BIN)/hmtop bench stream --rounds 5

bench-sorter: setup jdks
	$(BIN)/python -m tests.benchmarks.sorter places
	$(BIN)/python -m tests.benchmarks.sorter spills
	$(BIN)/python -m tests.benchmarks.sorter jobs
