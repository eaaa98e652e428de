#include "generate/unwind.h"

#include <pthread.h>

#include "address/counts.h"

PK_ID_TYPE(trace_id);
PK_ID_TYPE(visit_id);

struct decoded_trace {
    struct {
        uint64_t from, to, range_end;
    } key;
    struct pk_trace trace;
};

struct decoded_address {
    uint64_t key;
    struct pk_chain_address decoded;
};

/*
 * A trace under one stack, and how often the samples had it. Programs repeat themselves, so a visit
 * remembers the last two visits that preceded it in time. The walk tries those first, which spares
 * most hash lookups.
 */
struct visit {
    uint64_t from, to, range_end;
    uint64_t count;
    visit_id earlier[2]; /* the latest first; PK_NONE until there has been one */
    trace_id trace;
    pk_stack before, after; /* the stacks on either side of the branch */
};

struct chain_frame {
    uint64_t address;
    pk_stack stack; /* up to and including this frame */
};

/* A worker keeps what it has decoded, so it seldom needs the lock on the program. */
struct worker {
    struct pk_unwinder *unwinder;
    pk_stack_trie stacks;
    PK_TABLE(struct decoded_trace) traces;
    PK_TABLE(struct decoded_address) addresses;
    PK_VECTOR(struct visit) visits;
    struct pk_index visit_index;
    /* The previous call chain, outermost first. The next one usually starts alike. */
    PK_VECTOR(struct chain_frame) last_chain;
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

static trace_id find_trace(struct worker *worker, const struct pk_branch *branch, uint64_t end)
{
    struct decoded_trace item = {.key = {branch->from, branch->to, end}};
    trace_id id = pk_table_find(&worker->traces, &item.key);
    if (PK_LIKELY(id != PK_NONE))
        return id;
    pthread_mutex_lock(&worker->unwinder->lock);
    item.trace = pk_trace_decode(worker->unwinder->program, branch->from, branch->to, end);
    pthread_mutex_unlock(&worker->unwinder->lock);
    return pk_table_add(&worker->traces, item);
}

static struct pk_chain_address decode_address(struct worker *worker, uint64_t address)
{
    uint32_t id = pk_table_find(&worker->addresses, &address);
    if (PK_UNLIKELY(id == PK_NONE)) {
        pthread_mutex_lock(&worker->unwinder->lock);
        struct decoded_address item = {address,
                                       pk_chain_address_decode(worker->unwinder->program, address)};
        pthread_mutex_unlock(&worker->unwinder->lock);
        id = pk_table_add(&worker->addresses, item);
    }
    return worker->addresses.items[id].decoded;
}

static bool has_on_top(const struct worker *worker, pk_stack stack, pk_insn call)
{
    return stack != PK_NONE && pk_stack_top(&worker->stacks, stack).call == call;
}

static pk_stack push(struct worker *worker, pk_stack stack, pk_insn call)
{
    return pk_stack_push(&worker->stacks, stack, call);
}

/* If CALL is not on top, the chain lacked that frame, and the stack is right as it is. */
static pk_stack pop(const struct worker *worker, pk_stack stack, pk_insn call)
{
    return has_on_top(worker, stack, call) ? pk_stack_top(&worker->stacks, stack).below : stack;
}

/* Consecutive frames in other binaries count as one. */
static pk_stack push_return_address(struct worker *worker, pk_stack stack, uint64_t address)
{
    struct pk_chain_address frame = decode_address(worker, address);
    if (frame.call == PK_NONE && frame.fragment != PK_NONE)
        return PK_NONE; /* no call returns there, so the outer frames are wrong */
    if (frame.call == PK_NONE && has_on_top(worker, stack, PK_NONE))
        return stack;
    return push(worker, stack, frame.call);
}

static pk_stack stack_of_chain(struct worker *worker, const struct pk_sample *sample)
{
    size_t left = sample->frame_count - 1, shared = 0;
    while (left && shared < worker->last_chain.count &&
           worker->last_chain.items[shared].address == sample->frames[left])
        shared++, left--;
    worker->last_chain.count = shared;
    pk_stack stack = shared ? pk_vector_last(&worker->last_chain)->stack : PK_NONE;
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
static pk_stack mend_stack(struct worker *worker, pk_stack stack, const struct pk_branch *branch,
                           const struct pk_branch *end)
{
    size_t depth = 0;
    for (uint64_t range_end = PK_NO_ADDRESS; branch < end; branch = next_branch(branch + 1, end)) {
        trace_id id = find_trace(worker, branch, range_end);
        const struct pk_trace *trace = &worker->traces.items[id].trace;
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

static pk_stack undo(struct worker *worker, pk_stack stack, const struct pk_trace *trace)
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

static visit_id find_visit(struct worker *worker, pk_stack stack, const struct pk_branch *branch,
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
    trace_id trace = find_trace(worker, branch, range_end);
    visit_id id = (visit_id)worker->visits.count;
    pk_index_add(&worker->visit_index, hash, id);
    *pk_vector_add(&worker->visits) =
        (struct visit){.from = branch->from,
                       .to = branch->to,
                       .range_end = range_end,
                       .earlier = {PK_NONE, PK_NONE},
                       .trace = trace,
                       .before = undo(worker, stack, &worker->traces.items[trace].trace),
                       .after = stack};
    return id;
}

static void unwind(struct worker *worker, pk_stack stack, const struct pk_branch *branch,
                   const struct pk_branch *end, uint64_t count)
{
    for (visit_id id = find_visit(worker, stack, branch, PK_NO_ADDRESS);;) {
        struct visit *visits = worker->visits.items;
        pk_add_to(&visits[id].count, count);
        branch = next_branch(branch + 1, end);
        if (branch == end)
            return;
        visit_id earlier = visits[id].earlier[0];
        if (earlier == PK_NONE || !is_of_branch(&visits[earlier], branch)) {
            visit_id other = visits[id].earlier[1];
            visits[id].earlier[1] = earlier;
            earlier = other != PK_NONE && is_of_branch(&visits[other], branch)
                          ? other
                          : find_visit(worker, visits[id].before, branch, visits[id].from);
            worker->visits.items[id].earlier[0] = earlier;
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
    struct pk_chain_address leaf = decode_address(worker, sample->frames[0]);
    if (leaf.may_lack_caller && !unwinder->keep_prologues)
        return PK_IN_PROLOGUE;
    pk_fragment_id fragment = decode_address(worker, newest->to).fragment;
    if (fragment != leaf.fragment && fragment != PK_NONE && leaf.fragment != PK_NONE)
        return PK_BAD_CALL_CHAIN;
    pk_stack stack = stack_of_chain(worker, sample);
    if (leaf.fragment == PK_NONE)
        stack = pop(worker, stack, PK_NONE);
    else if (leaf.may_lack_caller)
        stack = mend_stack(worker, stack, newest, end);
    unwind(worker, stack, newest, end, sample->count);
    return PK_USED;
}

static pk_stack translate(const pk_stack *stacks, pk_stack stack)
{
    return stack == PK_NONE ? PK_NONE : stacks[stack];
}

static void collect(struct pk_stack_counts *stack_counts, const struct worker *worker)
{
    pk_stack *stacks = pk_alloc(worker->stacks.count, sizeof *stacks);
    for (pk_stack i = 0; i < worker->stacks.count; i++) {
        struct pk_stack_top top = pk_stack_top(&worker->stacks, i);
        stacks[i] = pk_stack_push(&stack_counts->stacks, translate(stacks, top.below), top.call);
    }
    for (size_t i = 0; i < worker->visits.count; i++) {
        const struct visit *visit = &worker->visits.items[i];
        pk_stack_counts_add(stack_counts, &worker->traces.items[visit->trace].trace,
                            translate(stacks, visit->before), translate(stacks, visit->after),
                            visit->count);
    }
    free(stacks);
}

void pk_unwinder_finish(struct pk_unwinder *unwinder, struct pk_stack_counts *stack_counts)
{
    for (unsigned i = 0; i < unwinder->threads; i++) {
        struct worker *worker = &unwinder->workers[i];
        pk_index_fini(&worker->visit_index);
        collect(stack_counts, worker);
        pk_table_fini(&worker->stacks);
        pk_table_fini(&worker->traces);
        pk_table_fini(&worker->addresses);
        pk_vector_fini(&worker->visits);
        pk_vector_fini(&worker->last_chain);
    }
    pthread_mutex_destroy(&unwinder->lock);
    free(unwinder->workers);
    free(unwinder);
}
