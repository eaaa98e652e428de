#include "generate/accumulator.h"

#include "base/sort.h"
#include "sampleprof/model/builder.h"
#include "sampleprof/transform/transform.h"

enum update_kind { RAISE_LINE, ADD_TO_LINE, ADD_CALLS, ADD_VTABLE, ADD_IDLE_PROBES };

struct update {
    pk_loc loc;
    uint64_t count;
    uint32_t subject; /* a line's pk_subprogram, a target's pk_name, or a pk_probe_scope_id */
    enum update_kind kind;
};

struct pk_listed_update {
    struct update update;
    uint32_t older; /* the index of the record's previous update, plus one */
};

struct pk_pending_record *pk_accumulator_record(struct pk_accumulator *accumulator, uint32_t node)
{
    while (accumulator->records.count <= node)
        *pk_vector_add(&accumulator->records) = (struct pk_pending_record){.idle_scope = PK_NONE};
    accumulator->records.items[node].exists = true;
    return &accumulator->records.items[node];
}

static void add_update(struct pk_accumulator *accumulator, uint32_t node, struct update update)
{
    struct pk_pending_record *record = pk_accumulator_record(accumulator, node);
    struct update *newest =
        record->newest_update
            ? &pk_vector_at(&accumulator->updates, record->newest_update - 1)->update
            : NULL;
    if (newest && newest->loc == update.loc && newest->kind == update.kind &&
        newest->subject == update.subject) {
        newest->count = update.kind == RAISE_LINE ? PK_MAX(newest->count, update.count)
                                                  : pk_saturating_add(newest->count, update.count);
        return;
    }
    *pk_vector_add(&accumulator->updates) =
        (struct pk_listed_update){update, record->newest_update};
    record->newest_update = (uint32_t)accumulator->updates.count;
}

void pk_accumulator_raise(struct pk_accumulator *accumulator, uint32_t node, pk_loc loc,
                          pk_subprogram origin, uint64_t count)
{
    add_update(accumulator, node, (struct update){loc, count, origin, RAISE_LINE});
}

void pk_accumulator_add(struct pk_accumulator *accumulator, uint32_t node, pk_loc loc,
                        uint64_t count)
{
    add_update(accumulator, node, (struct update){.loc = loc, .count = count, .kind = ADD_TO_LINE});
    pk_accumulator_add_total(accumulator, node, count);
}

void pk_accumulator_add_idle_probes(struct pk_accumulator *accumulator, uint32_t node,
                                    pk_probe_scope_id scope)
{
    struct pk_pending_record *record = pk_accumulator_record(accumulator, node);
    if (record->idle_scope == scope)
        return;
    record->idle_scope = scope;
    add_update(accumulator, node, (struct update){.subject = scope, .kind = ADD_IDLE_PROBES});
}

void pk_accumulator_add_total(struct pk_accumulator *accumulator, uint32_t node, uint64_t count)
{
    struct pk_pending_record *record = pk_accumulator_record(accumulator, node);
    pk_add_to(&record->total, count);
}

void pk_accumulator_add_head(struct pk_accumulator *accumulator, uint32_t node, uint64_t count)
{
    struct pk_pending_record *record = pk_accumulator_record(accumulator, node);
    pk_add_to(&record->head, count);
}

void pk_accumulator_add_calls(struct pk_accumulator *accumulator, uint32_t node, pk_loc loc,
                              pk_name callee, uint64_t count)
{
    add_update(accumulator, node, (struct update){loc, count, callee, ADD_CALLS});
}

void pk_accumulator_add_vtable(struct pk_accumulator *accumulator, uint32_t node, pk_loc loc,
                               pk_name vtable, uint64_t count)
{
    add_update(accumulator, node, (struct update){loc, count, vtable, ADD_VTABLE});
}

/* The locations of each scope's probes, distinct and in order. */
struct probe_lists {
    uint32_t *starts; /* by pk_probe_scope_id */
    uint32_t *counts;
    pk_loc *locs;
};

static struct probe_lists list_probes(const struct pk_probes *all)
{
    struct probe_lists lists = {pk_alloc_zeroed(all->scopes.count + 1, sizeof(uint32_t)),
                                pk_alloc_zeroed(all->scopes.count, sizeof(uint32_t)),
                                pk_alloc(all->probes.count, sizeof(pk_loc))};
    for (size_t i = 0; i < all->probes.count; i++)
        lists.starts[all->probes.items[i].scope + 1]++;
    for (size_t scope = 0; scope < all->scopes.count; scope++)
        lists.starts[scope + 1] += lists.starts[scope];
    for (size_t i = 0; i < all->probes.count; i++) {
        const struct pk_probe *probe = &all->probes.items[i];
        lists.locs[lists.starts[probe->scope] + lists.counts[probe->scope]++] =
            pk_loc_of(probe->id, probe->discriminator);
    }
    for (size_t scope = 0; scope < all->scopes.count; scope++)
        lists.counts[scope] =
            (uint32_t)pk_sort_distinct(&lists.locs[lists.starts[scope]], lists.counts[scope],
                                       sizeof(pk_loc), pk_compare_starts);
    return lists;
}

/* One for each thread. */
struct finisher {
    struct pk_accumulator *accumulator;
    const struct pk_symbolizer *symbolizer;
    struct probe_lists probe_lists;
    struct pk_builder builder;
    pk_target_vector calls; /* of one line */
    uint64_t first_count;   /* of the last body's first line */
    PK_VECTOR(struct update) updates;
    PK_VECTOR(pk_loc) idle_locs; /* that get a line even without an update */
    size_t idle_scopes;          /* how many scopes have added to idle_locs */
    PK_CACHE_LINE_GAP;
};

PK_ORDER(compare_updates, struct update, PK_THEN(PK_RISING(loc), PK_RISING(subject)));

static void add_lines(struct finisher *finisher, bool calls_raise_lines)
{
    const struct update *updates = finisher->updates.items;
    const pk_loc *idle_locs = finisher->idle_locs.items;
    size_t idle = 0, idle_count = idle_locs ? finisher->idle_locs.count : 0;
    for (size_t i = 0; i < finisher->updates.count;) {
        pk_loc loc = updates[i].loc;
        for (; idle < idle_count && idle_locs[idle] <= loc; idle++)
            if (idle_locs[idle] != loc)
                pk_builder_add_line(&finisher->builder, (struct pk_line){idle_locs[idle], 0},
                                    (struct pk_targets){0});
        uint64_t least = 0, more = 0, calls = 0;
        pk_subprogram origin = PK_NONE;
        finisher->calls.count = 0;
        for (; i < finisher->updates.count && updates[i].loc == loc; i++) {
            if (updates[i].kind == RAISE_LINE && updates[i].subject == origin) {
                least = PK_MAX(least, updates[i].count);
            } else if (updates[i].kind == RAISE_LINE) {
                pk_add_to(&more, least);
                least = updates[i].count;
                origin = updates[i].subject;
            } else if (updates[i].kind == ADD_TO_LINE) {
                pk_add_to(&more, updates[i].count);
            } else if (updates[i].kind == ADD_VTABLE) {
                *pk_vector_add(&pk_deferred_items_of(&finisher->builder)->vtables) =
                    (struct pk_target){loc, updates[i].count, updates[i].subject};
            } else {
                pk_add_to(&calls, updates[i].count);
                *pk_vector_add(&finisher->calls) =
                    (struct pk_target){loc, updates[i].count, updates[i].subject};
            }
        }
        uint64_t count = pk_saturating_add(least, more);
        count = calls_raise_lines ? PK_MAX(count, calls) : count;
        pk_builder_add_line(&finisher->builder, (struct pk_line){loc, count},
                            PK_TARGETS_IN(finisher->calls));
        if (loc == updates->loc)
            finisher->first_count = count;
    }
    for (; idle < idle_count; idle++)
        pk_builder_add_line(&finisher->builder, (struct pk_line){idle_locs[idle], 0},
                            (struct pk_targets){0});
}

static void gather(struct finisher *finisher, struct update update)
{
    if (update.kind != ADD_IDLE_PROBES) {
        *pk_vector_add(&finisher->updates) = update;
        return;
    }
    struct probe_lists lists = finisher->probe_lists;
    assert(lists.locs);
    finisher->idle_scopes++;
    pk_vector_append(&finisher->idle_locs, &lists.locs[lists.starts[update.subject]],
                     lists.counts[update.subject]);
}

/* Adds the lines of NODE to the innermost open body. */
static void add_updates(struct finisher *finisher, uint32_t node, bool is_top)
{
    const struct pk_accumulator *accumulator = finisher->accumulator;
    const struct pk_pending_record *record = &accumulator->records.items[node];
    finisher->updates.count = finisher->idle_locs.count = finisher->idle_scopes = 0;
    for (uint32_t at = record->newest_update; at; at = accumulator->updates.items[at - 1].older)
        gather(finisher, accumulator->updates.items[at - 1].update);
    pk_sort(finisher->updates.items, finisher->updates.count, sizeof(struct update),
            compare_updates);
    if (finisher->idle_scopes > 1)
        finisher->idle_locs.count =
            pk_sort_distinct(finisher->idle_locs.items, finisher->idle_locs.count, sizeof(pk_loc),
                             pk_compare_starts);
    add_lines(finisher, is_top && accumulator->calls_raise_lines);
}

/* FUNCTION has its name. Leaves its body open. */
static void open_function(struct finisher *finisher, struct pk_function *function, uint32_t node)
{
    const struct pk_pending_record *record = &finisher->accumulator->records.items[node];
    function->total = record->total;
    function->head = record->head;
    function->checksum = pk_checksum_of(finisher->symbolizer, function->name);
    function->attributes = record->attributes;
    pk_builder_open_function(&finisher->builder);
    add_updates(finisher, node, true);
}

static void finish(struct finisher *finisher, struct pk_profile *profile)
{
    struct pk_accumulator *accumulator = finisher->accumulator;
    for (size_t i = 0; i < accumulator->records.count; i++)
        profile->saturated |= accumulator->records.items[i].total == UINT64_MAX ||
                              accumulator->records.items[i].head == UINT64_MAX;
    pk_builder_finish(&finisher->builder, profile);
    pk_vector_fini(&finisher->calls);
    pk_vector_fini(&finisher->updates);
    pk_vector_fini(&finisher->idle_locs);
    pk_vector_fini(&accumulator->records);
    pk_vector_fini(&accumulator->updates);
}

/* Links a scope to its inlinees. Each field is a pk_scope plus one, or 0. */
struct family {
    uint32_t first_inlinee, next_sibling;
};

static void add_inlinees(struct finisher *finisher, const struct family *families, pk_scope scope)
{
    struct pk_builder *builder = &finisher->builder;
    for (uint32_t at = families[scope].first_inlinee; at; at = families[at - 1].next_sibling) {
        struct pk_scope_frame frame = pk_scope_frame(finisher->symbolizer, at - 1);
        const struct pk_pending_record *record = &finisher->accumulator->records.items[at - 1];
        pk_builder_open_inlinee(builder, frame.site, frame.name, record->total);
        pk_deferred_items_of(builder)->metadata = (struct pk_metadata){
            pk_checksum_of(finisher->symbolizer, frame.name), .attributes = record->attributes};
        add_updates(finisher, at - 1, false);
        add_inlinees(finisher, families, at - 1);
        pk_builder_close(builder);
    }
}

void pk_accumulator_finish_nested(struct pk_accumulator *accumulator,
                                  const struct pk_symbolizer *symbolizer,
                                  struct pk_profile *profile)
{
    struct finisher finisher = {.accumulator = accumulator, .symbolizer = symbolizer};
    pk_builder_start(&finisher.builder, NULL);
    struct family *families = pk_alloc_zeroed(accumulator->records.count, sizeof *families);
    for (pk_scope scope = (pk_scope)accumulator->records.count; scope--;) {
        const struct pk_pending_record *record = &accumulator->records.items[scope];
        struct pk_scope_frame frame = pk_scope_frame(symbolizer, scope);
        if (!record->exists)
            continue;
        if (frame.parent == PK_NONE) {
            struct pk_function *function = pk_profile_add_function(profile, frame.name);
            open_function(&finisher, function, scope);
            add_inlinees(&finisher, families, scope);
            pk_builder_close_function(&finisher.builder, function);
        } else {
            pk_accumulator_add_total(accumulator, frame.parent, record->total);
            families[scope].next_sibling = families[frame.parent].first_inlinee;
            families[frame.parent].first_inlinee = scope + 1;
        }
    }
    free(families);
    finish(&finisher, profile);
    if (accumulator->totals_are_sums)
        pk_profile_recount_totals(profile);
}

static void build_context(struct finisher *finisher, struct pk_function *function)
{
    open_function(finisher, function, function->context);
    pk_builder_close_function(&finisher->builder, function);
}

static void build_visited(void *finishers, struct pk_visit *visit)
{
    build_context((struct finisher *)finishers + visit->worker, visit->function);
}

/* CALLEE has just been built. The count is what pk_body_entry_estimate would give. */
static void infer_call(struct finisher *finisher, const struct pk_function *callee,
                       const struct pk_frame *frame)
{
    if (callee->head || frame->parent == PK_NONE)
        return;
    uint64_t calls = finisher->updates.count ? PK_MAX(finisher->first_count, callee->total > 0) : 1;
    pk_accumulator_add(finisher->accumulator, frame->parent, frame->site, calls);
    pk_accumulator_add_calls(finisher->accumulator, frame->parent, frame->site, frame->name, calls);
}

void pk_accumulator_finish_contexts(struct pk_accumulator *accumulator,
                                    const struct pk_symbolizer *symbolizer, bool infer_calls,
                                    struct pk_profile *profile)
{
    struct probe_lists probe_lists = list_probes(&symbolizer->program->probes);
    struct finisher *finishers = pk_alloc(profile->threads, sizeof *finishers);
    for (unsigned i = 0; i < profile->threads; i++) {
        finishers[i] = (struct finisher){accumulator, symbolizer, .probe_lists = probe_lists};
        pk_builder_start(&finishers[i].builder, NULL);
    }
    pk_vector_reserve(&profile->functions, accumulator->records.count);
    /* An inferred call changes the caller's record, so then the callees are built first. */
    for (pk_context context = (pk_context)accumulator->records.count; context--;) {
        if (!accumulator->records.items[context].exists)
            continue;
        const struct pk_frame *frame = pk_context_frame(&profile->contexts, context);
        struct pk_function *function = pk_vector_add(&profile->functions);
        *function = (struct pk_function){.context = context, .name = frame->name};
        if (infer_calls) {
            build_context(finishers, function);
            infer_call(finishers, function, frame);
        }
    }
    if (!infer_calls)
        pk_profile_visit(profile, build_visited, finishers);
    for (unsigned i = 0; i < profile->threads; i++)
        finish(&finishers[i], profile);
    free(finishers);
    free(probe_lists.starts);
    free(probe_lists.counts);
    free(probe_lists.locs);
}
