#include "generate/unwind.h"

#include <pthread.h>

/* What a branch does to the stack. */
enum effect { NO_EFFECT, CALLS, RETURNS, UNKNOWN_EFFECT };

/* All that unwinding needs to know of a branch and the run after it. */
struct trace {
    pk_step from, to;
    pk_step last;      /* of the run; PK_NONE if there is none to count */
    pk_step call;      /* that a return comes back from */
    uint8_t effect;    /* an enum effect */
    bool breaks_stack; /* the run is impossible, so branches are missing */
    bool is_recorded;  /* among the calls */
};

/* The same for an address of a call chain. */
struct frame {
    uint32_t part;
    pk_step call; /* that returns here */
    bool may_lack_caller;
};

/* Workers remember what they ask of the program, so they seldom need the lock. */
struct worker {
    struct pk_unwound unwound;
    struct pk_counts trace_ids, frame_ids; /* the count is an index plus one */
    PK_VECTOR(struct trace) traces;
    PK_VECTOR(struct frame) frames;
    PK_VECTOR(uint64_t) trace_counts;

    PK_VECTOR(uint32_t) history; /* the traces of this sample, newest first */
    PK_VECTOR(pk_step) callers;  /* of this sample, innermost first */
    PK_CACHE_LINE_GAP;
};

struct pk_unwinder {
    struct pk_program *program;
    pthread_mutex_t lock; /* over the program */
    bool keep_prologues;
    unsigned jobs;
    struct worker *workers;
};

struct pk_unwinder *pk_unwinder_new(struct pk_program *program, unsigned jobs, bool keep_prologues)
{
    struct pk_unwinder *unwinder = pk_alloc(1, sizeof *unwinder);
    *unwinder = (struct pk_unwinder){.program = program,
                                     .keep_prologues = keep_prologues,
                                     .jobs = jobs,
                                     .workers = pk_alloc_zeroed(jobs, sizeof(struct worker))};
    pthread_mutex_init(&unwinder->lock, NULL);
    return unwinder;
}

static enum effect effect_of(const struct pk_program *program, const struct trace *trace)
{
    if (trace->from == PK_NONE && trace->to == PK_NONE)
        return NO_EFFECT;
    if (trace->from == PK_NONE)
        return trace->call == PK_NONE ? CALLS : RETURNS;
    switch (pk_step_kind(program, trace->from)) {
    case PK_INSTRUCTION_CALL:
        return CALLS;
    case PK_INSTRUCTION_RETURN:
        return trace->call != PK_NONE || trace->to == PK_NONE ? RETURNS : UNKNOWN_EFFECT;
    default:
        return NO_EFFECT;
    }
}

static struct trace study_trace(struct pk_program *program, const uint64_t key[3])
{
    struct trace trace = {.from = pk_step_at(program, key[PK_FROM]),
                          .to = pk_step_at(program, key[PK_TO]),
                          .last = PK_NONE,
                          .call = pk_call_before(program, key[PK_TO])};
    /* After a call that never returns, the next function may begin. */
    if (pk_step_is_entry(program, trace.to))
        trace.call = PK_NONE;
    trace.effect = (uint8_t)effect_of(program, &trace);
    struct pk_run run;
    if (pk_find_run(program, key[PK_TO], key[PK_END], 0, &(struct pk_run_account){0}, &run))
        trace.last = run.last;
    else if (key[PK_END] != PK_NO_ADDRESS)
        trace.breaks_stack = trace.to != PK_NONE || pk_step_at(program, key[PK_END]) != PK_NONE;
    trace.is_recorded = trace.to != PK_NONE &&
                        (pk_step_is_entry(program, trace.to) ||
                         pk_step_kind(program, trace.from) == PK_INSTRUCTION_CALL ||
                         (pk_step_kind(program, trace.from) == PK_INSTRUCTION_JUMP &&
                          pk_step_part(program, trace.from) != pk_step_part(program, trace.to)));
    return trace;
}

/* As llvm-profgen judges it: the first two instructions, and the last two up to a return. */
static bool is_in_prologue_or_epilogue(const struct pk_program *program, pk_step step)
{
    const struct pk_part *part = pk_step_part(program, step);
    return step - part->first < 2 || pk_step_kind(program, step) == PK_INSTRUCTION_RETURN ||
           (step + 1 - part->first < part->step_count &&
            pk_step_kind(program, step + 1) == PK_INSTRUCTION_RETURN);
}

static struct frame study_frame(struct pk_program *program, uint64_t address)
{
    pk_step step = pk_step_around(program, address);
    return (struct frame){pk_part_at(program, address), pk_call_before(program, address),
                          step != PK_NONE && is_in_prologue_or_epilogue(program, step)};
}

PK_INLINE uint32_t trace_id(struct pk_unwinder *unwinder, struct worker *worker, uint64_t from,
                            uint64_t to, uint64_t end)
{
    const struct pk_count *known = pk_counts_find(&worker->trace_ids, from, to, end);
    if (PK_LIKELY(known))
        return (uint32_t)known->count - 1;
    struct pk_count item = {{from, to, end}, worker->traces.count + 1};
    pthread_mutex_lock(&unwinder->lock);
    *pk_vector_add(&worker->traces) = study_trace(unwinder->program, item.key);
    pthread_mutex_unlock(&unwinder->lock);
    *pk_vector_add(&worker->trace_counts) = 0;
    pk_counts_insert(&worker->trace_ids, item);
    return (uint32_t)item.count - 1;
}

static struct frame frame_at(struct pk_unwinder *unwinder, struct worker *worker, uint64_t address)
{
    const struct pk_count *known = pk_counts_find(&worker->frame_ids, address, 0, 0);
    if (PK_LIKELY(known))
        return worker->frames.items[known->count - 1];
    pthread_mutex_lock(&unwinder->lock);
    *pk_vector_add(&worker->frames) = study_frame(unwinder->program, address);
    pthread_mutex_unlock(&unwinder->lock);
    pk_counts_insert(&worker->frame_ids, (struct pk_count){{address}, worker->frames.count});
    return *pk_vector_last(&worker->frames);
}

/* Returns where the newest of the branches that touch a function led. */
static uint64_t read_history(struct pk_unwinder *unwinder, struct worker *worker,
                             const struct pk_sample *sample)
{
    uint64_t end = PK_NO_ADDRESS, newest = PK_EXTERNAL;
    worker->history.count = 0;
    pk_vector_reserve(&worker->history, sample->branch_count);
    for (size_t i = 0; i < sample->branch_count; i++) {
        const struct pk_branch *branch = &sample->branches[i];
        if (!pk_is_internal(branch->from) && !pk_is_internal(branch->to))
            continue;
        if (!worker->history.count)
            newest = branch->to;
        worker->history.items[worker->history.count++] =
            trace_id(unwinder, worker, branch->from, branch->to, end);
        end = branch->from;
    }
    return newest;
}

/* Lists the calls of the chain, with one PK_NONE for each stretch of other code. */
static void read_callers(struct pk_unwinder *unwinder, struct worker *worker,
                         const struct pk_sample *sample, bool is_outside)
{
    worker->callers.count = 0;
    for (size_t i = 1; i < sample->frame_count; i++) {
        struct frame frame = frame_at(unwinder, worker, sample->frames[i]);
        if (frame.call == PK_NONE && frame.part != PK_NONE)
            break; /* no call returns there, so the walk went astray */
        if (frame.call != PK_NONE || !is_outside)
            *pk_vector_add(&worker->callers) = frame.call;
        is_outside = frame.call == PK_NONE;
    }
}

/* The call that entered the sampled function, if the branch stack reaches back to it. */
static pk_step entering_call(const struct worker *worker)
{
    size_t depth = 0;
    for (size_t i = 0; i < worker->history.count; i++) {
        const struct trace *trace = &worker->traces.items[worker->history.items[i]];
        if (trace->breaks_stack || trace->effect == UNKNOWN_EFFECT)
            break;
        if (trace->effect == RETURNS)
            depth++;
        else if (trace->effect == CALLS && depth-- == 0)
            return trace->from;
    }
    return PK_NONE;
}

static pk_ctx push(struct worker *worker, pk_ctx stack, pk_step call)
{
    return pk_contexts_intern(&worker->unwound.stacks, stack, 0, call);
}

/* If CALL is not on top, the chain lacked that frame, and the stack is right as it is. */
static pk_ctx pop(const struct worker *worker, pk_ctx stack, pk_step call)
{
    if (stack == PK_NONE)
        return stack;
    const struct pk_frame *top = pk_context_frame(&worker->unwound.stacks, stack);
    return top->name == call ? top->parent : stack;
}

static pk_ctx initial_stack(struct worker *worker, bool may_lack_caller)
{
    pk_ctx stack = PK_NONE;
    for (size_t i = worker->callers.count; i--;)
        stack = push(worker, stack, worker->callers.items[i]);
    pk_step call = may_lack_caller ? entering_call(worker) : PK_NONE;
    if (call != PK_NONE && (!worker->callers.count || worker->callers.items[0] != call))
        stack = push(worker, stack, call);
    return stack;
}

static void record_call(struct pk_unwound *unwound, pk_ctx stack, const struct trace *trace,
                        uint64_t count)
{
    if (trace->is_recorded)
        pk_counts_add(&unwound->calls, trace->from == PK_NONE ? PK_NONE : stack, trace->from,
                      trace->to, count);
}

static void unwind(struct worker *worker, pk_ctx stack, uint64_t count)
{
    for (size_t i = 0; i < worker->history.count; i++) {
        uint32_t id = worker->history.items[i];
        const struct trace *trace = &worker->traces.items[id];
        worker->trace_counts.items[id] = pk_add_samples(worker->trace_counts.items[id], count);
        if (trace->last != PK_NONE)
            pk_counts_add(&worker->unwound.runs, stack, trace->to, trace->last, count);
        if (trace->breaks_stack || trace->effect == UNKNOWN_EFFECT)
            stack = PK_NONE;
        else if (trace->effect == CALLS)
            stack = pop(worker, stack, trace->from);
        else if (trace->effect == RETURNS)
            stack = push(worker, stack, trace->call);
        record_call(&worker->unwound, stack, trace, count);
    }
}

enum pk_fate pk_unwinder_add(struct pk_unwinder *unwinder, const struct pk_sample *sample,
                             unsigned worker_number)
{
    struct worker *worker = &unwinder->workers[worker_number];
    struct frame leaf = frame_at(unwinder, worker, sample->frames[0]);
    if (leaf.may_lack_caller && !unwinder->keep_prologues)
        return PK_BAD_CALL_CHAIN;
    uint64_t newest = read_history(unwinder, worker, sample);
    if (!worker->history.count)
        return PK_OTHER_CODE;
    uint32_t part = frame_at(unwinder, worker, newest).part;
    if (part != leaf.part && part != PK_NONE && leaf.part != PK_NONE)
        return PK_BAD_CALL_CHAIN;
    read_callers(unwinder, worker, sample, leaf.part == PK_NONE);
    unwind(worker, initial_stack(worker, leaf.may_lack_caller), sample->count);
    return PK_USED;
}

static void account_for_runs(struct pk_program *program, struct worker *worker,
                             struct pk_run_account *account)
{
    pk_counts_sort(&worker->trace_ids);
    for (size_t i = 0; i < worker->trace_ids.count; i++) {
        const struct pk_count *item = &worker->trace_ids.items[i];
        pk_find_run(program, item->key[PK_TO], item->key[PK_END],
                    worker->trace_counts.items[item->count - 1], account, &(struct pk_run){0});
    }
}

static void import_counts(struct pk_counts *into, struct pk_counts *from, const pk_ctx *stacks)
{
    for (size_t i = 0; from->items && i <= from->mask; i++) {
        const struct pk_count *item = &from->items[i];
        uint64_t stack = item->key[PK_STACK];
        if (item->count)
            pk_counts_add(into, stack == PK_NONE ? stack : stacks[stack], item->key[PK_FIRST],
                          item->key[PK_SECOND], item->count);
    }
}

static void import(struct pk_unwound *into, struct pk_unwound *from)
{
    pk_ctx *stacks = pk_alloc(from->stacks.frames.count, sizeof *stacks);
    for (pk_ctx i = 0; i < from->stacks.frames.count; i++) {
        const struct pk_frame *frame = pk_context_frame(&from->stacks, i);
        stacks[i] = pk_contexts_intern(&into->stacks,
                                       frame->parent == PK_NONE ? PK_NONE : stacks[frame->parent],
                                       0, frame->name);
    }
    import_counts(&into->runs, &from->runs, stacks);
    import_counts(&into->calls, &from->calls, stacks);
    free(stacks);
    pk_unwound_fini(from);
}

void pk_unwinder_finish(struct pk_unwinder *unwinder, struct pk_unwound *unwound)
{
    *unwound = unwinder->workers[0].unwound;
    for (unsigned i = 0; i < unwinder->jobs; i++) {
        struct worker *worker = &unwinder->workers[i];
        if (i)
            import(unwound, &worker->unwound);
        account_for_runs(unwinder->program, worker, &unwound->account);
        pk_counts_fini(&worker->trace_ids);
        pk_counts_fini(&worker->frame_ids);
        pk_vector_fini(&worker->traces);
        pk_vector_fini(&worker->frames);
        pk_vector_fini(&worker->trace_counts);
        pk_vector_fini(&worker->history);
        pk_vector_fini(&worker->callers);
    }
    pthread_mutex_destroy(&unwinder->lock);
    free(unwinder->workers);
    free(unwinder);
}

void pk_unwound_add_traces(struct pk_unwound *unwound, struct pk_program *program,
                           const struct pk_counts *traces)
{
    for (size_t i = 0; i < traces->count; i++) {
        const struct pk_count *item = &traces->items[i];
        struct pk_run run;
        if (pk_find_run(program, item->key[PK_TO], item->key[PK_END], item->count,
                        &unwound->account, &run))
            pk_counts_add(&unwound->runs, PK_NONE, run.first, run.last, item->count);
        struct trace trace = study_trace(program, item->key);
        record_call(unwound, PK_NONE, &trace, item->count);
    }
}

void pk_unwound_fini(struct pk_unwound *unwound)
{
    pk_contexts_fini(&unwound->stacks);
    pk_counts_fini(&unwound->runs);
    pk_counts_fini(&unwound->calls);
}
