#include "instrprof/order/order.h"

#include <math.h>

#include "base/parallel.h"
#include "base/sort.h"

enum { PAGE_FUNCTIONS = 32, MAX_ROUNDS = 40, ATTEMPTS = 8 };

struct function {
    uint64_t key;      /* the hash of its name */
    uint64_t earliest; /* its least position in any trace */
    uint64_t urgency;  /* the steps that follow its first call, summed over the traces */
    size_t last_trace; /* that it was seen in, plus one */
    PK_VECTOR(uint32_t) groups;
};

struct problem {
    const struct pk_temporal_trace *traces;
    size_t trace_count;
    PK_TABLE(struct function) functions;
    size_t group_count;
    double *n_log_n; /* n log(n + 1), up to one more than the number of functions */
    pk_name_hashes orders[ATTEMPTS];
    uint64_t areas[ATTEMPTS];
};

/* A function within one attempt. */
struct item {
    uint32_t function;
    float gain; /* of moving to the other half */
};

struct group {
    uint32_t members[2]; /* in each half of the current split */
};

struct attempt {
    const struct problem *problem;
    struct group *groups;
    float
        *starts; /* by function: the higher, the earlier in the order that each split starts from */
};

static void add_trace(struct problem *problem, size_t index)
{
    const struct pk_temporal_trace *trace = &problem->traces[index];
    size_t length = trace->functions.count, group = problem->group_count, cut = 1;
    for (size_t size = 1; size / 2 < length; size *= 2)
        problem->group_count++;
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
        for (size_t later = group; later < problem->group_count; later++)
            *pk_vector_add(&function->groups) = (uint32_t)later;
    }
}

static const struct function *function_of(const struct attempt *attempt, struct item item)
{
    return &attempt->problem->functions.items[item.function];
}

/* The more unevenly a group is spread over the halves, the higher this is. */
static double cohesion(const struct problem *problem, size_t here, size_t there)
{
    return problem->n_log_n[here] + problem->n_log_n[there];
}

static float gain_of(const struct attempt *attempt, struct item item, int half)
{
    const struct problem *problem = attempt->problem;
    const struct function *function = function_of(attempt, item);
    double gain = 0;
    for (size_t i = 0; i < function->groups.count; i++) {
        const uint32_t *members = attempt->groups[function->groups.items[i]].members;
        size_t here = members[half], there = members[!half];
        gain += cohesion(problem, here - 1, there + 1) - cohesion(problem, here, there);
    }
    return (float)gain;
}

/* CHANGE is 1 for joining the half, and -1 for leaving it. */
static void count_member(const struct attempt *attempt, struct item item, int half, int change)
{
    const struct function *function = function_of(attempt, item);
    for (size_t i = 0; i < function->groups.count; i++)
        attempt->groups[function->groups.items[i]].members[half] += (uint32_t)change;
}

static void move(const struct attempt *attempt, struct item item, int from)
{
    count_member(attempt, item, from, -1);
    count_member(attempt, item, !from, 1);
}

PK_ORDER(larger_gain_first, struct item, PK_FALLING(gain));

/* Each swap makes the gains stale, so each pair is rechecked. Returns whether any was swapped. */
static bool swap_pairs(const struct attempt *attempt, struct item *halves[2], const size_t sizes[2])
{
    for (int half = 0; half < 2; half++) {
        for (size_t i = 0; i < sizes[half]; i++)
            halves[half][i].gain = gain_of(attempt, halves[half][i], half);
        pk_sort(halves[half], sizes[half], sizeof(struct item), larger_gain_first);
    }
    bool swapped = false;
    for (size_t i = 0; i < PK_MIN(sizes[0], sizes[1]) && halves[0][i].gain + halves[1][i].gain > 0;
         i++) {
        struct item left = halves[0][i], right = halves[1][i];
        float gain = gain_of(attempt, left, 0);
        move(attempt, left, 0);
        if (gain + gain_of(attempt, right, 1) <= 0) {
            move(attempt, left, 1);
            continue;
        }
        move(attempt, right, 1);
        halves[0][i] = right;
        halves[1][i] = left;
        swapped = true;
    }
    return swapped;
}

static void sort_by_start(const struct attempt *attempt, struct item *items, size_t count)
{
    for (size_t i = 0; i < count; i++)
        items[i].gain = attempt->starts[items[i].function];
    pk_sort(items, count, sizeof *items, larger_gain_first);
}

static void partition(const struct attempt *attempt, struct item *items, size_t count)
{
    sort_by_start(attempt, items, count);
    if (count <= PAGE_FUNCTIONS)
        return;
    size_t pages = (count + PAGE_FUNCTIONS - 1) / PAGE_FUNCTIONS,
           middle = (pages + 1) / 2 * PAGE_FUNCTIONS;
    struct item *halves[] = {items, items + middle};
    size_t sizes[] = {middle, count - middle};
    for (size_t i = 0; i < count; i++)
        count_member(attempt, items[i], i >= middle, 1);
    for (int round = 0; round < MAX_ROUNDS && swap_pairs(attempt, halves, sizes);)
        round++;
    for (size_t i = 0; i < count; i++)
        count_member(attempt, items[i], i >= middle, -1);
    partition(attempt, halves[0], sizes[0]);
    partition(attempt, halves[1], sizes[1]);
}

/* Attempts start from different orders: by earliest call or by urgency, with varying noise. */
static void run_attempt(void *context, size_t number, unsigned worker PK_UNUSED)
{
    struct problem *problem = context;
    size_t count = problem->functions.count;
    struct attempt attempt = {problem,
                              pk_alloc_zeroed(problem->group_count, sizeof *attempt.groups),
                              pk_alloc(count, sizeof *attempt.starts)};
    struct item *items = pk_alloc(count, sizeof *items);
    size_t loudness = number / 2;
    for (size_t i = 0; i < count; i++) {
        const struct function *function = &problem->functions.items[i];
        float noise = 1 + (float)(pk_hash_pair(function->key, number) % 1024 * loudness) / 8192;
        attempt.starts[i] =
            noise * (number % 2 ? (float)function->urgency : -(float)function->earliest);
        items[i].function = (uint32_t)i;
    }
    partition(&attempt, items, count);
    for (size_t i = 0; i < count; i++)
        *pk_vector_add(&problem->orders[number]) = function_of(&attempt, items[i])->key;
    problem->areas[number] =
        pk_page_fault_area(&problem->orders[number], problem->traces, problem->trace_count);
    free(items);
    free(attempt.starts);
    free(attempt.groups);
}

pk_name_hashes pk_order_functions(const struct pk_temporal_trace *traces, size_t count,
                                  unsigned threads)
{
    struct problem problem = {.traces = traces, .trace_count = count};
    for (size_t i = 0; i < count; i++)
        add_trace(&problem, i);
    problem.n_log_n = pk_alloc(problem.functions.count + 2, sizeof *problem.n_log_n);
    for (size_t n = 0; n < problem.functions.count + 2; n++)
        problem.n_log_n[n] = (double)n * log2((double)n + 1);
    pk_parallel_each(threads, ATTEMPTS, run_attempt, &problem);

    size_t best = 0;
    for (size_t i = 1; i < ATTEMPTS; i++)
        best = problem.areas[i] < problem.areas[best] ? i : best;
    for (size_t i = 0; i < ATTEMPTS; i++)
        if (i != best)
            pk_vector_fini(&problem.orders[i]);
    for (size_t i = 0; i < problem.functions.count; i++)
        pk_vector_fini(&problem.functions.items[i].groups);
    pk_table_fini(&problem.functions);
    free(problem.n_log_n);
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
