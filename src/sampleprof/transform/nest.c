/* Turns contexts into inlinees. flatten.c has an example. */
#include "base/sort.h"
#include "sampleprof/model/forest.h"
#include "sampleprof/transform/transform.h"

/* What nesting has done to a caller's arrays, which stay sorted and whole until it is complete. */
struct caller {
    struct pk_body *body;
    bool *line_touched, *target_removed;
};

/* The samples of the call are now the inlinee's. */
static void remove_call(struct caller *caller, pk_loc site, pk_name callee)
{
    struct pk_body *body = caller->body;
    struct pk_line *line = pk_body_find_line(body, site);
    if (!line)
        return;
    caller->line_touched[line - body->lines] = true;
    struct pk_target *target = pk_body_find_target(body, site, callee);
    if (!target)
        return;
    caller->target_removed[target - body->targets] = true;
    uint64_t calls = PK_MIN(target->count, line->count);
    line->count -= calls;
    body->total = pk_saturating_subtract(body->total, calls);
}

static void drop_emptied_calls(struct caller *caller)
{
    struct pk_body *body = caller->body;
    uint32_t targets = 0, lines = 0;
    for (size_t i = 0; i < body->target_count; i++)
        if (!caller->target_removed[i])
            body->targets[targets++] = body->targets[i];
    struct pk_targets rest = {body->targets, targets};
    for (size_t i = 0; i < body->line_count; i++)
        if (pk_targets_take(&rest, body->lines[i].loc).count || body->lines[i].count ||
            !caller->line_touched[i])
            body->lines[lines++] = body->lines[i];
    body->target_count = targets;
    body->line_count = lines;
}

/* Moves the trees that CALLEES index into BODY. With MERGED_BASES, copies them. */
static void inline_callees(struct pk_forest *forest, const struct pk_contexts *contexts,
                           struct pk_body *body, const struct pk_sort_key *callees, size_t count,
                           bool merged_bases)
{
    struct pk_store *store = &forest->store;
    struct caller caller = {body, pk_alloc_zeroed(body->line_count, sizeof(bool)),
                            pk_alloc_zeroed(body->target_count, sizeof(bool))};
    struct pk_body added = {.inlinee_count = (uint32_t)count, .precedence = body->precedence};
    added.inlinees = pk_arena_alloc(&store->arena, count * sizeof *added.inlinees);
    for (size_t i = 0; i < count; i++) {
        const struct pk_tree *callee = &forest->trees.items[callees[i].index];
        struct pk_body *inlinee = &added.inlinees[i];
        *inlinee = merged_bases ? pk_body_copy(&callee->body, store) : callee->body;
        inlinee->attributes |= merged_bases ? PK_DUPLICATED_IN_BASE : 0U;
        inlinee->site = pk_context_frame(contexts, callee->context)->site;
        pk_count_add(&body->total, inlinee->total, &store->saturated);
        remove_call(&caller, inlinee->site, inlinee->name);
    }
    drop_emptied_calls(&caller);
    free(caller.line_touched);
    free(caller.target_removed);
    pk_body_seal(&added, store);
    pk_body_add(body, &added, store);
}

void pk_profile_nest(struct pk_profile *profile, bool merged_bases)
{
    if (!(profile->flags & PK_CONTEXTS))
        return;
    struct pk_forest forest = pk_forest_of(profile);
    struct pk_tree *trees = forest.trees.items;
    size_t count = profile->functions.count, nested = 0;
    struct pk_body **body_of = pk_alloc_zeroed(profile->contexts.frames.count, sizeof *body_of);
    for (size_t i = 0; i < count; i++)
        body_of[trees[i].context] = &trees[i].body;

    pk_names_compute_md5(&profile->names, profile->threads);
    /* The order of siblings shows where a subtraction stops at 0. */
    struct pk_sort_key *keys = pk_alloc(count, sizeof *keys);
    bool *keep = pk_alloc(count, sizeof *keep);
    for (size_t i = 0; i < count; i++) {
        const struct pk_frame *frame = pk_context_frame(&profile->contexts, trees[i].context);
        bool has_caller = frame->parent != PK_NONE && body_of[frame->parent];
        keep[i] = !has_caller || merged_bases;
        if (has_caller)
            keys[nested++] = (struct pk_sort_key){
                pk_sibling_rank(pk_name_md5(&profile->names, frame->name), frame->site), 0,
                (uint32_t)i};
    }
    /* Then, stably, by caller and the deepest first: a context's id is above its caller's. */
    pk_sort_keys(keys, nested);
    for (size_t i = 0; i < nested; i++)
        keys[i].major = ~pk_context_frame(&profile->contexts, trees[keys[i].index].context)->parent;
    pk_sort_keys(keys, nested);
    for (size_t first = 0, end = 0; first < nested; first = end) {
        while (++end < nested && keys[end].major == keys[first].major)
            continue;
        inline_callees(&forest, &profile->contexts, body_of[(pk_context)~keys[first].major],
                       &keys[first], end - first, merged_bases);
    }

    for (size_t i = 0; i < count; i++)
        if (keep[i])
            trees[i].context = pk_plain_context(&profile->contexts, trees[i].body.name);
    pk_profile_take_forest(profile, &forest, keep);
    profile->flags &= ~(unsigned)PK_CONTEXTS;
    pk_profile_settle(profile);
    free(keep);
    free(keys);
    free(body_of);
}
