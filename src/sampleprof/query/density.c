#include "sampleprof/query/density.h"

#include "base/sort.h"
#include "kind/summary.h"
#include "sampleprof/model/visit.h"

struct function_density {
    double density;
    uint64_t line_counts;
};

static void count_lines(void *lines, struct pk_body *body)
{
    *(uint64_t *)lines += body->line_count;
}

static void measure_function(void *functions, struct pk_visit *visit)
{
    uint64_t lines = 0, line_counts = pk_body_line_counts(pk_visited_body(visit));
    pk_body_walk(visit->body, PK_WITH_DUPLICATES, count_lines, &lines);
    ((struct function_density *)functions)[visit->index] =
        (struct function_density){lines ? (double)line_counts / (double)lines : 0, line_counts};
}

PK_ORDER(compare_densest_first, struct function_density,
         PK_THEN(PK_FALLING(density), PK_RISING(line_counts)));

double pk_profile_density(const struct pk_profile *profile, uint64_t cutoff)
{
    size_t count = profile->functions.count;
    struct function_density *functions = pk_alloc(count, sizeof *functions);
    pk_profile_visit(profile, measure_function, functions);
    pk_u128 all = 0, sum = 0;
    for (size_t i = 0; i < count; i++)
        all += functions[i].line_counts;
    pk_sort(functions, count, sizeof *functions, compare_densest_first);
    double density = 0;
    for (size_t i = 0; i < count && sum * PK_CUTOFF_SCALE < all * cutoff; i++) {
        sum += functions[i].line_counts;
        density = functions[i].density;
    }
    free(functions);
    return density;
}
