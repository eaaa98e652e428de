/* A function that returns a bool or a place gives false or NULL for items that are out of order. */
#include "sampleprof/model/record_sum.h"

#include "base/sort.h"
#include "sampleprof/model/record_items.h"

/* An inlinee's site and then its name, so that it compares as one number. */
typedef pk_u128 inlinee_key;

/* The keys of a list that has ended. */
#define NO_LINE UINT64_MAX
#define NO_INLINEE (~(inlinee_key)0)

/* One record's part in a body. */
struct pk_addend {
    union {
        pk_loc line;
        inlinee_key inlinee;
    } next;            /* the key of the item that is next in the list being read */
    const uint8_t *at; /* past that key */
    const pk_name *names;
    uint64_t weight;
    uint32_t left;   /* the items after that one */
    uint32_t caller; /* the addend of the same record in the body above */
};

struct sum {
    struct pk_record_adder adder;
    const uint32_t *index_of;
    struct pk_buffer out;
    pk_target_vector *scratch;
};

void pk_record_adder_fini(struct pk_record_adder *adder)
{
    pk_vector_fini(&adder->line_counts);
    pk_vector_fini(&adder->addends);
    pk_vector_fini(&adder->targets);
}

static const uint8_t *gather_targets(struct sum *sum, const struct pk_addend *addend,
                                     const uint8_t *at)
{
    pk_target_vector *targets = &sum->adder.targets;
    size_t first = targets->count;
    at = pk_take_targets(at, 0, addend->names, targets);
    for (size_t i = first; i < targets->count; i++)
        targets->items[i].count *= addend->weight;
    return at;
}

static void put_targets(struct sum *sum)
{
    struct pk_target *items = sum->adder.targets.items;
    size_t count = sum->adder.targets.count, kept = 1;
    pk_sort(items, count, sizeof *items, pk_compare_targets);
    for (size_t i = 1; i < count; i++) {
        if (items[i].name == items[kept - 1].name)
            items[kept - 1].count += items[i].count;
        else
            items[kept++] = items[i];
    }
    struct pk_targets targets =
        pk_targets_hottest_first((struct pk_targets){items, kept}, sum->scratch);
    char *at = pk_buffer_reserve(&sum->out, (1 + kept) * PK_ITEM_BYTES);
    pk_buffer_commit(&sum->out, pk_encode_targets(at, targets, sum->index_of));
    sum->adder.targets.count = 0;
}

/* Reads on from the key of a line. Returns its count, and gathers its targets. */
PK_INLINE uint64_t take_line(struct sum *sum, const struct pk_addend *addend, const uint8_t **at)
{
    uint64_t count = pk_take_small_uleb(at) * addend->weight;
    *at = PK_LIKELY(**at == 0) ? *at + 1 : gather_targets(sum, addend, *at);
    return count;
}

PK_INLINE void put_line(struct sum *sum, pk_loc loc, uint64_t count)
{
    *pk_vector_add(&sum->adder.line_counts) = count;
    char *at = pk_buffer_reserve(&sum->out, PK_ITEM_BYTES);
    at = pk_encode_small_uleb(pk_encode_record_loc(at, loc), count);
    *at = 0;
    pk_buffer_commit(&sum->out, at + !sum->adder.targets.count);
    if (PK_UNLIKELY(sum->adder.targets.count))
        put_targets(sum);
}

PK_INLINE inlinee_key take_inlinee_key(const struct pk_addend *addend, const uint8_t **at)
{
    inlinee_key site = pk_take_loc(at);
    return site << 64 | addend->names[pk_take_uleb(at)];
}

PK_INLINE void put_inlinee(struct sum *sum, inlinee_key key, uint64_t total)
{
    char *at = pk_buffer_reserve(&sum->out, PK_ITEM_BYTES);
    at = pk_encode_record_loc(at, (pk_loc)(key >> 64));
    at = pk_encode_uleb_word(at, sum->index_of[(pk_name)key]);
    pk_buffer_commit(&sum->out, pk_encode_small_uleb(at, total));
}

PK_INLINE uint32_t copy_length(struct sum *sum, const uint8_t **at)
{
    uint32_t length = (uint32_t)pk_take_small_uleb(at);
    pk_buffer_commit(&sum->out,
                     pk_encode_small_uleb(pk_buffer_reserve(&sum->out, PK_ITEM_BYTES), length));
    return length;
}

/* Most inlinees are in one record only, and need no merging. AT is past the total. */
static const uint8_t *copy_body(struct sum *sum, const struct pk_addend *addend, const uint8_t *at)
{
    pk_loc least_line = 0;
    for (uint32_t left = copy_length(sum, &at); left; left--) {
        pk_loc loc = pk_take_loc(&at);
        if (PK_UNLIKELY(loc < least_line))
            return NULL;
        least_line = loc + 1;
        put_line(sum, loc, take_line(sum, addend, &at));
    }
    inlinee_key least = 0;
    for (uint32_t left = copy_length(sum, &at); left && at; left--) {
        inlinee_key key = take_inlinee_key(addend, &at);
        if (PK_UNLIKELY(key < least))
            return NULL;
        least = key + 1;
        put_inlinee(sum, key, pk_take_small_uleb(&at) * addend->weight);
        at = copy_body(sum, addend, at);
    }
    return at;
}

PK_INLINE void next_line(struct pk_addend *addend, const uint8_t *at, uint32_t left)
{
    addend->next.line = left ? pk_take_loc(&at) : NO_LINE;
    addend->left = left - 1;
    addend->at = at;
}

PK_INLINE void next_inlinee(struct pk_addend *addend, const uint8_t *at, uint32_t left)
{
    addend->next.inlinee = left ? take_inlinee_key(addend, &at) : NO_INLINEE;
    addend->left = left - 1;
    addend->at = at;
}

/* Returns the place of the list's length. */
PK_INLINE size_t start_list(struct sum *sum)
{
    pk_buffer_reserve(&sum->out, 1);
    return sum->out.size++;
}

PK_INLINE bool add_lines(struct sum *sum, struct pk_addend *first, const struct pk_addend *end)
{
    pk_loc next = NO_LINE;
    for (struct pk_addend *addend = first; addend < end; addend++) {
        const uint8_t *at = addend->at;
        uint32_t length = (uint32_t)pk_take_small_uleb(&at);
        next_line(addend, at, length);
        next = PK_MIN(next, addend->next.line);
    }
    size_t list = start_list(sum), length = 0;
    for (; next != NO_LINE; length++) {
        pk_loc loc = next;
        uint64_t count = 0;
        next = NO_LINE;
        for (struct pk_addend *addend = first; addend < end; addend++) {
            if (addend->next.line == loc) {
                const uint8_t *at = addend->at;
                count += take_line(sum, addend, &at);
                next_line(addend, at, addend->left);
            }
            next = PK_MIN(next, addend->next.line);
        }
        if (PK_UNLIKELY(next <= loc))
            return false;
        put_line(sum, loc, count);
    }
    pk_set_list_length(&sum->out, list, length);
    return true;
}

static bool add_bodies(struct sum *sum, size_t first);

/* Adds up the inlinee that has KEY, which is next in some of the addends from FIRST on. */
PK_INLINE bool add_inlinee(struct sum *sum, size_t first, inlinee_key key)
{
    size_t end = sum->adder.addends.count, top = end;
    struct pk_addend *addends = sum->adder.addends.items;
    for (size_t i = first; i < end; i++) {
        addends[top].caller = (uint32_t)i;
        top += addends[i].next.inlinee == key;
    }
    uint64_t total = 0;
    for (struct pk_addend *callee = addends + end; callee < addends + top; callee++) {
        const struct pk_addend *caller = &addends[callee->caller];
        const uint8_t *at = caller->at;
        total += pk_take_small_uleb(&at) * caller->weight;
        callee->at = at;
        callee->names = caller->names;
        callee->weight = caller->weight;
    }
    put_inlinee(sum, key, total);
    sum->adder.addends.count = top;
    if (!add_bodies(sum, end))
        return false;
    sum->adder.addends.count = end;
    addends = sum->adder.addends.items;
    for (const struct pk_addend *callee = addends + end; callee < addends + top; callee++)
        next_inlinee(&addends[callee->caller], callee->at, addends[callee->caller].left);
    return true;
}

PK_INLINE inlinee_key least_inlinee(const struct sum *sum, size_t first)
{
    inlinee_key least = NO_INLINEE;
    for (size_t i = first; i < sum->adder.addends.count; i++)
        least = PK_MIN(least, sum->adder.addends.items[i].next.inlinee);
    return least;
}

/* The addends from FIRST on are past the totals of one body. Moves them to its end. */
static bool add_bodies(struct sum *sum, size_t first)
{
    size_t count = sum->adder.addends.count - first;
    pk_vector_reserve(&sum->adder.addends, count + 1);
    struct pk_addend *addends = sum->adder.addends.items + first;
    if (count == 1)
        return (addends->at = copy_body(sum, addends, addends->at));
    if (!add_lines(sum, addends, addends + count))
        return false;

    for (struct pk_addend *addend = addends; addend < addends + count; addend++) {
        const uint8_t *at = addend->at;
        uint32_t length = (uint32_t)pk_take_small_uleb(&at);
        next_inlinee(addend, at, length);
    }
    size_t list = start_list(sum), length = 0;
    for (inlinee_key least = 0, key; (key = least_inlinee(sum, first)) != NO_INLINEE; length++) {
        if (key < least || !add_inlinee(sum, first, key))
            return false;
        least = key + 1;
    }
    pk_set_list_length(&sum->out, list, length);
    return true;
}

bool pk_add_records(struct pk_record_adder *adder, struct pk_record_encoder *encoder,
                    const struct pk_body *body, const struct pk_packed *records)
{
    if (!records || !pk_body_is_empty(body) || encoder->has_vtables)
        return false;
    adder->line_counts.count = adder->addends.count = adder->targets.count = 0;
    for (const struct pk_packed *packed = records; packed; packed = packed->next) {
        const struct pk_pack *pack = packed->pack;
        if (pack->has_vtables || adder->addends.count == PK_MAX_ADDENDS)
            return false;
        const uint8_t *at = packed->record;
        pk_take_uleb(&at); /* the total, which that of BODY includes */
        *pk_vector_add(&adder->addends) =
            (struct pk_addend){.at = at, .names = pack->names.items, .weight = pack->weight};
    }
    struct sum sum = {*adder, encoder->index_of, *encoder->out, &encoder->scratch};
    pk_put_uleb(&sum.out, body->total);
    bool is_added = add_bodies(&sum, 0);
    sum.out.size = is_added ? sum.out.size : encoder->out->size;
    *encoder->out = sum.out;
    *adder = sum.adder;
    return is_added;
}
