/*
 * Adding bodies up: sealing one, and merging two. The four arrays of a body go through the same
 * generic code, which is expanded for each so that sizes and callbacks are constants.
 */
#include "base/sort.h"
#include "sampleprof/model/body.h"

enum { GROWN_LINES = 1, GROWN_TARGETS = 2, GROWN_VTABLES = 4, GROWN_INLINEES = 8 };

typedef void add_fn(void *into, const void *from, struct pk_store *store);

PK_ORDER(compare_inlinees, struct pk_body, PK_THEN(pk_compare_inlinees(a, b), PK_RISING(checksum)));

static inline void add_line(void *into, const void *from, struct pk_store *store)
{
    struct pk_line *line = into;
    pk_count_add(&line->count, ((const struct pk_line *)from)->count, &store->saturated);
}

static inline void add_target(void *into, const void *from, struct pk_store *store)
{
    struct pk_target *target = into;
    pk_count_add(&target->count, ((const struct pk_target *)from)->count, &store->saturated);
}

static void copy_arrays(void *store, struct pk_body *body)
{
    struct pk_arena *arena = &((struct pk_store *)store)->arena;
    body->grown = 0;
    body->lines = pk_arena_copy(arena, body->lines, body->line_count, sizeof *body->lines);
    body->targets = pk_arena_copy(arena, body->targets, body->target_count, sizeof *body->targets);
    body->vtables = pk_arena_copy(arena, body->vtables, body->vtable_count, sizeof *body->vtables);
    body->inlinees = pk_arena_copy(arena, body->inlinees, body->inlinee_count, sizeof *body);
}

struct pk_body pk_body_copy(const struct pk_body *body, struct pk_store *store)
{
    struct pk_body copy = *body;
    pk_body_walk(&copy, PK_WITH_DUPLICATES, copy_arrays, store);
    return copy;
}

static size_t next_power_of_two(size_t count)
{
    return count <= 1 ? count : (size_t)2 << (63 - __builtin_clzll(count - 1));
}

/* One of a body's arrays. */
struct array {
    void *items;
    uint32_t *count;
    uint8_t *grown, grown_bit;
    size_t size;
    pk_compare_fn *compare;
    add_fn *add;
};

/* Adds the items of FROM whose keys ARRAY has. Returns how many it lacks. */
PK_INLINE size_t add_matches(struct array array, const char *from, size_t from_count,
                             struct pk_store *store)
{
    char *items = array.items;
    size_t i = 0, count = *array.count, missing = 0;
    for (size_t j = 0; j < from_count; j++, from += array.size) {
        int order = 1;
        while (i < count && (order = array.compare(items + i * array.size, from)) < 0)
            i++;
        if (order == 0)
            array.add(items + i++ * array.size, from, store);
        else
            missing++;
    }
    return missing;
}

/* Returns where the array is now. Growth is geometric, so outgrown blocks stay a bounded share. */
PK_INLINE void *add_array(struct array array, const void *from_items, size_t from_count,
                          struct pk_store *store)
{
    const char *from = from_items;
    size_t missing = add_matches(array, from, from_count, store), size = array.size;
    if (PK_LIKELY(missing == 0))
        return array.items;

    char *old = array.items, *items = old;
    size_t i = *array.count, count = i + missing;
    if (!(*array.grown & array.grown_bit) || count > next_power_of_two(i))
        items = pk_arena_alloc(&store->arena, next_power_of_two(count) * size);
    *array.grown |= array.grown_bit;
    *array.count = (uint32_t)count;

    /* From the back, which also works in place. */
    for (size_t j = from_count; count > i;) {
        int order = i ? array.compare(old + (i - 1) * size, from + (j - 1) * size) : -1;
        char *slot = items + --count * size;
        j -= order <= 0;
        i -= order >= 0;
        memcpy(slot, order >= 0 ? old + i * size : from + j * size, size);
    }
    if (i && items != old)
        memcpy(items, old, i * size);
    return items;
}

static void add_body(void *into_item, const void *from_item, struct pk_store *store);

PK_INLINE struct array lines_of(struct pk_body *body)
{
    return (struct array){body->lines,         &body->line_count, &body->grown, GROWN_LINES,
                          sizeof *body->lines, pk_compare_lines,  add_line};
}

PK_INLINE struct array targets_of(struct pk_body *body)
{
    return (struct array){body->targets,         &body->target_count, &body->grown, GROWN_TARGETS,
                          sizeof *body->targets, pk_compare_targets,  add_target};
}

PK_INLINE struct array vtables_of(struct pk_body *body)
{
    return (struct array){body->vtables,         &body->vtable_count, &body->grown, GROWN_VTABLES,
                          sizeof *body->vtables, pk_compare_targets,  add_target};
}

PK_INLINE struct array inlinees_of(struct pk_body *body)
{
    return (struct array){body->inlinees, &body->inlinee_count, &body->grown, GROWN_INLINEES,
                          sizeof *body,   compare_inlinees,     add_body};
}

static void add_body(void *into_item, const void *from_item, struct pk_store *store)
{
    struct pk_body *into = into_item;
    const struct pk_body *from = from_item;
    pk_count_add(&into->total, from->total, &store->saturated);
    into->attributes |= from->attributes;
    into->precedence = PK_MIN(into->precedence, from->precedence);
    if (from->line_count)
        into->lines = add_array(lines_of(into), from->lines, from->line_count, store);
    if (from->target_count)
        into->targets = add_array(targets_of(into), from->targets, from->target_count, store);
    if (from->vtable_count)
        into->vtables = add_array(vtables_of(into), from->vtables, from->vtable_count, store);
    if (from->inlinee_count)
        into->inlinees = add_array(inlinees_of(into), from->inlinees, from->inlinee_count, store);
}

void pk_body_add(struct pk_body *into, const struct pk_body *from, struct pk_store *store)
{
    add_body(into, from, store);
}

/* Sums in pairs: adding one after another would walk the growing sum each time. */
PK_INLINE void sum_items(char *items, size_t count, size_t size, add_fn *add,
                         struct pk_store *store)
{
    for (size_t step = 1; step < count; step *= 2)
        for (size_t i = 0; i + step < count; i += 2 * step)
            add(items + i * size, items + (i + step) * size, store);
}

void pk_bodies_sum(struct pk_body *bodies, size_t count, struct pk_store *store)
{
    sum_items((char *)bodies, count, sizeof *bodies, add_body, store);
}

PK_INLINE bool is_sealed(struct array array)
{
    const char *items = array.items;
    for (size_t i = 1; i < *array.count; i++)
        if (array.compare(items + (i - 1) * array.size, items + i * array.size) >= 0)
            return false;
    return true;
}

PK_INLINE void sort_and_sum(struct array array, struct pk_store *store)
{
    char *items = array.items;
    size_t count = *array.count, size = array.size, kept = 0;
    if (is_sealed(array))
        return;
    pk_sort(items, count, size, array.compare);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (++end < count && array.compare(items + first * size, items + end * size) == 0)
            continue;
        sum_items(items + first * size, end - first, size, array.add, store);
        memmove(items + kept++ * size, items + first * size, size);
    }
    *array.count = (uint32_t)kept;
}

__attribute__((noinline)) static void seal_disordered(struct pk_body *body, struct pk_store *store)
{
    sort_and_sum(lines_of(body), store);
    sort_and_sum(targets_of(body), store);
    sort_and_sum(vtables_of(body), store);
    sort_and_sum(inlinees_of(body), store);
}

void pk_body_seal(struct pk_body *body, struct pk_store *store)
{
    if (!is_sealed(lines_of(body)) || !is_sealed(targets_of(body)) ||
        !is_sealed(vtables_of(body)) || !is_sealed(inlinees_of(body)))
        seal_disordered(body, store);
}

struct scaling {
    struct pk_ratio ratio;
    bool *saturated;
};

static void scale_counts(void *context, struct pk_body *body)
{
    struct scaling by = *(const struct scaling *)context;
    body->total = pk_scale_count(body->total, by.ratio, by.saturated);
    for (size_t i = 0; i < body->line_count; i++)
        body->lines[i].count = pk_scale_count(body->lines[i].count, by.ratio, by.saturated);
    for (size_t i = 0; i < body->target_count; i++)
        body->targets[i].count = pk_scale_count(body->targets[i].count, by.ratio, by.saturated);
    for (size_t i = 0; i < body->vtable_count; i++)
        body->vtables[i].count = pk_scale_count(body->vtables[i].count, by.ratio, by.saturated);
}

void pk_body_scale(struct pk_body *body, struct pk_ratio ratio, struct pk_store *store)
{
    pk_body_walk(body, PK_WITH_DUPLICATES, scale_counts,
                 &(struct scaling){ratio, &store->saturated});
}

uint64_t pk_body_recount_totals(struct pk_body *body, bool *saturated)
{
    uint64_t total = 0, changed = 0;
    for (size_t i = 0; i < body->line_count; i++)
        pk_count_add(&total, body->lines[i].count, saturated);
    for (size_t i = 0; i < body->inlinee_count; i++) {
        changed += pk_body_recount_totals(&body->inlinees[i], saturated);
        pk_count_add(&total, body->inlinees[i].total, saturated);
    }
    changed += total != body->total;
    body->total = total;
    return changed;
}

struct masking {
    pk_loc kept;
    struct pk_store *store;
};

static void mask_locations(void *context, struct pk_body *body)
{
    const struct masking *masking = context;
    for (size_t i = 0; i < body->line_count; i++)
        body->lines[i].loc &= masking->kept;
    for (size_t i = 0; i < body->target_count; i++)
        body->targets[i].loc &= masking->kept;
    for (size_t i = 0; i < body->vtable_count; i++)
        body->vtables[i].loc &= masking->kept;
    for (size_t i = 0; i < body->inlinee_count; i++)
        body->inlinees[i].site &= masking->kept;
    pk_body_seal(body, masking->store);
}

void pk_body_mask_discriminators(struct pk_body *body, uint32_t mask, struct pk_store *store)
{
    pk_body_walk(body, PK_WITH_DUPLICATES, mask_locations,
                 &(struct masking){pk_loc_of(UINT32_MAX, mask), store});
}
