.PHONY: holders-score holders-speed holders-fuzz

holders-score: setup
	$(BIN)/python -m tests.benchmarks.holders.score

holders-speed: setup
	$(BIN)/python -m tests.benchmarks.holders.speed

holders-fuzz:
	$(MAKE) -C adapters/hprof fuzz BUILD=build/address SANITIZE=address,undefined CFLAGS="-O1 -g1 -Werror"
