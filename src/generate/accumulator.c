#include "generate/accumulator.h"

#include "base/sort.h"
#include "sampleprof/model/builder.h"
#include "sampleprof/model/forest.h"
#include "sampleprof/model/visit.h"

enum update_kind { RAISE_LINE, ADD_TO_LINE, ADD_CALLS, ADD_VTABLE, ADD_IDLE_PROBES };

struct update {
    pk_loc loc;
    uint64_t count;
    union {
        pk_subprogram origin;    /* for RAISE_LINE */
        pk_name target;          /* for ADD_CALLS and ADD_VTABLE */
        pk_probe_scope_id scope; /* for ADD_IDLE_PROBES */
    };
    enum update_kind kind;
};

struct pk_listed_update {
    struct update update;
    uint32_t older; /* of the same record, plus one */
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
        newest->origin == update.origin) {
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
    add_update(accumulator, node, (struct update){loc, count, .origin = origin, RAISE_LINE});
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
    add_update(accumulator, node, (struct update){.scope = scope, .kind = ADD_IDLE_PROBES});
}

void pk_accumulator_add_total(struct pk_accumulator *accumulator, uint32_t node, uint64_t count)
{
    struct pk_pending_record *record = pk_accumulator_record(accumulator, node);
    record->total = pk_saturating_add(record->total, count);
}

void pk_accumulator_add_head(struct pk_accumulator *accumulator, uint32_t node, uint64_t count)
{
    struct pk_pending_record *record = pk_accumulator_record(accumulator, node);
    record->head = pk_saturating_add(record->head, count);
}

void pk_accumulator_add_calls(struct pk_accumulator *accumulator, uint32_t node, pk_loc loc,
                              pk_name callee, uint64_t count)
{
    add_update(accumulator, node, (struct update){loc, count, .target = callee, ADD_CALLS});
}

void pk_accumulator_add_vtable(struct pk_accumulator *accumulator, uint32_t node, pk_loc loc,
                               pk_name vtable, uint64_t count)
{
    add_update(accumulator, node, (struct update){loc, count, .target = vtable, ADD_VTABLE});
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
    const struct pk_contexts *contexts;
    struct probe_lists probe_lists;
    struct pk_builder builder;
    PK_VECTOR(struct update) updates;
    PK_VECTOR(pk_loc) idle_locs; /* that get a line even without an update */
    size_t idle_scopes;          /* that those are from */
    PK_CACHE_LINE_GAP;
};

PK_ORDER(compare_updates, struct update, PK_THEN(PK_RISING(loc), PK_RISING(origin)));

static uint64_t add_lines(struct finisher *finisher, bool calls_raise_lines)
{
    const struct update *updates = finisher->updates.items;
    const pk_loc *idle_locs = finisher->idle_locs.items;
    size_t idle = 0, idle_count = idle_locs ? finisher->idle_locs.count : 0;
    uint64_t sum = 0;
    for (size_t i = 0; i < finisher->updates.count;) {
        pk_loc loc = updates[i].loc;
        for (; idle < idle_count && idle_locs[idle] <= loc; idle++)
            if (idle_locs[idle] != loc)
                pk_builder_add_line(&finisher->builder, idle_locs[idle], 0);
        uint64_t least = 0, more = 0, calls = 0;
        pk_subprogram origin = PK_NONE;
        for (; i < finisher->updates.count && updates[i].loc == loc; i++) {
            if (updates[i].kind == RAISE_LINE && updates[i].origin == origin) {
                least = PK_MAX(least, updates[i].count);
            } else if (updates[i].kind == RAISE_LINE) {
                more = pk_saturating_add(more, least);
                least = updates[i].count;
                origin = updates[i].origin;
            } else if (updates[i].kind == ADD_TO_LINE) {
                more = pk_saturating_add(more, updates[i].count);
            } else if (updates[i].kind == ADD_VTABLE) {
                *pk_vector_add(&finisher->builder.vtables) =
                    (struct pk_target){loc, updates[i].count, updates[i].target};
            } else {
                calls = pk_saturating_add(calls, updates[i].count);
                pk_builder_add_target(&finisher->builder, loc, updates[i].target, updates[i].count);
            }
        }
        uint64_t count = pk_saturating_add(least, more);
        count = calls_raise_lines ? PK_MAX(count, calls) : count;
        pk_builder_add_line(&finisher->builder, loc, count);
        sum = pk_saturating_add(sum, count);
    }
    for (; idle < idle_count; idle++)
        pk_builder_add_line(&finisher->builder, idle_locs[idle], 0);
    return sum;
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
    pk_vector_append(&finisher->idle_locs, &lists.locs[lists.starts[update.scope]],
                     lists.counts[update.scope]);
}

/* Returns the sum of its line counts. */
static uint64_t open_body(struct finisher *finisher, uint32_t node, pk_loc site, pk_name name)
{
    const struct pk_accumulator *accumulator = finisher->accumulator;
    const struct pk_pending_record *record = &accumulator->records.items[node];
    bool is_top = pk_builder_depth(&finisher->builder) == 0;
    pk_builder_open(&finisher->builder, site, name, record->total);
    struct pk_body *body = pk_builder_current(&finisher->builder);
    body->checksum = pk_checksum_of(finisher->symbolizer, name);
    body->attributes = record->attributes;
    finisher->builder.store->saturated |= record->total == UINT64_MAX || record->head == UINT64_MAX;

    finisher->updates.count = finisher->idle_locs.count = finisher->idle_scopes = 0;
    for (uint32_t at = record->newest_update; at; at = accumulator->updates.items[at - 1].older)
        gather(finisher, accumulator->updates.items[at - 1].update);
    pk_sort(finisher->updates.items, finisher->updates.count, sizeof(struct update),
            compare_updates);
    if (finisher->idle_scopes > 1)
        finisher->idle_locs.count =
            pk_sort_distinct(finisher->idle_locs.items, finisher->idle_locs.count, sizeof(pk_loc),
                             pk_compare_starts);
    return add_lines(finisher, is_top && accumulator->calls_raise_lines);
}

static void finish(struct finisher *finisher)
{
    pk_builder_fini(&finisher->builder);
    pk_vector_fini(&finisher->updates);
    pk_vector_fini(&finisher->idle_locs);
    pk_vector_fini(&finisher->accumulator->records);
    pk_vector_fini(&finisher->accumulator->updates);
}

/* Links a scope to its inlinees. Each field is a pk_scope plus one, or 0. */
struct family {
    uint32_t first_inlinee, next_sibling;
};

static const struct pk_body *build_nested(struct finisher *finisher, const struct family *families,
                                          pk_scope scope)
{
    struct pk_scope_frame frame = pk_scope_frame(finisher->symbolizer, scope);
    uint64_t sum = open_body(finisher, scope, frame.parent == PK_NONE ? 0 : frame.site, frame.name);
    for (uint32_t at = families[scope].first_inlinee; at; at = families[at - 1].next_sibling)
        sum = pk_saturating_add(sum, build_nested(finisher, families, at - 1)->total);
    if (finisher->accumulator->totals_are_sums)
        pk_builder_current(&finisher->builder)->total = sum;
    return pk_builder_close(&finisher->builder);
}

void pk_accumulator_finish_nested(struct pk_accumulator *accumulator,
                                  const struct pk_symbolizer *symbolizer,
                                  struct pk_profile *profile)
{
    struct pk_forest forest = {0};
    struct finisher finisher = {accumulator, symbolizer, .builder.store = &forest.store};
    struct family *families = pk_alloc_zeroed(accumulator->records.count, sizeof *families);
    for (pk_scope scope = (pk_scope)accumulator->records.count; scope--;) {
        const struct pk_pending_record *record = &accumulator->records.items[scope];
        struct pk_scope_frame frame = pk_scope_frame(symbolizer, scope);
        if (!record->exists)
            continue;
        if (frame.parent != PK_NONE)
            pk_accumulator_add_total(accumulator, frame.parent, record->total);
        if (frame.parent == PK_NONE) {
            pk_forest_add(&forest, pk_plain_context(&profile->contexts, frame.name), record->head,
                          build_nested(&finisher, families, scope));
        } else {
            families[scope].next_sibling = families[frame.parent].first_inlinee;
            families[frame.parent].first_inlinee = scope + 1;
        }
    }
    free(families);
    finish(&finisher);
    pk_profile_take_forest(profile, &forest, NULL);
}

static struct pk_body build_context(struct finisher *finisher, pk_context context)
{
    open_body(finisher, context, 0, pk_context_frame(finisher->contexts, context)->name);
    return *pk_builder_close(&finisher->builder);
}

static void build_function(void *finishers, struct pk_visit *visit)
{
    struct finisher *finisher = (struct finisher *)finishers + visit->worker;
    finisher->builder.store = &visit->unpacker.store;
    struct pk_body *body = pk_edited_body(visit);
    *body = build_context(finisher, visit->function->context);
}

/* Adds to its caller the call of a context that has no head count. */
static void infer_call(struct finisher *finisher, pk_context callee)
{
    const struct pk_frame *frame = pk_context_frame(finisher->contexts, callee);
    if (frame->parent == PK_NONE)
        return;
    pk_arena_clear(&finisher->builder.store->arena);
    struct pk_body body = build_context(finisher, callee);
    uint64_t calls = body.line_count ? pk_body_entry_estimate(&body) : 1;
    pk_accumulator_add(finisher->accumulator, frame->parent, frame->site, calls);
    pk_accumulator_add_calls(finisher->accumulator, frame->parent, frame->site, frame->name, calls);
}

void pk_accumulator_finish_contexts(struct pk_accumulator *accumulator,
                                    const struct pk_symbolizer *symbolizer, bool infer_calls,
                                    struct pk_profile *profile)
{
    struct probe_lists probe_lists = list_probes(&symbolizer->program->probes);
    struct pk_store scratch = {0};
    struct finisher *finishers = pk_alloc(profile->threads, sizeof *finishers);
    for (unsigned i = 0; i < profile->threads; i++)
        finishers[i] = (struct finisher){accumulator, symbolizer, &profile->contexts, probe_lists,
                                         .builder.store = &scratch};
    pk_vector_reserve(&profile->functions, accumulator->records.count);
    /* An inferred call changes the caller's record, so the callees come first. */
    for (pk_context context = (pk_context)accumulator->records.count; context--;) {
        const struct pk_pending_record *record = &accumulator->records.items[context];
        if (!record->exists)
            continue;
        *pk_vector_add(&profile->functions) = (struct pk_function){
            context, pk_context_frame(&profile->contexts, context)->name, .head = record->head};
        if (infer_calls && !record->head)
            infer_call(finishers, context);
    }
    pk_arena_fini(&scratch.arena);
    pk_profile_apply(profile, build_function, finishers);
    for (unsigned i = 0; i < profile->threads; i++)
        finish(&finishers[i]);
    free(finishers);
    free(probe_lists.starts);
    free(probe_lists.counts);
    free(probe_lists.locs);
}
