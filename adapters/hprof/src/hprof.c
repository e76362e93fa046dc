/* The functions of hprof.h. */
#include "input.h"
#include "records.h"

struct hprof *hprof_open(hprof_read *read, hprof_step *step, hprof_scratch *scratch, struct hprof_limit limit) {
    struct hprof *dump = calloc(1, sizeof *dump);
    if (!dump) return NULL;
    dump->read = read;
    dump->step = step;
    dump->scratch = scratch;
    dump->limit = limit;
    if ((dump->buffer = malloc(BUFFER_SIZE))) return dump;
    free(dump);
    return NULL;
}

void hprof_close(struct hprof *dump) {
    close_pool(&dump->pool);
    void *owned[] = {
        dump->buffer, dump->text.at, dump->types.at, dump->layouts.at, dump->fields.at, dump->slots.at,
        dump->roots.at, dump->frames.at, dump->known_frames.at, dump->symbols.entries, dump->type_by_id.entries,
        dump->type_by_serial.entries, dump->frame_by_id.entries, dump->regions.entries,
        dump->groups.at, dump->tallies.at, dump->steps.entries, dump->tally_by_key.entries,
        dump->type_by_loader.entries, dump->twin_by_name.entries, dump->held_classes.at, dump,
    };
    for (size_t at = 0; at < sizeof owned / sizeof *owned; at++) free(owned[at]);
}

static int attempt(struct hprof *dump, void (*work)(struct hprof *)) {
    if (!setjmp(dump->failed)) work(dump);
    return dump->summary.status;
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
    drop_table(dump, &dump->steps), drop_table(dump, &dump->tally_by_key);
    dump->limit.reserved += dump->limit.per_group * dump->groups.count;
    shrink_pool(dump);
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

static struct record checked_record(struct hprof *dump, uint32_t object) {
    return record_of(dump, object <= dump->objects ? object : 0);
}

/* Even a question can fail, since its answer may have to come from the scratch file. */
#define ANSWER(dump, call) \
    if (setjmp((dump)->failed)) return 0; \
    return call
/* Keeps a function's variables out of the frame that calls setjmp. */
#define APART __attribute__((noinline)) static

APART uint32_t type_of(struct hprof *dump, uint32_t object) {
    struct record record = checked_record(dump, object);
    return type_in(&record);
}

APART uint32_t next_of_type(struct hprof *dump, uint32_t type, uint32_t after) {
    if (type >= dump->layouts.count || !dump->types.at[type].objects) return 0;
    const struct layout *layout = &dump->layouts.at[type];
    uint64_t object = after < layout->first_object ? layout->first_object : after + 1ull;
    for (; object <= layout->last_object; object++)
        if (has_flag(dump, object, VISITED) && type_of(dump, object) == type) return object;
    return 0;
}

APART uint32_t follow(struct hprof *dump, uint32_t object, const char *field) {
    struct record record = checked_record(dump, object);
    const struct layout *layout = layout_in(dump, &record);
    for (uint32_t at = 0; record.shape == INSTANCE && at < layout->slots; at++)
        if (is_called(dump, dump->fields.at[dump->slots.at[layout->first_slot + at].field].name, field))
            return target_in(dump, record, at + 1);
    return 0;
}

APART uint32_t copy_elements(struct hprof *dump, uint32_t array, uint32_t *into, uint32_t most) {
    struct record record = checked_record(dump, array);
    uint32_t count = 0;
    while (record.shape == ELEMENTS && count < most && (into[count] = next_reference(dump, &record).target & ~IGNORED))
        count++;
    return count;
}

static struct landmark landmark_before(struct hprof *dump, uint32_t object) {
    uint64_t low = 0, high = COUNT(dump->landmarks);
    while (high - low > 1) {
        uint64_t middle = (low + high) / 2;
        if (GET(dump, dump->landmarks, middle).object <= object) low = middle;
        else high = middle;
    }
    return GET(dump, dump->landmarks, low);
}

APART uint32_t read_values(struct hprof *dump, uint32_t array, uint8_t *into, uint32_t most) {
    struct landmark landmark = landmark_before(dump, array);
    uint32_t object = dump->next_in_file;
    dump->next_in_file = 0;
    if (object <= landmark.object || object > array) {
        if (object && landmark.offset >= position(dump)) skip(dump, landmark.offset - position(dump));
        else seek(dump, landmark.offset);
        object = landmark.object;
    }
    for (; object < array; object++) skip(dump, read_item(dump, read_u1(dump)).bytes);
    uint64_t bytes = read_item(dump, read_u1(dump)).bytes;
    uint32_t length = bytes < most ? bytes : most;
    memcpy(into, take(dump, length), length);
    skip(dump, bytes - length);
    dump->next_in_file = array + 1;
    return length;
}

APART uint32_t copy_values(struct hprof *dump, uint32_t array, uint8_t *into, uint32_t most) {
    if (checked_record(dump, array).shape != PRIMITIVES || most > BUFFER_SIZE) return 0;
    if (setjmp(dump->ended)) return 0;
    return read_values(dump, array, into, most);
}

uint32_t hprof_type_of(struct hprof *dump, uint32_t object) { ANSWER(dump, type_of(dump, object)); }

uint32_t hprof_next_of_type(struct hprof *dump, uint32_t type, uint32_t after) {
    ANSWER(dump, next_of_type(dump, type, after));
}

uint32_t hprof_follow(struct hprof *dump, uint32_t object, const char *field) {
    ANSWER(dump, follow(dump, object, field));
}

uint32_t hprof_elements(struct hprof *dump, uint32_t array, uint32_t *into, uint32_t most) {
    ANSWER(dump, copy_elements(dump, array, into, most));
}

uint32_t hprof_values(struct hprof *dump, uint32_t array, uint8_t *into, uint32_t most) {
    ANSWER(dump, copy_values(dump, array, into, most));
}
