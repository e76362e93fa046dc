/* The second reading: a record for each object, with its references as numbers. records.h has the format. */
#include "addresses.h"
#include "records.h"

enum { OBJECTS_A_LANDMARK = 1024 };

/* At most 57. */
INLINE void put_bits(struct hprof *dump, struct bits *bits, uint64_t value, uint32_t count) {
    bits->last |= value << bits->used;
    if ((bits->used += count) < 64) return;
    PUSH(dump, bits->words, htole64(bits->last));
    bits->used -= 64;
    bits->last = value >> (count - bits->used);
}

static inline uint64_t end_of(const struct bits *bits) { return 64 * COUNT(bits->words) + bits->used; }

INLINE void begin_record(struct hprof *dump, enum shape shape, uint32_t type, uint32_t length) {
    struct builder *builder = &dump->builder;
    struct record record = {.type = type, .length = length, .shape = shape};
    record.count = reference_count(dump, shape, type, length);
    builder->start = end_of(&dump->records) / 8;
    builder->references = references_of(dump, &record);
    builder->is_leaf = true;
    put_bits(dump, &dump->records, shape | type << 2, 2 + dump->type_bits);
    if (shape == ELEMENTS || shape == PRIMITIVES) {
        bool is_long = length >> SHORT_LENGTH_BITS;
        put_bits(dump, &dump->records, (uint64_t)length << 1 | is_long, 1 + (is_long ? 32 : SHORT_LENGTH_BITS));
    }
    if (record.count > MAX_INLINE) put_bits(dump, &dump->records, end_of(&dump->long_records), POSITION_BITS);
    dump->summary.garbage += size_in(dump, &record); /* until it is reached */
    struct layout *layout = layout_in(dump, &record);
    if (!layout->first_object) layout->first_object = builder->object;
    layout->last_object = builder->object;
}

INLINE void end_record(struct hprof *dump) {
    struct builder *builder = &dump->builder;
    put_bits(dump, &dump->records, 0, -dump->records.used % 8);
    uint32_t object = builder->object++;
    struct block *block = EDIT(dump, dump->directory, object / BLOCK_OBJECTS);
    if (object % BLOCK_OBJECTS == 0) block->start = builder->start;
    block->lengths[object % BLOCK_OBJECTS] = end_of(&dump->records) / 8 - builder->start;
    if (builder->is_leaf) block->flags[LEAF] |= bit_of(object);
    builder->references = NULL;
}

static void count_references(struct hprof *dump) {
    struct builder *builder = &dump->builder;
    for (uint32_t at = 0; at < builder->uncounted; at++) count_reference(dump, builder->targets[at]);
    builder->uncounted = 0;
}

INLINE void put_reference(struct hprof *dump, uint32_t target, bool ignored) {
    struct builder *builder = &dump->builder;
    if (!target) return put_bits(dump, builder->references, NULL_REFERENCE, 2);
    uint32_t object = builder->object;
    bool is_near = !((target + bias_for(object, NEAR)) >> NEAR_BITS);
    enum reach reach = FAR - !((target + bias_for(object, MIDDLING)) >> MIDDLING_BITS) - is_near;
    uint64_t stored = (uint32_t)(target + bias_for(object, reach));
    put_bits(dump, builder->references, reach | ignored << 2 | stored << 3, 3 + width_for(dump, reach));
    builder->is_leaf &= ignored;
    PREFETCH(dump->directory, target / BLOCK_OBJECTS);
    builder->targets[builder->uncounted++] = target;
    if (builder->uncounted == sizeof builder->targets / sizeof *builder->targets) count_references(dump);
}

INLINE uint64_t prefetch_place(struct hprof *dump, uint64_t id) {
    if (!id) return 0;
    uint64_t place = place_of(dump, id);
    PREFETCH(dump->addresses, place / 64);
    return place;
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
    begin_record(dump, INSTANCE, type, 0);
    for (uint32_t done = 0; done < count; done += BATCH) {
        uint64_t places[BATCH];
        uint32_t batch = count - done < BATCH ? count - done : BATCH;
        for (uint32_t at = 0; at < batch; at++)
            places[at] = prefetch_place(dump, id_at(dump, values + slots[done + at].offset));
        for (uint32_t at = 0; at < batch; at++)
            put_reference(dump, object_in(dump, places[at]), slots[done + at].ignored);
    }
    if (dump->layouts.at[type].is_held) put_reference(dump, object_at(dump, item->class_id), false);
    end_record(dump);
}

static void end_elements(struct hprof *dump) {
    put_reference(dump, 0, false);
    end_record(dump);
}

static void add_elements(struct hprof *dump, const struct item *item) {
    begin_record(dump, ELEMENTS, type_of_item(dump, item), item->length);
    for (uint32_t left = item->length, batch; left; left -= batch) {
        uint64_t places[BATCH];
        batch = left < BATCH ? left : BATCH;
        const uint8_t *ids = take(dump, batch * dump->id_size);
        for (uint32_t at = 0; at < batch; at++)
            places[at] = prefetch_place(dump, id_at(dump, ids + at * dump->id_size));
        for (uint32_t at = 0, element; at < batch; at++)
            if ((element = object_in(dump, places[at]))) put_reference(dump, element, false);
    }
    end_elements(dump);
}

static void add_mirror(struct hprof *dump, uint64_t id) {
    uint32_t type = table_get(&dump->type_by_id, id);
    const struct layout *layout = &dump->layouts.at[type];
    begin_record(dump, MIRROR, type, 0);
    for (uint32_t at = 0; at < layout->statics; at++) {
        const struct hprof_field *field = &dump->fields.at[layout->first_static + at];
        put_reference(dump, field->basic == OBJECT ? object_at(dump, field->value) : 0, false);
    }
    put_reference(dump, object_at(dump, layout->loader), false);
    put_reference(dump, object_at(dump, layout->domain), false);
    end_record(dump);
}

/* Not so if its address has come before, or if the file has changed since the first reading. */
static inline bool is_next(struct hprof *dump, uint64_t id) { return object_at(dump, id) == dump->builder.object; }

static inline void add_object(struct hprof *dump, uint8_t tag) {
    struct builder *builder = &dump->builder;
    uint64_t offset = position(dump) - 1;
    struct item item = read_item(dump, tag);
    if (!is_next(dump, item.id)) return skip(dump, item.bytes);
    if (offset != builder->end_of_last || builder->object % OBJECTS_A_LANDMARK == 0)
        PUSH(dump, dump->landmarks, {offset, builder->object});
    builder->end_of_last = position(dump) + item.bytes;
    if (tag == INSTANCE_DUMP) return add_instance(dump, &item);
    if (tag == ELEMENTS_DUMP) return add_elements(dump, &item);
    skip(dump, item.bytes);
    begin_record(dump, PRIMITIVES, item.basic, item.length);
    end_record(dump);
}

static void add_item(struct hprof *dump, uint8_t tag) {
    if (tag >= INSTANCE_DUMP && tag <= PRIMITIVES_DUMP) {
        add_object(dump, tag);
    } else if (tag == CLASS_DUMP) {
        uint64_t id = read_class(dump, false);
        if (is_next(dump, id)) add_mirror(dump, id);
    } else {
        read_root(dump, tag, NULL);
    }
}

static void add_unknown(struct hprof *dump) {
    begin_record(dump, INSTANCE, UNKNOWN_TYPE, 0);
    end_record(dump);
}

static void find_roots(struct hprof *dump) {
    for (size_t at = 0; at < dump->roots.count; at++)
        dump->roots.at[at].object = object_at(dump, dump->roots.at[at].id);
    for (uint32_t type = FIRST_CLASS; type < dump->types.count; type++) {
        const struct layout *layout = &dump->layouts.at[type];
        uint32_t mirror = layout->is_dumped ? object_at(dump, layout->id) : 0;
        if (mirror && layout->is_held) *APPEND(dump, dump->held_classes) = mirror;
        else if (mirror) PUSH(dump, dump->starts, {mirror, 0});
    }
}

void build_graph(struct hprof *dump) {
    dump->type_bits = bits_in(dump->types.count);
    dump->object_bits = bits_in(dump->objects);
    add_unknown(dump); /* as object 0 */
    dump->summary.garbage = 0;
    enum hprof_ending ending = read_records(dump, &(struct pass){NULL, add_item});
    if (!dump->summary.ending) dump->summary.ending = ending;
    if (dump->builder.references) end_elements(dump);
    while (dump->builder.object <= dump->objects) add_unknown(dump);
    PUSH(dump, dump->records.words, htole64(dump->records.last));
    PUSH(dump, dump->long_records.words, htole64(dump->long_records.last));
    count_references(dump);
    find_roots(dump);
    DISCARD(dump, dump->addresses), DISCARD(dump, dump->stray_addresses), DISCARD(dump, dump->stray_numbers);
}
