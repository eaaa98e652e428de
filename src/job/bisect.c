#include "job/bisect.h"

#include "bisect/command.h"
#include "bisect/mixtures.h"
#include "bisect/verdicts.h"
#include "job/pair.h"

typedef PK_VECTOR(pk_difference_id) difference_ids;

struct bisection {
    const struct pk_job *job;
    struct pk_loaded_pair samples; /* one of these two is loaded */
    struct pk_instr_pair counters;
    struct pk_mixtures *mixtures;
    size_t function_count; /* of the differences, those that are whole functions */
    struct pk_verdicts verdicts;
    difference_ids suspects; /* of the current search */
    size_t steps;
};

/* One profile to judge: the good one as it is, or else the current mixture. */
struct trial {
    bool is_good_profile;
    const char *description;
    uint64_t hash;
    enum pk_verdict verdict;
};

/* Sets the hash and the verdict of TRIAL. Runs the command only for a profile that is new. */
static struct pk_error *judge(struct bisection *bisection, struct trial *trial)
{
    struct pk_log *log = bisection->job->options.log;
    struct pk_output memory;
    pk_output_to_memory(&memory);
    struct pk_error *error =
        bisection->mixtures->write(bisection->mixtures, trial->is_good_profile, &memory);
    struct pk_text bytes = pk_buffer_text(&memory.buffer);
    trial->hash = pk_hash_bytes(bytes.start, bytes.length);
    if (!error && !pk_verdicts_find(&bisection->verdicts, trial->hash, &trial->verdict)) {
        error = pk_run_test_command(&bisection->job->command, bytes, bisection->mixtures->suffix,
                                    &trial->verdict);
        if (!error)
            (log->progress.is_terminal ? pk_log_info : pk_log_verbose)(
                log, "step %zu: %s: %s", ++bisection->steps, trial->description,
                pk_verdict_names[trial->verdict]);
    }
    return pk_output_close(&memory, error);
}

static void choose_all(struct bisection *bisection, enum pk_side side)
{
    for (pk_difference_id id = 0; id < bisection->function_count; id++)
        bisection->mixtures->choose(bisection->mixtures, id, side);
}

/* A wrong answer here is the fault of the command, which the user will mend; so it is not kept. */
static struct pk_error *check_end(struct bisection *bisection, struct trial *trial,
                                  enum pk_verdict expected)
{
    PK_TRY(judge(bisection, trial));
    if (trial->verdict != expected)
        return NULL;
    return pk_verdicts_add(&bisection->verdicts, trial->hash, trial->verdict);
}

static struct pk_error *check_ends(struct bisection *bisection)
{
    const char *const *paths = bisection->mixtures->paths;
    struct trial trial = {.is_good_profile = true, .description = "the good profile"};
    PK_TRY(check_end(bisection, &trial, PK_GOOD));
    if (trial.verdict != PK_GOOD)
        return pk_fail("%s should be good, but the command finds it %s", paths[PK_GOOD_SIDE],
                       pk_verdict_names[trial.verdict]);

    choose_all(bisection, PK_BAD_SIDE);
    trial = (struct trial){.description = "the bad profile"};
    PK_TRY(check_end(bisection, &trial, PK_BAD));
    if (trial.verdict != PK_BAD)
        return pk_fail("%s should be bad, but the command finds it %s; does the command use {}?",
                       paths[PK_BAD_SIDE], pk_verdict_names[trial.verdict]);

    choose_all(bisection, PK_GOOD_SIDE);
    trial = (struct trial){.description = "the good profile with the bad one's summary"};
    PK_TRY(check_end(bisection, &trial, PK_GOOD));
    if (trial.verdict == PK_GOOD)
        return NULL;
    return pk_fail(
        "no function is at fault: the summary of %s alone, with its flags and symbol list, "
        "makes %s %s; the summary moves the hot threshold from %s to %s",
        paths[PK_BAD_SIDE], paths[PK_GOOD_SIDE], pk_verdict_names[trial.verdict],
        pk_grouped(bisection->mixtures->hot_counts[PK_GOOD_SIDE]).text,
        pk_grouped(bisection->mixtures->hot_counts[PK_BAD_SIDE]).text);
}

static void choose_suspect(struct bisection *bisection, size_t index, bool is_bad)
{
    bisection->mixtures->choose(bisection->mixtures, bisection->suspects.items[index],
                                is_bad ? PK_BAD_SIDE : PK_GOOD_SIDE);
}

static struct pk_error *test_suspects(void *context, const bool *chosen, enum pk_verdict *verdict)
{
    struct bisection *bisection = context;
    size_t count = 0;
    for (size_t i = 0; i < bisection->suspects.count; i++) {
        choose_suspect(bisection, i, chosen[i]);
        count += chosen[i];
    }
    char description[96];
    snprintf(description, sizeof description, "%s of %s %s from the bad profile",
             pk_grouped(count).text, pk_grouped(bisection->suspects.count).text,
             bisection->suspects.items[0] < bisection->function_count ? "functions" : "parts");
    struct trial trial = {.description = description};
    PK_TRY(judge(bisection, &trial));
    *verdict = trial.verdict;
    return pk_verdicts_add(&bisection->verdicts, trial.hash, trial.verdict);
}

/* Narrows the suspects to the culprits, and puts the innocent back on the good side. */
static struct pk_error *keep_culprits(struct bisection *bisection)
{
    enum pk_guilt *guilt = pk_alloc(bisection->suspects.count, sizeof *guilt);
    struct pk_error *error =
        pk_find_culprits(guilt, bisection->suspects.count, test_suspects, bisection);
    size_t kept = 0, uncertain = 0;
    for (size_t i = 0; i < bisection->suspects.count && !error; i++) {
        choose_suspect(bisection, i, guilt[i] != PK_INNOCENT);
        uncertain += guilt[i] == PK_MAYBE_GUILTY;
        if (guilt[i] != PK_INNOCENT)
            bisection->suspects.items[kept++] = bisection->suspects.items[i];
    }
    bisection->suspects.count = kept;
    if (uncertain)
        pk_log_warning(
            bisection->job->options.log,
            "%zu of %zu culprits may be innocent: the mixtures without them are untestable",
            uncertain, kept);
    free(guilt);
    return error;
}

/* Makes the differences from FIRST on the suspects. */
static void suspect_from(struct bisection *bisection, size_t first)
{
    bisection->suspects.count = 0;
    for (size_t id = first; id < bisection->mixtures->count(bisection->mixtures); id++)
        *pk_vector_add(&bisection->suspects) = (pk_difference_id)id;
}

/* Each round searches the parts of the last round's culprits. */
static struct pk_error *search(struct bisection *bisection, bool inlinees)
{
    for (suspect_from(bisection, 0); bisection->suspects.count;) {
        PK_TRY(keep_culprits(bisection));
        size_t first_part = bisection->mixtures->count(bisection->mixtures);
        for (size_t i = 0; inlinees && i < bisection->suspects.count; i++)
            bisection->mixtures->split(bisection->mixtures, bisection->suspects.items[i]);
        suspect_from(bisection, first_part);
    }
    return NULL;
}

static struct pk_error *load_samples(struct bisection *bisection, struct pk_job *job,
                                     const struct pk_identity *identity)
{
    struct pk_loaded_pair *samples = &bisection->samples;
    PK_TRY(pk_pair_load_inputs(samples, job, identity, PK_CONTEXTS | PK_PROBES));
    PK_TRY(pk_pair_check_options(samples, PK_TO_NAME_LIST | PK_TO(PK_EXTBINARY), &job->options));
    bisection->mixtures = pk_sample_mixtures_new(&samples->pair, samples->infos);
    return NULL;
}

static struct pk_error *load_counters(struct bisection *bisection, struct pk_job *job,
                                      const struct pk_identity *identity)
{
    struct pk_instr_pair *counters = &bisection->counters;
    PK_TRY(pk_instr_pair_load_both(counters, job, identity, UINT32_MAX));
    PK_TRY(
        pk_job_check_options(counters->sides, PK_TO_NAME_LIST | PK_TO(PK_INDEXED), &job->options));
    struct pk_instr_mixture_side sides[PK_SIDES];
    for (int side = 0; side < PK_SIDES; side++) {
        struct pk_instrprof *loaded = pk_instr_side(counters, side);
        pk_instr_sort(&loaded->profile);
        sides[side] = (struct pk_instr_mixture_side){counters->paths[side], &loaded->profile,
                                                     &loaded->info, loaded->need.likely};
    }
    bisection->mixtures = pk_instr_mixtures_new(sides);
    return NULL;
}

static struct pk_error *bisect(struct bisection *bisection, struct pk_job *job,
                               const struct pk_bisect_options *own)
{
    struct pk_identity identity;
    PK_TRY(pk_pair_identify(&identity, job, PK_SAMPLEPROF | PK_INSTRPROF));
    PK_TRY((identity.kind->id == PK_INSTRPROF ? load_counters : load_samples)(bisection, job,
                                                                              &identity));
    bisection->function_count = bisection->mixtures->count(bisection->mixtures);
    PK_TRY(pk_verdicts_open(&bisection->verdicts, own->state, &job->command, job->options.log));

    /* The output is opened first, so that a wrong path does not cost the hours of a search. */
    struct pk_output output;
    PK_TRY(pk_open_report(&output, job->output));
    struct pk_error *error = check_ends(bisection);
    if (!error)
        error = search(bisection, own->inlinees);
    if (!error)
        bisection->mixtures->put_culprits(bisection->mixtures, &output.buffer,
                                          job->report.demangle);
    return pk_output_close(&output, error);
}

struct pk_error *pk_job_bisect(struct pk_job *job, const struct pk_bisect_options *own)
{
    if (!job->command.count)
        return pk_usage_error(
            "name the command that tests a profile after --, as in: profkit bisect "
            "good.afdo bad.afdo -- ./test.sh {}");
    if (pk_is_same_destination(own->state, job->output))
        return pk_usage_error("%s: --state and -o name the same file", own->state);
    struct bisection bisection = {.job = job};
    pk_loaded_pair_init(&bisection.samples, job->options.threads);
    struct pk_error *error = bisect(&bisection, job, own);
    pk_vector_fini(&bisection.suspects);
    pk_verdicts_fini(&bisection.verdicts);
    if (bisection.mixtures)
        bisection.mixtures->destroy(bisection.mixtures);
    pk_instr_pair_fini(&bisection.counters);
    pk_loaded_pair_fini(&bisection.samples);
    return error;
}
