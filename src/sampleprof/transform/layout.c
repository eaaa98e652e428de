/*
 * Converts between the three layouts of a profile. Each of these says that foo has 5 samples when
 * main calls it from line 2:
 *
 *     contexts               nested            flat
 *     [main]:1:1             main:6:1          main:1:1
 *      1: 1                   1: 1              1: 1
 *     [main:2 @ foo]:5:5      2: foo:5          2: 5 foo:5
 *      1: 5                    1: 5            foo:5:5
 *                                               1: 5
 */
#include "base/sort.h"
#include "sampleprof/model/builder.h"
#include "sampleprof/transform/transform.h"

static pk_context plain_context(struct pk_profile *profile, pk_name name)
{
    return pk_contexts_intern(&profile->contexts, PK_NONE, 0, name);
}

static void flatten_contexts(struct pk_profile *profile)
{
    for (size_t i = 0; i < profile->functions.count; i++) {
        struct pk_function *function = &profile->functions.items[i];
        function->context = plain_context(profile, function->body.name);
        function->body.attributes = 0;
    }
    profile->flags &= ~(unsigned)PK_CONTEXTS;
}

/* Turns BODY's inlinees into calls, and lists each as a function. */
static void uninline(struct pk_profile *profile, struct pk_builder *builder, struct pk_body *body)
{
    if (body->inlinee_count == 0)
        return;
    uint64_t total = body->total;
    pk_builder_open(builder, 0, body->name, 0);
    for (size_t i = 0; i < body->inlinee_count; i++) {
        const struct pk_body *inlinee = &body->inlinees[i];
        uint64_t calls = pk_body_entry_estimate(inlinee);
        pk_builder_add_line(builder, inlinee->site, calls);
        pk_builder_add_target(builder, inlinee->site, inlinee->name, calls);
        total = pk_saturating_subtract(total, inlinee->total);
        pk_count_add(&total, calls, &builder->store->saturated);
    }
    struct pk_body calls = *pk_builder_close(builder);
    calls.precedence = body->precedence;
    for (size_t i = 0; i < body->inlinee_count; i++) {
        struct pk_body *inlinee = &body->inlinees[i];
        if (pk_is_duplicate(inlinee))
            continue;
        inlinee->site = 0;
        uninline(profile, builder, inlinee);
        pk_profile_add(profile, plain_context(profile, inlinee->name), 0, inlinee);
    }
    body->inlinee_count = 0;
    body->total = total;
    pk_body_absorb(body, &calls, builder->store);
}

void pk_profile_flatten(struct pk_profile *profile)
{
    if (profile->flags & PK_CONTEXTS) {
        flatten_contexts(profile);
        pk_profile_settle(profile);
        return;
    }
    struct pk_builder builder = {.store = profile->stores};
    for (size_t i = 0, count = profile->functions.count; i < count; i++) {
        struct pk_body body = profile->functions.items[i].body; /* the list grows meanwhile */
        uninline(profile, &builder, &body);
        profile->functions.items[i].body = body;
    }
    pk_builder_fini(&builder);
    pk_profile_settle(profile);
    for (size_t i = 0; i < profile->functions.count; i++)
        profile->functions.items[i].head =
            pk_body_entry_estimate(&profile->functions.items[i].body);
}

/* Lists the inlinees of BODY as functions, and returns BODY without them. */
static struct pk_body detach_inlinees(struct pk_profile *profile, struct pk_body body)
{
    for (size_t i = 0; i < body.inlinee_count; i++) {
        body.total = pk_saturating_subtract(body.total, body.inlinees[i].total);
        if (pk_is_duplicate(&body.inlinees[i]))
            continue;
        struct pk_body inlinee = detach_inlinees(profile, body.inlinees[i]);
        if (inlinee.line_count)
            pk_profile_add(profile, plain_context(profile, inlinee.name), 0, &inlinee);
    }
    body.site = body.checksum = body.inlinee_count = body.attributes = 0;
    return body;
}

void pk_profile_sum_by_function(struct pk_profile *profile)
{
    flatten_contexts(profile);
    for (size_t i = 0, count = profile->functions.count; i < count; i++) {
        struct pk_body body = detach_inlinees(profile, profile->functions.items[i].body);
        profile->functions.items[i].body = body; /* the list has grown meanwhile */
    }
    pk_profile_settle(profile);
}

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

/* Moves the functions that CALLEES index into BODY. With MERGED_BASES, copies them. */
static void inline_callees(struct pk_profile *profile, struct pk_body *body,
                           const struct pk_sort_key *callees, size_t count, bool merged_bases)
{
    struct pk_store *store = profile->stores;
    struct caller caller = {body, pk_alloc_zeroed(body->line_count, sizeof(bool)),
                            pk_alloc_zeroed(body->target_count, sizeof(bool))};
    struct pk_body added = {.inlinee_count = (uint32_t)count, .precedence = body->precedence};
    added.inlinees = pk_arena_alloc(&store->arena, count * sizeof *added.inlinees);
    for (size_t i = 0; i < count; i++) {
        const struct pk_function *callee = &profile->functions.items[callees[i].index];
        struct pk_body *inlinee = &added.inlinees[i];
        *inlinee = merged_bases ? pk_body_copy(&callee->body, store) : callee->body;
        inlinee->attributes |= merged_bases ? PK_DUPLICATED_IN_BASE : 0U;
        inlinee->site = pk_context_frame(&profile->contexts, callee->context)->site;
        pk_count_add(&body->total, inlinee->total, &store->saturated);
        remove_call(&caller, inlinee->site, inlinee->name);
    }
    drop_emptied_calls(&caller);
    free(caller.line_touched);
    free(caller.target_removed);
    pk_body_seal(&added, store);
    pk_body_absorb(body, &added, store);
}

void pk_profile_nest(struct pk_profile *profile, bool merged_bases)
{
    if (!(profile->flags & PK_CONTEXTS))
        return;
    struct pk_function *functions = profile->functions.items;
    size_t count = profile->functions.count, nested = 0;
    struct pk_body **body_of = pk_alloc_zeroed(profile->contexts.frames.count, sizeof *body_of);
    for (size_t i = 0; i < count; i++)
        body_of[functions[i].context] = &functions[i].body;

    pk_names_compute_md5(&profile->names, profile->threads);
    /* The order of siblings shows where a subtraction stops at 0. */
    struct pk_sort_key *keys = pk_alloc(count, sizeof *keys);
    bool *keep = pk_alloc(count, sizeof *keep);
    for (size_t i = 0; i < count; i++) {
        const struct pk_frame *frame = pk_context_frame(&profile->contexts, functions[i].context);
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
        keys[i].major =
            ~pk_context_frame(&profile->contexts, functions[keys[i].index].context)->parent;
    pk_sort_keys(keys, nested);
    for (size_t first = 0, end = 0; first < nested; first = end) {
        while (++end < nested && keys[end].major == keys[first].major)
            continue;
        inline_callees(profile, body_of[(pk_context)~keys[first].major], &keys[first], end - first,
                       merged_bases);
    }

    pk_profile_keep(profile, keep);
    for (size_t i = 0; i < profile->functions.count; i++)
        functions[i].context = plain_context(profile, functions[i].body.name);
    profile->flags &= ~(unsigned)PK_CONTEXTS;
    pk_profile_settle(profile);
    free(keep);
    free(keys);
    free(body_of);
}
