#include "coverage/cover_set.h"

#include "base/heap.h"

struct candidate {
    uint64_t gain; /* the lines that it added when that was last worked out; it only ever falls */
    size_t position;
    size_t live; /* its words that had such lines, which come first */
};

PK_ORDER(best_first, struct candidate, PK_THEN(PK_FALLING(gain), PK_RISING(position)));

/* An input that was chosen, with the end of the lines that it added. */
struct choice {
    size_t position, gains_end;
};

struct search {
    const struct pk_cov_line_sets *sets;
    uint64_t *covered;
    PK_VECTOR(struct choice) choices;
    PK_VECTOR(struct pk_cov_line_word) gains; /* choice after choice */
};

static void weigh(const struct search *search, struct candidate *candidate)
{
    struct pk_cov_line_word *words = search->sets->by_input[candidate->position].words;
    size_t live = 0;
    candidate->gain = 0;
    for (size_t i = 0; i < candidate->live; i++) {
        struct pk_cov_line_word word = words[i];
        uint64_t added = word.bits & ~search->covered[word.index];
        if (!added)
            continue;
        candidate->gain += (uint64_t)__builtin_popcountll(added);
        words[i] = words[live];
        words[live++] = word;
    }
    candidate->live = live;
}

static void choose(struct search *search, struct candidate candidate)
{
    const struct pk_cov_line_word *words = search->sets->by_input[candidate.position].words;
    for (size_t i = 0; i < candidate.live; i++) {
        uint64_t *covered = &search->covered[words[i].index];
        *pk_vector_add(&search->gains) =
            (struct pk_cov_line_word){words[i].index, words[i].bits & ~*covered};
        *covered |= words[i].bits;
    }
    *pk_vector_add(&search->choices) = (struct choice){candidate.position, search->gains.count};
}

/* A gain is worked out again only when its old figure would still win. */
static void choose_greedily(struct search *search)
{
    PK_VECTOR(struct candidate) heap = {0};
    for (size_t i = 0; i < search->sets->input_count; i++) {
        struct candidate candidate = {UINT64_MAX, i, search->sets->by_input[i].count};
        pk_heap_push(&heap, &candidate, best_first);
    }
    while (heap.count) {
        struct candidate best = heap.items[0];
        pk_heap_pop(&heap, best_first);
        weigh(search, &best);
        if (best.gain && heap.count && best_first(heap.items, &best) < 0)
            pk_heap_push(&heap, &best, best_first);
        else if (best.gain)
            choose(search, best);
    }
    pk_vector_fini(&heap);
}

/* A choice is spare if the later ones that stay have all that it added. This marks those. */
static void drop_spare_choices(struct search *search)
{
    memset(search->covered, 0, search->sets->marks.word_count * sizeof *search->covered);
    for (size_t index = search->choices.count; index-- > 0;) {
        struct choice *choice = &search->choices.items[index];
        uint64_t needed = 0;
        for (size_t i = index ? choice[-1].gains_end : 0; i < choice->gains_end; i++)
            needed |= search->gains.items[i].bits & ~search->covered[search->gains.items[i].index];
        struct pk_cov_line_set set = search->sets->by_input[choice->position];
        for (size_t i = 0; needed && i < set.count; i++)
            search->covered[set.words[i].index] |= set.words[i].bits;
        choice->position = needed ? choice->position : SIZE_MAX;
    }
}

pk_cover_set pk_cover_set_of(const struct pk_cov_line_sets *sets)
{
    struct search search = {
        sets, .covered = pk_alloc_zeroed(sets->marks.word_count, sizeof *search.covered)};
    choose_greedily(&search);
    drop_spare_choices(&search);
    pk_cover_set positions = {0};
    for (size_t i = 0; i < search.choices.count; i++)
        if (search.choices.items[i].position != SIZE_MAX)
            *pk_vector_add(&positions) = search.choices.items[i].position;
    free(search.covered);
    pk_vector_fini(&search.choices);
    pk_vector_fini(&search.gains);
    return positions;
}
