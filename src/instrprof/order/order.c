#include "instrprof/order/order.h"

#include <math.h>

#include "base/parallel.h"
#include "base/sort.h"

enum { PAGE_FUNCTIONS = 32, MAX_ROUNDS = 40, MIN_SHARED_FUNCTIONS = 1024 };

/* Small problems get several attempts, since luck matters more there. */
enum { MAX_ATTEMPTS = 8, STEPS_IN_ALL_ATTEMPTS = 1 << 17 };

typedef PK_VECTOR(uint32_t) group_list;

struct function {
    uint64_t key;      /* the hash of its name */
    uint64_t earliest; /* its least position in any trace */
    uint64_t urgency;  /* the steps that follow its first call, summed over the traces */
    size_t last_trace; /* that it was seen in, plus one */
    group_list groups; /* its first in each trace; the later groups of the trace have it too */
};

struct problem {
    const struct pk_temporal_trace *traces;
    size_t trace_count;
    unsigned threads;
    PK_TABLE(struct function) functions;
    group_list last_groups; /* by group: the largest of its trace */
    /* The step from n log(n + 1) to the next. Uneven halves of a group have more of that. */
    float *rises;
    size_t attempts;
    pk_name_hashes orders[MAX_ATTEMPTS];
    uint64_t areas[MAX_ATTEMPTS];
};

/* A function within one attempt. */
struct item {
    uint32_t function;
    float gain; /* of moving to the other half */
};

struct group {
    uint32_t members[2]; /* in each half of the current split */
    float gains[2]; /* of one that leaves each half, in this and the later groups of the trace */
};

/* One thread's work on an attempt. */
struct attempt {
    const struct problem *problem;
    /* By function: the higher, the earlier in the order that each split starts from. */
    const float *starts;
    struct group *groups;
    group_list traces; /* the last group of each that has a member in the current split */
};

static void add_trace(struct problem *problem, size_t index)
{
    const struct pk_temporal_trace *trace = &problem->traces[index];
    size_t length = trace->functions.count, group = problem->last_groups.count, end = group,
           cut = 1;
    for (size_t size = 1; size / 2 < length; size *= 2)
        end++;
    while (problem->last_groups.count < end)
        *pk_vector_add(&problem->last_groups) = (uint32_t)end - 1;
    for (size_t step = 0; step < length; step++) {
        if (step == cut) {
            group++;
            cut *= 2;
        }
        uint64_t hash = trace->functions.items[step];
        uint32_t id = pk_table_find(&problem->functions, &hash);
        if (id == PK_NONE)
            id = pk_table_add(&problem->functions,
                              ((struct function){.key = hash, .earliest = step}));
        struct function *function = pk_vector_at(&problem->functions, id);
        if (function->last_trace == index + 1)
            continue;
        function->last_trace = index + 1;
        function->earliest = PK_MIN(function->earliest, step);
        function->urgency += length - step;
        *pk_vector_add(&function->groups) = (uint32_t)group;
    }
}

static const struct function *function_of(const struct attempt *attempt, struct item item)
{
    return &attempt->problem->functions.items[item.function];
}

/* What GROUP gains if a member leaves HALF. */
PK_INLINE float gain_in(const struct attempt *attempt, const struct group *group, int half)
{
    const float *rises = attempt->problem->rises;
    return rises[group->members[!half] + 1] - rises[group->members[half]];
}

/* Moves ITEM out of its HALF, and returns what that gains. */
static float move(const struct attempt *attempt, struct item item, int half)
{
    const group_list *groups = &function_of(attempt, item)->groups;
    const uint32_t *last_groups = attempt->problem->last_groups.items;
    float gain = 0;
    for (size_t i = 0; i < groups->count; i++) {
        for (uint32_t id = groups->items[i], last = last_groups[id]; id <= last; id++) {
            struct group *group = &attempt->groups[id];
            gain += gain_in(attempt, group, half);
            group->members[half]--;
            group->members[!half]++;
        }
    }
    return gain;
}

static bool has_members(const struct group *group)
{
    return group->members[0] || group->members[1];
}

/* The groups of a trace are nested, so none before an empty one has members. */
static bool has_earlier_members(const struct attempt *attempt, uint32_t group, uint32_t last)
{
    return group && attempt->problem->last_groups.items[group - 1] == last &&
           has_members(&attempt->groups[group - 1]);
}

static void sum_gains(const struct attempt *attempt)
{
    for (size_t i = 0; i < attempt->traces.count; i++) {
        float sums[2] = {0};
        for (uint32_t last = attempt->traces.items[i], id = last;; id--) {
            struct group *group = &attempt->groups[id];
            for (int half = 0; half < 2; half++)
                group->gains[half] = sums[half] += gain_in(attempt, group, half);
            if (!has_earlier_members(attempt, id, last))
                break;
        }
    }
}

/* Returns the largest. */
static float find_gains(const struct attempt *attempt, struct item *items, size_t count, int half)
{
    float largest = -INFINITY;
    for (struct item *item = items; item < items + count; item++) {
        const group_list *groups = &function_of(attempt, *item)->groups;
        float gain = 0;
        for (size_t i = 0; i < groups->count; i++)
            gain += attempt->groups[groups->items[i]].gains[half];
        item->gain = gain;
        largest = PK_MAX(largest, gain);
    }
    return largest;
}

PK_ORDER(larger_gain_first, struct item, PK_FALLING(gain));

/* Puts the items that gain more than LEAST first, in order. Returns their number. */
static size_t rank_candidates(struct item *items, size_t count, float least)
{
    size_t candidates = 0;
    for (size_t i = 0; i < count; i++) {
        struct item item = items[i];
        items[i] = items[candidates];
        items[candidates] = item;
        candidates += item.gain > least;
    }
    pk_sort(items, candidates, sizeof *items, larger_gain_first);
    return candidates;
}

/* Each swap makes the gains stale, so each pair is rechecked. Returns whether any was swapped. */
static bool swap_pairs(const struct attempt *attempt, struct item *halves[2], const size_t sizes[2])
{
    sum_gains(attempt);
    float best[] = {find_gains(attempt, halves[0], sizes[0], 0),
                    find_gains(attempt, halves[1], sizes[1], 1)};
    size_t lefts = rank_candidates(halves[0], sizes[0], -best[1]),
           rights = rank_candidates(halves[1], sizes[1], -best[0]);
    bool swapped = false;
    for (size_t i = 0; i < PK_MIN(lefts, rights) && halves[0][i].gain + halves[1][i].gain > 0;
         i++) {
        struct item left = halves[0][i], right = halves[1][i];
        float gain = move(attempt, left, 0);
        gain += move(attempt, right, 1);
        if (gain <= 0) {
            move(attempt, left, 1);
            move(attempt, right, 0);
            continue;
        }
        halves[0][i] = right;
        halves[1][i] = left;
        swapped = true;
    }
    return swapped;
}

/* Counts the members of the groups, all of which have had none. */
static void begin_split(struct attempt *attempt, const struct item *items, size_t count,
                        size_t middle)
{
    const uint32_t *last_groups = attempt->problem->last_groups.items;
    attempt->traces.count = 0;
    for (size_t i = 0; i < count; i++) {
        const group_list *groups = &function_of(attempt, items[i])->groups;
        for (size_t j = 0; j < groups->count; j++) {
            uint32_t last = last_groups[groups->items[j]];
            if (!has_members(&attempt->groups[last]))
                *pk_vector_add(&attempt->traces) = last;
            for (uint32_t id = groups->items[j]; id <= last; id++)
                attempt->groups[id].members[i >= middle]++;
        }
    }
}

static void end_split(const struct attempt *attempt)
{
    for (size_t i = 0; i < attempt->traces.count; i++) {
        for (uint32_t last = attempt->traces.items[i], id = last;; id--) {
            attempt->groups[id] = (struct group){0};
            if (!has_earlier_members(attempt, id, last))
                break;
        }
    }
}

struct split {
    const struct attempt *attempt;
    struct item *halves[2];
    size_t sizes[2];
};

static void partition_half(void *context, size_t half, unsigned worker);

static void partition(struct attempt *attempt, struct item *items, size_t count)
{
    for (size_t i = 0; i < count; i++)
        items[i].gain = attempt->starts[items[i].function];
    pk_sort(items, count, sizeof *items, larger_gain_first);
    if (count <= PAGE_FUNCTIONS)
        return;
    size_t pages = (count + PAGE_FUNCTIONS - 1) / PAGE_FUNCTIONS,
           middle = (pages + 1) / 2 * PAGE_FUNCTIONS;
    struct split split = {attempt, {items, items + middle}, {middle, count - middle}};
    begin_split(attempt, items, count, middle);
    for (int round = 0; round < MAX_ROUNDS && swap_pairs(attempt, split.halves, split.sizes);)
        round++;
    end_split(attempt);
    if (count >= MIN_SHARED_FUNCTIONS) {
        pk_parallel_each(attempt->problem->threads, 2, partition_half, &split);
    } else {
        partition(attempt, split.halves[0], split.sizes[0]);
        partition(attempt, split.halves[1], split.sizes[1]);
    }
}

static void partition_afresh(const struct problem *problem, const float *starts, struct item *items,
                             size_t count)
{
    struct attempt attempt = {
        problem, starts,
        .groups = pk_alloc_zeroed(problem->last_groups.count, sizeof *attempt.groups)};
    partition(&attempt, items, count);
    pk_vector_fini(&attempt.traces);
    free(attempt.groups);
}

static void partition_half(void *context, size_t half, unsigned worker PK_UNUSED)
{
    const struct split *split = context;
    partition_afresh(split->attempt->problem, split->attempt->starts, split->halves[half],
                     split->sizes[half]);
}

/* Attempts start from different orders: by earliest call or by urgency, with varying noise. */
static void run_attempt(void *context, size_t number, unsigned worker PK_UNUSED)
{
    struct problem *problem = context;
    size_t count = problem->functions.count, loudness = number / 2;
    float *starts = pk_alloc(count, sizeof *starts);
    struct item *items = pk_alloc(count, sizeof *items);
    for (size_t i = 0; i < count; i++) {
        const struct function *function = &problem->functions.items[i];
        float noise = 1 + (float)(pk_hash_pair(function->key, number) % 1024 * loudness) / 8192;
        starts[i] = noise * (number % 2 ? (float)function->urgency : -(float)function->earliest);
        items[i].function = (uint32_t)i;
    }
    partition_afresh(problem, starts, items, count);
    for (size_t i = 0; i < count; i++)
        *pk_vector_add(&problem->orders[number]) = problem->functions.items[items[i].function].key;
    if (problem->attempts > 1)
        problem->areas[number] =
            pk_page_fault_area(&problem->orders[number], problem->traces, problem->trace_count);
    free(items);
    free(starts);
}

pk_name_hashes pk_order_functions(const struct pk_temporal_trace *traces, size_t count,
                                  unsigned threads)
{
    struct problem problem = {.traces = traces, .trace_count = count, .threads = threads};
    size_t steps = 1;
    for (size_t i = 0; i < count; i++) {
        add_trace(&problem, i);
        steps += traces[i].functions.count;
    }
    problem.rises = pk_alloc_zeroed(problem.functions.count + 2, sizeof *problem.rises);
    for (size_t n = 1; n < problem.functions.count + 2; n++)
        problem.rises[n] =
            (float)((double)n * log2((double)n + 1) - (double)(n - 1) * log2((double)n));
    problem.attempts = PK_MAX(1, PK_MIN(STEPS_IN_ALL_ATTEMPTS / steps, (size_t)MAX_ATTEMPTS));
    pk_parallel_each(threads, problem.attempts, run_attempt, &problem);

    size_t best = 0;
    for (size_t i = 1; i < problem.attempts; i++)
        best = problem.areas[i] < problem.areas[best] ? i : best;
    for (size_t i = 0; i < problem.attempts; i++)
        if (i != best)
            pk_vector_fini(&problem.orders[i]);
    for (size_t i = 0; i < problem.functions.count; i++)
        pk_vector_fini(&problem.functions.items[i].groups);
    pk_table_fini(&problem.functions);
    pk_vector_fini(&problem.last_groups);
    free(problem.rises);
    return problem.orders[best];
}

struct placed_function {
    uint64_t key; /* the hash of its name; its id is its position */
};

uint64_t pk_page_fault_area(const pk_name_hashes *order, const struct pk_temporal_trace *traces,
                            size_t count)
{
    PK_TABLE(struct placed_function) placed = {0};
    for (size_t i = 0; i < order->count; i++)
        (void)pk_table_add(&placed, (struct placed_function){order->items[i]});
    size_t *touched_by = pk_alloc_zeroed(order->count / PAGE_FUNCTIONS + 1, sizeof *touched_by);
    uint64_t area = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t step = 0, pages = 0; step < traces[i].functions.count; step++) {
            uint32_t position = pk_table_find(&placed, &traces[i].functions.items[step]);
            if (position == PK_NONE)
                continue;
            size_t *last = &touched_by[position / PAGE_FUNCTIONS];
            pages += *last != i + 1;
            *last = i + 1;
            area += pages;
        }
    }
    free(touched_by);
    pk_table_fini(&placed);
    return area;
}
