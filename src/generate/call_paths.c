#include "generate/call_paths.h"

#include "address/counts.h"

struct path_facts {
    pk_call_path folded; /* what is left if it ends in a repetition; else itself */
    pk_context context;  /* of its last function, after trimming; PK_NONE until needed */
    uint32_t depth;
};

struct pk_call_paths {
    struct pk_symbolizer *symbolizer;
    const struct pk_context_options *options;
    const struct pk_contexts *stacks;
    struct pk_contexts *contexts;
    struct pk_tail_calls *tail_calls; /* NULL unless hidden frames are wanted */

    struct pk_contexts calls; /* here a frame's site is where it calls the next */
    PK_VECTOR(struct path_facts) facts;
    pk_call_path *of_stacks;
    struct pk_counts entered; /* (path, scope): the path up to that scope, plus one */
    PK_VECTOR(const struct pk_frame *) newest_first;
    PK_VECTOR(pk_insn) insns;
};

static void list_frames(struct pk_call_paths *paths, pk_call_path path, uint64_t limit)
{
    paths->newest_first.count = 0;
    for (; path != PK_NONE && limit--; path = pk_context_frame(&paths->calls, path)->parent)
        *pk_vector_add(&paths->newest_first) = pk_context_frame(&paths->calls, path);
}

/* PATH without the calls at its end that repeat those just before them. */
static pk_call_path fold(struct pk_call_paths *paths, pk_call_path path)
{
    list_frames(paths, path, 2 * PK_MIN(paths->options->max_cycle, (uint64_t)PK_MAX_DEPTH));
    const struct pk_frame **frames = paths->newest_first.items;
    for (size_t cycle = 1; 2 * cycle <= paths->newest_first.count; cycle++) {
        size_t same = 0;
        while (same < cycle && frames[same]->name == frames[same + cycle]->name &&
               frames[same]->site == frames[same + cycle]->site)
            same++;
        if (same == cycle)
            return frames[cycle - 1]->parent;
    }
    return path;
}

static pk_call_path extend(struct pk_call_paths *paths, pk_call_path path, pk_name function,
                           pk_loc loc)
{
    pk_call_path longer = pk_contexts_intern(&paths->calls, path, loc, function);
    if (longer == paths->facts.count) {
        struct path_facts facts = {fold(paths, longer), PK_NONE,
                                   path == PK_NONE ? 1 : paths->facts.items[path].depth + 1};
        *pk_vector_add(&paths->facts) = facts;
    }
    return paths->facts.items[longer].folded;
}

/* Adds the inlined calls that lead to SCOPE. */
static pk_call_path enter(struct pk_call_paths *paths, pk_call_path path, pk_context scope)
{
    const struct pk_frame *frame = pk_context_frame(&paths->symbolizer->scopes, scope);
    if (frame->parent == PK_NONE)
        return frame->site == PK_LOST_SITE ? PK_NONE : path;
    const struct pk_count *known = pk_counts_find(&paths->entered, path, scope, 0);
    if (known)
        return (pk_call_path)(known->count - 1);
    pk_call_path inner =
        extend(paths, enter(paths, path, frame->parent),
               pk_context_frame(&paths->symbolizer->scopes, frame->parent)->name, frame->site);
    pk_counts_insert(&paths->entered, (struct pk_count){{path, scope}, (uint64_t)inner + 1});
    return inner;
}

/* The compiler cannot follow a context through a call that it cannot location, so it starts anew.
 */
static pk_call_path add_call(struct pk_call_paths *paths, pk_call_path path,
                             struct pk_source_location call)
{
    if (call.scope == PK_NONE)
        return PK_NONE;
    return extend(paths, enter(paths, path, call.scope),
                  pk_context_frame(&paths->symbolizer->scopes, call.scope)->name, call.loc);
}

/* PATH ends in CALL. Adds the tail calls by which that reached the function of GOAL. */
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

pk_call_path pk_call_path_to(struct pk_call_paths *paths, pk_context stack, pk_insn insn)
{
    if (stack == PK_NONE)
        return PK_NONE;
    return add_hidden_calls(paths, paths->of_stacks[stack],
                            pk_context_frame(paths->stacks, stack)->name, insn);
}

static pk_call_path path_of_stack(struct pk_call_paths *paths, pk_context stack)
{
    const struct pk_frame *top = pk_context_frame(paths->stacks, stack);
    return add_call(paths, pk_call_path_to(paths, top->parent, top->name),
                    pk_symbolize_insn(paths->symbolizer, top->name));
}

/* The path of no more than the innermost calls of STACK. */
static pk_call_path path_of_stack_top(struct pk_call_paths *paths, pk_context stack)
{
    paths->insns.count = 0;
    for (; stack != PK_NONE && paths->insns.count < paths->options->max_stack_depth;
         stack = pk_context_frame(paths->stacks, stack)->parent)
        *pk_vector_add(&paths->insns) = pk_context_frame(paths->stacks, stack)->name;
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
                                        struct pk_stack_counts *stack_counts,
                                        const struct pk_context_options *options,
                                        struct pk_contexts *contexts)
{
    size_t count = stack_counts->stacks.frames.count;
    struct pk_call_paths *paths = pk_alloc(1, sizeof *paths);
    *paths = (struct pk_call_paths){.symbolizer = symbolizer,
                                    .options = options,
                                    .stacks = &stack_counts->stacks,
                                    .contexts = contexts,
                                    .of_stacks = pk_alloc(count, sizeof(pk_call_path))};
    if (options->infer_missing_frames && symbolizer->program->uses_probes)
        paths->tail_calls = pk_tail_calls_new(symbolizer->program, &stack_counts->calls);
    for (pk_context stack = 0; stack < count; stack++)
        paths->of_stacks[stack] = options->max_stack_depth == PK_UNLIMITED
                                      ? path_of_stack(paths, stack)
                                      : path_of_stack_top(paths, stack);
    return paths;
}

void pk_call_paths_free(struct pk_call_paths *paths)
{
    pk_tail_calls_free(paths->tail_calls);
    pk_contexts_fini(&paths->calls);
    pk_vector_fini(&paths->facts);
    free(paths->of_stacks);
    pk_counts_fini(&paths->entered);
    pk_vector_fini(&paths->newest_first);
    pk_vector_fini(&paths->insns);
    free(paths);
}

static pk_context context_after(struct pk_call_paths *paths, pk_call_path path, pk_name function)
{
    uint64_t limit = PK_MIN(paths->options->max_depth, (uint64_t)PK_MAX_DEPTH - 1);
    if (path == PK_NONE || !limit)
        return pk_contexts_intern(paths->contexts, PK_NONE, 0, function);
    pk_context *caller = &paths->facts.items[path].context;
    const struct pk_frame *call = pk_context_frame(&paths->calls, path);
    if (*caller == PK_NONE && paths->facts.items[path].depth <= limit) {
        *caller = context_after(paths, call->parent, call->name);
    } else if (*caller == PK_NONE) {
        list_frames(paths, path, limit);
        pk_loc site = 0;
        for (size_t i = paths->newest_first.count; i--;) {
            const struct pk_frame *frame = paths->newest_first.items[i];
            *caller = pk_contexts_intern(paths->contexts, *caller, site, frame->name);
            site = frame->site;
        }
    }
    return pk_contexts_intern(paths->contexts, *caller, call->site, function);
}

pk_context pk_context_of_scope(struct pk_call_paths *paths, pk_call_path path, pk_context scope)
{
    return context_after(paths, enter(paths, path, scope),
                         pk_context_frame(&paths->symbolizer->scopes, scope)->name);
}

pk_context pk_context_of_callee(struct pk_call_paths *paths, pk_call_path path,
                                struct pk_source_location call, pk_name callee)
{
    return context_after(paths, add_call(paths, path, call), callee);
}
