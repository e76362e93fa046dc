/* Sorts a piece that fits the cache: splits it by the next digit, again and again, down to leaves. */
#include "item.h"

enum { FEW = 20, ITEMS_PER_SMALL_PART = 4, ITEMS_PER_CHECK = 8 };

static struct span span_of(const item *items, size_t count) {
    struct span even = {UINT64_MAX, 0}, odd = {KEY(items[count - 1]), KEY(items[count - 1])};
    for (size_t i = 0; i + 1 < count; i += 2) {
        __builtin_prefetch((const char *)(items + i) + PREFETCH_DISTANCE);
        even = (struct span){min(even.low, KEY(items[i])), max(even.high, KEY(items[i]))};
        odd = (struct span){min(odd.low, KEY(items[i + 1])), max(odd.high, KEY(items[i + 1]))};
    }
    return (struct span){min(even.low, odd.low), max(even.high, odd.high)};
}

static size_t part_count(size_t count) {
    /* A piece the size of a leaf is split only if its keys are uneven, so it is cut fine. */
    size_t parts = count <= LARGEST_LEAF ? count / ITEMS_PER_SMALL_PART : count * sizeof(item) / LEAF_SIZE;
    return clamp(parts, 8, MOST_PARTS);
}

static struct parts plan_parts(struct piece piece, item *to, uint32_t *ends) {
    size_t count = part_count(piece.count);
    return (struct parts){to, scale_for(piece.span, count), count, 0, ends};
}

static void scatter(const struct kernel *kernel, const item *items, size_t count, const struct parts *parts) {
    item *const to = parts->items;
    uint32_t *const ends = parts->ends;
    FOR_EACH_DIGIT(kernel, items, count, &parts->scale, append(to + ends[digit]++, next));
}

/* Returns the size of the largest part. */
static size_t split_by_count(const struct kernel *kernel, struct piece piece, struct parts parts) {
    memset(parts.ends, 0, parts.count * sizeof *parts.ends);
    uint32_t *const sizes = parts.ends;
    FOR_EACH_DIGIT(kernel, piece.items, piece.count, &parts.scale, (sizes[digit]++, (void)next));
    size_t largest = 0;
    for (uint32_t digit = 0, start = 0; digit < parts.count; digit++) {
        uint32_t size = parts.ends[digit];
        parts.ends[digit] = start;
        start += size;
        largest = max(largest, size);
    }
    scatter(kernel, piece.items, piece.count, &parts);
    return largest;
}

/* Room for an even share of the items and six standard deviations, in an odd number of cache lines. */
static size_t slot_for(size_t share) {
    return (divide_up(share + share / 8 + 64, ITEMS_PER_LINE) | 1) * ITEMS_PER_LINE;
}

/* Saves the counting pass, if every part fits its slot. One that does not runs into the next, which is
 * harmless as the piece is only read. The last may run over by ITEMS_PER_CHECK for each part. */
static bool split_into_slots(const struct kernel *kernel, struct piece piece, struct parts parts) {
    for (size_t digit = 0; digit < parts.count; digit++) parts.ends[digit] = (uint32_t)(digit * parts.slot);
    size_t stretch = parts.count * ITEMS_PER_CHECK;
    if (stretch > BATCH) stretch -= stretch % BATCH;
    for (size_t done = 0; done < piece.count; done += stretch) {
        scatter(kernel, piece.items + done, min(stretch, piece.count - done), &parts);
        for (size_t digit = 0; digit < parts.count; digit++)
            if (parts.ends[digit] > (digit + 1) * parts.slot) return false;
    }
    return true;
}

static struct piece part_at(const struct parts *parts, size_t digit) {
    size_t start = parts->slot ? digit * parts->slot : digit ? parts->ends[digit - 1] : 0;
    struct piece part = {.items = parts->items + start, .count = parts->ends[digit] - start};
    if (part.count > FEW) part.span = scale_span(parts->scale, digit);
    return part;
}

/* No digit can split a key that repeats, so one that is a good share of the piece is taken out. */
static bool sort_around_repeats(struct worker *worker, struct piece piece, item *spare, item *to) {
#ifdef PAIRS
    (void)worker, (void)piece, (void)spare, (void)to;
    return false;
#else
    const uint64_t *keys = piece.items, *last = keys + piece.count - 1;
    uint64_t middle = keys[piece.count / 2], repeated = middle == last[-1] ? middle : *last;
    if (repeated != middle && repeated != last[-1]) return false;
    size_t low = 0, high = piece.count;
    FOR_EACH(i, keys, piece.count, {
        uint64_t key = spare[low] = spare[high - 1] = keys[i];
        low += key < repeated;
        high -= key > repeated;
    });
    if (high - low < piece.count / 4) return false;
    for (size_t i = low; i < high; i++) to[i] = repeated;
    sort_part(worker, (struct piece){spare, low, ALL_KEYS}, piece.items, to);
    sort_part(worker, (struct piece){spare + high, piece.count - high, ALL_KEYS}, piece.items + high,
              to + high);
    return true;
#endif
}

void sort_part(struct worker *worker, struct piece piece, item *spare, item *to) {
    if (piece.count <= FEW) {
        insertion_sort(piece.items, piece.count, to);
        return;
    }
    bool is_leaf = piece.count <= LARGEST_LEAF, is_known = piece.span.high - piece.span.low < UINT64_MAX;
    if (piece.span.low < piece.span.high) {
        if (sort_around_repeats(worker, piece, spare, to)) return;
        if (is_leaf && is_known && sort_leaf(worker, piece, spare, to)) return;
        piece.span = span_of(piece.items, piece.count);
    }
    if (piece.span.low == piece.span.high) {
        if (to != piece.items) memcpy(to, piece.items, piece.count * sizeof *to);
        return;
    }
    if (is_leaf && sort_leaf(worker, piece, spare, to)) return;
    uint32_t ends[part_count(piece.count)];
    struct parts parts = plan_parts(piece, spare, ends);
    split_by_count(worker->job->kernel, piece, parts);
    for (size_t digit = 0, done = 0; digit < parts.count; digit++) {
        struct piece part = part_at(&parts, digit);
        sort_part(worker, part, piece.items + done, to + done);
        done += part.count;
    }
}

struct parts split_piece(struct worker *worker, struct piece piece, uint32_t ends[MOST_PARTS]) {
    if (piece.span.low == 0 || piece.span.high == UINT64_MAX) piece.span = span_of(piece.items, piece.count);
    struct parts parts = plan_parts(piece, (item *)worker->scratch, ends);
    size_t slot = slot_for(piece.count / parts.count);
    size_t slots_size = parts.count * (slot + ITEMS_PER_CHECK) * sizeof(item);
    if (!worker->uneven && slots_size <= worker->job->scratch_size) {
        note_scratch(worker, slots_size);
        parts.slot = slot;
        if (split_into_slots(worker->job->kernel, piece, parts)) return parts;
        parts.slot = 0;
    }
    note_scratch(worker, piece.count * sizeof(item));
    worker->uneven = split_by_count(worker->job->kernel, piece, parts) > slot;
    return parts;
}

void sort_parts(struct worker *worker, struct parts parts, item *to) {
    for (size_t digit = 0; digit < parts.count; digit++) {
        struct piece part = part_at(&parts, digit);
        worker->grid.coming = (const char *)(part.items + max(parts.slot, part.count));
        sort_part(worker, part, to, to);
        items_to_keys(worker->job, to, part.count);
        to += part.count;
    }
}

void sort_piece(struct worker *worker, struct piece piece) {
    uint32_t ends[MOST_PARTS];
    if (piece.count > FEW) {
        sort_parts(worker, split_piece(worker, piece, ends), piece.items);
        return;
    }
    insertion_sort(piece.items, piece.count, piece.items);
    items_to_keys(worker->job, piece.items, piece.count);
}
