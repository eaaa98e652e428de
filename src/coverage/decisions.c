#include "coverage/decisions.h"

#include "base/sort.h"

/* Clang 18 allowed no more. */
enum { MAX_OLD_CONDITIONS = 6 };

/* Bounds the memory that a damaged mapping can ask for, with decisions that never close. */
enum { MAX_ROOM_PER_ENTRY = 64 };

struct open_decision {
    const struct pk_cov_mcdc_entry *entry;
    struct pk_cov_condition *conditions; /* the first is kept for id 1 */
    uint32_t *index_of_id;               /* PK_NONE until that condition has joined */
    uint32_t joined;
};

/* Whether INNER lies within OUTER, or within a macro that is used there. */
static bool contains(const struct pk_cov_mapping *mapping, uint32_t outer, uint32_t inner)
{
    const struct pk_cov_region *around = &mapping->regions[outer];
    while (inner != PK_NONE && mapping->regions[inner].file_id != around->file_id)
        inner = mapping->parts[mapping->regions[inner].file_id].expansion;
    return inner != PK_NONE && around->start <= mapping->regions[inner].start &&
           mapping->regions[inner].end <= around->end;
}

/* The innermost that contains CONDITION and lacks its id, and the oldest among equals; or NULL. */
static struct open_decision *owner_of(const struct pk_cov_mapping *mapping,
                                      const struct pk_cov_mcdc_entry *condition,
                                      struct open_decision *open, size_t count)
{
    struct open_decision *best = NULL;
    for (size_t i = 0; i < count; i++) {
        uint32_t region = open[i].entry->region;
        if (condition->id <= open[i].entry->condition_count &&
            open[i].index_of_id[condition->id] == PK_NONE &&
            contains(mapping, region, condition->region) &&
            (!best || !contains(mapping, region, best->entry->region)))
            best = &open[i];
    }
    return best;
}

/* Until the decision is complete, its conditions lead to ids. */
static void join(struct open_decision *owner, const struct pk_cov_mcdc_entry *condition)
{
    uint32_t index = condition->id == 1 ? 0 : owner->joined + (owner->index_of_id[1] == PK_NONE);
    owner->index_of_id[condition->id] = index;
    owner->conditions[index] = (struct pk_cov_condition){
        condition->region, condition->id, .next = {condition->next_ids[0], condition->next_ids[1]}};
    owner->joined++;
}

struct node {
    uint64_t width;   /* the number of ways from the first condition to this one */
    uint32_t waiting; /* the edges into it that are not done */
};

struct ending {
    uint64_t width;
    uint32_t *offset;
};

/* Gives the edges their offsets as clang does, which numbers the vectors without a gap. */
static bool number_edges(struct pk_cov_decision *decision, struct node *nodes, uint32_t *queue,
                         struct ending *endings)
{
    size_t queued = !nodes[0].waiting, ending_count = 0;
    nodes[0].width = 1;
    queue[0] = 0;
    for (size_t done = 0; done < queued; done++) {
        struct pk_cov_condition *condition = &decision->conditions[queue[done]];
        uint64_t width = nodes[queue[done]].width;
        for (int value = 0; value < 2; value++) {
            if (condition->next[value] == PK_NONE) {
                endings[ending_count++] = (struct ending){width, &condition->offsets[value]};
                continue;
            }
            struct node *next = &nodes[condition->next[value]];
            condition->offsets[value] = (uint32_t)next->width;
            if ((next->width += width) > INT32_MAX)
                return false;
            if (!--next->waiting)
                queue[queued++] = condition->next[value];
        }
    }
    pk_sort(endings, ending_count, sizeof *endings, pk_compare_falling);
    uint64_t sum = 0;
    for (size_t i = 0; i < ending_count; sum += endings[i++].width)
        *endings[i].offset = (uint32_t)sum;
    decision->vector_count = (uint32_t)sum;
    return queued == decision->condition_count && sum <= INT32_MAX;
}

static bool close_decision(struct pk_cov_decision *decision, const struct open_decision *open,
                           struct pk_arena *arena)
{
    uint32_t count = open->joined;
    *decision =
        (struct pk_cov_decision){open->entry->region, count, .bitmap_end = open->entry->bitmap_end,
                                 .conditions = open->conditions};
    size_t bytes = count * (sizeof(struct node) + 2 * sizeof(struct ending) + sizeof(uint64_t));
    struct node *nodes = memset(pk_arena_alloc(arena, bytes), 0, bytes);
    struct ending *endings = (struct ending *)(nodes + count);
    for (size_t i = 0; i < count; i++) {
        for (uint32_t *next = open->conditions[i].next; next < open->conditions[i].next + 2;
             next++) {
            if (*next > count)
                return false;
            if ((*next = open->index_of_id[*next]) != PK_NONE)
                nodes[*next].waiting++;
        }
    }
    bool is_sound =
        number_edges(decision, nodes, (uint32_t *)(endings + 2 * (size_t)count), endings);
    pk_arena_take_back(arena, nodes, bytes);
    return is_sound;
}

static struct open_decision open_decision(const struct pk_cov_mcdc_entry *entry,
                                          struct pk_arena *arena)
{
    size_t count = entry->condition_count, ids_size = (count + 1) * sizeof(uint32_t);
    return (struct open_decision){entry,
                                  pk_arena_alloc(arena, count * sizeof(struct pk_cov_condition)),
                                  memset(pk_arena_alloc(arena, ids_size), 0xff, ids_size), 0};
}

bool pk_cov_join_decisions(struct pk_cov_mapping *mapping, const struct pk_cov_mcdc_entry *entries,
                           size_t count, struct pk_arena *arena)
{
    PK_VECTOR(struct open_decision) open = {0};
    PK_VECTOR(struct pk_cov_decision) closed = {0};
    size_t room = 0;
    bool is_sound = true;
    for (const struct pk_cov_mcdc_entry *entry = entries; is_sound && entry < entries + count;
         entry++) {
        if (mapping->regions[entry->region].kind == PK_COV_DECISION) {
            bool may_close = entry->condition_count < count;
            room += may_close ? entry->condition_count : 0;
            is_sound = room <= MAX_ROOM_PER_ENTRY * count;
            if (may_close)
                *pk_vector_add(&open) = open_decision(entry, arena);
            continue;
        }
        struct open_decision *owner = owner_of(mapping, entry, open.items, open.count);
        if (owner)
            join(owner, entry);
        if (owner && owner->joined == owner->entry->condition_count) {
            is_sound = close_decision(pk_vector_add(&closed), owner, arena);
            memmove(owner, owner + 1, (size_t)(open.items + --open.count - owner) * sizeof *owner);
        }
    }
    mapping->decisions = pk_arena_copy(arena, closed.items, closed.count, sizeof *closed.items);
    mapping->decision_count = (uint32_t)closed.count;
    pk_vector_fini(&open);
    pk_vector_fini(&closed);
    return is_sound;
}

/* Notes the vector at hand if it ran. Its truths are the first in the list. */
static void try_vector(struct pk_cov_vectors *vectors, const struct pk_cov_decision *decision,
                       struct pk_cov_bitmap bitmap)
{
    uint32_t number = 0;
    uint64_t old_bit = 8 * (uint64_t)decision->bitmap_end;
    for (size_t i = 0; i < vectors->way.count; i++) {
        const struct pk_cov_condition *condition = &decision->conditions[vectors->way.items[i]];
        uint8_t truth = vectors->truths.items[vectors->way.items[i]];
        number += condition->offsets[truth];
        old_bit += bitmap.is_old ? (uint64_t)truth << (condition->id - 1) : 0;
    }
    uint64_t bit = bitmap.is_old ? old_bit : decision->bitmap_end - decision->vector_count + number;
    if (bit / 8 >= bitmap.size || !(bitmap.bytes[bit / 8] >> bit % 8 & 1))
        return;
    *pk_vector_add(&vectors->ran) = (struct pk_cov_vector){
        vectors->truths.items[*pk_vector_last(&vectors->way)], number, vectors->truths.count};
    pk_vector_append(&vectors->truths, vectors->truths.items, decision->condition_count);
}

/* Goes every way through the conditions, the false side of each first. */
static void try_all_vectors(struct pk_cov_vectors *vectors, const struct pk_cov_decision *decision,
                            struct pk_cov_bitmap bitmap)
{
    for (*pk_vector_add(&vectors->way) = 0; vectors->way.count;) {
        uint32_t index = *pk_vector_last(&vectors->way);
        uint8_t *truth = &vectors->truths.items[index];
        *truth = *truth == PK_COV_NOT_EVALUATED ? PK_COV_FALSE : *truth + 1;
        if (*truth == PK_COV_NOT_EVALUATED)
            vectors->way.count--;
        else if (decision->conditions[index].next[*truth] == PK_NONE)
            try_vector(vectors, decision, bitmap);
        else
            *pk_vector_add(&vectors->way) = decision->conditions[index].next[*truth];
    }
}

static void compare_vectors(struct pk_cov_vectors *vectors, const uint8_t *a, const uint8_t *b)
{
    size_t differences = 0, last = 0;
    for (size_t i = 0; i < vectors->is_covered.count && differences < 2; i++) {
        if ((a[i] ^ b[i]) == PK_COV_TRUE) {
            differences++;
            last = i;
        }
    }
    vectors->is_covered.items[last] |= differences == 1;
}

PK_ORDER(by_outcome, struct pk_cov_vector, PK_THEN(PK_RISING(outcome), PK_RISING(number)));

void pk_cov_find_vectors(struct pk_cov_vectors *vectors, const struct pk_cov_decision *decision,
                         struct pk_cov_bitmap bitmap)
{
    vectors->ran.count = vectors->truths.count = vectors->is_covered.count = 0;
    for (size_t i = 0; i < decision->condition_count; i++) {
        *pk_vector_add(&vectors->truths) = PK_COV_NOT_EVALUATED;
        *pk_vector_add(&vectors->is_covered) = false;
    }
    bool has_bits = bitmap.is_old ? decision->condition_count <= MAX_OLD_CONDITIONS
                                  : decision->vector_count <= decision->bitmap_end &&
                                        decision->bitmap_end <= 8 * (uint64_t)bitmap.size;
    if (has_bits)
        try_all_vectors(vectors, decision, bitmap);

    const struct pk_cov_vector *ran = vectors->ran.items;
    pk_sort(vectors->ran.items, vectors->ran.count, sizeof *ran, by_outcome);
    for (size_t a = 0; a < vectors->ran.count && !ran[a].outcome; a++)
        for (size_t b = vectors->ran.count - 1; ran[b].outcome; b--)
            compare_vectors(vectors, vectors->truths.items + ran[a].first_truth,
                            vectors->truths.items + ran[b].first_truth);
}

void pk_cov_vectors_fini(struct pk_cov_vectors *vectors)
{
    pk_vector_fini(&vectors->ran);
    pk_vector_fini(&vectors->truths);
    pk_vector_fini(&vectors->is_covered);
    pk_vector_fini(&vectors->way);
}
