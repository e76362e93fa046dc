# make          the library, the benchmarks' loops and, given a C++ compiler, the ifstream peer
# make check    the C tests; add SANITIZE=address,undefined or SANITIZE=thread, and a BUILD of its own
BUILD ?= build
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2
FLAGS := -std=gnu11 -D_GNU_SOURCE -Iinclude -fPIC -fvisibility=hidden -pthread -Wall -Wextra -MMD $(CFLAGS)
ifdef SANITIZE
FLAGS += -fsanitize=$(SANITIZE) -fno-sanitize-recover=all
endif

TYPED := $(addprefix src/sort/,sort distribute halve split leaf)
SOURCES := $(filter-out src/kernels/avx%,$(wildcard src/*.c src/*/*.c))

# Only these two files are built for more than the baseline CPU, and they are chosen at run time.
ifneq ($(filter x86_64%,$(shell $(CC) -dumpmachine)),)
SOURCES += src/kernels/avx2.c src/kernels/avx512.c
$(BUILD)/src/kernels/avx2.o: FLAGS += -mavx2
ifdef EMULATE_AVX512
FLAGS += -DEMULATE_AVX512 -Wno-psabi
else
$(BUILD)/src/kernels/avx512.o: FLAGS += -mavx512f
endif
endif

OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(TYPED:%=$(BUILD)/%.pairs.o)

.PHONY: all
all: $(BUILD)/libvmstream.so

$(BUILD)/libvmstream.so: $(OBJECTS)
	$(CC) $(FLAGS) $(LDFLAGS) -shared -Wl,-soname,libvmstream.so -o $@ $^

$(BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(FLAGS) -c -o $@ $<

$(BUILD)/%.pairs.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(FLAGS) -DPAIRS -c -o $@ $<

-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d)
