#include "sampleprof/query/density.h"

#include "base/sort.h"
#include "kind/summary.h"

struct function_density {
    double density;
    uint64_t line_counts;
};

static uint64_t count_lines(const struct pk_body *body)
{
    uint64_t lines = body->line_count;
    for (size_t i = 0; i < body->inlinee_count; i++)
        lines += count_lines(&body->inlinees[i]);
    return lines;
}

static int compare_densest_first(const void *left, const void *right)
{
    const struct function_density *a = left, *b = right;
    int order = PK_COMPARE(b->density, a->density);
    return order ? order : PK_COMPARE(a->line_counts, b->line_counts);
}

double pk_profile_density(const struct pk_profile *profile, uint64_t cutoff)
{
    struct function_density *functions = pk_alloc(profile->functions.count, sizeof *functions);
    size_t count = 0;
    pk_u128 all = 0, sum = 0;
    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct pk_body *body = &profile->functions.items[i].body;
        uint64_t lines = count_lines(body), line_counts = pk_body_line_counts(body);
        if (lines)
            functions[count++] =
                (struct function_density){(double)line_counts / (double)lines, line_counts};
        all += line_counts;
    }
    pk_sort(functions, count, sizeof *functions, compare_densest_first);
    double density = 0;
    for (size_t i = 0; i < count && sum * PK_CUTOFF_SCALE < all * cutoff; i++) {
        sum += functions[i].line_counts;
        density = functions[i].density;
    }
    free(functions);
    return density;
}
