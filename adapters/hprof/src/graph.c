/* The second reading: a record for each object, with its references as numbers. dump.h has the format. */
#include "addresses.h"

/* The room was counted in the first reading, and the file may have changed since. */
static inline uint32_t *begin_record(struct hprof *dump, uint64_t most) {
    if (dump->word_count + most > UINT32_MAX) fail(dump, HPROF_TOO_LARGE);
    if (dump->word_count + most > dump->word_room) stop_reading(dump, HPROF_DAMAGED);
    return dump->words + dump->word_count;
}

static inline void end_record(struct hprof *dump, uint64_t id, uint32_t words) {
    uint32_t object = object_at(dump, id);
    if (object) dump->record_at[object] = dump->word_count;
    dump->word_count += words;
}

static inline uint32_t type_of_item(const struct hprof *dump, const struct item *item) {
    uint32_t type = table_get(&dump->type_by_id, item->class_id);
    return type ? type : UNKNOWN_TYPE;
}

static inline void add_instance(struct hprof *dump, const struct item *item) {
    const uint8_t *values = take(dump, item->bytes);
    uint32_t type = type_of_item(dump, item), count = dump->layouts.at[type].slots - dump->layouts.at[type].is_held;
    const struct slot *slots = count ? &dump->slots.at[dump->layouts.at[type].first_slot] : NULL;
    if (count && slots[count - 1].offset + dump->id_size > item->bytes) type = UNKNOWN_TYPE, count = 0;
    bool holds_class = dump->layouts.at[type].is_held;
    uint32_t *record = begin_record(dump, 1 + count + holds_class);
    record[0] = type | INSTANCE << TYPE_BITS;
    for (uint32_t at = 0; at < count; at++)
        record[1 + at] = object_at(dump, id_at(dump, values + slots[at].offset)) | slots[at].ignored;
    if (holds_class) record[++count] = object_at(dump, item->class_id);
    end_record(dump, item->id, 1 + count);
}

static void add_elements(struct hprof *dump, const struct item *item) {
    uint32_t *record = begin_record(dump, 3ull + item->length), count = 0;
    for (uint32_t left = item->length; left; left--) {
        uint32_t element = object_at(dump, read_id(dump));
        if (element) record[3 + count++] = element;
    }
    record[0] = type_of_item(dump, item) | ELEMENTS << TYPE_BITS;
    record[1] = item->length;
    record[2] = count;
    end_record(dump, item->id, 3 + count);
}

static inline void add_primitives(struct hprof *dump, const struct item *item) {
    uint64_t offset = position(dump);
    skip(dump, item->bytes);
    uint32_t *record = begin_record(dump, 3);
    record[0] = item->basic | PRIMITIVES << TYPE_BITS | (uint32_t)(offset >> 32) << 24;
    record[1] = item->length;
    record[2] = offset;
    end_record(dump, item->id, 3);
}

static void add_item(struct hprof *dump, uint8_t tag) {
    if (tag >= INSTANCE_DUMP && tag <= PRIMITIVES_DUMP) {
        struct item item = read_item(dump, tag);
        if (tag == INSTANCE_DUMP) add_instance(dump, &item);
        else if (tag == ELEMENTS_DUMP) add_elements(dump, &item);
        else add_primitives(dump, &item);
    } else if (tag == CLASS_DUMP) {
        read_class(dump, false);
    } else {
        read_root(dump, tag, NULL);
    }
}

static void add_mirror(struct hprof *dump, uint32_t type) {
    const struct layout *layout = &dump->layouts.at[type];
    uint32_t *record = dump->words + dump->word_count;
    record[0] = MIRROR_TYPE | MIRROR << TYPE_BITS;
    record[1] = type;
    record[2] = layout->statics + 2;
    for (uint32_t at = 0; at < layout->statics; at++) {
        const struct hprof_field *field = &dump->fields.at[layout->first_static + at];
        record[3 + at] = field->basic == OBJECT ? object_at(dump, field->value) : 0;
    }
    record[3 + layout->statics] = object_at(dump, layout->loader);
    record[4 + layout->statics] = object_at(dump, layout->domain);
    end_record(dump, layout->id, 5 + layout->statics);
    uint32_t mirror = object_at(dump, layout->id);
    if (mirror && layout->is_held) *APPEND(dump, dump->held_classes) = mirror;
    else if (mirror) *APPEND(dump, dump->starts) = (struct start){mirror, 0};
}

void build_graph(struct hprof *dump) {
    dump->record_at = allocate_words(dump, dump->objects + 1);
    dump->words = allocate_words(dump, ++dump->word_room);
    /* An object that the second reading does not find has this empty record. */
    dump->words[dump->word_count++] = UNKNOWN_TYPE;
    for (uint32_t type = FIRST_CLASS; type < dump->types.count; type++)
        if (dump->layouts.at[type].is_dumped) add_mirror(dump, type);
    struct hprof_summary first = dump->summary;
    enum hprof_ending ending = read_records(dump, &(struct pass){NULL, add_item});
    if (first.ending) dump->summary = first;
    else dump->summary.ending = ending;
    for (size_t at = 0; at < dump->roots.count; at++) dump->roots.at[at].object = object_at(dump, dump->roots.at[at].id);
    RELEASE(dump->addresses.at);
}
