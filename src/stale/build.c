#include "stale/build.h"

#include "base/sort.h"

pk_name pk_build_add_function(struct pk_build *build, struct pk_text name)
{
    pk_name function = pk_names_intern_verbatim(&build->names, name);
    if (function == build->functions.count)
        *pk_vector_add(&build->functions) = (struct pk_built_function){0};
    return function;
}

void pk_build_add_alias(struct pk_build *build, uint64_t md5, pk_name function)
{
    uint32_t id = pk_table_find(&build->aliases, &md5);
    if (id == PK_NONE)
        (void)pk_table_add(&build->aliases, ((struct pk_alias){md5, function}));
    else if (build->aliases.items[id].function != function)
        build->aliases.items[id].function = PK_NONE;
}

void pk_build_add_line(struct pk_build *build, pk_name function, uint32_t line)
{
    struct pk_built_function *built = &build->functions.items[function];
    if (line < PK_NEGATIVE_LINES)
        *pk_vector_add(&built->lines) = line;
}

bool pk_built_is_lineless(const struct pk_built_function *function, uint32_t offset)
{
    for (size_t i = 0; i < function->lineless_offsets.count; i++)
        if (function->lineless_offsets.items[i] == offset)
            return true;
    return false;
}

void pk_build_add_lineless(struct pk_build *build, pk_name function, uint32_t offset)
{
    struct pk_built_function *built = &build->functions.items[function];
    if (!pk_built_is_lineless(built, offset))
        *pk_vector_add(&built->lineless_offsets) = offset;
}

void pk_build_add_call(struct pk_build *build, pk_name function, pk_loc loc, pk_name callee)
{
    struct pk_built_function *built = &build->functions.items[function];
    loc = pk_loc_offset(loc) < PK_NEGATIVE_LINES ? pk_build_site(build, loc) : PK_NO_LOC;
    *pk_vector_add(&built->calls) = (struct pk_call){.loc = loc, .callee = callee};
}

PK_ORDER(compare_by_loc, struct pk_call, PK_THEN(PK_RISING(loc), PK_RISING(callee)));
PK_ORDER(compare_callees, struct pk_call, PK_RISING(callee));

static void seal_function(struct pk_built_function *function)
{
    function->lines.count = pk_sort_distinct(function->lines.items, function->lines.count,
                                             sizeof(uint32_t), pk_compare_u32);
    struct pk_call *calls = function->calls.items;
    size_t count = pk_sort_distinct(calls, function->calls.count, sizeof *calls, compare_by_loc);
    function->calls.count = count;
    if (count == 0)
        return;
    for (size_t i = 1; i < count; i++)
        calls[i].rank = calls[i - 1].rank + (calls[i].loc != calls[i - 1].loc);
    function->by_callee = memcpy(pk_alloc(count, sizeof *calls), calls, count * sizeof *calls);
    pk_sort(function->by_callee, count, sizeof *calls, compare_callees);
}

void pk_build_seal(struct pk_build *build)
{
    pk_names_compute_md5(&build->names, 1);
    for (pk_name name = 0; name < build->functions.count; name++) {
        seal_function(&build->functions.items[name]);
        pk_index_add(&build->by_md5, (uint32_t)pk_name_md5(&build->names, name), name);
    }
}

void pk_build_fini(struct pk_build *build)
{
    for (size_t i = 0; i < build->functions.count; i++) {
        struct pk_built_function *function = &build->functions.items[i];
        pk_vector_fini(&function->lineless_offsets);
        pk_vector_fini(&function->lines);
        pk_vector_fini(&function->calls);
        free(function->by_callee);
    }
    pk_vector_fini(&build->functions);
    pk_names_fini(&build->names);
    pk_index_fini(&build->by_md5);
    pk_table_fini(&build->aliases);
}

pk_name pk_build_find(const struct pk_build *build, uint64_t md5)
{
    struct pk_lookup lookup = pk_index_lookup(&build->by_md5, (uint32_t)md5);
    for (pk_name name; pk_lookup_next(&lookup, &name);)
        if (pk_name_md5(&build->names, name) == md5)
            return name;
    uint32_t alias = pk_table_find(&build->aliases, &md5);
    return alias == PK_NONE ? PK_NONE : build->aliases.items[alias].function;
}

uint32_t pk_built_find_line(const struct pk_built_function *function, int64_t line)
{
    uint32_t key = (uint32_t)line;
    size_t count = function->lines.count;
    size_t index = pk_count_below(&key, function->lines.items, count, sizeof key, pk_compare_u32);
    return index < count && function->lines.items[index] == line ? (uint32_t)index : PK_NONE;
}

/* The CALLS from LOW up to, and without, HIGH. */
PK_INLINE struct pk_calls calls_between(const struct pk_call *calls, size_t count,
                                        struct pk_call low, struct pk_call high,
                                        pk_compare_fn *compare)
{
    size_t first = pk_count_below(&low, calls, count, sizeof *calls, compare);
    size_t end = pk_count_below(&high, calls, count, sizeof *calls, compare);
    return (struct pk_calls){first < end ? calls + first : NULL, end - first};
}

struct pk_calls pk_calls_at(const struct pk_built_function *function, pk_loc loc)
{
    return calls_between(function->calls.items, function->calls.count, (struct pk_call){.loc = loc},
                         (struct pk_call){.loc = loc, .callee = PK_NONE}, compare_by_loc);
}

struct pk_calls pk_calls_to(const struct pk_built_function *function, pk_name callee)
{
    if (callee == PK_NONE)
        return (struct pk_calls){0};
    return calls_between(function->by_callee, function->calls.count,
                         (struct pk_call){.callee = callee}, (struct pk_call){.callee = callee + 1},
                         compare_callees);
}
