#include "instrprof/formats/indexed_order.h"

#include "base/index.h"
#include "base/parallel.h"
#include "instrprof/formats/indexed.h"

enum { FIRST_CHAINS = 64, FEW_SLOTS = 4, MORE_SLOTS = 64, MAX_DOUBLINGS = 32, GROUPS = 512 };

/* MD5 makes no longer chain. Damaged hashes can, and must not cost the square of its length. */
enum { MAX_ORDERED_CHAIN = 64 };

size_t pk_bucket_count_for(size_t name_count)
{
    size_t count = 1;
    while (name_count > 2 && count <= name_count * 4 / 3)
        count *= 2;
    return count;
}

/*
 * LLVM takes the names in name order and puts each at the front of its chain. It doubles the table
 * when that is three quarters full, which turns every chain round. So the names that came since the
 * last doubling stand first, the newest in front; those from before it stand last, the newest at
 * the back; and so on inwards. With few names the table shrinks at the end, which turns the chains
 * once more.
 *
 * So a name needs comparing only with the names at the doublings, and with those in its own chain.
 */
struct ordering {
    const uint64_t *hashes;
    pk_text_at_fn *name_at;
    const void *context;
    size_t bucket_count;
    size_t doublings[MAX_DOUBLINGS], doubling_count; /* how many names came before each */

    /* The threads each take a group of buckets. */
    unsigned group_shift;
    size_t group_starts[GROUPS + 1];
    struct name *names;
    uint32_t *order;
};

struct name {
    uint32_t low_hash, index;
    uint32_t rank; /* a rough one */
};

/* How many doublings came after NAME. */
static size_t age_of(const struct ordering *ordering, const struct name *name)
{
    size_t age = 0;
    while (age < ordering->doubling_count &&
           name->rank < ordering->doublings[ordering->doubling_count - 1 - age])
        age++;
    return age;
}

static bool comes_before(const struct ordering *ordering, const struct name *a,
                         const struct name *b)
{
    bool shrinks = ordering->bucket_count < FIRST_CHAINS;
    if (shrinks && a->low_hash % FIRST_CHAINS != b->low_hash % FIRST_CHAINS)
        return a->low_hash % FIRST_CHAINS > b->low_hash % FIRST_CHAINS;
    size_t a_age = age_of(ordering, a) + shrinks, b_age = age_of(ordering, b) + shrinks;
    if (a_age % 2 != b_age % 2)
        return b_age % 2;
    int order = a->rank != b->rank
                    ? PK_COMPARE(a->rank, b->rank)
                    : pk_text_compare(ordering->name_at(ordering->context, a->index),
                                      ordering->name_at(ordering->context, b->index));
    return a_age % 2 ? order < 0 : order > 0;
}

/* A counting sort by bucket, in which each name is inserted into its chain. */
static void order_group(void *context, size_t group, unsigned worker PK_UNUSED)
{
    const struct ordering *ordering = context;
    const struct name *names = ordering->names + ordering->group_starts[group];
    size_t count = ordering->group_starts[group + 1] - ordering->group_starts[group];
    size_t mask = ((size_t)1 << ordering->group_shift) - 1;
    struct {
        uint32_t start, end;
    } *chains = pk_alloc_zeroed(mask + 1, sizeof *chains);
    for (size_t i = 0; i < count; i++)
        chains[names[i].low_hash & mask].end++;
    for (uint32_t bucket = 0, start = 0; bucket <= mask; bucket++) {
        chains[bucket].start = start;
        start += chains[bucket].end;
        chains[bucket].end = chains[bucket].start;
    }
    uint32_t *order = ordering->order + ordering->group_starts[group];
    for (size_t i = 0; i < count; i++) {
        size_t start = chains[names[i].low_hash & mask].start,
               at = chains[names[i].low_hash & mask].end++;
        for (size_t least = PK_MAX(start, at - PK_MIN(at, (size_t)MAX_ORDERED_CHAIN));
             at > least && comes_before(ordering, &names[i], &names[order[at - 1]]); at--)
            order[at] = order[at - 1];
        order[at] = (uint32_t)i;
    }
    for (size_t i = 0; i < count; i++)
        order[i] = names[order[i]].index;
    free(chains);
}

static size_t group_of(const struct ordering *ordering, size_t index)
{
    return (size_t)(ordering->hashes[index] & (ordering->bucket_count - 1)) >>
           ordering->group_shift;
}

uint32_t *pk_order_names(const uint64_t *hashes, size_t count, pk_text_at_fn *name_at,
                         const void *context, unsigned threads)
{
    struct ordering ordering = {hashes, name_at, context,
                                .bucket_count = pk_bucket_count_for(count)};
    for (size_t chains = FIRST_CHAINS; count >= chains / 4 * 3; chains *= 2)
        ordering.doublings[ordering.doubling_count++] = chains / 4 * 3 - 1;
    while (ordering.bucket_count >> ordering.group_shift > GROUPS)
        ordering.group_shift++;
    uint32_t *ranks = pk_rough_text_ranks(count, name_at, context, ordering.doublings,
                                          ordering.doubling_count, threads);

    size_t *starts = ordering.group_starts;
    for (size_t i = 0; i < count; i++)
        starts[group_of(&ordering, i)]++;
    for (size_t group = 0; group < GROUPS; group++)
        starts[group + 1] += starts[group];
    ordering.names = pk_alloc(count, sizeof *ordering.names);
    for (size_t i = 0; i < count; i++)
        ordering.names[--starts[group_of(&ordering, i)]] =
            (struct name){(uint32_t)hashes[i], (uint32_t)i, ranks[i]};

    ordering.order = ranks; /* which are no longer needed */
    pk_parallel_each(ordering.group_shift ? threads : 1, GROUPS, order_group, &ordering);
    free(ordering.names);
    return ordering.order;
}

/*
 * The order of the slots in LLVM's table. Where two hashes collide, its own order is a matter of
 * chance. The release that brought version 14 tries the next slot, and earlier ones step further.
 */
uint32_t *pk_order_records(const struct pk_instr_record *records, size_t count, uint32_t version)
{
    size_t size = count < 3 ? FEW_SLOTS : MORE_SLOTS;
    while (4 * count >= 3 * size)
        size *= 2;
    uint32_t *slots = memset(pk_alloc(size, sizeof *slots), 0xff, size * sizeof *slots);
    for (size_t i = 0; i < count; i++) {
        uint64_t mixed = records[i].hash * 0xbf58476d1ce4e5b9;
        size_t slot = (size_t)(mixed ^ mixed >> 31) & (size - 1);
        for (size_t step = 1; slots[slot] != PK_NONE; step += version < PK_INDEXED_UNIFORMITY)
            slot = (slot + step) & (size - 1);
        slots[slot] = (uint32_t)i;
    }
    for (size_t slot = 0, kept = 0; slot < size; slot++)
        if (slots[slot] != PK_NONE)
            slots[kept++] = slots[slot];
    return slots;
}
