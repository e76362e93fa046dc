/* How large each class's instances were in the JVM, and where their references are in the file. */
#include "dump.h"

enum { MAX_ANCESTORS = 256, MAX_INHERITED = 1 << 26, MAX_ALIGNMENT = 256 };
/* HotSpot adds fields of its own to java.lang.Class, which a dump leaves out. */
enum { HIDDEN_IN_MIRROR = 36 };
/* A JVM needs a few loaders of one kind. With this many, what keeps them matters more than their classes' statics. */
enum { MANY_LOADERS = 8 };

static uint32_t type_called(const struct hprof *dump, const char *name) {
    for (uint32_t type = FIRST_CLASS; type < dump->types.count; type++)
        if (dump->layouts.at[type].is_dumped && is_called(dump, dump->types.at[type].name, name)) return type;
    return 0;
}

static uint32_t constant(const struct hprof *dump, uint32_t type, const char *name, uint32_t otherwise) {
    const struct layout *layout = &dump->layouts.at[type];
    for (uint32_t at = 0; at < layout->statics; at++) {
        const struct hprof_field *field = &dump->fields.at[layout->first_static + at];
        if (is_called(dump, field->name, name) && field->value >= 4 && field->value <= 24) return field->value;
    }
    return otherwise;
}

/* A dump does not state the JVM's flags, but Unsafe's constants follow from them. */
static void measure_jvm(struct hprof *dump) {
    struct hprof_summary *jvm = &dump->summary;
    uint32_t unsafe = type_called(dump, "jdk/internal/misc/Unsafe");
    if (!unsafe) unsafe = type_called(dump, "sun/misc/Unsafe");
    uint32_t base = constant(dump, unsafe, "ARRAY_INT_BASE_OFFSET", dump->id_size == 4 ? 12 : 16);
    jvm->reference = constant(dump, unsafe, "ARRAY_OBJECT_INDEX_SCALE", 4) == 8 ? 8 : 4;
    jvm->header = base > 16 ? 16 : base > 12 ? 12 : 8;
    uint64_t lowest = dump->address_bits & -dump->address_bits;
    jvm->alignment = unsafe && lowest > 8 && lowest <= MAX_ALIGNMENT ? lowest : 8;
    for (uint32_t basic = OBJECT; basic <= LONG; basic++)
        dump->array_base[basic] = width_of(basic, jvm->reference) == 8 ? aligned(base, 8) : base;
}

static bool have_same_fields(const struct hprof *dump, const struct layout *a, const struct layout *b) {
    if (a->statics != b->statics || a->fields != b->fields) return false;
    for (uint32_t at = 0; at < a->statics + a->fields; at++)
        if (dump->fields.at[a->first_static + at].name != dump->fields.at[b->first_static + at].name) return false;
    return true;
}

/* A class stays loaded while its loader or an instance is reachable, or while one of the loader's methods runs. */
static void find_held_classes(struct hprof *dump) {
    for (size_t at = 0; at < dump->frames.count; at++) {
        uint64_t loader = dump->layouts.at[dump->frames.at[at].type].loader;
        if (table_get(&dump->type_by_loader, loader) > UNKNOWN_TYPE) table_put(dump, &dump->type_by_loader, loader, UNKNOWN_TYPE);
    }
    for (uint32_t type = 0; type < dump->types.count; type++) {
        struct layout *layout = &dump->layouts.at[type];
        layout->twin = type;
        layout->is_held = dump->layouts.at[table_get(&dump->type_by_loader, layout->loader)].loaders >= MANY_LOADERS;
        if (!layout->is_held) continue;
        uint32_t first = table_get(&dump->twin_by_name, dump->types.at[type].name);
        if (!first) table_put(dump, &dump->twin_by_name, dump->types.at[type].name, type);
        else if (have_same_fields(dump, layout, &dump->layouts.at[first])) layout->twin = first;
    }
}

/* An inner class's pointer to its outer object is nothing that a programmer wrote. */
static uint32_t label_for(const struct hprof *dump, uint32_t field) {
    const struct hprof_field *found = &dump->fields.at[field];
    const struct layout *owner = &dump->layouts.at[found->owner];
    if (!owner->rank || !strncmp(hprof_symbol(dump, found->name), "this$", 5)) return 0;
    return dump->layouts.at[owner->twin].first_field + (field - owner->first_field);
}

static void add_slot(struct hprof *dump, struct layout *layout, uint32_t field, uint32_t offset, bool in_reference) {
    uint64_t name = dump->fields.at[field].name;
    bool is_referent = in_reference && is_called(dump, name, "referent");
    bool ignored = is_referent || (in_reference && is_called(dump, name, "discovered"));
    *APPEND(dump, dump->slots) = (struct slot){offset, field, label_for(dump, field), ignored ? IGNORED : 0};
    layout->slots++;
    if (is_referent) layout->referent = layout->slots;
}

/* Returns how many fields it has. */
static uint32_t lay_out(struct hprof *dump, uint32_t type) {
    struct layout *layout = &dump->layouts.at[type];
    uint32_t offset = 0, size = dump->summary.header, fields = 0;
    layout->first_slot = dump->slots.count;
    layout->is_thread_local = is_called(dump, dump->types.at[type].name, "java/lang/ThreadLocal$ThreadLocalMap$Entry");
    for (int depth = 0; type && depth < MAX_ANCESTORS; depth++) {
        const struct layout *owner = &dump->layouts.at[type];
        bool is_reference = is_called(dump, dump->types.at[type].name, "java/lang/ref/Reference");
        if (is_called(dump, dump->types.at[type].name, "java/lang/ref/SoftReference")) layout->strength = SOFT;
        if (is_reference && !layout->strength) layout->strength = WEAK;
        for (uint32_t field = owner->first_field; field < owner->first_field + owner->fields; field++) {
            uint32_t basic = dump->fields.at[field].basic;
            if (basic == OBJECT) add_slot(dump, layout, field, offset, is_reference);
            offset += width_of(basic, dump->id_size);
            size += width_of(basic, dump->summary.reference);
        }
        fields += owner->fields;
        type = owner->super ? table_get(&dump->type_by_id, owner->super) : 0;
    }
    if (layout->is_held) APPEND(dump, dump->slots), layout->slots++;
    layout->size = aligned(size, dump->summary.alignment);
    return fields;
}

static void measure_mirror(struct hprof *dump, struct layout *layout, uint32_t empty) {
    uint32_t size = empty;
    for (uint32_t at = 0; at < layout->statics; at++)
        size += width_of(dump->fields.at[layout->first_static + at].basic, dump->summary.reference);
    layout->mirror_size = aligned(size, dump->summary.alignment);
}

void lay_out_classes(struct hprof *dump) {
    measure_jvm(dump);
    find_held_classes(dump);
    uint64_t inherited = 0;
    for (uint32_t type = UNKNOWN_TYPE; type < dump->types.count; type++)
        if ((inherited += lay_out(dump, type)) > MAX_INHERITED) fail(dump, HPROF_TOO_LARGE);
    uint32_t empty = dump->layouts.at[type_called(dump, "java/lang/Class")].size + HIDDEN_IN_MIRROR;
    for (uint32_t type = FIRST_CLASS; type < dump->types.count; type++)
        measure_mirror(dump, &dump->layouts.at[type], empty);
}
