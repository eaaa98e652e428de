/*
 * Only writing a profile tells its size. So each function gets a weight that is close to the bytes
 * that it adds, and a few trials then find how many functions fit.
 */
#include "sampleprof/formats/size_limit.h"

#include <math.h>

#include "sampleprof/model/visit.h"

struct first_uses {
    _Atomic uint32_t *by_name; /* the index of the first function that uses it, inverted; or 0 */
    uint32_t current;          /* the same of the function being walked */
};

static void note_use(const struct first_uses *uses, pk_name name)
{
    uint32_t known = atomic_load_explicit(&uses->by_name[name], memory_order_relaxed);
    while (known < uses->current &&
           !atomic_compare_exchange_weak(&uses->by_name[name], &known, uses->current))
        continue;
}

static void note_body(void *uses, struct pk_body *body)
{
    note_use(uses, body->name);
    for (size_t i = 0; i < body->target_count; i++)
        note_use(uses, body->targets[i].name);
}

static void note_function(void *by_name, struct pk_visit *visit)
{
    pk_body_walk(pk_visited_body(visit), PK_WITH_DUPLICATES, note_body,
                 &(struct first_uses){by_name, ~(uint32_t)visit->index});
}

/* Item N of the result, which is to be freed, has the weight of the first N functions. */
static uint64_t *weigh_functions(const struct pk_profile *profile,
                                 const struct pk_write_options *options)
{
    enum { KEY_BYTES = 8, FRAME_BYTES = 4 };
    size_t count = profile->functions.count, name_count = pk_names_count(&profile->names);
    uint64_t *weights = pk_alloc_zeroed(count + 1, sizeof *weights);
    _Atomic uint32_t *first_uses = pk_alloc_zeroed(name_count, sizeof *first_uses);
    pk_profile_visit(profile, note_function, (void *)first_uses);
    for (pk_name name = 0; name < name_count; name++)
        if (first_uses[name])
            weights[~first_uses[name] + 1] +=
                options->use_md5 || pk_name_is_hash(&profile->names, name)
                    ? sizeof(uint64_t)
                    : pk_name_text(&profile->names, name).length + 1;
    free((void *)first_uses);
    for (size_t i = 0; i < count; i++) {
        const struct pk_function *function = &profile->functions.items[i];
        weights[i + 1] += weights[i] + KEY_BYTES + function->packed_size;
        for (pk_context at = function->context;
             (at = pk_context_frame(&profile->contexts, at)->parent) != PK_NONE;)
            weights[i + 1] += FRAME_BYTES;
    }
    return weights;
}

struct fitting {
    struct pk_profile *profile;
    const struct pk_write_options *options;
    pk_function_vector all; /* the profile's functions at first */
    uint64_t *weights;
};

struct trial {
    size_t count;
    uint64_t size;
};

static void keep_first(const struct fitting *fitting, size_t count)
{
    if (count != fitting->profile->functions.count)
        pk_profile_restore(fitting->profile, fitting->all.items, count);
}

static struct pk_error *measure(const struct fitting *fitting, struct trial *trial)
{
    keep_first(fitting, trial->count);
    struct pk_output nowhere;
    pk_output_to_nowhere(&nowhere);
    struct pk_error *error = pk_profile_write(fitting->profile, &nowhere, fitting->options);
    trial->size = nowhere.size + nowhere.buffer.size;
    return pk_output_close(&nowhere, error);
}

/* How many functions would fit LIMIT, if each unit of weight past FROM added SLOPE bytes. */
static size_t predict(const struct fitting *fitting, struct trial from, double slope,
                      uint64_t limit)
{
    double weight =
        (double)fitting->weights[from.count] + ((double)limit - (double)from.size) / slope;
    uint64_t most = (uint64_t)PK_MAX(0, PK_MIN(weight, 0x1p62));
    return pk_count_below(&most, fitting->weights + 1, fitting->all.count, sizeof most,
                          pk_compare_start_to_limit);
}

/* The secant method. It gives way to bisection if the weights mislead it. */
static struct pk_error *search(const struct fitting *fitting, uint64_t limit)
{
    enum { MAX_PREDICTIONS = 12, LEAST_SPAN_PERCENT = 1 };
    size_t fits = 0, fails = fitting->all.count + 1;
    struct trial last = {0};
    double slope = 1;
    /* A compressed size does not grow steadily, so the last few bytes would take many trials. */
    uint64_t slack = fitting->options->encoding.compressed ? limit / 1000 : 0;
    for (int round = 0; fits + 1 < fails; round++) {
        size_t guess = round < MAX_PREDICTIONS ? predict(fitting, last, slope, limit - slack / 2)
                                               : (fits + fails) / 2;
        struct trial trial = {.count = PK_MAX(fits + 1, PK_MIN(guess, fails - 1))};
        PK_TRY(measure(fitting, &trial));
        *(trial.size <= limit ? &fits : &fails) = trial.count;
        double dropped =
            slope * (double)(fitting->weights[fitting->all.count] - fitting->weights[trial.count]);
        if (slack && trial.size <= limit && limit - trial.size <= slack &&
            dropped > 8 * (double)slack)
            break;
        double span = (double)fitting->weights[trial.count] - (double)fitting->weights[last.count];
        double growth = (double)trial.size - (double)last.size;
        if (growth / span > 0 && 100 * fabs(growth) > LEAST_SPAN_PERCENT * (double)trial.size)
            slope = growth / span;
        last = trial;
    }
    if (!fitting->all.count)
        PK_TRY(measure(fitting, &last));
    if (fits == 0 && last.size > limit)
        return pk_fail("too much profile data: the hottest function alone takes %" PRIu64
                       " bytes, and the "
                       "size limit is %" PRIu64,
                       last.size, limit);
    keep_first(fitting, fits);
    return NULL;
}

struct pk_error *pk_profile_fit(struct pk_profile *profile, const struct pk_write_options *options,
                                uint64_t limit)
{
    struct fitting fitting = {profile, options, {0}, weigh_functions(profile, options)};
    pk_vector_append(&fitting.all, profile->functions.items, profile->functions.count);
    struct pk_error *error = search(&fitting, limit);
    pk_vector_fini(&fitting.all);
    free(fitting.weights);
    return error;
}
