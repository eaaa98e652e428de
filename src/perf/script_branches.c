#include "perf/script_branches.h"

#include "base/hex.h"
#include "perf/dispatch.h"

struct printed_branch {
    struct pk_script_address from, to;
    enum pk_branch_kind kind;
    bool mispredicted, is_taken, is_on_wrong_path;
    bool has_flags; /* else the end of the text may have cut its target short */
};

static bool scan_place(const char **at, const char *end, struct pk_script_address *place)
{
    place->path = (struct pk_text){"", 0};
    if (!pk_scan_address(at, end, &place->address))
        return false;
    if (PK_LIKELY(*at == end || **at != '('))
        return true;
    const char *close = pk_text_find(pk_text_between(*at, end), ")/");
    if (!close)
        return false;
    place->path = pk_text_between(*at + 1, close);
    *at = close + 1;
    return true;
}

static const char *end_of_field(const char *at, const char *end)
{
    while (at < end && *at != '/' && !pk_is_blank(*at))
        at++;
    return at;
}

/* From the slash after the target. */
static const char *scan_flags(const char *at, const char *end, struct printed_branch *branch)
{
    enum { TYPE_FIELD = 5 };
    branch->mispredicted = end - at > 1 && at[1] == 'M';
    branch->is_taken = !(end - at > 2 && at[2] == 'N');
    branch->kind = PK_BRANCH_UNKNOWN;
    branch->is_on_wrong_path = false;
    for (int field = 0; at < end && *at == '/';) {
        const char *start = at + 1;
        at = end_of_field(start, end);
        if (++field == TYPE_FIELD && at > start)
            branch->kind = pk_script_branch_kind(pk_text_between(start, at));
        else if (field == TYPE_FIELD + 1)
            branch->is_on_wrong_path =
                pk_text_starts_with(pk_text_between(start, at), "SPEC_WRONG_PATH");
    }
    return at;
}

/* Reads the branch at *AT, and moves past it and the blanks after it. */
static bool scan_branch(const char **at, const char *end, struct printed_branch *branch)
{
    const char *next = *at;
    if (!scan_place(&next, end, &branch->from) || !pk_scan_literal(&next, end, "/") ||
        !scan_place(&next, end, &branch->to))
        return false;
    branch->has_flags = next < end && *next == '/';
    if (next < end && !branch->has_flags && !pk_is_blank(*next))
        return false;
    *at = pk_skip_blanks(scan_flags(next, end, branch), end);
    return true;
}

static void add_paths(struct pk_script_branches *branches, struct pk_text from, struct pk_text to)
{
    while (branches->paths.count < 2 * branches->list.count)
        *pk_vector_add(&branches->paths) = pk_text_of("");
    *pk_vector_add(&branches->paths) = from;
    *pk_vector_add(&branches->paths) = to;
}

/* Reads the branch at AT in full. Returns where the next one starts, or NULL if it is none. */
static const char *add_branch(struct pk_script_branches *branches, struct pk_script_stack *stack,
                              const char *at, const struct pk_text_line *line)
{
    const char *next = at, *end = pk_text_end(line->text);
    struct printed_branch printed;
    if (!scan_branch(&next, end, &printed) ||
        (!line->has_newline && !printed.has_flags && next == end)) {
        stack->is_cut_short = !line->has_newline;
        if (line->has_newline)
            pk_next_word(&(struct pk_text){at, (size_t)(end - at)}, &stack->damage);
        return NULL;
    }
    if (!stack->has_newest) {
        stack->has_newest = true;
        stack->newest_target = printed.to;
        if (!printed.is_taken && next == end) {
            printed.is_taken = true;
            printed.to = printed.from;
            printed.to.address += PK_SPE_INSTRUCTION_BYTES;
        }
    }
    struct pk_branch branch = {printed.from.address, printed.to.address, printed.kind,
                               printed.mispredicted};
    if (!printed.is_taken || printed.is_on_wrong_path || (!branch.from && !branch.to))
        return next;
    if (printed.from.path.length || printed.to.path.length)
        add_paths(branches, printed.from.path, printed.to.path);
    else if (next < end)
        pk_learn_branch(&branches->templates, pk_text_between(at, next), &branch);
    *pk_vector_add(&branches->list) = branch;
    return next;
}

struct pk_script_stack pk_script_scan_stack(struct pk_script_branches *branches, const char *at,
                                            const struct pk_text_line *line)
{
    struct pk_script_stack stack = {.first = branches->list.count};
    for (const char *end = pk_text_end(line->text); at && at < end;) {
        at = pk_match_branches(&branches->templates, at, end, &branches->list);
        if (!stack.has_newest && branches->list.count > stack.first) {
            stack.has_newest = true;
            stack.newest_target =
                (struct pk_script_address){branches->list.items[stack.first].to, pk_text_of("")};
        }
        if (at < end)
            at = add_branch(branches, &stack, at, line);
    }
    stack.count = branches->list.count - stack.first;
    return stack;
}
