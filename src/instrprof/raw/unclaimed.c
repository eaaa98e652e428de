#include "instrprof/raw/unclaimed.h"

#include "base/saturate.h"

static size_t end_of(const struct pk_raw_span *span)
{
    return span->offset + span->count;
}

/* Narrows SPANS to what OTHERS have too. Both are in order. */
static void intersect(pk_raw_spans *spans, const pk_raw_spans *others)
{
    pk_raw_spans common = {0};
    for (size_t i = 0, j = 0; i < spans->count && j < others->count;) {
        const struct pk_raw_span *a = &spans->items[i], *b = &others->items[j];
        size_t start = PK_MAX(a->offset, b->offset), end = PK_MIN(end_of(a), end_of(b));
        if (start < end)
            *pk_vector_add(&common) = (struct pk_raw_span){start, end - start};
        i += end_of(a) == end;
        j += end_of(b) == end;
    }
    pk_vector_fini(spans);
    *spans = common;
}

/* A program counts up from 0, but clears the byte of a block that it reaches. */
static bool has_run(const struct pk_raw_sections *sections, struct pk_raw_span span)
{
    const uint8_t *bytes = sections->counters.at + span.offset;
    if (sections->flags & PK_BYTE_COUNTERS)
        return memchr(bytes, 0, span.count);
    return bytes[0] || memcmp(bytes, bytes + 1, span.count - 1) != 0;
}

void pk_count_unclaimed(struct pk_raw_gaps *gaps, const struct pk_raw_sections *sections,
                        const struct pk_run *runs, size_t count)
{
    pk_raw_spans spans = {0};
    *pk_vector_add(&spans) = (struct pk_raw_span){0, pk_cursor_left(&sections->counters)};
    uint64_t unused = 0, size = 0, bitmap_size = 0;
    for (size_t i = 0; i < count; i++) {
        intersect(&spans, &runs[i].schema->unclaimed);
        unused += runs[i].schema->unused_size;
        bitmap_size += runs[i].schema->bitmap_size;
    }
    size_t counter_size = pk_raw_counter_size(sections->flags);
    size_t least = (1 + pk_raw_timestamp_counters(sections->flags)) * counter_size;
    uint64_t ran = 0;
    for (size_t i = 0; i < spans.count; i++) {
        if (spans.items[i].count < least)
            continue;
        size += spans.items[i].count;
        ran += has_run(sections, spans.items[i]);
    }
    /* The linker may have discarded the unused counters, so their size does not excuse a count. */
    uint64_t unclaimed = PK_MAX(pk_saturating_subtract(size, unused) / counter_size, ran);
    gaps->unclaimed_counters += unclaimed;
    gaps->has_unclaimed_counts |= ran > 0;
    gaps->lacks_bitmaps |= pk_cursor_left(&sections->bitmap) && !bitmap_size && !unclaimed;
    pk_vector_fini(&spans);
}
