/* Gathers each function's lines and call sites from wherever the profile has a copy of it. */
#include "base/parallel.h"
#include "base/sort.h"
#include "stale/matching.h"

static struct pk_subject *intern_subject(struct pk_matching *matching, pk_name name,
                                         uint64_t checksum)
{
    struct pk_subject *subject = pk_subject_of(matching, name, checksum);
    if (subject) {
        subject->checksum |= checksum; /* they are equal, or one is 0 */
        return subject;
    }
    subject = pk_vector_add(&matching->subjects);
    uint32_t *link = &matching->name_matches[name].subject;
    if (*link != PK_NONE)
        link = &matching->subjects.items[*link].next;
    *subject = (struct pk_subject){.checksum = checksum, .name = name, .next = *link};
    *link = (uint32_t)matching->subjects.count - 1;
    return subject;
}

static void list_bodies(struct pk_matching *matching, const struct pk_body *body)
{
    struct pk_subject *subject = intern_subject(matching, body->name, body->checksum);
    *pk_vector_add(&subject->bodies) = body;
    for (uint32_t i = 0; i < body->inlinee_count; i++)
        list_bodies(matching, &body->inlinees[i]);
}

static void add_line(struct pk_subject *subject, pk_loc loc, uint64_t samples)
{
    uint32_t line = pk_loc_offset(loc);
    if (line < PK_NEGATIVE_LINES)
        *pk_vector_add(&subject->lines) =
            (struct pk_subject_line){line, line, samples, .certain = true};
}

static void add_callee(const struct pk_matching *matching, struct pk_subject *subject, pk_loc loc,
                       pk_name name, bool inlined)
{
    if (pk_loc_offset(loc) < PK_NEGATIVE_LINES)
        *pk_vector_add(&subject->callees) =
            (struct pk_site_callee){pk_outline_site(matching->outline, loc), name, inlined};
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
            struct pk_subject *caller =
                intern_subject(matching, pk_context_frame(&profile->contexts, context)->name,
                               matching->context_checksums[context]);
            add_line(caller, frame->site, 0);
            add_callee(matching, caller, frame->site, frame->name, true);
        }
    }
    free(seen);
}

static int compare_lines(const void *a, const void *b)
{
    return PK_COMPARE(((const struct pk_subject_line *)a)->from,
                      ((const struct pk_subject_line *)b)->from);
}

static void fold_lines(struct pk_subject *subject)
{
    struct pk_subject_line *lines = subject->lines.items;
    pk_sort(lines, subject->lines.count, sizeof *lines, compare_lines);
    size_t kept = 0;
    for (size_t i = 0; i < subject->lines.count; i++) {
        if (kept && lines[kept - 1].from == lines[i].from)
            lines[kept - 1].samples = pk_saturating_add(lines[kept - 1].samples, lines[i].samples);
        else
            lines[kept++] = lines[i];
    }
    subject->lines.count = kept;
}

static int compare_callees(const void *a, const void *b)
{
    const struct pk_site_callee *x = a, *y = b;
    return x->loc != y->loc ? PK_COMPARE(x->loc, y->loc) : PK_COMPARE(x->name, y->name);
}

static void list_sites(struct pk_subject *subject)
{
    struct pk_site_callee *callees = subject->callees.items;
    subject->callees.count =
        pk_sort_distinct(callees, subject->callees.count, sizeof *callees, compare_callees);
    for (size_t i = 0; i < subject->callees.count; i++) {
        pk_loc loc = callees[i].loc;
        if (i == 0 || loc != callees[i - 1].loc)
            *pk_vector_add(&subject->sites) = (struct pk_site){loc, loc, &callees[i], 0, 0};
        pk_vector_last(&subject->sites)->callee_count++;
        pk_subject_line(subject, pk_loc_offset(loc))->has_site = true;
    }
}

static void fold_bodies(void *context, size_t id, unsigned worker PK_UNUSED)
{
    const struct pk_matching *matching = context;
    struct pk_subject *subject = &matching->subjects.items[id];
    for (size_t b = 0; b < subject->bodies.count; b++) {
        const struct pk_body *body = subject->bodies.items[b];
        for (uint32_t i = 0; i < body->line_count; i++)
            add_line(subject, body->lines[i].loc, body->lines[i].count);
        for (uint32_t i = 0; i < body->target_count; i++)
            add_callee(matching, subject, body->targets[i].loc, body->targets[i].name, false);
        for (uint32_t i = 0; i < body->inlinee_count; i++) {
            const struct pk_body *inlinee = &body->inlinees[i];
            add_line(subject, inlinee->site, inlinee->total);
            add_callee(matching, subject, inlinee->site, inlinee->name, true);
        }
    }
    pk_vector_fini(&subject->bodies);
    fold_lines(subject);
    list_sites(subject);
}

void pk_gather_subjects(struct pk_matching *matching)
{
    const struct pk_profile *profile = matching->profile;
    matching->context_checksums = pk_alloc_zeroed(profile->contexts.frames.count, sizeof(uint64_t));
    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct pk_function *function = &profile->functions.items[i];
        matching->context_checksums[function->context] = function->body.checksum;
        list_bodies(matching, &function->body);
    }
    add_context_calls(matching);
    pk_parallel_each(profile->threads, matching->subjects.count, fold_bodies, matching);
}
