#include "sampleprof/query/source_lines.h"

#include "sampleprof/model/visit.h"

typedef PK_TABLE(struct pk_source_line) line_table;

static struct pk_source_line *line_at(line_table *lines, pk_name function, pk_loc loc)
{
    struct pk_source_line line = {.key = {loc, function}};
    uint32_t id = pk_table_find(lines, &line.key);
    if (id == PK_NONE)
        id = pk_table_add(lines, line);
    return pk_vector_at(lines, id);
}

/* Returns the line counts of BODY and its inlinees. */
static uint64_t add_body(line_table *lines, const struct pk_body *body)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < body->line_count; i++) {
        uint64_t count = body->lines[i].count;
        if (!count)
            continue;
        struct pk_source_line *line = line_at(lines, body->name, body->lines[i].loc);
        pk_add_to(&line->count, count);
        pk_add_to(&sum, count);
    }
    for (size_t i = 0; i < body->inlinee_count; i++) {
        const struct pk_body *inlinee = &body->inlinees[i];
        uint64_t inlined = pk_is_duplicate(inlinee) ? 0 : add_body(lines, inlinee);
        if (!inlined)
            continue;
        struct pk_source_line *line = line_at(lines, body->name, inlinee->site);
        pk_add_to(&line->inlined, inlined);
        pk_add_to(&sum, inlined);
    }
    return sum;
}

static void add_function(void *lines, const struct pk_function *function PK_UNUSED,
                         struct pk_body *body)
{
    add_body(lines, body);
}

pk_source_lines pk_source_lines_of(const struct pk_profile *profile)
{
    line_table lines = {0};
    pk_profile_visit_in_order(profile, add_function, &lines);
    pk_index_fini(&lines.index);
    return (pk_source_lines){lines.items, lines.count, lines.capacity};
}
