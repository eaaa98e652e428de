#include "bolt/branch_batch.h"

#include "base/hex.h"

enum { RUNS_AHEAD = 3 };

struct location {
    char type;
    struct pk_text name;
    uint64_t offset;
};

struct branch {
    struct location from, to;
    uint64_t mispredicted, count;
};

/* The first space or control character from AT on. The block's slack has one. */
PK_INLINE const char *end_of_word(const char *at)
{
    for (;; at += 2 * (size_t)PK_VECTOR_BYTES) {
        unsigned ends = pk_match_bits(pk_load_vector(at) <= ' ') |
                        pk_match_bits(pk_load_vector(at + PK_VECTOR_BYTES) <= ' ')
                            << PK_VECTOR_BYTES;
        if (ends)
            return at + __builtin_ctz(ends);
    }
}

/*
 * Reads "TYPE NAME OFFSET " and returns what follows, or NULL. If NAME equals USUAL, the likely
 * name, LOCATION gets USUAL itself, so that callers can compare pointers.
 */
PK_INLINE const char *scan_location(const char *at, const char *end, struct pk_text usual,
                                    struct location *location)
{
    if (at[0] < '0' || at[0] > '2' || at[1] != ' ' || at[2] == ' ')
        return NULL;
    location->type = at[0];
    at += 2;
    if ((size_t)(end - at) > usual.length && at[usual.length] == ' ' &&
        memcmp(at, usual.start, usual.length) == 0) {
        location->name = usual;
    } else {
        const char *space = end_of_word(at);
        if (*space != ' ' || space[-1] == '\\' || space - at > PK_MAX_NAME_BYTES)
            return NULL;
        location->name = pk_text_between(at, space);
    }
    at += location->name.length + 1;
    const char *limit = at + PK_HEX_DIGITS + 1; /* within the slack */
    return pk_scan_hex(&at, limit, &location->offset) && *at == ' ' ? at + 1 : NULL;
}

/* Reads up to eight digits and the byte AFTER them. Returns what follows, or NULL. */
PK_INLINE const char *scan_count(const char *at, char after, uint64_t *count)
{
    size_t width = pk_scan_decimal_word(at, count);
    return width && at[width] == after ? at + width + 1 : NULL;
}

/* Returns where the next line starts, or NULL. FUNCTION is that of the branch before. */
PK_INLINE const char *scan_branch(const char *at, const char *end, struct pk_text function,
                                  struct branch *branch)
{
    at = scan_location(at, end, function, &branch->from);
    at = at ? scan_location(at, end, branch->from.name, &branch->to) : NULL;
    at = at ? scan_count(at, ' ', &branch->mispredicted) : NULL;
    return at ? scan_count(at, '\n', &branch->count) : NULL;
}

static uint32_t add_name(struct pk_branch_batch *batch, struct pk_text name)
{
    *pk_vector_add(&batch->names) = pk_verbatim_entry_of(name);
    return (uint32_t)batch->names.count - 1;
}

/* Returns the first line from AT on that is no usual branch. */
static const char *take_branches(struct pk_branch_batch *batch, const char *at, const char *end)
{
    struct pk_text function = {"", 0};
    struct pk_branch_run *run = NULL;
    struct branch branch;
    for (const char *next; (next = scan_branch(at, end, function, &branch)); at = next) {
        if (!run || branch.from.name.start != function.start) {
            function = branch.from.name;
            run = pk_vector_add(&batch->runs);
            *run = (struct pk_branch_run){add_name(batch, function), 0};
        }
        run->count++;
        pk_name target =
            branch.to.name.start == function.start ? run->name : add_name(batch, branch.to.name);
        *pk_vector_add(&batch->records) = (struct pk_bolt_record){
            .key = {.offsets = {branch.from.offset, branch.to.offset},
                    .names = {target},
                    .types = {PK_FDATA_BRANCH, branch.from.type, branch.to.type}},
            .count = branch.count,
            .mispredicted = branch.mispredicted};
    }
    return at;
}

/* Returns the line after the first usual branch in REST, or else its end. */
static const char *pass_first_branch(struct pk_text rest)
{
    const char *end = pk_text_end(rest);
    struct branch branch;
    for (struct pk_text line; pk_text_next_field(&rest, '\n', &line);)
        if (scan_branch(line.start, end, pk_text_of(""), &branch))
            return rest.start;
    return end;
}

void pk_branch_batch_parse(struct pk_branch_batch *batch, struct pk_text block)
{
    batch->stretches.count = batch->names.count = batch->records.count = batch->runs.count = 0;
    for (const char *at = block.start, *end = pk_text_end(block); at < end;) {
        struct pk_text left = pk_text_between(at, pass_first_branch(pk_text_between(at, end)));
        size_t before = batch->records.count;
        at = take_branches(batch, pk_text_end(left), end);
        *pk_vector_add(&batch->stretches) =
            (struct pk_stretch){left, batch->records.count - before};
    }
}

void pk_branch_batch_add(struct pk_branch_batch *batch, struct pk_bolt_profile *profile)
{
    pk_vector_reserve(&batch->ids, batch->names.count);
    pk_name *ids = batch->ids.items;
    pk_bolt_intern_all(profile, batch->names.items, batch->names.count, ids);
    struct pk_bolt_record *records = batch->records.items;
    for (size_t i = 0; i < batch->records.count; i++)
        records[i].key.names[0] = ids[records[i].key.names[0]];
    const struct pk_branch_run *runs = batch->runs.items;
    for (size_t i = 0; i < batch->runs.count; i++)
        __builtin_prefetch(&profile->groups.items[ids[runs[i].name]]);
    for (size_t i = 0; i < batch->runs.count; records += runs[i++].count) {
        if (i + RUNS_AHEAD < batch->runs.count)
            pk_bolt_prefetch(profile, ids[runs[i + RUNS_AHEAD].name], runs[i + RUNS_AHEAD].count);
        pk_bolt_add_all(profile, ids[runs[i].name], records, runs[i].count);
    }
}

void pk_branch_batch_fini(struct pk_branch_batch *batch)
{
    pk_vector_fini(&batch->stretches);
    pk_vector_fini(&batch->names);
    pk_vector_fini(&batch->records);
    pk_vector_fini(&batch->runs);
    pk_vector_fini(&batch->ids);
}
