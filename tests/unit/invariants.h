/* Checks the invariants that body.h and profile.h state. */
#ifndef PK_TESTS_INVARIANTS_H
#define PK_TESTS_INVARIANTS_H

#include "base/sort.h"
#include "sampleprof/model/unpack.h"

/* Each state includes those before it. */
enum pk_profile_state {
    PK_SEALED,       /* every id is in its table, and every body is sealed */
    PK_DEDUPLICATED, /* no two functions have the same context and checksum */
    PK_SETTLED,      /* names, contexts and functions are in order */
    PK_RESOLVED,     /* no function or inlinee has two checksums */
};

static inline const char *targets_fault(const struct pk_profile *profile,
                                        const struct pk_target *targets, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (targets[i].name >= pk_names_count(&profile->names))
            return "a call target or vtable has no name";
        if (i && pk_compare_targets(&targets[i - 1], &targets[i]) >= 0)
            return "call targets or vtables are out of order";
    }
    return NULL;
}

static inline int order_of_inlinees(const struct pk_body *a, const struct pk_body *b,
                                    bool by_checksum)
{
    if (a->site != b->site)
        return PK_COMPARE(a->site, b->site);
    if (a->name != b->name || !by_checksum)
        return PK_COMPARE(a->name, b->name);
    return PK_COMPARE(a->checksum, b->checksum);
}

static inline const char *body_fault(const struct pk_profile *profile, const struct pk_body *body,
                                     enum pk_profile_state state)
{
    if (body->name >= pk_names_count(&profile->names))
        return "a body has no name";
    for (size_t i = 1; i < body->line_count; i++)
        if (body->lines[i - 1].loc >= body->lines[i].loc)
            return "lines are out of order";
    for (size_t i = 0; i < body->target_count; i++)
        if (!pk_body_find_line(body, body->targets[i].loc))
            return "a call target has no line";
    const char *fault = targets_fault(profile, body->targets, body->target_count);
    if (!fault)
        fault = targets_fault(profile, body->vtables, body->vtable_count);
    for (size_t i = 0; i < body->inlinee_count && !fault; i++) {
        const struct pk_body *inlinee = &body->inlinees[i];
        if (i && order_of_inlinees(inlinee - 1, inlinee, state < PK_RESOLVED) >= 0)
            return "inlinees are out of order, or one is listed twice";
        fault = body_fault(profile, inlinee, state);
    }
    return fault;
}

static inline const char *contexts_fault(const struct pk_profile *profile)
{
    for (pk_context context = 0; context < profile->contexts.frames.count; context++) {
        const struct pk_frame *frame = pk_context_frame(&profile->contexts, context);
        if (frame->name >= pk_names_count(&profile->names))
            return "a frame has no name";
        if (frame->parent == PK_NONE ? frame->site != 0 : frame->parent >= context)
            return "a frame comes before its parent, or has a call site without a parent";
    }
    return NULL;
}

static inline const char *function_fault(const struct pk_profile *profile,
                                         const struct pk_function *function,
                                         enum pk_profile_state state)
{
    if (function->context >= profile->contexts.frames.count)
        return "a function has no context";
    const struct pk_frame *frame = pk_context_frame(&profile->contexts, function->context);
    if (frame->name != function->name)
        return "a function's name is not that of its last frame";
    if (frame->parent != PK_NONE && !(profile->flags & PK_CONTEXTS))
        return "a function has a caller in a profile without contexts";
    struct pk_unpacker unpacker = {0};
    const char *fault = body_fault(profile, pk_unpack(&unpacker, function), state);
    pk_unpacker_fini(&unpacker);
    return fault;
}

static inline bool has_duplicate(const struct pk_profile *profile, bool by_checksum)
{
    size_t count = profile->functions.count;
    struct pk_sort_key *keys = pk_alloc(count, sizeof *keys);
    for (size_t i = 0; i < count; i++) {
        const struct pk_function *function = &profile->functions.items[i];
        keys[i] = (struct pk_sort_key){by_checksum ? function->checksum ^ function->file_key : 0,
                                       function->context, 0};
    }
    pk_sort_keys(keys, count);
    bool found = false;
    for (size_t i = 1; i < count; i++)
        found |= keys[i - 1].major == keys[i].major && keys[i - 1].minor == keys[i].minor;
    free(keys);
    return found;
}

static inline bool is_before(const struct pk_name_entry *a, const struct pk_name_entry *b)
{
    if (a->is_hash != b->is_hash)
        return a->is_hash;
    return a->is_hash ? a->md5 < b->md5 : pk_text_compare(a->text, b->text) < 0;
}

static inline const char *order_fault(const struct pk_profile *profile)
{
    const struct pk_name_entry *names = profile->names.entries.items;
    for (size_t i = 1; i < pk_names_count(&profile->names); i++)
        if (!is_before(&names[i - 1], &names[i]))
            return "names are out of order";
    for (size_t i = 1; i < profile->functions.count; i++) {
        const struct pk_function *a = &profile->functions.items[i - 1], *b = a + 1;
        if (a->total != b->total ? a->total < b->total : a->context > b->context)
            return "functions are out of order";
    }
    return NULL;
}

/* The first invariant of STATE that PROFILE breaks, or NULL. */
static inline const char *pk_profile_fault(const struct pk_profile *profile,
                                           enum pk_profile_state state)
{
    const char *fault = contexts_fault(profile);
    for (size_t i = 0; i < profile->functions.count && !fault; i++)
        fault = function_fault(profile, &profile->functions.items[i], state);
    if (!fault && state >= PK_DEDUPLICATED && has_duplicate(profile, state < PK_RESOLVED))
        return "a function is listed twice";
    return !fault && state >= PK_SETTLED ? order_fault(profile) : fault;
}

#endif
