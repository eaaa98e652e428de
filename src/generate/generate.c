#include "generate/generate.h"

#include "generate/contexts.h"
#include "generate/flat.h"
#include "generate/measure.h"
#include "generate/shortfalls.h"
#include "generate/unsymbolized.h"
#include "generate/unwind.h"
#include "generate/vtables.h"

struct pk_generator {
    const struct pk_generate_options *options;
    unsigned threads;
    struct pk_log *log;
    struct pk_ledger *ledger;
    struct pk_binary *binary;
    struct pk_program program;
    /* These take the samples. Summing frees both, and fills the two fields below. */
    struct pk_flow_builder *flow_builder;
    struct pk_unwinder *unwinder;
    struct pk_flow flow;
    struct pk_stack_counts stack_counts;
    struct pk_counts accesses;
    bool counts_vtables;
    bool *is_sampled; /* by function, once contexts are counted */
};

static void start_taking_samples(struct pk_generator *generator)
{
    const struct pk_generate_options *options = generator->options;
    generator->flow_builder = pk_flow_builder_new(
        generator->threads, (struct pk_flow_options){.leading_ip_only = options->leading_ip_only});
    generator->unwinder =
        pk_unwinder_new(&generator->program, generator->threads, options->contexts.keep_prologues);
}

struct pk_error *pk_generator_new(struct pk_generator **result, struct pk_binary *binary,
                                  const struct pk_generate_options *options, unsigned threads,
                                  struct pk_log *log, struct pk_ledger *ledger)
{
    struct pk_generator *generator = *result = pk_alloc(1, sizeof *generator);
    *generator =
        (struct pk_generator){options, threads, .log = log, .ledger = ledger, .binary = binary};
    start_taking_samples(generator);
    /* No log: unreadable DWARF units are reported later, with the samples that they cost. */
    return pk_program_open(&generator->program, binary,
                           (struct pk_program_options){options->naming, options->ignore_probes},
                           NULL);
}

static void sum_samples(struct pk_generator *generator, struct pk_accounting *account)
{
    if (!generator->unwinder)
        return;
    generator->stack_counts.keeps_branches = generator->options->skips_symbolization;
    pk_flow_builder_finish(generator->flow_builder, &generator->flow, account);
    pk_unwinder_finish(generator->unwinder, &generator->stack_counts);
    generator->unwinder = NULL;
}

static void forget_samples(struct pk_generator *generator)
{
    sum_samples(generator, &(struct pk_accounting){0});
    pk_flow_fini(&generator->flow);
    pk_counts_fini(&generator->accesses);
    pk_stack_counts_fini(&generator->stack_counts);
    generator->stack_counts = (struct pk_stack_counts){0};
}

void pk_generator_start_over(struct pk_generator *generator)
{
    forget_samples(generator);
    start_taking_samples(generator);
}

void pk_generator_free(struct pk_generator *generator)
{
    forget_samples(generator);
    pk_program_close(&generator->program);
    free(generator->is_sampled);
    free(generator);
}

enum pk_outcome pk_generator_add(void *context, const struct pk_sample *sample, unsigned worker)
{
    const struct pk_generator *generator = context;
    const struct pk_generate_options *options = generator->options;
    if (sample->frame_count && sample->branch_count > 1 && !options->ignore_call_chains &&
        !options->leading_ip_only)
        return pk_unwinder_add(generator->unwinder, sample, worker);
    return pk_flow_builder_add(generator->flow_builder, sample, worker);
}

struct pk_counts *pk_generator_accesses(struct pk_generator *generator)
{
    generator->counts_vtables = true;
    return &generator->accesses;
}

static bool has_contexts(const struct pk_generator *generator)
{
    return generator->stack_counts.ranges.count || generator->stack_counts.calls.count;
}

/* The samples without a call chain join the others, under the empty stack. */
static void settle_stacks(struct pk_generator *generator, struct pk_accounting *account)
{
    const struct pk_flow *flow = &generator->flow;
    for (size_t i = 0; i < flow->addresses.count; i++)
        pk_accounting_drop(account, PK_NO_BRANCH_STACK, flow->addresses.items[i].count);
    for (size_t i = 0; i < flow->traces.count; i++) {
        const uint64_t *key = flow->traces.items[i].key;
        struct pk_trace trace =
            pk_trace_decode(&generator->program, key[PK_FROM], key[PK_TO], key[PK_END]);
        pk_stack_counts_add(&generator->stack_counts, &trace, PK_NONE, PK_NONE,
                            flow->traces.items[i].count);
    }
    /* With lines, llvm-profgen looks for recursion only once the inlined calls are in place. */
    const struct pk_context_options *options = &generator->options->contexts;
    pk_stack_counts_settle(&generator->stack_counts,
                           generator->program.uses_probes ? options->max_cycle : 0,
                           options->max_stack_depth, generator->threads);
}

static void make_contexts(struct pk_generator *generator, struct pk_symbolizer *symbolizer,
                          struct pk_profile *profile, struct pk_accounting *account)
{
    settle_stacks(generator, account);
    generator->is_sampled = pk_functions_on_stacks(&generator->program, &generator->stack_counts);
    struct pk_accumulator accumulator = {0};
    pk_count_contexts(&accumulator, symbolizer, &generator->stack_counts,
                      &generator->options->contexts, &profile->contexts);
    pk_stack_counts_fini(&generator->stack_counts);
    pk_accumulator_finish_contexts(&accumulator, symbolizer, !symbolizer->program->uses_probes,
                                   profile);
    profile->flags |= PK_CONTEXTS;
}

/*
 * clang looks up "work" for the function "work.omp_outlined". But where two functions share a
 * record like that, it visits only those whose whole name is somewhere in the profile. So the
 * record names them, as targets that were never called, on a line before the function where no code
 * can be.
 */
static void mention_cut_names(struct pk_accumulator *accumulator, struct pk_symbolizer *symbolizer)
{
    for (size_t i = 0; i < symbolizer->cut_names.count; i++) {
        struct pk_cut_name cut = symbolizer->cut_names.items[i];
        pk_accumulator_add_calls(accumulator, pk_top_scope(symbolizer, cut.key.canonical),
                                 pk_loc_of(UINT16_MAX, 0), cut.key.whole, 0);
    }
}

static void count_vtables(struct pk_generator *generator, struct pk_accumulator *accumulator,
                          struct pk_symbolizer *symbolizer)
{
    pk_counts_sort(&generator->accesses);
    if (!pk_count_vtables(accumulator, symbolizer, &generator->accesses))
        pk_log_warning(generator->log,
                       "%s: the profile has no vtable counts: none of the sampled loads is of a "
                       "vtable in its symbol table",
                       generator->binary->file.path);
}

static void make_flat(struct pk_generator *generator, struct pk_symbolizer *symbolizer,
                      struct pk_profile *profile, struct pk_accounting *account)
{
    const struct pk_flow *flow = &generator->flow;
    bool every_function = generator->options->every_function;
    struct pk_accumulator accumulator = {0};
    if (flow->traces.count)
        pk_count_traces(&accumulator, symbolizer, &flow->traces, every_function,
                        &generator->stack_counts.account);
    else
        pk_count_addresses(&accumulator, symbolizer, &flow->addresses, every_function, account,
                           &generator->stack_counts.account);
    if (generator->counts_vtables)
        count_vtables(generator, &accumulator, symbolizer);
    mention_cut_names(&accumulator, symbolizer);
    accumulator.totals_are_sums = symbolizer->program->naming != PK_LLVM_NAMING;
    pk_accumulator_finish_nested(&accumulator, symbolizer, profile);
}

static struct pk_symbolizer new_symbolizer(struct pk_program *program, struct pk_names *names)
{
    return (struct pk_symbolizer){.program = program,
                                  .names = names,
                                  .whole_discriminators = program->binary->has_fs_discriminators ||
                                                          program->naming != PK_LLVM_NAMING};
}

struct pk_error *pk_generator_finish(struct pk_generator *generator, struct pk_profile *profile,
                                     struct pk_accounting *account)
{
    struct pk_program *program = &generator->program;
    sum_samples(generator, account);
    if (generator->counts_vtables && (program->uses_probes || has_contexts(generator)))
        return pk_fail("--data-access-perftrace needs a profile of lines without contexts; give "
                       "--use-dwarf-correlation and --ignore-stack-samples");
    struct pk_symbolizer symbolizer = new_symbolizer(program, &profile->names);
    if (has_contexts(generator))
        make_contexts(generator, &symbolizer, profile, account);
    else
        make_flat(generator, &symbolizer, profile, account);
    pk_profile_key_by_origins(profile, &symbolizer.origins);
    pk_note_unknown_offsets(&symbolizer, account, generator->ledger);
    pk_note_unusable_names(profile, program, generator->ledger);
    pk_symbolizer_fini(&symbolizer);
    bool has_ranges = profile->flags & PK_CONTEXTS || generator->flow.traces.count;
    if (has_ranges)
        pk_range_account_note(&generator->stack_counts.account, program->binary->file.path,
                              generator->ledger);
    pk_range_account_note_fit(&generator->stack_counts.account, program,
                              has_ranges ? "range" : "sample", generator->ledger);
    if (!profile->functions.count)
        pk_accounting_drop(account, PK_NO_DEBUG_INFO, UINT64_MAX);

    profile->flags |= program->uses_probes ? PK_PROBES : 0;
    profile->flags |= program->binary->has_fs_discriminators ? PK_FS_DISCRIMINATORS : 0;
    for (pk_name i = 0; generator->options->list_symbols && i < pk_names_count(&program->functions);
         i++)
        pk_names_intern_verbatim(&profile->symbols, pk_name_text(&program->functions, i));
    return pk_debug_info_check(&program->debug);
}

struct pk_error *pk_generator_put_unsymbolized(struct pk_generator *generator,
                                               struct pk_buffer *out, struct pk_accounting *account)
{
    uint64_t base = pk_unsymbolized_base(generator->binary, generator->options);
    sum_samples(generator, account);
    if (!has_contexts(generator)) {
        if (!generator->flow.traces.count)
            pk_accounting_drop(account, PK_NO_BRANCH_STACK, UINT64_MAX);
        pk_put_unsymbolized_traces(out, generator->binary, &generator->flow.traces, base);
        return NULL;
    }
    settle_stacks(generator, account);
    struct pk_names names = {0};
    struct pk_symbolizer symbolizer = new_symbolizer(&generator->program, &names);
    pk_put_unsymbolized_contexts(out, &symbolizer, &generator->stack_counts,
                                 &generator->options->contexts, base);
    pk_symbolizer_fini(&symbolizer);
    pk_names_fini(&names);
    return pk_debug_info_check(&generator->program.debug);
}

struct pk_error *pk_generator_read_unsymbolized(struct pk_generator *generator,
                                                struct pk_input *input)
{
    forget_samples(generator);
    struct pk_error *error = pk_read_unsymbolized(
        input, &generator->program, pk_unsymbolized_base(generator->binary, generator->options),
        &generator->flow.traces, &generator->stack_counts);
    pk_counts_sort(&generator->flow.traces);
    return error;
}

struct pk_error *pk_generator_measure(struct pk_generator *generator, struct pk_profile *profile,
                                      struct pk_code_sizes *sizes)
{
    struct pk_program *program = &generator->program;
    if (program->uses_probes)
        PK_TRY(pk_error_at(
            pk_debug_info_open(&program->debug, generator->binary, program->naming, generator->log),
            "the pre-inliner takes the sizes of inlinees from debug information, unless "
            "--use-context-cost-for-preinliner=0"));
    if (!generator->is_sampled)
        generator->is_sampled = pk_functions_in_profile(program, profile);
    pk_measure_code(sizes, program, generator->is_sampled);
    return pk_debug_info_check(&program->debug);
}
