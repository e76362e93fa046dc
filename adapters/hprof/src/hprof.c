/* The functions of hprof.h. */
#include "dump.h"

struct hprof *hprof_open(hprof_read *read, hprof_step *step) {
    struct hprof *dump = calloc(1, sizeof *dump);
    if (!dump) return NULL;
    dump->read = read;
    dump->step = step;
    if (!(dump->buffer = malloc(BUFFER_SIZE))) RELEASE(dump);
    return dump;
}

void hprof_close(struct hprof *dump) {
    void *owned[] = {
        dump->buffer, dump->text.at, dump->types.at, dump->layouts.at, dump->fields.at, dump->slots.at,
        dump->roots.at, dump->frames.at, dump->known_frames.at, dump->symbols.entries, dump->type_by_id.entries,
        dump->type_by_serial.entries, dump->frame_by_id.entries, dump->addresses.at, dump->pages.entries,
        dump->record_at, dump->words, dump->number, dump->parent, dump->semi, dump->ancestor, dump->best,
        dump->crossings.at, dump->starts.at, dump->dominator, dump->group_of, dump->queue, dump->postponed.at,
        dump->groups.at, dump->tallies.at, dump->steps.entries, dump->tally_by_key.entries,
        dump->type_by_loader.entries, dump->twin_by_name.entries, dump->held_classes.at, dump,
    };
    for (size_t at = 0; at < sizeof owned / sizeof *owned; at++) free(owned[at]);
}

static int attempt(struct hprof *dump, void (*work)(struct hprof *)) {
    int status = setjmp(dump->failed);
    if (!status) work(dump);
    return status;
}

static void analyze(struct hprof *dump) {
    void (*const steps[])(struct hprof *) = {search_from_roots, find_dominators, form_groups};
    lay_out_classes(dump);
    build_graph(dump);
    for (int at = 0; at < 3; at++) {
        if (dump->step(at + 1)) fail(dump, HPROF_STOPPED);
        steps[at](dump);
    }
    add_up(dump);
}

int hprof_scan(struct hprof *dump) { return attempt(dump, scan_file); }

int hprof_analyze(struct hprof *dump) { return attempt(dump, analyze); }

void hprof_rank(struct hprof *dump, uint32_t type, uint32_t rank) {
    if (type >= FIRST_CLASS && type < dump->layouts.count) dump->layouts.at[type].rank = rank;
}

const struct hprof_summary *hprof_summary(const struct hprof *dump) { return &dump->summary; }

const void *hprof_table(const struct hprof *dump, int table, uint64_t *count) {
    switch (table) {
    case HPROF_TYPES: return *count = dump->types.count, dump->types.at;
    case HPROF_FIELDS: return *count = dump->fields.count, dump->fields.at;
    case HPROF_ROOTS: return *count = dump->roots.count, dump->roots.at;
    case HPROF_FRAMES: return *count = dump->frames.count, dump->frames.at;
    case HPROF_GROUPS: return *count = dump->groups.count, dump->groups.at;
    case HPROF_TALLIES: return *count = dump->tallies.count, dump->tallies.at;
    default: return *count = 0, NULL;
    }
}

const char *hprof_symbol(const struct hprof *dump, uint64_t id) {
    uint32_t at = table_get(&dump->symbols, id);
    return at ? dump->text.at + at - 1 : "";
}

static const uint32_t *checked_record(const struct hprof *dump, uint32_t object) {
    return record_of(dump, object <= dump->objects ? object : 0);
}

uint32_t hprof_type_of(const struct hprof *dump, uint32_t object) { return type_in(checked_record(dump, object)); }

uint32_t hprof_next_of_type(const struct hprof *dump, uint32_t type, uint32_t after) {
    for (uint64_t object = after + 1ull; object <= dump->objects; object++)
        if (dump->group_of[object] && type_in(record_of(dump, object)) == type) return object;
    return 0;
}

uint32_t hprof_follow(const struct hprof *dump, uint32_t object, const char *field) {
    const uint32_t *record = checked_record(dump, object);
    const struct layout *layout = layout_in(dump, record);
    for (uint32_t at = 0; shape_in(record) == INSTANCE && at < layout->slots; at++)
        if (is_called(dump, dump->fields.at[dump->slots.at[layout->first_slot + at].field].name, field))
            return record[1 + at] & ~IGNORED;
    return 0;
}

uint32_t hprof_element(const struct hprof *dump, uint32_t array, uint32_t index) {
    const uint32_t *record = checked_record(dump, array);
    return shape_in(record) == ELEMENTS && index < record[2] ? record[3 + index] & ~IGNORED : 0;
}

uint64_t hprof_values(const struct hprof *dump, uint32_t array, uint64_t *offset) {
    const uint32_t *record = checked_record(dump, array);
    if (shape_in(record) != PRIMITIVES) return *offset = 0;
    *offset = (uint64_t)(record[0] >> 24) << 32 | record[2];
    return (uint64_t)record[1] * width_of(type_in(record), 0);
}
