PEERS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/hmtop/peers

.PHONY: holders-score holders-speed holders-fuzz

holders-score: setup
	$(BIN)/python -m tests.benchmarks.holders.score

holders-speed: setup $(PEERS)/bin/hprof-analyzer
	$(BIN)/python -m tests.benchmarks.holders.speed --peer

holders-fuzz:
	$(MAKE) -C adapters/hprof fuzz BUILD=build/address SANITIZE=address,undefined CFLAGS="-O1 -g1 -Werror"

$(PEERS)/bin/hprof-analyzer:
	cargo install --locked --root $(PEERS) hprof-analyzer@0.2.0
