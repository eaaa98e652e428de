#include "generate/flat.h"

/* A count for each instruction of the functions that were sampled. */
struct heat {
    struct pk_draft *draft;
    struct pk_places *places;
    struct pk_program *program;
    bool *is_sampled; /* by part */
    uint64_t *counts; /* by step, once all that was sampled is decoded */
};

static void include_function(struct heat *heat, uint32_t part)
{
    for (; !heat->is_sampled[part]; part = heat->program->parts.items[part].next) {
        heat->is_sampled[part] = true;
        pk_part_decode(heat->program, part);
    }
}

static struct heat new_heat(struct pk_draft *draft, struct pk_places *places, bool every_function)
{
    struct pk_program *program = places->program;
    struct heat heat = {draft, places, program, pk_alloc_zeroed(program->parts.count, sizeof(bool)),
                        NULL};
    for (uint32_t part = 0; every_function && part < program->parts.count; part++)
        include_function(&heat, part);
    return heat;
}

static void add_heat(struct heat *heat, struct pk_run run, uint64_t count)
{
    for (pk_step step = run.first; step <= run.last; step++)
        heat->counts[step] = pk_saturating_add(heat->counts[step], count);
}

/* Calls DRAFT_PART with the instructions of each sampled part, and releases HEAT. */
static void spend_heat(struct heat *heat, void (*draft_part)(struct heat *, struct pk_run))
{
    for (size_t i = 0; i < heat->program->parts.count; i++) {
        const struct pk_part *part = &heat->program->parts.items[i];
        if (heat->is_sampled[i] && part->step_count)
            draft_part(heat, (struct pk_run){part->first, part->first + part->step_count - 1});
    }
    free(heat->is_sampled);
    free(heat->counts);
}

static pk_context function_scope(struct pk_places *places, pk_step step)
{
    return pk_contexts_intern(&places->scopes, PK_NONE, 0, pk_function_of_step(places, step));
}

static void draft_probes(struct heat *heat, struct pk_run steps)
{
    const struct pk_program *program = heat->program;
    struct pk_probe_run run = pk_probes_between(program, steps.first, steps.last);
    pk_step step = steps.first;
    for (size_t i = run.first; i < run.end; i++) {
        const struct pk_probe *probe = &program->probes.probes.items[i];
        while (program->instructions.items[step].address < probe->address)
            step++;
        struct pk_place place = pk_place_of_probe(heat->places, probe);
        if (place.scope == PK_NONE)
            continue;
        pk_draft_add(heat->draft, place.scope, place.loc, heat->counts[step]);
        if (probe->id == 1)
            pk_draft_add_head(heat->draft, place.scope, heat->counts[step]);
    }
}

/* As in llvm-profgen, a total counts the bytes that were executed. */
static void draft_executed_lines(struct heat *heat, struct pk_run steps)
{
    for (pk_step step = steps.first; step <= steps.last; step++) {
        struct pk_place place = pk_place_of_step(heat->places, step);
        const struct pk_instruction *instruction = &heat->program->instructions.items[step];
        uint64_t count = heat->counts[step];
        if (place.scope == PK_NONE || instruction->kind == PK_INSTRUCTION_INVALID)
            continue;
        pk_draft_mark(heat->draft, place.scope,
                      (struct pk_mark){.loc = place.loc,
                                       .count = pk_saturating_multiply(count, place.copies)});
        pk_draft_add_total(heat->draft, place.scope,
                           pk_saturating_multiply(count, instruction->size));
    }
}

static void draft_branch(struct pk_draft *draft, struct pk_places *places,
                         const struct pk_count *trace)
{
    pk_step to = pk_step_at(places->program, trace->key[PK_TO]);
    if (!pk_step_is_entry(places->program, to))
        return;
    struct pk_place call =
        pk_place_of_step(places, pk_step_at(places->program, trace->key[PK_FROM]));
    if (call.scope != PK_NONE)
        pk_draft_add_calls(draft, call.scope, call.loc, pk_function_of_step(places, to),
                           trace->count);
    if (!places->program->uses_probes)
        pk_draft_add_head(draft, function_scope(places, to), trace->count);
}

void pk_draft_from_traces(struct pk_draft *draft, struct pk_places *places,
                          const struct pk_counts *traces, bool every_function,
                          struct pk_run_account *account)
{
    struct heat heat = new_heat(draft, places, every_function);
    struct pk_program *program = heat.program;
    struct pk_run run;
    for (size_t i = 0; i < traces->count; i++) {
        const uint64_t *key = traces->items[i].key;
        pk_step_at(program, key[PK_FROM]); /* for places, either end of a branch is sampled */
        pk_step_at(program, key[PK_TO]);
        if (pk_find_run(program, key[PK_TO], key[PK_END], &run) == PK_RUN_USED)
            include_function(&heat, program->steps.items[run.first].part);
    }
    heat.counts = pk_alloc_zeroed(program->steps.count, sizeof *heat.counts);
    for (size_t i = 0; i < traces->count; i++) {
        const struct pk_count *trace = &traces->items[i];
        enum pk_run_verdict verdict =
            pk_find_run(program, trace->key[PK_TO], trace->key[PK_END], &run);
        pk_run_account_add(account, verdict, trace->count);
        if (verdict == PK_RUN_USED)
            add_heat(&heat, run, trace->count);
        draft_branch(draft, places, trace);
    }
    spend_heat(&heat, heat.program->uses_probes ? draft_probes : draft_executed_lines);
    draft->calls_raise_lines = true;
}

/* Gives each instruction the samples of its whole basic block. */
static void spread_over_blocks(struct heat *heat, struct pk_run steps)
{
    struct pk_program *program = heat->program;
    bool *starts_block = pk_alloc_zeroed(steps.last - steps.first + 2, sizeof(bool));
    uint32_t part = program->steps.items[steps.first].part;
    for (pk_step step = steps.first; step <= steps.last; step++) {
        struct pk_instruction instruction = program->instructions.items[step];
        if (instruction.kind == PK_INSTRUCTION_PLAIN || instruction.kind == PK_INSTRUCTION_CALL)
            continue;
        starts_block[step + 1 - steps.first] = true;
        if (pk_part_at(program, instruction.target) == part)
            starts_block[pk_step_around(program, instruction.target) - steps.first] = true;
    }
    for (pk_step step = steps.first; step <= steps.last;) {
        pk_step first = step;
        uint64_t sum = 0;
        do
            sum = pk_saturating_add(sum, heat->counts[step++]);
        while (step <= steps.last && !starts_block[step - steps.first]);
        while (first < step)
            heat->counts[first++] = sum;
    }
    free(starts_block);
}

static void draft_sampled_lines(struct heat *heat, struct pk_run steps)
{
    for (pk_step step = steps.first; step <= steps.last; step++) {
        struct pk_place place = pk_place_of_step(heat->places, step);
        if (place.scope != PK_NONE)
            pk_draft_add(heat->draft, place.scope, place.loc, heat->counts[step]);
    }
    spread_over_blocks(heat, steps);
    if (pk_step_is_entry(heat->program, steps.first))
        pk_draft_add_head(heat->draft, function_scope(heat->places, steps.first),
                          heat->counts[steps.first]);
}

static void draft_sampled_probes(struct heat *heat, struct pk_run steps)
{
    spread_over_blocks(heat, steps);
    draft_probes(heat, steps);
}

/* The instruction at ADDRESS, if it has lines or probes to count against. */
static pk_step step_with_source(struct pk_program *program, uint64_t address)
{
    pk_step step = pk_step_around(program, address);
    if (step == PK_NONE || !program->uses_probes)
        return step;
    const struct pk_part *part = pk_step_part(program, step);
    return pk_probes_from(&program->probes, part->start) <
                   pk_probes_from(&program->probes, part->end)
               ? step
               : PK_NONE;
}

void pk_draft_from_addresses(struct pk_draft *draft, struct pk_places *places,
                             const struct pk_counts *addresses, bool every_function,
                             struct pk_accounting *account)
{
    struct heat heat = new_heat(draft, places, every_function);
    pk_step *steps = pk_alloc(addresses->count, sizeof *steps);
    for (size_t i = 0; i < addresses->count; i++) {
        steps[i] = step_with_source(heat.program, addresses->items[i].key[0]);
        if (steps[i] == PK_NONE)
            pk_accounting_drop(account, PK_NO_DEBUG_INFO, addresses->items[i].count);
        else
            include_function(&heat, heat.program->steps.items[steps[i]].part);
    }
    heat.counts = pk_alloc_zeroed(heat.program->steps.count, sizeof *heat.counts);
    for (size_t i = 0; i < addresses->count; i++)
        if (steps[i] != PK_NONE)
            add_heat(&heat, (struct pk_run){steps[i], steps[i]}, addresses->items[i].count);
    spend_heat(&heat, heat.program->uses_probes ? draft_sampled_probes : draft_sampled_lines);
    /* A function that has samples was entered, even if none fell into its first block. */
    for (size_t i = 0; i < addresses->count; i++) {
        if (steps[i] == PK_NONE)
            continue;
        struct pk_record *record = pk_draft_record(draft, function_scope(places, steps[i]));
        record->head = PK_MAX(record->head, 1);
    }
    free(steps);
}
