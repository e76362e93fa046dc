# What `hmtop bench` loads beside the library. The streams' tests use its checksum too.
BENCH := $(patsubst %.c,$(BUILD)/%.o,$(wildcard bench/*.c))
$(BENCH): FLAGS += -O3

all: $(LIB)/libvmbench.so

$(LIB)/libvmbench.so: $(BENCH)
	@mkdir -p $(@D)
	$(CC) $(FLAGS) $(LDFLAGS) -shared -o $@ $^ -lm

STREAMS := $(filter $(BUILD)/src/stream/% %/pages.o %/pool.o,$(OBJECTS))
$(filter $(BUILD)/tests/test_stream%,$(TESTS)): %: %.o $(STREAMS) $(BUILD)/bench/passes.o
	$(CC) $(FLAGS) $(LDFLAGS) -o $@ $^

ifeq ($(shell $(CXX) -x c++ -E -include fstream /dev/null >/dev/null 2>&1 && echo yes),yes)
all: $(LIB)/libvmbench_fstream.so

$(LIB)/libvmbench_fstream.so: bench/fstream.cpp bench/bench.h $(BUILD)/bench/passes.o
	@mkdir -p $(@D)
	$(CXX) -O2 -fPIC -Wall -Wextra $(CXXFLAGS) $(LDFLAGS) -shared -o $@ $(filter-out %.h,$^)
endif

ifeq ($(shell $(CXX) -x c++ -E -include hwy/contrib/sort/vqsort.h /dev/null >/dev/null 2>&1 && echo yes),yes)
all: $(LIB)/libvmbench_vqsort.so

# A version of Highway that this does not compile with costs the peer, and not the sort.
$(LIB)/libvmbench_vqsort.so: bench/vqsort.cpp bench/bench.h
	@mkdir -p $(@D)
	-$(CXX) -O2 -fPIC -Wall -Wextra $(CXXFLAGS) $(LDFLAGS) -shared -o $@ $< -lhwy_contrib -lhwy
endif
