/*
 * Files list the items of a body in order, so the lists of several packed bodies can be merged as
 * they are read. A function here that returns a bool or a place gives false or NULL if the sum
 * needs a tree after all.
 */
#include "base/sort.h"
#include "sampleprof/model/encode.h"
#include "sampleprof/model/packed_read.h"

/* Each item of the sum costs a look at every addend. */
enum { MAX_ADDENDS = 256 };

/* A location and then a name, which is 0 for a line, so that they compare as one number. */
typedef pk_u128 item_key;

#define END_OF_LIST (~(item_key)0)

/* One packed body's part in the body that is being summed. */
struct pk_addend {
    /* The item that is next in the list being read. */
    item_key key;
    uint64_t count;
    uint32_t target_count;

    uint32_t left;     /* the items after that one */
    const uint8_t *at; /* its targets, or its lines */
    const pk_name *names;
    uint64_t weight;
    enum pk_tail_kind tail_kind;
    uint32_t caller; /* the addend of the same packed body, one level up */
};

/* The encoder's addends are a stack: those of each body that is open. */
struct sum {
    struct pk_body_encoder *encoder;
    struct pk_buffer out;
    bool overflows;
};

PK_INLINE uint64_t add_weighted(struct sum *sum, uint64_t count, uint64_t more, uint64_t weight)
{
    if (PK_UNLIKELY(__builtin_mul_overflow(more, weight, &more) ||
                    __builtin_add_overflow(count, more, &count)))
        sum->overflows = true;
    return count;
}

static const uint8_t *gather_targets(struct sum *sum, const struct pk_addend *addend,
                                     const uint8_t *at, uint32_t count)
{
    for (; count; count--) {
        struct pk_packed_target target = pk_take_target(NULL, &at);
        *pk_vector_add(&sum->encoder->targets) =
            (struct pk_target){.count = add_weighted(sum, 0, target.count, addend->weight),
                               .name = addend->names[target.index]};
    }
    return at;
}

static void put_line_with_targets(struct sum *sum, struct pk_line line)
{
    struct pk_body_encoder *encoder = sum->encoder;
    struct pk_target *items = encoder->targets.items;
    size_t kept = 1;
    pk_sort(items, encoder->targets.count, sizeof *items, pk_compare_targets);
    for (size_t i = 1; i < encoder->targets.count; i++) {
        if (items[i].name == items[kept - 1].name)
            pk_count_add(&items[kept - 1].count, items[i].count, &sum->overflows);
        else
            items[kept++] = items[i];
    }
    pk_put_packed_line(
        &encoder->packing, &sum->out, line,
        pk_targets_hottest_first((struct pk_targets){items, kept}, &encoder->hottest));
    encoder->targets.count = 0;
}

PK_INLINE void put_line(struct sum *sum, struct pk_line line, bool has_targets)
{
    *pk_vector_add(&sum->encoder->line_counts) = line.count;
    if (PK_UNLIKELY(has_targets))
        put_line_with_targets(sum, line);
    else
        pk_put_packed_line(&sum->encoder->packing, &sum->out, line, (struct pk_targets){0});
}

PK_INLINE item_key key_of(const struct pk_addend *addend, struct pk_packed_inlinee inlinee)
{
    return (item_key)inlinee.site << 64 | addend->names[inlinee.index];
}

PK_INLINE void put_inlinee(struct sum *sum, item_key key, uint64_t total)
{
    sum->encoder->has_inlinees = true;
    pk_put_packed_inlinee(&sum->encoder->packing, &sum->out, (pk_loc)(key >> 64), (pk_name)key,
                          total);
}

PK_INLINE const uint8_t *skip_empty_tail(const struct pk_addend *addend, const uint8_t *at)
{
    struct pk_packed_tail tail = pk_take_tail(NULL, &at, addend->tail_kind);
    return tail.site_count || tail.has_metadata ? NULL : at;
}

PK_INLINE uint32_t take_length(const uint8_t **at)
{
    return pk_take_length(NULL, at, 1);
}

PK_INLINE uint32_t copy_length(struct sum *sum, const uint8_t **at)
{
    uint32_t length = take_length(at);
    pk_buffer_commit(&sum->out,
                     pk_encode_small_uleb(pk_buffer_reserve(&sum->out, PK_ITEM_BYTES), length));
    return length;
}

/* Most inlinees are in one addend only, and need no merging. AT is past the total. */
static const uint8_t *copy_body(struct sum *sum, const struct pk_addend *addend, const uint8_t *at)
{
    pk_loc least_line = 0;
    for (uint32_t left = copy_length(sum, &at); left; left--) {
        struct pk_packed_line line = pk_take_line(NULL, &at);
        if (PK_UNLIKELY(line.loc < least_line))
            return NULL;
        least_line = line.loc + 1;
        if (PK_UNLIKELY(line.target_count))
            at = gather_targets(sum, addend, at, line.target_count);
        put_line(sum, (struct pk_line){line.loc, add_weighted(sum, 0, line.count, addend->weight)},
                 line.target_count);
    }
    item_key least = 0;
    for (uint32_t left = copy_length(sum, &at); left; left--) {
        struct pk_packed_inlinee inlinee = pk_take_inlinee(NULL, &at);
        item_key key = key_of(addend, inlinee);
        if (PK_UNLIKELY(key < least))
            return NULL;
        least = key + 1;
        put_inlinee(sum, key, add_weighted(sum, 0, inlinee.total, addend->weight));
        if (!(at = copy_body(sum, addend, at)))
            return NULL;
    }
    pk_put_empty_tail(&sum->encoder->packing, &sum->out);
    return skip_empty_tail(addend, at);
}

/* These two read the next of the LEFT items at AT. */
PK_INLINE void next_line(struct pk_addend *addend, const uint8_t *at, uint32_t left)
{
    addend->key = END_OF_LIST;
    if (left) {
        struct pk_packed_line line = pk_take_line(NULL, &at);
        addend->key = (item_key)line.loc << 64;
        addend->count = line.count;
        addend->target_count = line.target_count;
    }
    addend->left = left - 1;
    addend->at = at;
}

PK_INLINE void next_inlinee(struct pk_addend *addend, const uint8_t *at, uint32_t left)
{
    addend->key = END_OF_LIST;
    if (left) {
        struct pk_packed_inlinee inlinee = pk_take_inlinee(NULL, &at);
        addend->key = key_of(addend, inlinee);
        addend->count = inlinee.total;
    }
    addend->left = left - 1;
    addend->at = at;
}

PK_INLINE bool add_lines(struct sum *sum, struct pk_addend *first, const struct pk_addend *end)
{
    item_key next = END_OF_LIST;
    for (struct pk_addend *addend = first; addend < end; addend++) {
        const uint8_t *at = addend->at;
        uint32_t length = take_length(&at);
        next_line(addend, at, length);
        next = PK_MIN(next, addend->key);
    }
    size_t list = pk_begin_list(&sum->out), length = 0;
    for (; next != END_OF_LIST; length++) {
        item_key key = next;
        uint64_t count = 0;
        next = END_OF_LIST;
        for (struct pk_addend *addend = first; addend < end; addend++) {
            if (addend->key == key) {
                const uint8_t *at = addend->at;
                count = add_weighted(sum, count, addend->count, addend->weight);
                if (PK_UNLIKELY(addend->target_count))
                    at = gather_targets(sum, addend, at, addend->target_count);
                next_line(addend, at, addend->left);
            }
            next = PK_MIN(next, addend->key);
        }
        if (PK_UNLIKELY(next <= key))
            return false;
        put_line(sum, (struct pk_line){(pk_loc)(key >> 64), count}, sum->encoder->targets.count);
    }
    pk_end_list(&sum->out, list, length);
    return true;
}

static bool add_bodies(struct sum *sum, size_t first);

/* Adds up the inlinee that has KEY, which is next in some of the addends from FIRST on. */
PK_INLINE bool add_inlinee(struct sum *sum, size_t first, item_key key)
{
    struct pk_body_encoder *encoder = sum->encoder;
    size_t end = encoder->addends.count, top = end;
    struct pk_addend *addends = encoder->addends.items;
    for (size_t i = first; i < end; i++) {
        addends[top].caller = (uint32_t)i;
        top += addends[i].key == key;
    }
    uint64_t total = 0;
    for (struct pk_addend *callee = addends + end; callee < addends + top; callee++) {
        const struct pk_addend *caller = &addends[callee->caller];
        total = add_weighted(sum, total, caller->count, caller->weight);
        callee->at = caller->at;
        callee->names = caller->names;
        callee->weight = caller->weight;
        callee->tail_kind = caller->tail_kind;
    }
    put_inlinee(sum, key, total);
    encoder->addends.count = top;
    if (!add_bodies(sum, end))
        return false;
    encoder->addends.count = end;
    addends = encoder->addends.items;
    for (const struct pk_addend *callee = addends + end; callee < addends + top; callee++)
        next_inlinee(&addends[callee->caller], callee->at, addends[callee->caller].left);
    return true;
}

PK_INLINE item_key least_key(const struct pk_body_encoder *encoder, size_t first)
{
    item_key least = END_OF_LIST;
    for (size_t i = first; i < encoder->addends.count; i++)
        least = PK_MIN(least, encoder->addends.items[i].key);
    return least;
}

/* The addends from FIRST on are past the totals of one body. Moves them to its end. */
static bool add_bodies(struct sum *sum, size_t first)
{
    struct pk_body_encoder *encoder = sum->encoder;
    size_t count = encoder->addends.count - first;
    pk_vector_reserve(&encoder->addends, count + 1);
    struct pk_addend *addends = encoder->addends.items + first;
    if (count == 1)
        return (addends->at = copy_body(sum, addends, addends->at));
    if (!add_lines(sum, addends, addends + count))
        return false;

    for (struct pk_addend *addend = addends; addend < addends + count; addend++) {
        const uint8_t *at = addend->at;
        uint32_t length = take_length(&at);
        next_inlinee(addend, at, length);
    }
    size_t list = pk_begin_list(&sum->out), length = 0;
    for (item_key least = 0, key; (key = least_key(encoder, first)) != END_OF_LIST; length++) {
        if (key < least || !add_inlinee(sum, first, key))
            return false;
        least = key + 1;
    }
    pk_end_list(&sum->out, list, length);

    pk_put_empty_tail(&encoder->packing, &sum->out);
    addends = encoder->addends.items + first;
    for (struct pk_addend *addend = addends; addend < addends + count; addend++)
        if (!(addend->at = skip_empty_tail(addend, addend->at)))
            return false;
    return true;
}

bool pk_stream_sum(struct pk_body_encoder *encoder, struct pk_buffer *out,
                   const struct pk_function *function)
{
    encoder->line_counts.count = encoder->addends.count = encoder->targets.count = 0;
    encoder->has_inlinees = false;
    for (const struct pk_packed *packed = function->packed; packed; packed = packed->next) {
        const struct pk_pack *pack = packed->pack;
        if (encoder->addends.count == MAX_ADDENDS || pack->weight.denominator != 1 ||
            pack->features & PK_HAS_EXCESS_DEPTH)
            return false;
        const uint8_t *at = packed->bytes;
        pk_take_number(NULL, &at);
        *pk_vector_add(&encoder->addends) = (struct pk_addend){.at = at,
                                                               .names = pack->names.items,
                                                               .weight = pack->weight.numerator,
                                                               .tail_kind = pack->tail_kind};
    }
    struct sum sum = {encoder, *out, false};
    pk_put_uleb(&sum.out, function->total);
    bool is_added = add_bodies(&sum, 0) && !sum.overflows;
    if (!is_added)
        sum.out.size = out->size;
    *out = sum.out;
    return is_added;
}
