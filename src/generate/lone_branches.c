#include "generate/lone_branches.h"

#include "address/flow.h"

/* The sampled branches at one instruction. */
struct crossings {
    uint64_t arriving, taken, not_taken;
};

struct estimator {
    const struct pk_program *program;
    struct crossings *crossings; /* by pk_insn */
    bool knows_not_taken;        /* the recording has the branches that were not taken too */
};

bool pk_are_lone_branches(const struct pk_counts *traces)
{
    for (size_t i = 0; i < traces->count; i++)
        if (traces->items[i].key[PK_END] != PK_NO_ADDRESS)
            return false;
    return true;
}

/* A branch that was not taken is recorded as one to the next instruction. */
static void add_branch(struct estimator *estimator, pk_insn from, pk_insn to, uint64_t count)
{
    if (pk_insn_kind(estimator->program, from) == PK_INSTRUCTION_BRANCH && to == from + 1) {
        pk_add_to(&estimator->crossings[from].not_taken, count);
        estimator->knows_not_taken = true;
        return;
    }
    if (from != PK_NONE)
        pk_add_to(&estimator->crossings[from].taken, count);
    if (to != PK_NONE)
        pk_add_to(&estimator->crossings[to].arriving, count);
}

/*
 * Two samples of one count differ by chance, and a hot loop would leak that difference into the
 * code after it. So a difference within two standard deviations is taken for 0.
 */
static uint64_t sure_difference(uint64_t count, uint64_t taken)
{
    double difference = (double)(count - taken);
    return !taken || difference * difference > 4 * ((double)count + (double)taken) ? count - taken
                                                                                   : 0;
}

/* How often execution went on past LAST, which ends a block that ran COUNT times. */
static uint64_t falling_through(const struct estimator *estimator, pk_insn last, uint64_t count)
{
    const struct crossings *crossings = &estimator->crossings[last];
    switch (pk_insn_kind(estimator->program, last)) {
    case PK_INSTRUCTION_PLAIN:
        return count;
    case PK_INSTRUCTION_BRANCH:
        return estimator->knows_not_taken ? crossings->not_taken
                                          : sure_difference(count, crossings->taken);
    default:
        return 0;
    }
}

static void count_blocks(const struct estimator *estimator, pk_insn first, pk_insn end,
                         uint64_t *counts)
{
    const struct crossings *crossings = estimator->crossings;
    for (uint64_t fallen = 0; first < end;) {
        pk_insn last = first;
        while (last + 1 < end && pk_insn_kind(estimator->program, last) == PK_INSTRUCTION_PLAIN &&
               !crossings[last + 1].arriving)
            last++;
        uint64_t count =
            PK_MAX(pk_saturating_add(fallen, crossings[first].arriving),
                   pk_saturating_add(crossings[last].taken, crossings[last].not_taken));
        fallen = falling_through(estimator, last, count);
        while (first <= last)
            counts[first++] = count;
    }
}

void pk_count_lone_branches(struct pk_program *program, const struct pk_counts *traces,
                            uint64_t *counts)
{
    struct estimator estimator = {
        program, .crossings = pk_alloc_zeroed(program->insns.count, sizeof(struct crossings))};
    for (size_t i = 0; i < traces->count; i++) {
        const struct pk_count *trace = &traces->items[i];
        add_branch(&estimator, pk_insn_at(program, trace->key[PK_FROM]),
                   pk_insn_at(program, trace->key[PK_TO]), trace->count);
    }
    for (size_t i = 0; i < program->fragments.count; i++) {
        const struct pk_fragment *fragment = &program->fragments.items[i];
        if (fragment->insn_count)
            count_blocks(&estimator, fragment->first, fragment->first + fragment->insn_count,
                         counts);
    }
    free(estimator.crossings);
}
