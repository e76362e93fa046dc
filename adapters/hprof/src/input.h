/* Big-endian values from the file. Where it ends or makes no sense, reading leaves through `dump->ended`. */
#ifndef INPUT_H
#define INPUT_H

#include <endian.h>

#include "dump.h"

enum tag { UTF8 = 1, LOAD_CLASS, FRAME = 4, TRACE, HEAP = 0x0C, SEGMENT = 0x1C, HEAP_END = 0x2C };
enum heap_tag { CLASS_DUMP = 0x20, INSTANCE_DUMP, ELEMENTS_DUMP, PRIMITIVES_DUMP };

/* One reading of the file. `item` is given all that is inside the heap. The first reading has a `record` for what is
 * outside, and measures the file. */
struct pass {
    void (*record)(struct hprof *dump, uint8_t tag, uint32_t length);
    void (*item)(struct hprof *dump, uint8_t tag);
};

enum hprof_ending read_records(struct hprof *dump, const struct pass *pass);
void read_header(struct hprof *dump);
/* False if the file has fewer bytes left. */
bool refill(struct hprof *dump, size_t length);
void seek(struct hprof *dump, uint64_t offset);
void skip_far(struct hprof *dump, uint64_t length);
/* Reads a root, or with `root` null passes over it. */
void read_root(struct hprof *dump, uint8_t tag, struct hprof_root *root);
/* Returns its address. */
uint64_t read_class(struct hprof *dump, bool keep);

static inline _Noreturn void stop_reading(struct hprof *dump, enum hprof_ending why) { longjmp(dump->ended, why); }

static inline uint64_t position(const struct hprof *dump) { return dump->offset - (dump->end - dump->next); }

/* Valid until the next read. */
static inline const uint8_t *take(struct hprof *dump, size_t length) {
    if ((size_t)(dump->end - dump->next) < length && !refill(dump, length)) stop_reading(dump, HPROF_CUT);
    dump->next += length;
    return dump->next - length;
}

static inline void skip(struct hprof *dump, uint64_t length) {
    if (length <= (size_t)(dump->end - dump->next)) dump->next += length;
    else skip_far(dump, length);
}

static inline uint32_t u4_at(const uint8_t *bytes) {
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return be32toh(value);
}

static inline uint64_t u8_at(const uint8_t *bytes) {
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return be64toh(value);
}

static inline uint64_t id_at(const struct hprof *dump, const uint8_t *bytes) {
    return dump->id_size == 8 ? u8_at(bytes) : u4_at(bytes);
}

static inline uint8_t read_u1(struct hprof *dump) { return *take(dump, 1); }

static inline uint32_t read_u2(struct hprof *dump) {
    const uint8_t *bytes = take(dump, 2);
    return bytes[0] << 8 | bytes[1];
}

static inline uint32_t read_u4(struct hprof *dump) { return u4_at(take(dump, 4)); }

static inline uint64_t read_id(struct hprof *dump) { return id_at(dump, take(dump, dump->id_size)); }

/* What stands before the values of an instance or an array. */
struct item {
    uint64_t id, class_id, bytes;
    uint32_t length, basic;
};

static inline struct item read_item(struct hprof *dump, uint8_t tag) {
    uint32_t id = dump->id_size;
    const uint8_t *at = take(dump, id + 8 + (tag == PRIMITIVES_DUMP ? 1 : id));
    struct item item = {.id = id_at(dump, at)};
    at += id + 4;
    if (tag == INSTANCE_DUMP) {
        item.class_id = id_at(dump, at);
        item.bytes = u4_at(at + id);
        if (item.bytes > BUFFER_SIZE) stop_reading(dump, HPROF_DAMAGED);
    } else if (tag == ELEMENTS_DUMP) {
        item.length = u4_at(at);
        item.class_id = id_at(dump, at + 4);
        item.bytes = (uint64_t)item.length * id;
    } else {
        item.length = u4_at(at);
        item.basic = at[4];
        if (!width_of(item.basic, 0)) stop_reading(dump, HPROF_DAMAGED);
        item.bytes = (uint64_t)item.length * width_of(item.basic, 0);
    }
    return item;
}

#endif
