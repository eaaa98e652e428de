/*
 * A function has only a few steps and marks, so finding it and starting its loops would cost more
 * than the work. The records that follow each other in a program's runs are therefore joined into
 * blocks, each of which is evaluated as one function. A program's blocks are made once.
 */
#include "coverage/line_sets.h"

#include <stdatomic.h>

enum { BLOCK_COUNTERS = 96 };

/* Its slots are zero, then the counters, and then the expressions. */
struct block {
    uint32_t counter_count, slot_count, step_count, mark_count;
};

/* After it come its blocks, all their steps, and all their marks. */
struct plan {
    size_t block_count, step_count;
};

struct pk_cov_line_worker {
    uint64_t *bits; /* by word; zeros between inputs */
    PK_VECTOR(struct block) blocks;
    PK_VECTOR(struct pk_cov_step) steps;
    PK_VECTOR(struct pk_cov_mark) marks;
    PK_VECTOR(pk_cov_value) values;
    PK_VECTOR(struct pk_cov_line_word) words;
    struct pk_arena arena;
    PK_CACHE_LINE_GAP;
};

void pk_cov_line_sets_init(struct pk_cov_line_sets *sets, const struct pk_coverage *coverage,
                           size_t input_count)
{
    *sets = (struct pk_cov_line_sets){
        pk_alloc_zeroed(input_count, sizeof *sets->by_input), input_count, coverage,
        pk_cov_marks_of(coverage),
        .workers = pk_alloc_zeroed(coverage->threads, sizeof *sets->workers)};
    for (uint32_t i = 0; i < coverage->functions.count; i++)
        if (sets->marks.firsts[i] < sets->marks.firsts[i + 1])
            pk_index_add(&sets->functions,
                         (uint32_t)coverage->functions.items[i].function->name_hash, i);
}

void pk_cov_line_sets_fini(struct pk_cov_line_sets *sets)
{
    for (unsigned i = 0; i < sets->coverage->threads; i++) {
        struct pk_cov_line_worker *worker = &sets->workers[i];
        free(worker->bits);
        pk_vector_fini(&worker->blocks);
        pk_vector_fini(&worker->steps);
        pk_vector_fini(&worker->marks);
        pk_vector_fini(&worker->values);
        pk_vector_fini(&worker->words);
        pk_arena_fini(&worker->arena);
    }
    free(sets->workers);
    pk_index_fini(&sets->functions);
    pk_cov_marks_fini(&sets->marks);
    free(sets->by_input);
}

/* Where the slots of a function go in its block. */
struct move {
    uint32_t first_counter; /* in the function */
    uint32_t counters, expressions;
};

static uint32_t moved(struct move move, uint32_t slot)
{
    return slot == PK_COV_ZERO          ? slot
           : slot >= move.first_counter ? move.counters + (slot - move.first_counter)
                                        : move.expressions + (slot - 1);
}

/* Adds the functions that RECORD fits. Its counters have the slots of BLOCK from COUNTERS on. */
static void join_record(const struct pk_cov_line_sets *sets, struct pk_cov_line_worker *worker,
                        struct block *block, const struct pk_instr_record *record,
                        uint32_t counters)
{
    struct pk_lookup lookup = pk_index_lookup(&sets->functions, (uint32_t)record->name_hash);
    for (uint32_t id; pk_lookup_next(&lookup, &id);) {
        const struct pk_cov_function *function = sets->coverage->functions.items[id].function;
        const struct pk_cov_mapping *mapping = &function->mapping;
        if (function->name_hash != record->name_hash || function->hash != record->hash ||
            mapping->counter_count > record->counter_count)
            continue;
        struct move move = {mapping->first_counter, counters, block->slot_count};
        block->slot_count += mapping->first_counter - 1;
        for (size_t i = 0; i < mapping->step_count; i++, block->step_count++) {
            struct pk_cov_step step = mapping->steps[i];
            *pk_vector_add(&worker->steps) =
                (struct pk_cov_step){moved(move, step.slot), moved(move, step.left),
                                     moved(move, step.right), step.subtracts};
        }
        for (size_t i = sets->marks.firsts[id]; i < sets->marks.firsts[id + 1];
             i++, block->mark_count++)
            *pk_vector_add(&worker->marks) =
                (struct pk_cov_mark){moved(move, sets->marks.all[i].slot), sets->marks.all[i].word};
    }
}

/* Gives WORKER the blocks of COUNT RECORDS, with their steps and marks. */
static void make_blocks(const struct pk_cov_line_sets *sets, struct pk_cov_line_worker *worker,
                        const struct pk_instr_record *records, size_t count)
{
    worker->blocks.count = worker->steps.count = worker->marks.count = 0;
    for (size_t first = 0, end = 0; first < count;) {
        struct block block = {0};
        while (end < count && block.counter_count < BLOCK_COUNTERS)
            block.counter_count += records[end++].counter_count;
        block.slot_count = 1 + block.counter_count;
        for (uint32_t counters = 1; first < end; counters += records[first++].counter_count)
            join_record(sets, worker, &block, &records[first], counters);
        *pk_vector_add(&worker->blocks) = block;
    }
}

static void mark_block(struct pk_cov_line_worker *worker, struct block block,
                       const struct pk_cov_step *steps, const struct pk_cov_mark *marks,
                       const uint64_t *counters)
{
    pk_vector_reserve(&worker->values, block.slot_count);
    pk_cov_value *values = worker->values.items;
    pk_cov_evaluate(&(struct pk_cov_mapping){.steps = steps,
                                             .step_count = block.step_count,
                                             .first_counter = 1,
                                             .counter_count = block.counter_count},
                    counters, values);
    uint64_t *bits = worker->bits;
    for (size_t i = 0; i < block.mark_count; i++)
        bits[marks[i].word.index] |= marks[i].word.bits & -(uint64_t)(values[marks[i].slot] > 0);
}

/* Two threads may make a plan at once. The first to finish gives it to the schema. */
static const struct plan *plan_of(const struct pk_cov_line_sets *sets,
                                  struct pk_cov_line_worker *worker, struct pk_raw_schema *schema)
{
    void *known = schema->annex;
    if (known)
        return known;
    make_blocks(sets, worker, schema->records.items, schema->records.count);
    struct pk_buffer plan = {0};
    size_t sizes[] = {worker->blocks.count * sizeof *worker->blocks.items,
                      worker->steps.count * sizeof *worker->steps.items,
                      worker->marks.count * sizeof *worker->marks.items};
    pk_buffer_reserve(&plan, sizeof(struct plan) + sizes[0] + sizes[1] + sizes[2]);
    pk_put_bytes(&plan, &(struct plan){worker->blocks.count, worker->steps.count},
                 sizeof(struct plan));
    pk_put_bytes(&plan, worker->blocks.items, sizes[0]);
    pk_put_bytes(&plan, worker->steps.items, sizes[1]);
    pk_put_bytes(&plan, worker->marks.items, sizes[2]);
    if (!atomic_compare_exchange_strong(&schema->annex, &known, plan.data))
        pk_buffer_fini(&plan);
    return schema->annex;
}

static void mark_run(const struct pk_cov_line_sets *sets, struct pk_cov_line_worker *worker,
                     const struct pk_run *run)
{
    const struct plan *plan = plan_of(sets, worker, run->schema);
    const struct block *blocks = (const struct block *)(plan + 1);
    const struct pk_cov_step *steps = (const struct pk_cov_step *)(blocks + plan->block_count);
    const struct pk_cov_mark *marks = (const struct pk_cov_mark *)(steps + plan->step_count);
    const uint64_t *counters = run->counters;
    for (const struct block *block = blocks; block < blocks + plan->block_count; block++) {
        size_t zeros = 0;
        while (zeros < block->counter_count && !counters[zeros])
            zeros++;
        if (zeros < block->counter_count)
            mark_block(worker, *block, steps, marks, counters);
        steps += block->step_count;
        marks += block->mark_count;
        counters += block->counter_count;
    }
}

static void mark_record(const struct pk_cov_line_sets *sets, struct pk_cov_line_worker *worker,
                        const struct pk_instr_record *record)
{
    make_blocks(sets, worker, record, 1);
    struct block block = *pk_vector_last(&worker->blocks);
    if (block.mark_count)
        mark_block(worker, block, worker->steps.items, worker->marks.items, record->counters);
}

void pk_cov_note_lines(struct pk_cov_line_sets *sets, const struct pk_instrprof *input,
                       size_t position, unsigned number)
{
    struct pk_cov_line_worker *worker = &sets->workers[number];
    size_t word_count = sets->marks.word_count, count = 0;
    if (!worker->bits)
        worker->bits = pk_alloc_zeroed(word_count, sizeof *worker->bits);
    for (size_t i = 0; i < input->runs.count; i++)
        mark_run(sets, worker, &input->runs.items[i]);
    for (size_t i = 0; i < input->profile.records.count; i++)
        if (pk_counter_max(&input->profile.records.items[i]))
            mark_record(sets, worker, &input->profile.records.items[i]);

    pk_vector_reserve(&worker->words, word_count + 1);
    struct pk_cov_line_word *words = worker->words.items;
    for (uint32_t index = 0; index < word_count; index++) {
        words[count] = (struct pk_cov_line_word){index, worker->bits[index]};
        count += worker->bits[index] != 0;
        worker->bits[index] = 0;
    }
    sets->by_input[position] =
        (struct pk_cov_line_set){pk_arena_copy(&worker->arena, words, count, sizeof *words), count};
}
