/*
 * Each record's total is shared out among its inlinees, its lines and a remainder. Every share
 * carries the findings of all that it lies within, and is added once to each of their figures.
 */
#include "stale/staleness.h"

#include "base/sort.h"
#include "sampleprof/model/visit.h"

#define FINDING(name) (1U << PK_##name)

static const unsigned stale_before = FINDING(MISSING_FUNCTIONS) | FINDING(RENAMED_FUNCTIONS) |
                                     FINDING(CHANGED_CHECKSUMS) | FINDING(MISMATCHED_SITES);
static const unsigned stale_after = FINDING(MISSING_FUNCTIONS) | FINDING(OUTDATED_CHECKSUMS) |
                                    FINDING(LOST_SITES) | FINDING(DROPPED_LINES);

/* The findings on the way to some samples, and the first function at fault there. */
struct trail {
    unsigned findings;
    struct pk_stale_function *culprit;
};

struct tally {
    struct pk_staleness *staleness;
    bool *open; /* by flat function: the walk is within a copy of it */
};

static unsigned function_findings(const struct pk_matching *matching,
                                  const struct pk_flat_function *flat)
{
    static const unsigned by_verdict[] = {
        [PK_FUNCTION_MISSING] = FINDING(MISSING_FUNCTIONS),
        [PK_FUNCTION_UNCHECKED] = FINDING(UNCHECKED_FUNCTIONS),
        [PK_FUNCTION_RENEWED] = FINDING(CHANGED_CHECKSUMS),
        [PK_FUNCTION_OUTDATED] = FINDING(CHANGED_CHECKSUMS) | FINDING(OUTDATED_CHECKSUMS),
    };
    bool renamed = matching->name_matches[flat->name].renamed;
    return by_verdict[flat->verdict] | (renamed ? FINDING(RENAMED_FUNCTIONS) : 0);
}

static unsigned site_findings(const struct pk_site *site)
{
    static const unsigned by_verdict[] = {
        [PK_SITE_UNCHECKED] = FINDING(UNCHECKED_SITES),
        [PK_SITE_RECOVERED] = FINDING(MISMATCHED_SITES),
        [PK_SITE_LOST] = FINDING(MISMATCHED_SITES) | FINDING(LOST_SITES),
    };
    return by_verdict[site->verdict] | (site->to == PK_DROPPED_LOC ? FINDING(DROPPED_LINES) : 0);
}

static unsigned line_findings(const struct pk_flat_line *line)
{
    if (line->to == PK_DROPPED_LINE)
        return FINDING(DROPPED_LINES);
    return line->to != line->from ? FINDING(MOVED_LINES) : 0;
}

static struct trail extend(struct trail trail, unsigned findings, struct pk_stale_function *row)
{
    trail.findings |= findings;
    if (!trail.culprit && findings & stale_before)
        trail.culprit = row;
    return trail;
}

static struct trail extend_to(const struct pk_matching *matching, struct trail trail,
                              struct pk_stale_function *row, pk_loc loc)
{
    const struct pk_site *site = pk_flat_site(matching, row->flat, loc);
    const struct pk_flat_line *line = pk_flat_line(row->flat, pk_loc_offset(loc));
    unsigned findings = line ? line_findings(line) : 0;
    if (site)
        findings = (findings & ~FINDING(DROPPED_LINES)) | site_findings(site);
    return extend(trail, findings, row);
}

static void charge(struct pk_staleness *staleness, struct trail trail, uint64_t samples)
{
    for (unsigned left = trail.findings; left; left &= left - 1)
        pk_add_to(&staleness->figures[__builtin_ctz(left)].samples, samples);
    if (!trail.culprit)
        return;
    pk_add_to(&staleness->stale_before, samples);
    pk_add_to(&trail.culprit->stale_before, samples);
    if (trail.findings & stale_after) {
        pk_add_to(&staleness->stale_after, samples);
        pk_add_to(&trail.culprit->stale_after, samples);
    }
}

/* BUDGET is BODY's total, unless the totals above it leave less. */
static void tally_body(struct tally *tally, const struct pk_body *body, uint64_t budget,
                       struct trail trail)
{
    const struct pk_matching *matching = tally->staleness->matching;
    const struct pk_flat_function *flat = pk_flat_function_of(matching, body->name, body->checksum);
    size_t id = (size_t)(flat - matching->flat_functions.items);
    struct pk_stale_function *row = &tally->staleness->functions.items[id];
    bool recursive = tally->open[id];
    if (!recursive)
        pk_add_to(&row->samples, budget);
    trail = extend(trail, function_findings(matching, flat), row);

    tally->open[id] = true;
    for (uint32_t i = 0; i < body->inlinee_count; i++) {
        const struct pk_body *inlinee = &body->inlinees[i];
        tally_body(tally, inlinee, pk_take_samples(&budget, inlinee->total),
                   extend_to(matching, trail, row, inlinee->site));
    }
    tally->open[id] = recursive;
    for (uint32_t i = 0; i < body->line_count; i++)
        charge(tally->staleness, extend_to(matching, trail, row, body->lines[i].loc),
               pk_take_samples(&budget, body->lines[i].count));
    charge(tally->staleness, trail, budget);
}

static void count(struct pk_staleness *staleness, struct pk_stale_function *row, unsigned findings)
{
    for (; findings; findings &= findings - 1) {
        row->counts[__builtin_ctz(findings)]++;
        staleness->figures[__builtin_ctz(findings)].count++;
    }
}

/* The trail to a top-level record. A function that the compiler cannot look up is missing. */
static struct trail look_up(struct pk_staleness *staleness, const struct pk_body *body)
{
    const struct pk_matching *matching = staleness->matching;
    if (body->attributes & PK_WAS_INLINED ||
        !pk_is_beyond_lookup(pk_name_text(&matching->profile->names, body->name),
                             matching->build->naming))
        return (struct trail){0};
    const struct pk_flat_function *flat = pk_flat_function_of(matching, body->name, body->checksum);
    struct pk_stale_function *row =
        &staleness->functions.items[flat - matching->flat_functions.items];
    if (!row->counts[PK_MISSING_FUNCTIONS])
        count(staleness, row, FINDING(MISSING_FUNCTIONS));
    return (struct trail){FINDING(MISSING_FUNCTIONS), row};
}

static void tally_function(void *context, const struct pk_function *function, struct pk_body *body)
{
    struct tally *tally = context;
    tally_body(tally, body, function->total, look_up(tally->staleness, body));
}

static void add_row(struct pk_staleness *staleness, const struct pk_flat_function *flat)
{
    struct pk_stale_function *row = pk_vector_add(&staleness->functions);
    *row = (struct pk_stale_function){.flat = flat};
    count(staleness, row, function_findings(staleness->matching, flat));
    staleness->site_count += flat->sites.count;
    for (size_t i = 0; i < flat->sites.count; i++) {
        const struct pk_site *site = &flat->sites.items[i];
        unsigned of_line = line_findings(pk_flat_line(flat, pk_loc_offset(site->from)));
        count(staleness, row, site_findings(site) & ~of_line);
    }
    for (size_t i = 0; i < flat->lines.count; i++)
        count(staleness, row, line_findings(&flat->lines.items[i]));
}

PK_ORDER(worst_first, struct pk_stale_function,
         PK_THEN(PK_FALLING(stale_before), PK_FALLING(samples)));

static void keep_notable_rows(struct pk_staleness *staleness)
{
    static const uint64_t none[PK_FINDING_COUNT];
    struct pk_stale_function *rows = staleness->functions.items;
    size_t kept = 0;
    for (size_t i = 0; i < staleness->functions.count; i++)
        if (memcmp(rows[i].counts, none, sizeof none) != 0)
            rows[kept++] = rows[i];
    staleness->functions.count = kept;
    _Static_assert(sizeof *rows <= PK_SORT_MAX_ITEM, "a row must fit pk_sort");
    pk_sort(rows, kept, sizeof *rows, worst_first);
}

void pk_staleness_measure(struct pk_staleness *staleness, const struct pk_matching *matching)
{
    const struct pk_profile *profile = matching->profile;
    *staleness = (struct pk_staleness){matching, .samples = pk_profile_total(profile)};
    for (size_t i = 0; i < matching->flat_functions.count; i++)
        add_row(staleness, &matching->flat_functions.items[i]);

    struct tally tally = {staleness, pk_alloc_zeroed(matching->flat_functions.count, sizeof(bool))};
    pk_profile_visit_in_order(profile, tally_function, &tally);
    free(tally.open);
    keep_notable_rows(staleness);
}

void pk_staleness_fini(struct pk_staleness *staleness)
{
    pk_vector_fini(&staleness->functions);
}
