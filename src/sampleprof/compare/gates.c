#include "sampleprof/compare/gates.h"

#include <math.h>

/* Figures are judged as they are printed, so that the report and the status agree. */
static double printed_percent(double share)
{
    return round(share * 1e5) / 1e3;
}

static struct pk_error *check_losses(const struct pk_diff *diff)
{
    const struct pk_diff_totals *totals = &diff->totals;
    const char *const *paths = diff->pair->paths;
    pk_strings flags = {0};
    totals->list_flags(&flags,
                       totals->flags[PK_OLD] & ~totals->flags[PK_NEW] & totals->needed_flags);
    const char *flag = flags.count ? flags.items[0] : NULL;
    pk_vector_fini(&flags);
    if (flag)
        return pk_error_new(PK_THRESHOLD_MISSED, "%s has lost the flag %s, which %s has",
                            paths[PK_NEW], flag, paths[PK_OLD]);
    if (totals->symbols[PK_OLD] && !totals->symbols[PK_NEW])
        return pk_error_new(PK_THRESHOLD_MISSED, "%s has lost the symbol list, which %s has",
                            paths[PK_NEW], paths[PK_OLD]);
    return NULL;
}

static struct pk_error *check_similarity(const char *what, double similarity, double least)
{
    double percent = printed_percent(similarity);
    if (percent >= least)
        return NULL;
    return pk_error_new(PK_THRESHOLD_MISSED, "the %s is %.3f%%, below --min-similarity=%g", what,
                        percent, least);
}

static struct pk_error *check_change(const struct pk_diff *diff, double most, bool demangle)
{
    struct pk_function_change largest = pk_largest_change(diff);
    double points = printed_percent(largest.change);
    if (fabs(points) <= most)
        return NULL;
    struct pk_speller speller = pk_printable_speller(&pk_pair_keys(diff->pair)->names, demangle);
    struct pk_error *error = pk_error_new(
        PK_THRESHOLD_MISSED, "the share of %s moved by %+.3f points, more than --max-change=%g",
        pk_spelling(&speller, largest.name).start, points, most);
    pk_speller_fini(&speller);
    return error;
}

struct pk_error *pk_check_gates(const struct pk_diff *diff, const struct pk_gates *gates,
                                bool demangle)
{
    if (gates->min_similarity < 0 && gates->max_change < 0)
        return NULL;
    PK_TRY(check_similarity("similarity", diff->overlap.similarity, gates->min_similarity));
    if (gates->max_change >= 0)
        PK_TRY(check_change(diff, gates->max_change, demangle));
    PK_TRY(check_similarity("similarity of the call targets", diff->overlap.target_similarity,
                            gates->min_similarity));
    return check_losses(diff);
}
