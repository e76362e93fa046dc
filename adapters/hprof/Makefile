# make          lib/libhprof.so
# make check    the C tests; add SANITIZE=address,undefined, with a BUILD of its own
# make fuzz     ROUNDS mutations of a small dump, or of the file SEED_DUMP
BUILD ?= build
LIB ?= lib
CFLAGS ?= -O2 -g
ROUNDS ?= 1000000
FLAGS := -std=gnu11 -D_GNU_SOURCE -Iinclude -fPIC -fvisibility=hidden -Wall -Wextra -MMD -MP $(CFLAGS)
ifdef SANITIZE
FLAGS += -fsanitize=$(SANITIZE) -fno-sanitize-recover=all
endif
ifneq ($(filter x86_64%,$(shell $(CC) -dumpmachine)),)
FLAGS += -mpopcnt
endif

OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard src/*.c))

.PHONY: all check fuzz
.SECONDARY:

all: $(LIB)/libhprof.so

check: $(BUILD)/tests/test_retained
	$<

fuzz: $(BUILD)/tests/fuzz
	$< $(ROUNDS) $(SEED_DUMP)

$(LIB)/libhprof.so: $(OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(FLAGS) $(LDFLAGS) -shared -o $@ $^

$(BUILD)/tests/%: $(BUILD)/tests/%.o $(OBJECTS)
	$(CC) $(FLAGS) $(LDFLAGS) -o $@ $^

$(BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(FLAGS) -c -o $@ $<

-include $(wildcard $(BUILD)/*/*.d)
