#include "generate/contexts.h"

#include "base/sort.h"

/* Instructions that ran COUNT times, all in one scope and under one context. */
struct piece {
    pk_context context;
    struct pk_range range;
    uint64_t count;
};

struct counter {
    struct pk_accumulator *accumulator;
    struct pk_symbolizer *symbolizer;
    struct pk_program *program;
    struct pk_call_paths *paths;
    const struct pk_contexts *contexts;

    PK_VECTOR(struct piece) pieces; /* for lines */

    /* For probes: those that ran under the current path, and by probe how often. */
    pk_call_path summed_path;
    PK_VECTOR(size_t) summed;
    uint64_t *sums;
};

static pk_context record_at(struct counter *counter, pk_call_path path,
                            struct pk_source_location location)
{
    pk_context context = pk_context_of_scope(counter->paths, path, location.scope);
    struct pk_pending_record *record = pk_accumulator_record(counter->accumulator, context);
    if (pk_scope_is_inlined(counter->symbolizer, location.scope))
        record->attributes |= PK_WAS_INLINED;
    return context;
}

static void cut_into_pieces(struct counter *counter, pk_call_path path, struct pk_range range,
                            uint64_t count)
{
    for (pk_insn insn = range.first; insn <= range.last;) {
        pk_insn first = insn;
        insn = pk_end_of_scope(counter->symbolizer, first, range.last) + 1;
        struct pk_source_location location = pk_symbolize_counted(
            counter->symbolizer, first, pk_saturating_multiply(count, insn - first));
        if (location.scope != PK_NONE)
            *pk_vector_add(&counter->pieces) =
                (struct piece){record_at(counter, path, location), {first, insn - 1}, count};
    }
}

PK_ORDER(compare_pieces, struct piece, PK_RISING(context));

/*
 * Sums a context's pieces per instruction first, since a line gets the largest of those sums.
 * Clones have different callers, so contexts keep them apart without an origin.
 */
static void count_pieces(struct counter *counter, const struct piece *pieces, size_t count,
                         uint64_t *counts)
{
    for (size_t i = 0; i < count; i++)
        for (pk_insn insn = pieces[i].range.first; insn <= pieces[i].range.last; insn++)
            pk_add_to(&counts[insn], pieces[i].count);
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        for (pk_insn insn = pieces[i].range.first; insn <= pieces[i].range.last; insn++) {
            if (!counts[insn])
                continue;
            struct pk_source_location location = pk_symbolize_insn(counter->symbolizer, insn);
            pk_accumulator_raise(counter->accumulator, pieces->context, location.loc, 0,
                                 pk_saturating_multiply(counts[insn], location.duplication_factor));
            pk_add_to(&total, counts[insn]);
            counts[insn] = 0;
        }
    }
    pk_accumulator_add_total(counter->accumulator, pieces->context, total);
}

static void count_lines(struct counter *counter)
{
    struct piece *pieces = counter->pieces.items;
    uint64_t *counts = pk_alloc_zeroed(counter->program->insns.count, sizeof *counts);
    pk_sort(pieces, counter->pieces.count, sizeof *pieces, compare_pieces);
    for (size_t first = 0, end = 0; first < counter->pieces.count; first = end) {
        while (end < counter->pieces.count && pieces[end].context == pieces[first].context)
            end++;
        count_pieces(counter, &pieces[first], end - first, counts);
    }
    free(counts);
    pk_vector_fini(&counter->pieces);
}

static void count_line_call(struct counter *counter, pk_call_path path, struct pk_range branch,
                            uint64_t count)
{
    if (!pk_insn_is_entry(counter->program, branch.last))
        return;
    struct pk_source_location call = pk_symbolize_insn(counter->symbolizer, branch.first);
    pk_name callee = pk_symbolize_function(counter->symbolizer, branch.last);
    if (call.scope != PK_NONE)
        pk_accumulator_add_calls(counter->accumulator, record_at(counter, path, call), call.loc,
                                 callee, count);
    pk_accumulator_add_head(counter->accumulator,
                            pk_context_of_callee(counter->paths, path, call, callee), count);
}

/* No branch enters an inlinee, so its first block stands for the call. */
static void count_entry_probe(struct counter *counter, pk_context context, pk_scope scope,
                              uint64_t count)
{
    const struct pk_frame *frame = pk_context_frame(counter->contexts, context);
    pk_accumulator_add_head(counter->accumulator, context, count);
    if (frame->parent == PK_NONE || !pk_scope_is_inlined(counter->symbolizer, scope))
        return;
    pk_accumulator_add(counter->accumulator, frame->parent, frame->site, count);
    pk_accumulator_add_calls(counter->accumulator, frame->parent, frame->site, frame->name, count);
}

/* The ranges under one path overlap, so their probes are summed before any record is looked up. */
static void count_summed_probes(struct counter *counter)
{
    for (size_t i = 0; i < counter->summed.count; i++) {
        const struct pk_probe *probe =
            &counter->program->probes.probes.items[counter->summed.items[i]];
        uint64_t count = counter->sums[counter->summed.items[i]];
        counter->sums[counter->summed.items[i]] = 0;
        struct pk_source_location location = pk_symbolize_probe(counter->symbolizer, probe);
        if (location.scope == PK_NONE)
            continue;
        pk_context context = record_at(counter, counter->summed_path, location);
        pk_accumulator_add_idle_probes(counter->accumulator, context, probe->scope);
        pk_accumulator_add(counter->accumulator, context, location.loc, count);
        if (probe->id == PK_ENTRY_PROBE)
            count_entry_probe(counter, context, location.scope, count);
    }
    counter->summed.count = 0;
}

static void sum_block_probes(struct counter *counter, pk_call_path path, struct pk_range insns,
                             uint64_t count)
{
    if (path != counter->summed_path)
        count_summed_probes(counter);
    counter->summed_path = path;
    struct pk_probe_span span = pk_probes_between(counter->program, insns.first, insns.last);
    for (size_t i = span.first; i < span.end; i++) {
        if (counter->program->probes.probes.items[i].kind != PK_BLOCK_PROBE)
            continue;
        if (!counter->sums[i])
            *pk_vector_add(&counter->summed) = i;
        pk_add_to(&counter->sums[i], count);
    }
}

static void count_probe_call(struct counter *counter, pk_call_path path, struct pk_range branch,
                             uint64_t count)
{
    struct pk_source_location call = pk_symbolize_insn(counter->symbolizer, branch.first);
    if (call.scope == PK_NONE)
        return;
    pk_context context = record_at(counter, path, call);
    pk_accumulator_add(counter->accumulator, context, call.loc, count);
    if (pk_insn_is_entry(counter->program, branch.last))
        pk_accumulator_add_calls(counter->accumulator, context, call.loc,
                                 pk_symbolize_function(counter->symbolizer, branch.last), count);
}

typedef void range_fn(struct counter *counter, pk_call_path path, struct pk_range insns,
                      uint64_t count);

static void count_each(struct counter *counter, const pk_stack_count_vector *all, range_fn *count)
{
    pk_call_path path = PK_NONE;
    for (size_t i = 0; i < all->count; i++) {
        const struct pk_stack_count *item = &all->items[i];
        if (!i || item->stack != item[-1].stack ||
            (item->stack != PK_NONE &&
             pk_insn_fragment(counter->program, item->insns.first) !=
                 pk_insn_fragment(counter->program, item[-1].insns.first)))
            path = pk_call_path_to(counter->paths, item->stack, item->insns.first);
        count(counter, path, item->insns, item->count);
    }
}

void pk_count_contexts(struct pk_accumulator *accumulator, struct pk_symbolizer *symbolizer,
                       const struct pk_stack_counts *stack_counts,
                       const struct pk_context_options *options, struct pk_contexts *contexts)
{
    struct counter counter = {.accumulator = accumulator,
                              .symbolizer = symbolizer,
                              .program = symbolizer->program,
                              .paths =
                                  pk_call_paths_new(symbolizer, stack_counts, options, contexts),
                              .contexts = contexts};
    if (counter.program->uses_probes) {
        counter.sums = pk_alloc_zeroed(counter.program->probes.probes.count, sizeof *counter.sums);
        count_each(&counter, &stack_counts->ranges, sum_block_probes);
        count_summed_probes(&counter);
        count_each(&counter, &stack_counts->calls, count_probe_call);
        free(counter.sums);
        pk_vector_fini(&counter.summed);
    } else {
        count_each(&counter, &stack_counts->ranges, cut_into_pieces);
        count_each(&counter, &stack_counts->calls, count_line_call);
        count_lines(&counter);
        accumulator->calls_raise_lines = true;
    }
    pk_call_paths_free(counter.paths);
}
