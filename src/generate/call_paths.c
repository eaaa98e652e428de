#include "generate/call_paths.h"

/* The last call of a path. */
struct call {
    pk_loc site;
    pk_call_path before;
    pk_name function;
};

/* A node of the trie of paths. */
struct path {
    struct call key;
    pk_call_path compressed; /* what is left if the path ends in a repetition; else itself */
    pk_context context;      /* of its last function, after trimming; PK_NONE until needed */
    uint32_t depth;
};

/* A path, extended by the inlined calls that lead to a scope. */
struct entered_scope {
    struct {
        pk_call_path path;
        pk_scope scope;
    } key;
    pk_call_path extended;
};

struct pk_call_paths {
    struct pk_symbolizer *symbolizer;
    const struct pk_context_options *options;
    const pk_stack_trie *stacks;
    struct pk_contexts *contexts;
    struct pk_tail_calls *tail_calls; /* NULL unless missing frames are inferred */

    PK_TABLE(struct path) trie;
    pk_call_path *of_stacks; /* by pk_stack */
    PK_TABLE(struct entered_scope) entered;
    PK_VECTOR(struct call) newest_first;
    PK_VECTOR(pk_insn) insns;
};

static void list_calls(struct pk_call_paths *paths, pk_call_path path, uint64_t limit)
{
    paths->newest_first.count = 0;
    for (; path != PK_NONE && limit--; path = paths->trie.items[path].key.before)
        *pk_vector_add(&paths->newest_first) = paths->trie.items[path].key;
}

/* PATH without the calls at its end that repeat those just before them. */
static pk_call_path compress_recursion(struct pk_call_paths *paths, pk_call_path path)
{
    list_calls(paths, path, 2 * PK_MIN(paths->options->max_cycle, (uint64_t)PK_MAX_DEPTH));
    const struct call *calls = paths->newest_first.items;
    for (size_t cycle = 1; 2 * cycle <= paths->newest_first.count; cycle++) {
        size_t same = 0;
        while (same < cycle && calls[same].function == calls[same + cycle].function &&
               calls[same].site == calls[same + cycle].site)
            same++;
        if (same == cycle)
            return calls[cycle - 1].before;
    }
    return path;
}

static pk_call_path extend(struct pk_call_paths *paths, pk_call_path path, pk_name function,
                           pk_loc site)
{
    struct path node = {.key = {site, path, function}, .context = PK_NONE};
    pk_call_path longer = pk_table_find(&paths->trie, &node.key);
    if (longer == PK_NONE) {
        node.depth = path == PK_NONE ? 1 : pk_vector_at(&paths->trie, path)->depth + 1;
        longer = pk_table_add(&paths->trie, node);
        paths->trie.items[longer].compressed = compress_recursion(paths, longer);
    }
    return pk_vector_at(&paths->trie, longer)->compressed;
}

/* Adds the inlined calls that lead to SCOPE. */
static pk_call_path enter(struct pk_call_paths *paths, pk_call_path path, pk_scope scope)
{
    struct pk_scope_frame frame = pk_scope_frame(paths->symbolizer, scope);
    if (frame.parent == PK_NONE)
        return frame.site == PK_LOST_SITE ? PK_NONE : path;
    struct entered_scope entered = {.key = {path, scope}};
    uint32_t known = pk_table_find(&paths->entered, &entered.key);
    if (known == PK_NONE) {
        entered.extended = extend(paths, enter(paths, path, frame.parent),
                                  pk_scope_frame(paths->symbolizer, frame.parent).name, frame.site);
        known = pk_table_add(&paths->entered, entered);
    }
    return pk_vector_at(&paths->entered, known)->extended;
}

/* The compiler cannot follow a context through a call without a location, so the path restarts. */
static pk_call_path add_call(struct pk_call_paths *paths, pk_call_path path,
                             struct pk_source_location call)
{
    if (call.scope == PK_NONE)
        return PK_NONE;
    return extend(paths, enter(paths, path, call.scope),
                  pk_scope_frame(paths->symbolizer, call.scope).name, call.loc);
}

/* PATH ends in CALL. Adds the tail calls by which that call reached the function of GOAL. */
static pk_call_path add_hidden_calls(struct pk_call_paths *paths, pk_call_path path, pk_insn call,
                                     pk_insn goal)
{
    if (!paths->tail_calls || call == PK_NONE || goal == PK_NONE)
        return path;
    struct pk_hidden_calls hidden = pk_find_hidden_calls(paths->tail_calls, call, goal);
    for (size_t i = 0; i < hidden.count; i++)
        path = add_call(paths, path, pk_symbolize_insn(paths->symbolizer, hidden.items[i]));
    return path;
}

pk_call_path pk_call_path_to(struct pk_call_paths *paths, pk_stack stack, pk_insn insn)
{
    if (stack == PK_NONE)
        return PK_NONE;
    return add_hidden_calls(paths, paths->of_stacks[stack], pk_stack_top(paths->stacks, stack).call,
                            insn);
}

static pk_call_path path_of_stack(struct pk_call_paths *paths, pk_stack stack)
{
    struct pk_stack_top top = pk_stack_top(paths->stacks, stack);
    return add_call(paths, pk_call_path_to(paths, top.below, top.call),
                    pk_symbolize_insn(paths->symbolizer, top.call));
}

/* The path of only the innermost calls of STACK. */
static pk_call_path path_of_stack_top(struct pk_call_paths *paths, pk_stack stack)
{
    paths->insns.count = 0;
    for (; stack != PK_NONE && paths->insns.count < paths->options->max_stack_depth;
         stack = pk_stack_top(paths->stacks, stack).below)
        *pk_vector_add(&paths->insns) = pk_stack_top(paths->stacks, stack).call;
    pk_call_path path = PK_NONE;
    pk_insn caller = PK_NONE;
    for (size_t i = paths->insns.count; i--; caller = paths->insns.items[i]) {
        pk_insn call = paths->insns.items[i];
        path = add_call(paths, add_hidden_calls(paths, path, caller, call),
                        pk_symbolize_insn(paths->symbolizer, call));
    }
    return path;
}

struct pk_call_paths *pk_call_paths_new(struct pk_symbolizer *symbolizer,
                                        const struct pk_stack_counts *stack_counts,
                                        const struct pk_context_options *options,
                                        struct pk_contexts *contexts)
{
    size_t count = stack_counts->stacks.count;
    struct pk_call_paths *paths = pk_alloc(1, sizeof *paths);
    *paths = (struct pk_call_paths){.symbolizer = symbolizer,
                                    .options = options,
                                    .stacks = &stack_counts->stacks,
                                    .contexts = contexts,
                                    .of_stacks = pk_alloc(count, sizeof(pk_call_path))};
    if (options->infer_missing_frames && symbolizer->program->uses_probes)
        paths->tail_calls = pk_tail_calls_new(symbolizer->program, &stack_counts->calls);
    for (pk_stack stack = 0; stack < count; stack++)
        paths->of_stacks[stack] = options->max_stack_depth == PK_UNLIMITED
                                      ? path_of_stack(paths, stack)
                                      : path_of_stack_top(paths, stack);
    return paths;
}

void pk_call_paths_free(struct pk_call_paths *paths)
{
    pk_tail_calls_free(paths->tail_calls);
    pk_table_fini(&paths->trie);
    free(paths->of_stacks);
    pk_table_fini(&paths->entered);
    pk_vector_fini(&paths->newest_first);
    pk_vector_fini(&paths->insns);
    free(paths);
}

/* The context of FUNCTION when PATH calls it. */
static pk_context context_after(struct pk_call_paths *paths, pk_call_path path, pk_name function)
{
    uint64_t limit = PK_MIN(paths->options->max_depth, (uint64_t)PK_MAX_DEPTH - 1);
    if (path == PK_NONE || !limit)
        return pk_contexts_intern(paths->contexts, PK_NONE, 0, function);
    struct path *node = &paths->trie.items[path];
    if (node->context == PK_NONE && node->depth <= limit) {
        node->context = context_after(paths, node->key.before, node->key.function);
    } else if (node->context == PK_NONE) {
        list_calls(paths, path, limit);
        pk_loc site = 0;
        for (size_t i = paths->newest_first.count; i--;) {
            const struct call *call = &paths->newest_first.items[i];
            node->context =
                pk_contexts_intern(paths->contexts, node->context, site, call->function);
            site = call->site;
        }
    }
    return pk_contexts_intern(paths->contexts, node->context, node->key.site, function);
}

pk_context pk_context_of_scope(struct pk_call_paths *paths, pk_call_path path, pk_scope scope)
{
    return context_after(paths, enter(paths, path, scope),
                         pk_scope_frame(paths->symbolizer, scope).name);
}

pk_context pk_context_of_callee(struct pk_call_paths *paths, pk_call_path path,
                                struct pk_source_location call, pk_name callee)
{
    return context_after(paths, add_call(paths, path, call), callee);
}
