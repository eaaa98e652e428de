#include "generate/flat.h"

#include "generate/lone_branches.h"

/* A count for each instruction of the functions that were sampled. */
struct counter {
    struct pk_accumulator *accumulator;
    struct pk_symbolizer *symbolizer;
    struct pk_program *program;
    bool *is_sampled; /* by fragment */
    uint64_t *counts; /* by insn, once all that was sampled is decoded */
};

static void include_function(struct counter *counter, pk_fragment_id fragment)
{
    for (; !counter->is_sampled[fragment];
         fragment = counter->program->fragments.items[fragment].next) {
        counter->is_sampled[fragment] = true;
        pk_fragment_decode(counter->program, fragment);
    }
}

static struct counter new_counter(struct pk_accumulator *accumulator,
                                  struct pk_symbolizer *symbolizer, bool every_function)
{
    struct pk_program *program = symbolizer->program;
    struct counter counter = {accumulator, symbolizer, program,
                              pk_alloc_zeroed(program->fragments.count, sizeof(bool)), NULL};
    for (pk_fragment_id fragment = 0; every_function && fragment < program->fragments.count;
         fragment++)
        include_function(&counter, fragment);
    return counter;
}

static void add_to_range(struct counter *counter, struct pk_range range, uint64_t count)
{
    for (pk_insn insn = range.first; insn <= range.last; insn++)
        pk_add_to(&counter->counts[insn], count);
}

/* Calls COUNT_FRAGMENT with the instructions of each sampled fragment, and releases COUNTER. */
static void count_fragments(struct counter *counter,
                            void (*count_fragment)(struct counter *, struct pk_range))
{
    for (size_t i = 0; i < counter->program->fragments.count; i++) {
        const struct pk_fragment *fragment = &counter->program->fragments.items[i];
        if (counter->is_sampled[i] && fragment->insn_count)
            count_fragment(counter, (struct pk_range){fragment->first,
                                                      fragment->first + fragment->insn_count - 1});
    }
    free(counter->is_sampled);
    free(counter->counts);
}

static void count_probes(struct counter *counter, struct pk_range insns)
{
    const struct pk_program *program = counter->program;
    struct pk_probe_span span = pk_probes_between(program, insns.first, insns.last);
    pk_insn insn = insns.first;
    for (size_t i = span.first; i < span.end; i++) {
        const struct pk_probe *probe = &program->probes.probes.items[i];
        while (program->instructions.items[insn].address < probe->address)
            insn++;
        struct pk_source_location location = pk_symbolize_probe(counter->symbolizer, probe);
        if (location.scope == PK_NONE)
            continue;
        pk_accumulator_add(counter->accumulator, location.scope, location.loc,
                           counter->counts[insn]);
        if (probe->id == PK_ENTRY_PROBE)
            pk_accumulator_add_head(counter->accumulator, location.scope, counter->counts[insn]);
    }
}

/* As in llvm-profgen, a total counts the bytes that were executed. */
static void count_executed_lines(struct counter *counter, struct pk_range insns)
{
    pk_subprogram origin = pk_insn_fragment(counter->program, insns.first)->origin;
    for (pk_insn insn = insns.first; insn <= insns.last; insn++) {
        const struct pk_instruction *instruction = &counter->program->instructions.items[insn];
        uint64_t count = counter->counts[insn];
        struct pk_source_location location = pk_symbolize_counted(counter->symbolizer, insn, count);
        if (location.scope == PK_NONE || instruction->kind == PK_INSTRUCTION_INVALID)
            continue;
        pk_accumulator_raise(counter->accumulator, location.scope, location.loc, origin,
                             pk_saturating_multiply(count, location.duplication_factor));
        pk_accumulator_add_total(counter->accumulator, location.scope,
                                 pk_saturating_multiply(count, instruction->size));
    }
}

static void count_branch(struct pk_accumulator *accumulator, struct pk_symbolizer *symbolizer,
                         const struct pk_count *trace)
{
    pk_insn to = pk_insn_at(symbolizer->program, trace->key[PK_TO]);
    if (!pk_insn_is_entry(symbolizer->program, to) || trace->key[PK_FROM] == PK_NO_ADDRESS)
        return;
    struct pk_source_location call =
        pk_symbolize_insn(symbolizer, pk_insn_at(symbolizer->program, trace->key[PK_FROM]));
    if (call.scope != PK_NONE)
        pk_accumulator_add_calls(accumulator, call.scope, call.loc,
                                 pk_symbolize_function(symbolizer, to), trace->count);
    if (!symbolizer->program->uses_probes)
        pk_accumulator_add_head(accumulator, pk_function_scope(symbolizer, to), trace->count);
}

void pk_count_traces(struct pk_accumulator *accumulator, struct pk_symbolizer *symbolizer,
                     const struct pk_counts *traces, bool every_function,
                     struct pk_range_account *account)
{
    struct counter counter = new_counter(accumulator, symbolizer, every_function);
    struct pk_program *program = counter.program;
    bool are_lone = pk_are_lone_branches(traces);
    struct pk_range range;
    for (size_t i = 0; i < traces->count; i++) {
        const uint64_t *key = traces->items[i].key;
        /* The symbolizer takes a function for sampled once it is decoded. */
        pk_insn ends[] = {pk_insn_at(program, key[PK_FROM]), pk_insn_at(program, key[PK_TO])};
        if (pk_range_find(program, key[PK_TO], key[PK_END], &range) == PK_RANGE_USED)
            include_function(&counter, program->insns.items[range.first].fragment);
        for (size_t end = 0; are_lone && end < PK_COUNT(ends); end++)
            if (ends[end] != PK_NONE)
                include_function(&counter, program->insns.items[ends[end]].fragment);
    }
    counter.counts = pk_alloc_zeroed(program->insns.count, sizeof *counter.counts);
    if (are_lone)
        pk_count_lone_branches(program, traces, counter.counts);
    for (size_t i = 0; i < traces->count; i++) {
        const struct pk_count *trace = &traces->items[i];
        enum pk_range_verdict verdict =
            pk_range_find(program, trace->key[PK_TO], trace->key[PK_END], &range);
        pk_range_account_add(account, verdict, trace->count);
        if (verdict == PK_RANGE_USED)
            add_to_range(&counter, range, trace->count);
        count_branch(accumulator, symbolizer, trace);
    }
    count_fragments(&counter, counter.program->uses_probes ? count_probes : count_executed_lines);
    accumulator->calls_raise_lines = true;
}

/* Gives each instruction the samples of its whole basic block. */
static void spread_over_blocks(struct counter *counter, struct pk_range insns)
{
    struct pk_program *program = counter->program;
    bool *starts_block = pk_alloc_zeroed(insns.last - insns.first + 2, sizeof(bool));
    pk_fragment_id fragment = program->insns.items[insns.first].fragment;
    for (pk_insn insn = insns.first; insn <= insns.last; insn++) {
        struct pk_instruction instruction = program->instructions.items[insn];
        if (instruction.kind == PK_INSTRUCTION_PLAIN || instruction.kind == PK_INSTRUCTION_CALL)
            continue;
        starts_block[insn + 1 - insns.first] = true;
        if (pk_fragment_at(program, instruction.target) == fragment)
            starts_block[pk_insn_around(program, instruction.target) - insns.first] = true;
    }
    for (pk_insn insn = insns.first; insn <= insns.last;) {
        pk_insn first = insn;
        uint64_t sum = 0;
        do
            pk_add_to(&sum, counter->counts[insn++]);
        while (insn <= insns.last && !starts_block[insn - insns.first]);
        while (first < insn)
            counter->counts[first++] = sum;
    }
    free(starts_block);
}

static void count_sampled_lines(struct counter *counter, struct pk_range insns)
{
    for (pk_insn insn = insns.first; insn <= insns.last; insn++) {
        struct pk_source_location location =
            pk_symbolize_counted(counter->symbolizer, insn, counter->counts[insn]);
        if (location.scope != PK_NONE)
            pk_accumulator_add(counter->accumulator, location.scope, location.loc,
                               counter->counts[insn]);
    }
    spread_over_blocks(counter, insns);
    if (pk_insn_is_entry(counter->program, insns.first))
        pk_accumulator_add_head(counter->accumulator,
                                pk_function_scope(counter->symbolizer, insns.first),
                                counter->counts[insns.first]);
}

static void count_sampled_probes(struct counter *counter, struct pk_range insns)
{
    spread_over_blocks(counter, insns);
    count_probes(counter, insns);
}

/* The instruction at ADDRESS, if it has lines or probes to count against. */
static pk_insn insn_with_source(struct pk_program *program, uint64_t address)
{
    pk_insn insn = pk_insn_around(program, address);
    if (insn == PK_NONE || !program->uses_probes)
        return insn;
    const struct pk_fragment *fragment = pk_insn_fragment(program, insn);
    return pk_probes_from(&program->probes, fragment->start) <
                   pk_probes_from(&program->probes, fragment->end)
               ? insn
               : PK_NONE;
}

void pk_count_addresses(struct pk_accumulator *accumulator, struct pk_symbolizer *symbolizer,
                        const struct pk_counts *addresses, bool every_function,
                        struct pk_accounting *account, struct pk_range_account *fit)
{
    struct counter counter = new_counter(accumulator, symbolizer, every_function);
    pk_insn *insns = pk_alloc(addresses->count, sizeof *insns);
    for (size_t i = 0; i < addresses->count; i++) {
        uint64_t address = addresses->items[i].key[0];
        struct pk_range range;
        pk_range_account_add(fit, pk_range_find(counter.program, address, address, &range),
                             addresses->items[i].count);
        insns[i] = insn_with_source(counter.program, address);
        if (insns[i] == PK_NONE)
            pk_accounting_drop(account, PK_NO_DEBUG_INFO, addresses->items[i].count);
        else
            include_function(&counter, counter.program->insns.items[insns[i]].fragment);
    }
    counter.counts = pk_alloc_zeroed(counter.program->insns.count, sizeof *counter.counts);
    for (size_t i = 0; i < addresses->count; i++)
        if (insns[i] != PK_NONE)
            add_to_range(&counter, (struct pk_range){insns[i], insns[i]},
                         addresses->items[i].count);
    count_fragments(&counter,
                    counter.program->uses_probes ? count_sampled_probes : count_sampled_lines);
    /* A function that has samples was entered, even if none fell into its first block. */
    for (size_t i = 0; i < addresses->count; i++) {
        if (insns[i] == PK_NONE || (!counter.program->uses_probes &&
                                    pk_symbolize_insn(symbolizer, insns[i]).scope == PK_NONE))
            continue;
        struct pk_pending_record *record =
            pk_accumulator_record(accumulator, pk_function_scope(symbolizer, insns[i]));
        record->head = PK_MAX(record->head, 1);
    }
    free(insns);
}
