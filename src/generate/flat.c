#include "generate/flat.h"

/* A count for each instruction of the functions that were sampled. */
struct heat {
    struct pk_draft *draft;
    struct pk_places *places;
    struct pk_program *program;
    bool *is_sampled;           /* by part */
    PK_VECTOR(uint64_t) counts; /* by step */
};

static void include_function(struct heat *heat, uint32_t part)
{
    struct pk_program *program = heat->program;
    for (; !heat->is_sampled[part]; part = program->parts.items[part].next) {
        heat->is_sampled[part] = true;
        pk_part_decode(program, part);
    }
    while (heat->counts.count < program->steps.count)
        *pk_vector_add(&heat->counts) = 0;
}

static struct heat new_heat(struct pk_draft *draft, struct pk_places *places, bool every_function)
{
    struct pk_program *program = places->program;
    struct heat heat = {.draft = draft,
                        .places = places,
                        .program = program,
                        .is_sampled = pk_alloc_zeroed(program->parts.count, sizeof(bool))};
    for (uint32_t part = 0; every_function && part < program->parts.count; part++)
        include_function(&heat, part);
    return heat;
}

static void add_heat(struct heat *heat, struct pk_run run, uint64_t count)
{
    include_function(heat, heat->program->steps.items[run.first].part);
    for (pk_step step = run.first; step <= run.last; step++)
        heat->counts.items[step] = pk_saturating_add(heat->counts.items[step], count);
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
    pk_vector_fini(&heat->counts);
}

static pk_ctx function_scope(struct pk_places *places, pk_step step)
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
        pk_draft_add(heat->draft, place.scope, place.loc, heat->counts.items[step]);
        if (probe->id == 1)
            pk_draft_add_head(heat->draft, place.scope, heat->counts.items[step]);
    }
}

/* As in llvm-profgen, a total counts the bytes that were executed. */
static void draft_executed_lines(struct heat *heat, struct pk_run steps)
{
    for (pk_step step = steps.first; step <= steps.last; step++) {
        struct pk_place place = pk_place_of_step(heat->places, step);
        const struct pk_instruction *instruction = &heat->program->instructions.items[step];
        uint64_t count = heat->counts.items[step];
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
    for (size_t i = 0; i < traces->count; i++) {
        const struct pk_count *trace = &traces->items[i];
        struct pk_run run;
        enum pk_run_verdict verdict =
            pk_find_run(heat.program, trace->key[PK_TO], trace->key[PK_END], &run);
        pk_run_account_add(account, verdict, trace->count);
        if (verdict == PK_RUN_USED)
            add_heat(&heat, run, trace->count);
        /* Places need every sampled function decoded. */
        pk_step_at(heat.program, trace->key[PK_FROM]);
        pk_step_at(heat.program, trace->key[PK_TO]);
    }
    for (size_t i = 0; i < traces->count; i++)
        draft_branch(draft, places, &traces->items[i]);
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
            sum = pk_saturating_add(sum, heat->counts.items[step++]);
        while (step <= steps.last && !starts_block[step - steps.first]);
        while (first < step)
            heat->counts.items[first++] = sum;
    }
    free(starts_block);
}

static void draft_sampled_lines(struct heat *heat, struct pk_run steps)
{
    for (pk_step step = steps.first; step <= steps.last; step++) {
        struct pk_place place = pk_place_of_step(heat->places, step);
        if (place.scope != PK_NONE)
            pk_draft_add(heat->draft, place.scope, place.loc, heat->counts.items[step]);
    }
    spread_over_blocks(heat, steps);
    if (pk_step_is_entry(heat->program, steps.first))
        pk_draft_add_head(heat->draft, function_scope(heat->places, steps.first),
                          heat->counts.items[steps.first]);
}

static void draft_sampled_probes(struct heat *heat, struct pk_run steps)
{
    spread_over_blocks(heat, steps);
    draft_probes(heat, steps);
}

/* Whether the code at STEP has lines, or probes, to count against. */
static bool has_source(const struct pk_program *program, pk_step step)
{
    if (step == PK_NONE || !program->uses_probes)
        return step != PK_NONE;
    const struct pk_part *part = pk_step_part(program, step);
    return pk_probes_from(&program->probes, part->start) <
           pk_probes_from(&program->probes, part->end);
}

void pk_draft_from_addresses(struct pk_draft *draft, struct pk_places *places,
                             const struct pk_counts *addresses, bool every_function,
                             struct pk_accounting *account)
{
    struct heat heat = new_heat(draft, places, every_function);
    PK_VECTOR(pk_ctx) sampled = {0};
    for (size_t i = 0; i < addresses->count; i++) {
        const struct pk_count *address = &addresses->items[i];
        pk_step step = pk_step_around(heat.program, address->key[0]);
        if (!has_source(heat.program, step)) {
            pk_accounting_drop(account, PK_NO_DEBUG_INFO, address->count);
            continue;
        }
        add_heat(&heat, (struct pk_run){step, step}, address->count);
        *pk_vector_add(&sampled) = function_scope(places, step);
    }
    spend_heat(&heat, heat.program->uses_probes ? draft_sampled_probes : draft_sampled_lines);
    /* A function that has samples was entered, even if none fell into its first block. */
    for (size_t i = 0; i < sampled.count; i++) {
        struct pk_record *record = pk_draft_record(draft, sampled.items[i]);
        record->head = PK_MAX(record->head, 1);
    }
    pk_vector_fini(&sampled);
}
