/* The first reading: names, classes, stacks, roots, and which addresses have an object. */
#include "addresses.h"

enum { MAX_SYMBOL = 65535 };
/* ClassLoader has more references than this, and most objects have fewer. */
enum { FEWEST_IN_LOADER = 8 };

uint32_t type_for(struct hprof *dump, uint64_t id) {
    uint32_t type = table_get(&dump->type_by_id, id);
    if (type) return type;
    if (dump->types.count >> TYPE_BITS) fail(dump, HPROF_TOO_LARGE);
    APPEND(dump, dump->layouts)->id = id;
    APPEND(dump, dump->types);
    table_put(dump, &dump->type_by_id, id, dump->types.count - 1);
    return dump->types.count - 1;
}

static void read_symbol(struct hprof *dump, uint32_t length) {
    if (length < dump->id_size || length - dump->id_size > MAX_SYMBOL) return;
    uint64_t id = read_id(dump);
    length -= dump->id_size;
    size_t start = dump->text.count;
    dump->text.at = reserve(dump, dump->text.at, &dump->text.room, start + length + 1, 1);
    memcpy(dump->text.at + start, take(dump, length), length);
    dump->text.at[start + length] = 0;
    dump->text.count += length + 1;
    table_put(dump, &dump->symbols, id, start + 1);
}

static void read_class_name(struct hprof *dump) {
    uint32_t serial = read_u4(dump), type = type_for(dump, read_id(dump));
    read_u4(dump);
    dump->types.at[type].name = read_id(dump);
    table_put(dump, &dump->type_by_serial, serial, type);
}

static void read_frame(struct hprof *dump) {
    uint64_t id = read_id(dump);
    struct hprof_frame frame = {.method = read_id(dump)};
    read_id(dump);
    frame.source = read_id(dump);
    frame.type = table_get(&dump->type_by_serial, read_u4(dump));
    frame.line = read_u4(dump);
    *APPEND(dump, dump->known_frames) = frame;
    table_put(dump, &dump->frame_by_id, id, dump->known_frames.count);
}

static void read_trace(struct hprof *dump, uint32_t length) {
    read_u4(dump);
    uint32_t thread = read_u4(dump), count = read_u4(dump);
    if (count > length / dump->id_size) stop_reading(dump, HPROF_DAMAGED);
    for (uint32_t depth = 0; depth < count; depth++) {
        uint32_t known = table_get(&dump->frame_by_id, read_id(dump));
        if (!known) continue;
        struct hprof_frame *frame = APPEND(dump, dump->frames);
        *frame = dump->known_frames.at[known - 1];
        frame->thread = thread;
        frame->depth = depth;
    }
}

static void scan_record(struct hprof *dump, uint8_t tag, uint32_t length) {
    if (tag == UTF8) read_symbol(dump, length);
    if (tag == LOAD_CLASS) read_class_name(dump);
    if (tag == FRAME) read_frame(dump);
    if (tag == TRACE) read_trace(dump, length);
}

static uint16_t read_basic(struct hprof *dump) {
    uint8_t basic = read_u1(dump);
    if (!width_of(basic, dump->id_size)) stop_reading(dump, HPROF_DAMAGED);
    return basic;
}

static uint64_t read_value(struct hprof *dump, uint16_t basic) {
    uint64_t value = 0;
    for (uint32_t left = width_of(basic, dump->id_size); left; left--) value = value << 8 | read_u1(dump);
    return value;
}

/* With no owner they are passed over. */
static uint32_t read_fields(struct hprof *dump, uint32_t owner, bool is_static) {
    uint32_t count = read_u2(dump);
    for (uint32_t left = count; left; left--) {
        struct hprof_field field = {.name = read_id(dump), .owner = owner, .is_static = is_static};
        field.basic = read_basic(dump);
        if (is_static) field.value = read_value(dump, field.basic);
        if (dump->fields.count >= HPROF_THREAD_LOCAL) fail(dump, HPROF_TOO_LARGE);
        if (owner) *APPEND(dump, dump->fields) = field;
    }
    return count;
}

uint64_t read_class(struct hprof *dump, bool keep) {
    struct layout layout = {.id = read_id(dump), .is_dumped = true};
    uint32_t type = keep ? type_for(dump, layout.id) : 0;
    read_u4(dump);
    layout.super = read_id(dump);
    layout.loader = read_id(dump);
    read_id(dump);
    layout.domain = read_id(dump);
    skip(dump, 2 * dump->id_size + 4);
    for (uint32_t constants = read_u2(dump); constants; constants--) {
        read_u2(dump);
        read_value(dump, read_basic(dump));
    }
    layout.first_static = dump->fields.count;
    layout.statics = read_fields(dump, type, true);
    layout.first_field = dump->fields.count;
    layout.fields = read_fields(dump, type, false);
    if (!keep) return layout.id;
    note_address(dump, layout.id);
    dump->layouts.at[type] = layout;
    if (layout.loader && !table_get(&dump->type_by_loader, layout.loader))
        table_put(dump, &dump->type_by_loader, layout.loader, UNKNOWN_TYPE);
    return layout.id;
}

/* HotSpot writes the classes before the objects, so a loader is known for one when it comes. */
static void note_if_loader(struct hprof *dump, const struct item *item) {
    if (table_get(&dump->type_by_loader, item->id) != UNKNOWN_TYPE) return;
    uint32_t type = table_get(&dump->type_by_id, item->class_id);
    if (!type) return;
    table_put(dump, &dump->type_by_loader, item->id, type);
    dump->layouts.at[type].loaders++;
}

static void scan_item(struct hprof *dump, uint8_t tag) {
    if (tag >= INSTANCE_DUMP && tag <= PRIMITIVES_DUMP) {
        struct item item = read_item(dump, tag);
        skip(dump, item.bytes);
        note_address(dump, item.id);
        if (tag == INSTANCE_DUMP && item.bytes >= FEWEST_IN_LOADER * dump->id_size) note_if_loader(dump, &item);
    } else if (tag == CLASS_DUMP) {
        read_class(dump, true);
    } else {
        struct hprof_root root = {0};
        read_root(dump, tag, &root);
        if (root.id) *APPEND(dump, dump->roots) = root;
    }
}

void scan_file(struct hprof *dump) {
    for (int type = 0; type < FIRST_CLASS; type++) {
        APPEND(dump, dump->types);
        APPEND(dump, dump->layouts);
    }
    APPEND(dump, dump->fields);
    read_header(dump);
    dump->summary.ending = read_records(dump, &(struct pass){scan_record, scan_item});
    dump->summary.objects = dump->objects;
    list_strays(dump);
}
