.PHONY: bench-sort

# The figures of docs/sort.md and docs/streams.md.
bench-sort: setup
	$(BIN)/hmtop bench sort --distribution all --peer numpy --peer vqsort --rounds 3
	$(BIN)/python -m tests.benchmarks.sort_passes
	$(BIN)/hmtop bench stream --rounds 5
