#include "input.h"

bool refill(struct hprof *dump, size_t length) {
    size_t have = dump->end - dump->next;
    memmove(dump->buffer, dump->next, have);
    dump->next = dump->buffer;
    dump->end = dump->buffer + have;
    while (have < length) {
        int64_t got = dump->read(dump->end, BUFFER_SIZE - have, dump->offset);
        if (got < 0) fail(dump, HPROF_STOPPED);
        if (!got) return false;
        have += got;
        dump->end += got;
        dump->offset += got;
    }
    return true;
}

void seek(struct hprof *dump, uint64_t offset) {
    dump->offset = offset;
    dump->next = dump->end = dump->buffer;
}

/* The last byte is read, to learn whether the file has it. */
void skip_far(struct hprof *dump, uint64_t length) {
    seek(dump, position(dump) + length - 1);
    take(dump, 1);
}

void read_header(struct hprof *dump) {
    static const char magic[] = "JAVA PROFILE 1.0.";
    enum { TEXT = sizeof magic + 1, HEADER = TEXT + 12 };
    seek(dump, 0);
    if (!refill(dump, HEADER) || memcmp(dump->next, magic, sizeof magic - 1)) fail(dump, HPROF_NOT_A_DUMP);
    dump->id_size = u4_at(dump->next + TEXT);
    if (dump->id_size != 4 && dump->id_size != 8) fail(dump, HPROF_NOT_A_DUMP);
    dump->summary.millis = u8_at(dump->next + TEXT + 4);
    dump->first_record = HEADER;
}

void read_root(struct hprof *dump, uint8_t tag, struct hprof_root *root) {
    enum { JNI_GLOBAL = 1, JNI_LOCAL, JAVA_FRAME, NATIVE_STACK, STICKY, BLOCK, MONITOR, THREAD, OTHER = 0xFF };
    if (!tag || (tag > THREAD && tag != OTHER)) stop_reading(dump, HPROF_DAMAGED);
    struct hprof_root found = {.id = read_id(dump), .kind = HPROF_GLOBAL};
    if (tag == JNI_GLOBAL) read_id(dump);
    if (tag == NATIVE_STACK || tag == BLOCK) read_u4(dump);
    if (tag == JNI_LOCAL || tag == JAVA_FRAME || tag == THREAD) {
        found.kind = tag == THREAD ? HPROF_THREAD : HPROF_LOCAL;
        found.thread = read_u4(dump);
        found.depth = read_u4(dump);
    }
    /* Every class is a root in any case, and what is locked is also in a frame. */
    if (root && tag != STICKY && tag != MONITOR) *root = found;
}

/* Up to JDK 13 the length is filled in afterwards, so a JVM that was killed leaves 0 there. */
static void read_heap(struct hprof *dump, const struct pass *pass, uint32_t length) {
    uint64_t end = position(dump) + length;
    if (!length && refill(dump, 1) && *dump->next != SEGMENT && *dump->next != HEAP_END) end = UINT64_MAX;
    while (position(dump) < end) {
        pass->item(dump, read_u1(dump));
        if (pass->record) dump->summary.length = position(dump);
    }
    if (position(dump) > end) stop_reading(dump, HPROF_DAMAGED);
}

static void read_to_end_of_heap(struct hprof *dump, const struct pass *pass) {
    for (uint8_t tag = 0; tag != HEAP && tag != HEAP_END;) {
        const uint8_t *header = take(dump, 9);
        uint32_t length = u4_at(header + 5);
        uint64_t end = position(dump) + length;
        tag = *header;
        if (!tag || tag > HEAP_END) stop_reading(dump, HPROF_DAMAGED);
        if (tag == HEAP || tag == SEGMENT) {
            read_heap(dump, pass, length);
            continue;
        }
        if (pass->record) pass->record(dump, tag, length);
        if (position(dump) > end) stop_reading(dump, HPROF_DAMAGED);
        skip(dump, end - position(dump));
        if (pass->record) dump->summary.length = end;
    }
}

enum hprof_ending read_records(struct hprof *dump, const struct pass *pass) {
    seek(dump, dump->first_record);
    switch (setjmp(dump->ended)) {
    case HPROF_CUT: return HPROF_CUT;
    case HPROF_DAMAGED: return HPROF_DAMAGED;
    }
    read_to_end_of_heap(dump, pass);
    return HPROF_WHOLE;
}
