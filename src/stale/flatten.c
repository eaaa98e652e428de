/* Gathers each function's lines and call sites from wherever the profile has a copy of it. */
#include "base/parallel.h"
#include "base/sort.h"
#include "sampleprof/model/forest.h"
#include "stale/matching.h"

static struct pk_flat_function *intern_flat(struct pk_matching *matching, pk_name name,
                                            uint64_t checksum)
{
    struct pk_flat_function *flat = pk_flat_function_of(matching, name, checksum);
    if (flat) {
        flat->checksum |= checksum; /* they are equal, or one is 0 */
        return flat;
    }
    flat = pk_vector_add(&matching->flat_functions);
    pk_flat_id *link = &matching->name_matches[name].flat;
    if (*link != PK_NONE)
        link = &matching->flat_functions.items[*link].next;
    *flat = (struct pk_flat_function){.checksum = checksum, .name = name, .next = *link};
    *link = (pk_flat_id)matching->flat_functions.count - 1;
    return flat;
}

static void list_body(void *matching, struct pk_body *body)
{
    struct pk_flat_function *flat = intern_flat(matching, body->name, body->checksum);
    *pk_vector_add(&flat->bodies) = body;
}

static void add_line(struct pk_flat_function *flat, pk_loc loc, uint64_t samples)
{
    uint32_t line = pk_loc_offset(loc);
    if (line < PK_NEGATIVE_LINES)
        *pk_vector_add(&flat->lines) = (struct pk_flat_line){line, line, samples, .certain = true};
}

static void add_callee(const struct pk_matching *matching, struct pk_flat_function *flat,
                       pk_loc loc, pk_name name, bool inlined)
{
    if (pk_loc_offset(loc) < PK_NEGATIVE_LINES)
        *pk_vector_add(&flat->callees) =
            (struct pk_site_callee){pk_build_site(matching->build, loc), name, inlined};
}

/* The trie may hold contexts that no record uses any more. */
static void add_context_calls(struct pk_matching *matching)
{
    const struct pk_profile *profile = matching->profile;
    bool *seen = pk_alloc_zeroed(profile->contexts.frames.count, sizeof *seen);
    for (size_t i = 0; i < profile->functions.count; i++) {
        for (pk_context context = profile->functions.items[i].context; !seen[context];) {
            seen[context] = true;
            const struct pk_frame *frame = pk_context_frame(&profile->contexts, context);
            context = frame->parent;
            if (context == PK_NONE)
                break;
            struct pk_flat_function *caller =
                intern_flat(matching, pk_context_frame(&profile->contexts, context)->name,
                            matching->context_checksums[context]);
            add_line(caller, frame->site, 0);
            add_callee(matching, caller, frame->site, frame->name, true);
        }
    }
    free(seen);
}

PK_ORDER(compare_lines, struct pk_flat_line, PK_RISING(from));

static void sum_equal_lines(struct pk_flat_function *flat)
{
    struct pk_flat_line *lines = flat->lines.items;
    pk_sort(lines, flat->lines.count, sizeof *lines, compare_lines);
    size_t kept = 0;
    for (size_t i = 0; i < flat->lines.count; i++) {
        if (kept && lines[kept - 1].from == lines[i].from)
            pk_add_to(&lines[kept - 1].samples, lines[i].samples);
        else
            lines[kept++] = lines[i];
    }
    flat->lines.count = kept;
}

PK_ORDER(compare_callees, struct pk_site_callee, PK_THEN(PK_RISING(loc), PK_RISING(name)));

static void list_sites(struct pk_flat_function *flat)
{
    struct pk_site_callee *callees = flat->callees.items;
    flat->callees.count =
        pk_sort_distinct(callees, flat->callees.count, sizeof *callees, compare_callees);
    for (size_t i = 0; i < flat->callees.count; i++) {
        pk_loc loc = callees[i].loc;
        if (i == 0 || loc != callees[i - 1].loc)
            *pk_vector_add(&flat->sites) = (struct pk_site){loc, loc, &callees[i], 0, 0};
        pk_vector_last(&flat->sites)->callee_count++;
        pk_flat_line(flat, pk_loc_offset(loc))->has_site = true;
    }
}

static void flatten_bodies(void *context, size_t id, unsigned worker PK_UNUSED)
{
    const struct pk_matching *matching = context;
    struct pk_flat_function *flat = &matching->flat_functions.items[id];
    for (size_t b = 0; b < flat->bodies.count; b++) {
        const struct pk_body *body = flat->bodies.items[b];
        for (uint32_t i = 0; i < body->line_count; i++)
            add_line(flat, body->lines[i].loc, body->lines[i].count);
        for (uint32_t i = 0; i < body->target_count; i++)
            add_callee(matching, flat, body->targets[i].loc, body->targets[i].name, false);
        for (uint32_t i = 0; i < body->inlinee_count; i++) {
            const struct pk_body *inlinee = &body->inlinees[i];
            add_line(flat, inlinee->site, inlinee->total);
            add_callee(matching, flat, inlinee->site, inlinee->name, true);
        }
    }
    pk_vector_fini(&flat->bodies);
    sum_equal_lines(flat);
    list_sites(flat);
}

void pk_matching_flatten(struct pk_matching *matching)
{
    const struct pk_profile *profile = matching->profile;
    matching->context_checksums = pk_alloc_zeroed(profile->contexts.frames.count, sizeof(uint64_t));
    struct pk_forest forest = pk_forest_of(profile);
    for (size_t i = 0; i < forest.trees.count; i++) {
        struct pk_tree *tree = &forest.trees.items[i];
        matching->context_checksums[tree->context] = tree->body.checksum;
        pk_body_walk(&tree->body, PK_WITH_DUPLICATES, list_body, matching);
    }
    add_context_calls(matching);
    pk_parallel_each(profile->threads, matching->flat_functions.count, flatten_bodies, matching);
    pk_forest_fini(&forest);
}
