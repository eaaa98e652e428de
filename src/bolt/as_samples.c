#include "bolt/as_samples.h"

#include "base/saturate.h"
#include "base/sort.h"
#include "sampleprof/model/builder.h"

struct line {
    uint64_t function; /* a name of the sample profile, as a key for pk_compare_starts */
    pk_loc loc;
    uint64_t count;
    pk_name callee; /* or PK_NONE */
};

typedef PK_VECTOR(struct line) line_vector;

static pk_name symbol_of(struct pk_profile *into, const struct pk_bolt_profile *from, pk_name name)
{
    return pk_names_intern(&into->names, pk_fdata_symbol(pk_name_text(&from->names, name)));
}

static struct line line_of(struct pk_profile *into, const struct pk_bolt_profile *from,
                           pk_name first, const struct pk_bolt_record *record)
{
    const struct pk_bolt_key *key = &record->key;
    struct line line = {symbol_of(into, from, pk_fdata_owner(first, record)),
                        pk_code_loc(key->offsets[0], PK_NO_OFFSET), record->count, PK_NONE};
    if (key->types[0] != PK_FDATA_BRANCH)
        return line;
    if (key->types[1] == '0')
        line.loc = pk_code_loc(PK_NO_OFFSET, key->offsets[1]);
    else if (key->names[0] == first)
        line.loc = pk_code_loc(key->offsets[0], key->offsets[1]);
    else
        line.callee = symbol_of(into, from, key->names[0]);
    return line;
}

static void add_functions(struct pk_profile *into, const line_vector *lines)
{
    struct pk_builder builder = {0};
    pk_builder_start(&builder, NULL);
    for (size_t i = 0; i < lines->count;) {
        struct pk_function *function =
            pk_profile_add_function(into, (pk_name)lines->items[i].function);
        pk_builder_open_function(&builder);
        for (; i < lines->count && lines->items[i].function == function->name; i++) {
            const struct line *line = &lines->items[i];
            struct pk_target call = {line->loc, line->count, line->callee};
            pk_add_to(&function->total, line->count);
            pk_builder_add_line(&builder, (struct pk_line){line->loc, line->count},
                                (struct pk_targets){&call, line->callee != PK_NONE});
        }
        pk_builder_close_function(&builder, function);
    }
    pk_builder_finish(&builder, into);
}

void pk_fdata_as_samples(struct pk_profile *into, const struct pk_bolt_profile *from)
{
    line_vector lines = {0};
    for (pk_name name = 0; name < from->groups.count; name++) {
        const struct pk_bolt_group *group = &from->groups.items[name];
        for (size_t i = 0; i < group->records.count; i++)
            if (pk_bolt_record_samples(&group->records.items[i]))
                *pk_vector_add(&lines) = line_of(into, from, name, &group->records.items[i]);
    }
    pk_sort(lines.items, lines.count, sizeof *lines.items, pk_compare_starts);
    add_functions(into, &lines);
    pk_vector_fini(&lines);
    pk_profile_settle(into);
}
