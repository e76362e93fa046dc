/* Sorts a piece that fits the cache: a counting pass on the next digit, again and again, down to leaves. */
#include "item.h"

enum { FEW = 20, ITEMS_PER_SMALL_PART = 4 };

static struct span span_of(const item *items, size_t count) {
    struct span even = {UINT64_MAX, 0}, odd = {KEY(items[count - 1]), KEY(items[count - 1])};
    for (size_t i = 0; i + 1 < count; i += 2) {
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

static struct parts split(struct piece piece, item *restrict to, uint32_t *restrict ends) {
    size_t count = part_count(piece.count);
    struct scale scale = scale_for(piece.span, count);
    memset(ends, 0, count * sizeof *ends);
#pragma GCC unroll 8
    for (size_t i = 0; i < piece.count; i++) {
        if (i % 8 == 0) __builtin_prefetch(piece.items + i + 256);
        ends[scale_digit(scale, KEY(piece.items[i]))]++;
    }
    for (uint32_t digit = 0, start = 0; digit < count; digit++) {
        uint32_t size = ends[digit];
        ends[digit] = start;
        start += size;
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < piece.count; i++) {
        item *place = to + ends[scale_digit(scale, KEY(piece.items[i]))]++;
        *place = piece.items[i];
        __builtin_prefetch((char *)place + LINE, 1);
    }
    return (struct parts){to, piece.span, scale, count, ends};
}

static void sort_each_part(struct worker *worker, struct parts parts, item *spare, item *to);

/* `spare` is as large as the piece, and `to` is it or the piece itself. */
static void sort_part(struct worker *worker, struct piece piece, item *spare, item *to) {
    bool leaf = piece.count <= LARGEST_LEAF;
    uint64_t width = piece.span.high - piece.span.low;
    if (leaf && width >= piece.count / 8 && width && sort_leaf(worker, piece, spare, to)) return;
    if (width) piece.span = span_of(piece.items, piece.count);
    if (piece.span.low == piece.span.high) {
        if (to != piece.items) memcpy(to, piece.items, piece.count * sizeof *to);
        return;
    }
    bool narrowed = piece.span.high - piece.span.low < width / 2;
    if (leaf && narrowed && sort_leaf(worker, piece, spare, to)) return;
    uint32_t ends[part_count(piece.count)];
    sort_each_part(worker, split(piece, spare, ends), piece.items, to);
}

static void sort_each_part(struct worker *worker, struct parts parts, item *spare, item *to) {
    for (size_t digit = 0, start = 0; digit < parts.count; start = parts.ends[digit++]) {
        struct piece part = {.items = parts.items + start, .count = parts.ends[digit] - start};
        if (part.count <= FEW) {
            insertion_sort(part.items, part.count, to + start);
            continue;
        }
        part.span = scale_span(parts.scale, parts.span, digit);
        sort_part(worker, part, spare + start, to + start);
    }
}

struct parts split_piece(struct worker *worker, struct piece piece, uint32_t ends[MOST_PARTS]) {
    if (piece.span.low == 0 || piece.span.high == UINT64_MAX) piece.span = span_of(piece.items, piece.count);
    note_scratch(worker, piece.count * sizeof(item));
    return split(piece, (item *)worker->scratch, ends);
}

void sort_parts(struct worker *worker, struct parts parts, item *to) { sort_each_part(worker, parts, to, to); }

void sort_piece(struct worker *worker, struct piece piece) {
    if (piece.count <= FEW) {
        insertion_sort(piece.items, piece.count, piece.items);
        return;
    }
    note_scratch(worker, piece.count * sizeof(item));
    sort_part(worker, piece, (item *)worker->scratch, piece.items);
}
