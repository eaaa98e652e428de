#include "generate/unwind.h"

#include <pthread.h>

#include "address/counts.h"

/*
 * A trace under one stack. That fixes the stack before its branch, so the visit that came before it
 * last time is the likeliest to do so again, and trying it first spares most look-ups.
 */
struct visit {
    uint64_t from, to, range_end;
    uint64_t count;
    uint32_t earlier; /* a visit, or PK_NONE */
    uint32_t trace;
    pk_context before, after; /* the stacks on either side of the branch */
};

struct chain_frame {
    uint64_t address;
    pk_context stack; /* up to and including it */
};

/* Workers remember what they ask of the program, so they seldom need the lock. */
struct worker {
    struct pk_unwinder *unwinder;
    struct pk_contexts stacks;
    PK_VECTOR(struct pk_trace) traces;
    PK_VECTOR(struct pk_chain_address) links;
    PK_VECTOR(struct visit) visits;
    struct pk_counts trace_ids, link_ids; /* the count is an index plus one */
    struct pk_index visit_index;
    PK_VECTOR(struct chain_frame) last_chain; /* outermost first: the next sample's begins alike */
    PK_CACHE_LINE_GAP;
};

struct pk_unwinder {
    struct pk_program *program;
    pthread_mutex_t lock; /* over the program */
    bool keep_prologues;
    unsigned threads;
    struct worker *workers;
};

struct pk_unwinder *pk_unwinder_new(struct pk_program *program, unsigned threads,
                                    bool keep_prologues)
{
    struct pk_unwinder *unwinder = pk_alloc(1, sizeof *unwinder);
    *unwinder = (struct pk_unwinder){.program = program,
                                     .keep_prologues = keep_prologues,
                                     .threads = threads,
                                     .workers = pk_alloc_zeroed(threads, sizeof(struct worker))};
    pthread_mutex_init(&unwinder->lock, NULL);
    for (unsigned i = 0; i < threads; i++)
        unwinder->workers[i].unwinder = unwinder;
    return unwinder;
}

static uint32_t trace_id(struct worker *worker, const struct pk_branch *branch, uint64_t end)
{
    const struct pk_count *known =
        pk_counts_find(&worker->trace_ids, branch->from, branch->to, end);
    if (PK_LIKELY(known))
        return (uint32_t)known->count - 1;
    pthread_mutex_lock(&worker->unwinder->lock);
    *pk_vector_add(&worker->traces) =
        pk_trace_decode(worker->unwinder->program, branch->from, branch->to, end);
    pthread_mutex_unlock(&worker->unwinder->lock);
    pk_counts_insert(&worker->trace_ids,
                     (struct pk_count){{branch->from, branch->to, end}, worker->traces.count});
    return (uint32_t)worker->traces.count - 1;
}

static struct pk_chain_address link_at(struct worker *worker, uint64_t address)
{
    const struct pk_count *known = pk_counts_find(&worker->link_ids, address, 0, 0);
    if (PK_LIKELY(known))
        return worker->links.items[known->count - 1];
    pthread_mutex_lock(&worker->unwinder->lock);
    *pk_vector_add(&worker->links) = pk_chain_address_decode(worker->unwinder->program, address);
    pthread_mutex_unlock(&worker->unwinder->lock);
    pk_counts_insert(&worker->link_ids, (struct pk_count){{address}, worker->links.count});
    return *pk_vector_last(&worker->links);
}

static bool has_on_top(const struct worker *worker, pk_context stack, pk_insn call)
{
    return stack != PK_NONE && pk_context_frame(&worker->stacks, stack)->name == call;
}

static pk_context push(struct worker *worker, pk_context stack, pk_insn call)
{
    return pk_contexts_intern(&worker->stacks, stack, 0, call);
}

/* If CALL is not on top, the chain lacked that frame, and the stack is right as it is. */
static pk_context pop(const struct worker *worker, pk_context stack, pk_insn call)
{
    return has_on_top(worker, stack, call) ? pk_context_frame(&worker->stacks, stack)->parent
                                           : stack;
}

/* A stretch of frames in other code counts as one. */
static pk_context push_return_address(struct worker *worker, pk_context stack, uint64_t address)
{
    struct pk_chain_address link = link_at(worker, address);
    if (link.call == PK_NONE && link.fragment != PK_NONE)
        return PK_NONE; /* no call returns there, so the walk had gone astray */
    if (link.call == PK_NONE && has_on_top(worker, stack, PK_NONE))
        return stack;
    return push(worker, stack, link.call);
}

static pk_context stack_of_chain(struct worker *worker, const struct pk_sample *sample)
{
    size_t left = sample->frame_count - 1, shared = 0;
    while (left && shared < worker->last_chain.count &&
           worker->last_chain.items[shared].address == sample->frames[left])
        shared++, left--;
    worker->last_chain.count = shared;
    pk_context stack = shared ? pk_vector_last(&worker->last_chain)->stack : PK_NONE;
    for (; left; left--) {
        stack = push_return_address(worker, stack, sample->frames[left]);
        *pk_vector_add(&worker->last_chain) = (struct chain_frame){sample->frames[left], stack};
    }
    return stack;
}

/* The first branch from BRANCH on that touches the binary, or END. */
static const struct pk_branch *next_branch(const struct pk_branch *branch,
                                           const struct pk_branch *end)
{
    while (branch < end && !pk_is_internal(branch->from) && !pk_is_internal(branch->to))
        branch++;
    return branch;
}

/* Adds the call that entered the sampled function, if the branches show it and STACK lacks it. */
static pk_context mend_stack(struct worker *worker, pk_context stack,
                             const struct pk_branch *branch, const struct pk_branch *end)
{
    size_t depth = 0;
    for (uint64_t range_end = PK_NO_ADDRESS; branch < end; branch = next_branch(branch + 1, end)) {
        uint32_t id = trace_id(worker, branch, range_end);
        const struct pk_trace *trace = &worker->traces.items[id];
        if (trace->effect == PK_LOSES_STACK)
            break;
        depth += trace->effect == PK_POPS;
        if (trace->effect == PK_PUSHES && depth-- == 0)
            return trace->from == PK_NONE || has_on_top(worker, stack, trace->from)
                       ? stack
                       : push(worker, stack, trace->from);
        range_end = branch->from;
    }
    return stack;
}

static pk_context undo(struct worker *worker, pk_context stack, const struct pk_trace *trace)
{
    switch (trace->effect) {
    case PK_PUSHES:
        return pop(worker, stack, trace->from);
    case PK_POPS:
        return push(worker, stack, trace->call);
    case PK_LOSES_STACK:
        return PK_NONE;
    default:
        return stack;
    }
}

static bool is_of_branch(const struct visit *visit, const struct pk_branch *branch)
{
    return visit->from == branch->from && visit->to == branch->to;
}

static uint32_t find_visit(struct worker *worker, pk_context stack, const struct pk_branch *branch,
                           uint64_t range_end)
{
    uint32_t hash =
        (uint32_t)pk_hash_pair(pk_counts_hash(branch->from, branch->to, range_end), stack);
    struct pk_lookup lookup = pk_index_lookup(&worker->visit_index, hash);
    for (uint32_t id; pk_lookup_next(&lookup, &id);) {
        const struct visit *visit = &worker->visits.items[id];
        if (visit->after == stack && visit->range_end == range_end && is_of_branch(visit, branch))
            return id;
    }
    uint32_t trace = trace_id(worker, branch, range_end);
    uint32_t id = (uint32_t)worker->visits.count;
    pk_index_add(&worker->visit_index, hash, id);
    *pk_vector_add(&worker->visits) =
        (struct visit){.from = branch->from,
                       .to = branch->to,
                       .range_end = range_end,
                       .earlier = PK_NONE,
                       .trace = trace,
                       .before = undo(worker, stack, &worker->traces.items[trace]),
                       .after = stack};
    return id;
}

static void unwind(struct worker *worker, pk_context stack, const struct pk_branch *branch,
                   const struct pk_branch *end, uint64_t count)
{
    for (uint32_t id = find_visit(worker, stack, branch, PK_NO_ADDRESS);;) {
        struct visit *visits = worker->visits.items;
        visits[id].count = pk_saturating_add(visits[id].count, count);
        branch = next_branch(branch + 1, end);
        if (branch == end)
            return;
        uint32_t earlier = visits[id].earlier;
        if (earlier == PK_NONE || !is_of_branch(&visits[earlier], branch)) {
            earlier = find_visit(worker, visits[id].before, branch, visits[id].from);
            worker->visits.items[id].earlier = earlier;
        }
        id = earlier;
    }
}

enum pk_outcome pk_unwinder_add(struct pk_unwinder *unwinder, const struct pk_sample *sample,
                                unsigned worker_number)
{
    struct worker *worker = &unwinder->workers[worker_number];
    const struct pk_branch *end = sample->branches + sample->branch_count;
    const struct pk_branch *newest = next_branch(sample->branches, end);
    if (newest == end)
        return PK_OTHER_CODE;
    struct pk_chain_address leaf = link_at(worker, sample->frames[0]);
    if (leaf.may_lack_caller && !unwinder->keep_prologues)
        return PK_IN_PROLOGUE;
    uint32_t fragment = link_at(worker, newest->to).fragment;
    if (fragment != leaf.fragment && fragment != PK_NONE && leaf.fragment != PK_NONE)
        return PK_BAD_CALL_CHAIN;
    pk_context stack = stack_of_chain(worker, sample);
    if (leaf.fragment == PK_NONE)
        stack = pop(worker, stack, PK_NONE);
    else if (leaf.may_lack_caller)
        stack = mend_stack(worker, stack, newest, end);
    unwind(worker, stack, newest, end, sample->count);
    return PK_USED;
}

static pk_context translate(const pk_context *stacks, pk_context stack)
{
    return stack == PK_NONE ? PK_NONE : stacks[stack];
}

static void collect(struct pk_stack_counts *stack_counts, const struct worker *worker)
{
    pk_context *stacks = pk_alloc(worker->stacks.frames.count, sizeof *stacks);
    for (pk_context i = 0; i < worker->stacks.frames.count; i++) {
        const struct pk_frame *frame = pk_context_frame(&worker->stacks, i);
        stacks[i] = pk_contexts_intern(&stack_counts->stacks, translate(stacks, frame->parent), 0,
                                       frame->name);
    }
    for (size_t i = 0; i < worker->visits.count; i++) {
        const struct visit *visit = &worker->visits.items[i];
        pk_stack_counts_add(stack_counts, &worker->traces.items[visit->trace],
                            translate(stacks, visit->before), translate(stacks, visit->after),
                            visit->count);
    }
    free(stacks);
}

void pk_unwinder_finish(struct pk_unwinder *unwinder, struct pk_stack_counts *stack_counts)
{
    for (unsigned i = 0; i < unwinder->threads; i++) {
        struct worker *worker = &unwinder->workers[i];
        pk_counts_fini(&worker->trace_ids);
        pk_counts_fini(&worker->link_ids);
        pk_index_fini(&worker->visit_index);
        collect(stack_counts, worker);
        pk_contexts_fini(&worker->stacks);
        pk_vector_fini(&worker->traces);
        pk_vector_fini(&worker->links);
        pk_vector_fini(&worker->visits);
        pk_vector_fini(&worker->last_chain);
    }
    pthread_mutex_destroy(&unwinder->lock);
    free(unwinder->workers);
    free(unwinder);
}
