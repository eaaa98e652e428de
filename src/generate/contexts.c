#include "generate/contexts.h"

#include "address/counts.h"
#include "base/sort.h"

enum { ENTRY_PROBE = 1 };

/* Instructions that ran COUNT times, all in one scope and under one context. */
struct piece {
    pk_context context;
    struct pk_run run;
    uint64_t count;
};

struct drafter {
    struct pk_draft *draft;
    struct pk_places *places;
    struct pk_program *program;
    struct pk_paths *paths;
    const struct pk_contexts *contexts;

    PK_VECTOR(struct piece) pieces; /* for lines */
    struct pk_counts probed;        /* (context, scope of probes): those that have samples */
};

static pk_context record_at(struct drafter *drafter, pk_path path, struct pk_place place)
{
    pk_context context = pk_context_of_scope(drafter->paths, path, place.scope);
    struct pk_record *record = pk_draft_record(drafter->draft, context);
    if (pk_scope_is_inlined(drafter->places, place.scope))
        record->attributes |= PK_WAS_INLINED;
    return context;
}

static void cut_into_pieces(struct drafter *drafter, pk_path path, struct pk_run run,
                            uint64_t count)
{
    for (pk_step step = run.first; step <= run.last;) {
        struct pk_place place = pk_place_of_step(drafter->places, step);
        pk_step first = step++;
        while (step <= run.last && pk_place_of_step(drafter->places, step).scope == place.scope)
            step++;
        if (place.scope != PK_NONE)
            *pk_vector_add(&drafter->pieces) =
                (struct piece){record_at(drafter, path, place), {first, step - 1}, count};
    }
}

static int compare_pieces(const void *a, const void *b)
{
    return PK_COMPARE(((const struct piece *)a)->context, ((const struct piece *)b)->context);
}

/* Sums a context's pieces per instruction first, since a line gets the largest of those sums. */
static void draft_pieces(struct drafter *drafter, const struct piece *pieces, size_t count,
                         uint64_t *heat)
{
    for (size_t i = 0; i < count; i++)
        for (pk_step step = pieces[i].run.first; step <= pieces[i].run.last; step++)
            heat[step] = pk_saturating_add(heat[step], pieces[i].count);
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        for (pk_step step = pieces[i].run.first; step <= pieces[i].run.last; step++) {
            if (!heat[step])
                continue;
            struct pk_place place = pk_place_of_step(drafter->places, step);
            pk_draft_mark(
                drafter->draft, pieces->context,
                (struct pk_mark){.loc = place.loc,
                                 .count = pk_saturating_multiply(heat[step], place.copies)});
            total = pk_saturating_add(total, heat[step]);
            heat[step] = 0;
        }
    }
    pk_draft_add_total(drafter->draft, pieces->context, total);
}

static void draft_lines(struct drafter *drafter)
{
    struct piece *pieces = drafter->pieces.items;
    uint64_t *heat = pk_alloc_zeroed(drafter->program->steps.count, sizeof *heat);
    pk_sort(pieces, drafter->pieces.count, sizeof *pieces, compare_pieces);
    for (size_t first = 0, end = 0; first < drafter->pieces.count; first = end) {
        while (end < drafter->pieces.count && pieces[end].context == pieces[first].context)
            end++;
        draft_pieces(drafter, &pieces[first], end - first, heat);
    }
    free(heat);
    pk_vector_fini(&drafter->pieces);
}

static void draft_line_call(struct drafter *drafter, pk_path path, struct pk_run branch,
                            uint64_t count)
{
    if (!pk_step_is_entry(drafter->program, branch.last))
        return;
    struct pk_place call = pk_place_of_step(drafter->places, branch.first);
    pk_name callee = pk_function_of_step(drafter->places, branch.last);
    if (call.scope != PK_NONE)
        pk_draft_add_calls(drafter->draft, record_at(drafter, path, call), call.loc, callee, count);
    pk_draft_add_head(drafter->draft, pk_context_of_callee(drafter->paths, path, call, callee),
                      count);
}

/* No branch enters an inlinee, so its first block stands for the call. */
static void draft_entry_probe(struct drafter *drafter, pk_context context, pk_context scope,
                              uint64_t count)
{
    const struct pk_frame *frame = pk_context_frame(drafter->contexts, context);
    pk_draft_add_head(drafter->draft, context, count);
    if (frame->parent == PK_NONE || !pk_scope_is_inlined(drafter->places, scope))
        return;
    pk_draft_add(drafter->draft, frame->parent, frame->site, count);
    pk_draft_add_calls(drafter->draft, frame->parent, frame->site, frame->name, count);
}

static void draft_block_probes(struct drafter *drafter, pk_path path, struct pk_run steps,
                               uint64_t count)
{
    struct pk_probe_run run = pk_probes_between(drafter->program, steps.first, steps.last);
    uint32_t scope = PK_NONE;
    pk_context context = PK_NONE;
    for (size_t i = run.first; i < run.end; i++) {
        const struct pk_probe *probe = &drafter->program->probes.probes.items[i];
        if (probe->kind != PK_BLOCK_PROBE)
            continue;
        struct pk_place place = pk_place_of_probe(drafter->places, probe);
        if (place.scope == PK_NONE)
            continue;
        if (probe->scope != scope) {
            scope = probe->scope;
            context = record_at(drafter, path, place);
            pk_counts_add(&drafter->probed, scope, context, 0, 1);
        }
        pk_draft_add(drafter->draft, context, place.loc, count);
        if (probe->id == ENTRY_PROBE)
            draft_entry_probe(drafter, context, place.scope, count);
    }
}

static void draft_probe_call(struct drafter *drafter, pk_path path, struct pk_run branch,
                             uint64_t count)
{
    struct pk_place call = pk_place_of_step(drafter->places, branch.first);
    if (call.scope == PK_NONE)
        return;
    pk_context context = record_at(drafter, path, call);
    pk_draft_add(drafter->draft, context, call.loc, count);
    if (pk_step_is_entry(drafter->program, branch.last))
        pk_draft_add_calls(drafter->draft, context, call.loc,
                           pk_function_of_step(drafter->places, branch.last), count);
}

/* A count of 0 tells a probe that never ran from one that the optimiser removed. */
static void draft_idle_probes(struct drafter *drafter)
{
    const struct pk_probes *all = &drafter->program->probes;
    uint32_t *firsts = pk_alloc_zeroed(all->scopes.count, sizeof *firsts); /* indexes plus one */
    uint32_t *nexts = pk_alloc(all->probes.count, sizeof *nexts);
    for (uint32_t i = 0; i < all->probes.count; i++) {
        nexts[i] = firsts[all->probes.items[i].scope];
        firsts[all->probes.items[i].scope] = i + 1;
    }
    pk_counts_sort(&drafter->probed);
    for (size_t i = 0; i < drafter->probed.count; i++) {
        const uint64_t *key = drafter->probed.items[i].key;
        for (uint32_t at = firsts[key[0]]; at; at = nexts[at - 1]) {
            const struct pk_probe *probe = &all->probes.items[at - 1];
            pk_draft_add(drafter->draft, (pk_context)key[1],
                         pk_loc_of(probe->id, probe->discriminator), 0);
        }
    }
    free(firsts);
    free(nexts);
    pk_counts_fini(&drafter->probed);
}

typedef void steps_fn(struct drafter *drafter, pk_path path, struct pk_run steps, uint64_t count);

static void draft_each(struct drafter *drafter, const pk_stacked_vector *all, steps_fn *draft)
{
    pk_path path = PK_NONE;
    for (size_t i = 0; i < all->count; i++) {
        const struct pk_stacked *item = &all->items[i];
        if (!i || item->stack != item[-1].stack ||
            (item->stack != PK_NONE && pk_step_part(drafter->program, item->steps.first) !=
                                           pk_step_part(drafter->program, item[-1].steps.first)))
            path = pk_path_to(drafter->paths, item->stack, item->steps.first);
        draft(drafter, path, item->steps, item->count);
    }
}

void pk_draft_from_stacks(struct pk_draft *draft, struct pk_places *places,
                          struct pk_unwound *unwound, const struct pk_context_options *options,
                          struct pk_contexts *contexts)
{
    pk_unwound_fold(unwound);
    struct drafter drafter = {.draft = draft,
                              .places = places,
                              .program = places->program,
                              .paths = pk_paths_new(places, unwound, options, contexts),
                              .contexts = contexts};
    if (drafter.program->uses_probes) {
        draft_each(&drafter, &unwound->runs, draft_block_probes);
        draft_each(&drafter, &unwound->calls, draft_probe_call);
        draft_idle_probes(&drafter);
    } else {
        draft_each(&drafter, &unwound->runs, cut_into_pieces);
        draft_each(&drafter, &unwound->calls, draft_line_call);
        draft_lines(&drafter);
        draft->calls_raise_lines = true;
    }
    pk_paths_free(drafter.paths);
}
