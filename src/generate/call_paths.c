#include "generate/call_paths.h"

#include "generate/recursion.h"

/* A call, as a profile spells it. */
struct call {
    struct {
        pk_loc site;
        uint64_t function; /* a pk_name */
    } key;
};

/*
 * A node of the trie of paths. Most paths go on by one call, and have one callee. Those are kept
 * here, because looking them up in a large table would miss the cache.
 */
struct path {
    pk_call_path before;
    uint32_t call, depth;
    bool repeats; /* has a recursion to compress */
    /* Each of these is PK_NONE until it is needed. */
    pk_call_path first_longer;
    pk_call_path shortened; /* without recursion, and no deeper than the options allow */
    pk_context first_callee;
};

/* A successor of a path other than its first: a longer path for a call, a context for a callee. */
struct sequel {
    struct {
        pk_call_path path;
        uint32_t next;
    } key;
    uint32_t id;
};

/* Caches a scope's result for its latest path, since the uses of one path are consecutive. */
struct entered_scope {
    pk_call_path path, extended;
    pk_context context; /* PK_NONE until needed */
    bool is_known;
};

struct pk_call_paths {
    struct pk_symbolizer *symbolizer;
    const struct pk_context_options *options;
    const pk_stack_trie *stacks;
    struct pk_contexts *contexts;
    bool has_named_stacks;            /* so a stack has its inlined calls already */
    struct pk_tail_calls *tail_calls; /* NULL unless missing frames are inferred */

    PK_TABLE(struct call) calls;
    PK_VECTOR(struct path) trie;
    PK_TABLE(struct sequel) longer_paths, callees;
    pk_call_path *of_stacks;                 /* by pk_stack */
    PK_VECTOR(struct entered_scope) entered; /* by pk_scope */
    pk_calls listed;
    PK_VECTOR(pk_call_path) prefixes;
};

static bool ends_in_repetition(const struct pk_call_paths *paths, const struct path *last)
{
    const struct path *trie = paths->trie.items, *earlier = last;
    for (size_t cycle = 1; cycle <= PK_MIN(paths->options->max_cycle, (uint64_t)last->depth / 2);
         cycle++) {
        earlier = &trie[earlier->before];
        size_t same = 0;
        for (const struct path *a = last, *b = earlier; a->call == b->call;
             a = &trie[a->before], b = &trie[b->before])
            if (++same == cycle)
                return true;
    }
    return false;
}

static pk_call_path append(struct pk_call_paths *paths, pk_call_path path, uint32_t call)
{
    struct path *node = path == PK_NONE ? NULL : pk_vector_at(&paths->trie, path);
    pk_call_path longer = (pk_call_path)paths->trie.count;
    if (node && node->first_longer == PK_NONE) {
        node->first_longer = longer;
    } else if (node && paths->trie.items[node->first_longer].call == call) {
        return node->first_longer;
    } else {
        struct sequel sequel = {{path, call}, longer};
        uint32_t known = pk_table_find(&paths->longer_paths, &sequel.key);
        if (known != PK_NONE)
            return paths->longer_paths.items[known].id;
        (void)pk_table_add(&paths->longer_paths, sequel);
    }
    struct path added = {path, call, node ? node->depth + 1 : 1, false, PK_NONE, PK_NONE, PK_NONE};
    added.repeats = node && (node->repeats || ends_in_repetition(paths, &added));
    *pk_vector_add(&paths->trie) = added;
    return longer;
}

static pk_call_path extend(struct pk_call_paths *paths, pk_call_path path, pk_name function,
                           pk_loc site)
{
    struct call call = {{site, function}};
    uint32_t id = pk_table_find(&paths->calls, &call.key);
    return append(paths, path, id != PK_NONE ? id : pk_table_add(&paths->calls, call));
}

/* Extends PATH by the inlined calls that lead to SCOPE. The result lasts until the next call. */
static struct entered_scope *enter(struct pk_call_paths *paths, pk_call_path path, pk_scope scope)
{
    while (paths->entered.count <= scope)
        *pk_vector_add(&paths->entered) = (struct entered_scope){0};
    struct entered_scope *entered = pk_vector_at(&paths->entered, scope);
    if (entered->is_known && entered->path == path)
        return entered;
    struct pk_scope_frame frame = pk_scope_frame(paths->symbolizer, scope);
    pk_call_path extended = path;
    /* The parent has a lower id, so the recursion does not grow the vector and move ENTERED. */
    if (!paths->has_named_stacks && frame.parent != PK_NONE)
        extended = extend(paths, enter(paths, path, frame.parent)->extended,
                          pk_scope_frame(paths->symbolizer, frame.parent).name, frame.site);
    else if (!paths->has_named_stacks && frame.site == PK_LOST_SITE)
        extended = PK_NONE;
    *entered = (struct entered_scope){path, extended, PK_NONE, true};
    return entered;
}

/* The compiler cannot follow a context through a call without a location, so the path restarts. */
static pk_call_path add_call(struct pk_call_paths *paths, pk_call_path path,
                             struct pk_source_location call)
{
    if (call.scope == PK_NONE)
        return PK_NONE;
    return extend(paths, enter(paths, path, call.scope)->extended,
                  pk_scope_frame(paths->symbolizer, call.scope).name, call.loc);
}

/* PATH ends in CALL. Adds the tail calls by which that call reached the function of GOAL. */
static pk_call_path add_hidden_calls(struct pk_call_paths *paths, pk_call_path path, pk_insn call,
                                     pk_insn goal)
{
    if (!paths->tail_calls || goal == PK_NONE)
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
    if (paths->has_named_stacks)
        return paths->of_stacks[stack];
    return add_hidden_calls(paths, paths->of_stacks[stack], pk_stack_top(paths->stacks, stack).call,
                            insn);
}

static pk_call_path path_of_stack(struct pk_call_paths *paths, pk_stack stack)
{
    struct pk_stack_top top = pk_stack_top(paths->stacks, stack);
    return add_call(paths, pk_call_path_to(paths, top.below, top.call),
                    pk_symbolize_insn(paths->symbolizer, top.call));
}

static pk_call_path path_of_named_stack(struct pk_call_paths *paths,
                                        const struct pk_stack_counts *stack_counts, pk_stack stack)
{
    const struct pk_frame *frame = pk_context_frame(&stack_counts->named_stacks, (pk_context)stack);
    if (frame->parent == PK_NONE)
        return PK_NONE;
    pk_name caller = pk_context_frame(&stack_counts->named_stacks, frame->parent)->name;
    return extend(
        paths, paths->of_stacks[(pk_stack)frame->parent],
        pk_names_intern(paths->symbolizer->names, pk_name_text(&stack_counts->names, caller)),
        frame->site);
}

struct pk_call_paths *pk_call_paths_new(struct pk_symbolizer *symbolizer,
                                        const struct pk_stack_counts *stack_counts,
                                        const struct pk_context_options *options,
                                        struct pk_contexts *contexts)
{
    size_t count = stack_counts->has_named_stacks ? stack_counts->named_stacks.frames.count
                                                  : stack_counts->stacks.count;
    struct pk_call_paths *paths = pk_alloc(1, sizeof *paths);
    *paths = (struct pk_call_paths){.symbolizer = symbolizer,
                                    .options = options,
                                    .stacks = &stack_counts->stacks,
                                    .contexts = contexts,
                                    .has_named_stacks = stack_counts->has_named_stacks,
                                    .of_stacks = pk_alloc(count, sizeof(pk_call_path))};
    if (options->infer_missing_frames && symbolizer->program->uses_probes)
        paths->tail_calls =
            pk_tail_calls_new(symbolizer->program, &stack_counts->calls, options->max_hidden_calls);
    for (pk_stack stack = 0; stack < count; stack++)
        paths->of_stacks[stack] = paths->has_named_stacks
                                      ? path_of_named_stack(paths, stack_counts, stack)
                                      : path_of_stack(paths, stack);
    return paths;
}

void pk_call_paths_free(struct pk_call_paths *paths)
{
    pk_tail_calls_free(paths->tail_calls);
    pk_vector_fini(&paths->trie);
    pk_table_fini(&paths->longer_paths);
    pk_table_fini(&paths->callees);
    free(paths->of_stacks);
    pk_vector_fini(&paths->entered);
    pk_table_fini(&paths->calls);
    pk_vector_fini(&paths->listed);
    pk_vector_fini(&paths->prefixes);
    free(paths);
}

static pk_call_path shorten(struct pk_call_paths *paths, pk_call_path path, size_t limit)
{
    const struct path *node = pk_vector_at(&paths->trie, path);
    if (!node->repeats && node->depth <= limit)
        return path;
    if (node->shortened != PK_NONE)
        return node->shortened;
    size_t depth = node->depth;
    pk_calls *calls = &paths->listed;
    calls->count = paths->prefixes.count = 0;
    pk_vector_reserve(calls, depth);
    pk_vector_reserve(&paths->prefixes, depth);
    pk_call_path *prefixes = paths->prefixes.items;
    for (pk_call_path at = path; at != PK_NONE; at = paths->trie.items[at].before) {
        size_t level = depth - ++calls->count;
        calls->items[level] = paths->trie.items[at].call;
        prefixes[level] = at;
    }
    pk_shorten_calls(calls, paths->options->max_cycle, limit);
    /* Up to its first repetition, the path is in the trie already. */
    pk_call_path shortened = PK_NONE;
    size_t level = 0;
    while (level < calls->count && paths->trie.items[prefixes[level]].call == calls->items[level])
        shortened = prefixes[level++];
    while (level < calls->count)
        shortened = append(paths, shortened, calls->items[level++]);
    return paths->trie.items[path].shortened = shortened;
}

static pk_context find_callee(const struct pk_call_paths *paths, pk_call_path path,
                              pk_name function)
{
    if (path != PK_NONE) {
        pk_context first = pk_vector_at(&paths->trie, path)->first_callee;
        if (first == PK_NONE || pk_context_frame(paths->contexts, first)->name == function)
            return first;
    }
    struct sequel sequel = {.key = {path, function}};
    uint32_t known = pk_table_find(&paths->callees, &sequel.key);
    return known == PK_NONE ? PK_NONE : paths->callees.items[known].id;
}

/* Different paths have different contexts, so one that is not found here is new. */
static pk_context context_after_short(struct pk_call_paths *paths, pk_call_path path,
                                      pk_name function)
{
    pk_context context = find_callee(paths, path, function);
    if (context != PK_NONE)
        return context;
    struct path *node = path == PK_NONE ? NULL : pk_vector_at(&paths->trie, path);
    if (node) {
        const struct call *call = pk_vector_at(&paths->calls, node->call);
        pk_context caller = context_after_short(paths, node->before, (pk_name)call->key.function);
        context = pk_contexts_add(paths->contexts, caller, call->key.site, function);
    } else {
        context = pk_contexts_add(paths->contexts, PK_NONE, 0, function);
    }
    if (node && node->first_callee == PK_NONE)
        node->first_callee = context;
    else
        (void)pk_table_add(&paths->callees, ((struct sequel){{path, function}, context}));
    return context;
}

/* The context of FUNCTION when PATH calls it. */
static pk_context context_after(struct pk_call_paths *paths, pk_call_path path, pk_name function)
{
    size_t limit = (size_t)PK_MIN(paths->options->max_depth, (uint64_t)PK_MAX_DEPTH - 1);
    return context_after_short(
        paths, path == PK_NONE || !limit ? PK_NONE : shorten(paths, path, limit), function);
}

pk_context pk_context_of_scope(struct pk_call_paths *paths, pk_call_path path, pk_scope scope)
{
    struct entered_scope *entered = enter(paths, path, scope);
    if (entered->context == PK_NONE)
        entered->context =
            context_after(paths, entered->extended, pk_scope_frame(paths->symbolizer, scope).name);
    return entered->context;
}

pk_context pk_context_of_callee(struct pk_call_paths *paths, pk_call_path path,
                                struct pk_source_location call, pk_name callee)
{
    return context_after(paths, add_call(paths, path, call), callee);
}
