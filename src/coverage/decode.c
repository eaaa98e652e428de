#include "coverage/decode.h"

enum { TAG_BITS = 2, TAG_MASK = 3 };
enum tag { ZERO_TAG, COUNTER_TAG, DIFFERENCE_TAG, SUM_TAG };

/* A head that is no counter has this bit and a file id, or else a kind in the place of the id. */
enum { EXPANSION_BIT = 4, HEAD_BITS = 3 };

enum { MIN_REGION_BYTES = 5, MAX_INDEX = 1 << 30, MAX_CONDITIONS = INT16_MAX };

#define GAP_BIT (UINT32_C(1) << 31)

enum state { UNSEEN, OPEN, DONE };

struct decoding {
    struct pk_cov_decoder *decoder;
    struct pk_cov_mapping *mapping;
    struct pk_cursor *in;
};

PK_INLINE uint32_t read_up_to(struct pk_cursor *in, uint32_t most, const char *what)
{
    uint64_t number = pk_read_uleb(in);
    if (PK_LIKELY(number <= most))
        return (uint32_t)number;
    pk_cursor_fail(in, "damaged: %" PRIu64 " is too large for %s", number, what);
    return 0;
}

PK_INLINE uint32_t slot_of(const struct decoding *decoding, uint64_t counter)
{
    uint64_t index = counter >> TAG_BITS;
    uint32_t first_counter = decoding->mapping->first_counter;
    enum tag tag = counter & TAG_MASK;
    if (tag == ZERO_TAG)
        return PK_COV_ZERO;
    if (PK_UNLIKELY(index >= (tag == COUNTER_TAG ? MAX_INDEX : first_counter - 1))) {
        pk_cursor_fail(decoding->in, "damaged: there is no %s %" PRIu64,
                       tag == COUNTER_TAG ? "counter" : "expression", index);
        return PK_COV_ZERO;
    }
    if (tag == COUNTER_TAG)
        return first_counter + (uint32_t)index;
    decoding->decoder->expressions.items[index + 1].tag = (uint8_t)tag;
    return (uint32_t)index + 1;
}

PK_INLINE uint32_t read_slot(const struct decoding *decoding)
{
    return slot_of(decoding, pk_read_uleb(decoding->in));
}

static void read_expressions(const struct decoding *decoding)
{
    struct pk_cov_decoder *decoder = decoding->decoder;
    size_t count =
        pk_cursor_bound(decoding->in,
                        read_up_to(decoding->in, MAX_INDEX, "a number of expressions"), 2) +
        1;
    decoding->mapping->first_counter = (uint32_t)count;
    pk_vector_reserve(&decoder->expressions, count);
    struct pk_cov_expression *expressions = decoder->expressions.items;
    memset(expressions, 0, count * sizeof *expressions);
    expressions[PK_COV_ZERO].state = DONE;
    for (size_t slot = 1; slot < count; slot++) {
        expressions[slot].left = read_slot(decoding);
        expressions[slot].right = read_slot(decoding);
    }
}

static void read_expansion(const struct decoding *decoding, struct pk_cov_region *region,
                           uint64_t id)
{
    struct pk_cov_mapping *mapping = decoding->mapping;
    region->kind = PK_COV_EXPANSION;
    if (id >= mapping->part_count) {
        pk_cursor_fail_index(decoding->in, "file id", id, mapping->part_count);
    } else if (mapping->parts[id].expansion != PK_NONE) {
        pk_cursor_fail(decoding->in, "damaged: the file id %" PRIu64 " is expanded twice", id);
    } else {
        region->expanded_id = (uint32_t)id;
        mapping->parts[id].expansion = (uint32_t)decoding->decoder->regions.count;
    }
}

static void read_mcdc(const struct decoding *decoding, enum pk_cov_region_kind kind)
{
    struct pk_cursor *in = decoding->in;
    struct pk_cov_mcdc_entry entry = {.region = (uint32_t)decoding->decoder->regions.count};
    if (kind == PK_COV_DECISION) {
        entry.bitmap_end = read_up_to(in, UINT32_MAX, "a place in the bitmap");
        entry.condition_count = read_up_to(in, MAX_CONDITIONS, "a number of conditions");
    } else {
        entry.id = read_up_to(in, MAX_CONDITIONS, "the id of a condition");
        entry.next_ids[true] = read_up_to(in, MAX_CONDITIONS, "the id of a condition");
        entry.next_ids[false] = read_up_to(in, MAX_CONDITIONS, "the id of a condition");
    }
    if (!entry.condition_count && !entry.id)
        pk_cursor_fail(in, "damaged: a decision has no conditions, or a condition no id");
    *pk_vector_add(&decoding->decoder->mcdc) = entry;
}

PK_INLINE void read_head(const struct decoding *decoding, struct pk_cov_region *region)
{
    uint64_t head = pk_read_uleb(decoding->in), rest = head >> HEAD_BITS;
    if (head & TAG_MASK || !head) {
        region->slot = slot_of(decoding, head);
    } else if (head & EXPANSION_BIT) {
        read_expansion(decoding, region, rest);
    } else if (rest == PK_COV_SKIPPED || (rest >= PK_COV_BRANCH && rest <= PK_COV_CONDITION)) {
        region->kind = (enum pk_cov_region_kind)rest;
        if (pk_cov_is_branch(region)) {
            region->slot = read_slot(decoding);
            region->false_slot = read_slot(decoding);
        }
        if (rest >= PK_COV_DECISION)
            read_mcdc(decoding, region->kind);
    } else {
        pk_cursor_fail(decoding->in, "damaged: %" PRIu64 " is no kind of region", rest);
    }
}

/* A region without columns has whole lines. LINE is where the one before it starts. */
PK_INLINE void read_range(struct pk_cursor *in, struct pk_cov_region *region, uint64_t line)
{
    line += read_up_to(in, UINT32_MAX, "a line");
    uint32_t column = read_up_to(in, UINT32_MAX, "a column");
    uint64_t end_line = line + read_up_to(in, UINT32_MAX, "a line");
    uint32_t end_column = read_up_to(in, UINT32_MAX, "a column");
    if (end_column & GAP_BIT && region->kind == PK_COV_CODE)
        region->kind = PK_COV_GAP;
    end_column &= ~GAP_BIT;
    bool is_whole = !column && !end_column;
    region->start = line << 32 | (is_whole ? 1 : column);
    region->end = end_line << 32 | (is_whole ? UINT32_MAX : end_column);
    if (PK_UNLIKELY(end_line > PK_COV_MAX_LINE))
        pk_cursor_fail(in, "line %" PRIu64 " is past the limit of %d", end_line, PK_COV_MAX_LINE);
    if (PK_UNLIKELY(region->start > region->end))
        pk_cursor_fail(in, "damaged: a region ends before it starts");
}

static void read_regions(const struct decoding *decoding, uint32_t file_id)
{
    struct pk_cov_decoder *decoder = decoding->decoder;
    size_t count = pk_read_count(decoding->in, MIN_REGION_BYTES);
    pk_vector_reserve(&decoder->regions, count);
    decoding->mapping->parts[file_id].first_region = (uint32_t)decoder->regions.count;
    for (uint32_t line = 0; count--; decoder->regions.count++) {
        struct pk_cov_region *region = &decoder->regions.items[decoder->regions.count];
        *region = (struct pk_cov_region){.file_id = file_id};
        read_head(decoding, region);
        read_range(decoding->in, region, line);
        line = pk_cov_line(region->start);
    }
    decoding->mapping->parts[file_id].end_region = (uint32_t)decoder->regions.count;
}

/* Places the part ID below its root. The way up is too long if the expansions form a circle. */
static void place_part(const struct decoding *decoding, uint32_t id)
{
    struct pk_cov_part *parts = decoding->mapping->parts;
    uint32_t root = id, depth = 0;
    for (; parts[root].expansion != PK_NONE && depth <= PK_COV_MAX_EXPANSION_DEPTH; depth++)
        root = pk_vector_at(&decoding->decoder->regions, parts[root].expansion)->file_id;
    if (depth > PK_COV_MAX_EXPANSION_DEPTH)
        pk_cursor_fail(decoding->in, "expansions are cyclic, or deeper than the limit of %d",
                       PK_COV_MAX_EXPANSION_DEPTH);
    parts[id].root_id = root;
    parts[id].depth = depth;
    if (!depth)
        decoding->mapping->main_id = PK_MIN(decoding->mapping->main_id, id);
}

/* An expansion has the count of the first region that it expands to. */
static uint32_t slot_of_part(const struct pk_cov_part *parts, const struct pk_cov_region *regions,
                             uint32_t id)
{
    while (parts[id].first_region < parts[id].end_region) {
        const struct pk_cov_region *first = &regions[parts[id].first_region];
        if (first->kind != PK_COV_EXPANSION)
            return first->slot;
        id = first->expanded_id;
    }
    return PK_COV_ZERO;
}

/* Whether SLOT is an expression that has no step yet. Notes it if it is a counter. */
PK_INLINE bool awaits_step(const struct decoding *decoding, uint32_t slot)
{
    struct pk_cov_mapping *mapping = decoding->mapping;
    if (slot < mapping->first_counter)
        return decoding->decoder->expressions.items[slot].state != DONE;
    mapping->counter_count = PK_MAX(mapping->counter_count, slot - mapping->first_counter + 1);
    return false;
}

/* A long function has long chains of expressions, so this keeps a stack of its own. */
static void add_steps(const struct decoding *decoding, uint32_t wanted)
{
    struct pk_cov_decoder *decoder = decoding->decoder;
    for (*pk_vector_add(&decoder->stack) = wanted; decoder->stack.count;) {
        uint32_t slot = *pk_vector_last(&decoder->stack);
        struct pk_cov_expression *expression = &decoder->expressions.items[slot];
        uint32_t needed = awaits_step(decoding, expression->left)    ? expression->left
                          : awaits_step(decoding, expression->right) ? expression->right
                                                                     : PK_NONE;
        expression->state = needed == PK_NONE ? DONE : OPEN;
        if (needed == PK_NONE) {
            *pk_vector_add(&decoder->steps) = (struct pk_cov_step){
                slot, expression->left, expression->right, expression->tag == DIFFERENCE_TAG};
            decoder->stack.count--;
        } else if (decoder->expressions.items[needed].state == UNSEEN) {
            *pk_vector_add(&decoder->stack) = needed;
        } else {
            pk_cursor_fail(decoding->in, "damaged: the expression %" PRIu32 " is cyclic",
                           needed - 1);
            decoder->stack.count = 0;
        }
    }
}

static void resolve_regions(const struct decoding *decoding)
{
    struct pk_cov_mapping *mapping = decoding->mapping;
    struct pk_cov_region *regions = decoding->decoder->regions.items;
    for (uint32_t i = 0; i < decoding->decoder->regions.count && !decoding->in->failed; i++) {
        struct pk_cov_region *region = &regions[i];
        if (region->kind == PK_COV_EXPANSION)
            region->slot = slot_of_part(mapping->parts, regions, region->expanded_id);
        if (awaits_step(decoding, region->slot))
            add_steps(decoding, region->slot);
        if (pk_cov_is_branch(region) && awaits_step(decoding, region->false_slot))
            add_steps(decoding, region->false_slot);
        if (pk_cov_is_text(region))
            mapping->entry = PK_MIN(mapping->entry, i);
    }
    if (mapping->entry == PK_NONE)
        pk_cursor_fail(decoding->in, "damaged: the mapping has no regions");
}

void pk_cov_decode(struct pk_cov_decoder *decoder, struct pk_cov_mapping *mapping,
                   struct pk_cursor *in)
{
    const struct decoding decoding = {decoder, mapping, in};
    decoder->regions.count = decoder->steps.count = decoder->mcdc.count = 0;
    mapping->main_id = mapping->entry = PK_NONE;
    for (uint32_t id = 0; id < mapping->part_count; id++)
        mapping->parts[id].expansion = PK_NONE;
    read_expressions(&decoding);
    for (uint32_t id = 0; id < mapping->part_count; id++)
        read_regions(&decoding, id);
    for (uint32_t id = 0; id < mapping->part_count && !in->failed; id++)
        place_part(&decoding, id);
    resolve_regions(&decoding);
    if (in->failed)
        return;

    struct pk_arena *arena = &decoder->arena;
    mapping->region_count = (uint32_t)decoder->regions.count;
    mapping->regions = pk_arena_copy(arena, decoder->regions.items, decoder->regions.count,
                                     sizeof *mapping->regions);
    mapping->step_count = (uint32_t)decoder->steps.count;
    mapping->steps =
        pk_arena_copy(arena, decoder->steps.items, decoder->steps.count, sizeof *mapping->steps);
    if (decoder->mcdc.count &&
        !pk_cov_join_decisions(mapping, decoder->mcdc.items, decoder->mcdc.count, arena))
        pk_cursor_fail(in, "damaged: the conditions of a decision are cyclic or unconnected");
}

void pk_cov_decoder_fini(struct pk_cov_decoder *decoder)
{
    pk_arena_fini(&decoder->arena);
    pk_vector_fini(&decoder->expressions);
    pk_vector_fini(&decoder->regions);
    pk_vector_fini(&decoder->steps);
    pk_vector_fini(&decoder->mcdc);
    pk_vector_fini(&decoder->stack);
}

enum pk_cov_presence pk_cov_presence_of(uint64_t hash, struct pk_text mapping)
{
    if (hash)
        return PK_COV_COMPILED;
    struct pk_cursor in = pk_cursor_over(mapping.start, mapping.length, "", "");
    size_t part_count = pk_read_count(&in, 1);
    for (size_t i = 0; i < part_count; i++)
        pk_read_uleb(&in);
    uint64_t expression_count = pk_read_uleb(&in), region_count = pk_read_uleb(&in);
    if (expression_count || !region_count || pk_read_uleb(&in) & TAG_MASK || in.failed)
        return PK_COV_COMPILED;
    return part_count == 1 && region_count == 1 ? PK_COV_PLACEHOLDER : PK_COV_UNUSED;
}
