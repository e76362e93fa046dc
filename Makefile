PYTHON ?= python3
# Add kerberos for its tests, which need libkrb5-dev and a KDC.
EXTRAS ?= dev
BIN := .venv/bin
# One more than the cores, since tests also wait for terminals and children.
WORKERS ?= $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1)

JDKS := $(addprefix $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/hmtop/jdk/,8 11 21 25)

# Many tests start hmtop, and each would compile it anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo quick test lint docs setup jdks screenshots clean

demo: setup
	$(BIN)/hmtop demo

# The tests that start no JVM and download nothing. tests/tiers.py keeps them so.
quick: setup
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --quiet --numprocesses $(WORKERS) --maxprocesses 8 --dist worksteal \
	  --hypothesis-profile quick -m 'not jvm and not slow'
	@echo '`make test` also runs the tests that are marked jvm or slow.'

test: setup
	$(BIN)/pytest

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Runs each command that the docs show, and writes its output into the page.
docs: setup
	$(BIN)/python -m tests.docs

screenshots: setup
	$(BIN)/python -m tests.screenshots

# Optional: the other JDKs that some tests and the scorecard run on.
jdks: $(addsuffix /bin/java,$(JDKS))

%/bin/java:
	micromamba create --quiet --yes --prefix $* --channel conda-forge openjdk=$(notdir $*)

include $(wildcard tests/benchmarks/*.mk)

setup: .venv/installed

# Installing compiles the native library.
.venv/installed: pyproject.toml $(shell find $(wildcard adapters/vmstream adapters/hprof) -name '*.[ch]' -o -name '*.cpp' -o -name '*.mk' -o -name Makefile)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[$(EXTRAS)]'
	$(BIN)/python -m compileall -q hmtop
	touch $@

clean:
	rm -rf .venv dist adapters/*/build adapters/*/lib
