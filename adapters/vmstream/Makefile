# make          lib/libvmstream.so, and whatever streams.mk adds to `all`
# make check    the C tests; add SANITIZE=address,undefined or SANITIZE=thread, with a BUILD of its own
BUILD ?= build
LIB ?= lib
CFLAGS ?= -O2 -g
FLAGS := -std=gnu11 -D_GNU_SOURCE -Iinclude -fPIC -fvisibility=hidden -pthread -Wall -Wextra -MMD -MP $(CFLAGS)
ifdef SANITIZE
FLAGS += -fsanitize=$(SANITIZE) -fno-sanitize-recover=all
endif

SOURCES := $(filter-out src/kernels/avx%,$(wildcard src/*.c src/*/*.c))
# These are compiled twice: for keys, and for pairs.
TYPED := $(shell grep -l '"item.h"' src/sort/*.c)

# Only these two files are built for more than the baseline CPU, and they are chosen at run time.
ifneq ($(filter x86_64%,$(shell $(CC) -dumpmachine)),)
SOURCES += src/kernels/avx2.c src/kernels/avx512.c
$(BUILD)/src/kernels/avx2.o: FLAGS += -mavx2
$(BUILD)/src/kernels/avx512.o: FLAGS += -mavx512f
endif

OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(TYPED:%.c=$(BUILD)/%.pairs.o)
TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/test_*.c))

.PHONY: all tests check
.SECONDARY:

all: $(LIB)/libvmstream.so

tests: $(TESTS)

check: $(TESTS)
	set -e; for test in $^; do $$test; done

$(LIB)/libvmstream.so: $(OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(FLAGS) $(LDFLAGS) -shared -Wl,-soname,libvmstream.so -o $@ $^

$(BUILD)/tests/test_%: $(BUILD)/tests/test_%.o $(OBJECTS)
	$(CC) $(FLAGS) $(LDFLAGS) -o $@ $^ -lm

$(BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(FLAGS) -c -o $@ $<

$(BUILD)/%.pairs.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(FLAGS) -DPAIRS -c -o $@ $<

-include streams.mk
-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d)
