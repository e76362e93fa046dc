# make JDK=... BUILD=...    $(BUILD)/library.so, which ../build_jar.py puts into the jar
#
# It is loaded on other machines than this one, so it takes no flags from the environment, is built for the
# baseline CPU, and is linked to no C library: its few calls are served by whichever the JVM has.
VMSTREAM := ../vmstream
FLAGS := -std=gnu11 -O2 -Wall -Wextra -fPIC -fvisibility=hidden -ffunction-sections -fno-stack-protector \
  -U_FORTIFY_SOURCE -D_GNU_SOURCE -I$(VMSTREAM)/include -I$(VMSTREAM)/src \
  -I"$(JDK)/include" -I"$(JDK)/include/linux"
OBJECTS := workspace.pairs.o split.pairs.o leaf.pairs.o leaf.o choose.o portable.o
vpath %.c src $(VMSTREAM)/src/sort $(VMSTREAM)/src/kernels

ifneq ($(filter x86_64%,$(shell $(CC) -dumpmachine)),)
FLAGS += -march=x86-64
OBJECTS += avx2.o avx512.o
$(BUILD)/avx2.o: FLAGS += -mavx2
$(BUILD)/avx512.o: FLAGS += -mavx512f
endif

# An old loader knows only the old kinds of hash table and relocation.
$(BUILD)/library.so: $(addprefix $(BUILD)/,$(OBJECTS))
	$(CC) -shared -nostdlib -Wl,--gc-sections,--hash-style=both,-z,noexecstack,-z,now,-z,nopack-relative-relocs \
	  -o $@ $^ -lgcc

$(BUILD)/%.o: %.c
	$(CC) $(FLAGS) -c -o $@ $<

$(BUILD)/%.pairs.o: %.c
	$(CC) $(FLAGS) -DPAIRS -c -o $@ $<
