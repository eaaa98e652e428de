#include "job/bisect.h"

#include "bisect/command.h"
#include "bisect/mixture.h"
#include "bisect/verdicts.h"
#include "job/pair.h"

typedef PK_VECTOR(pk_difference_id) difference_ids;

struct bisection {
    const struct pk_job *job;
    struct pk_loaded_pair loaded;
    struct pk_summary summaries[PK_SIDES];
    struct pk_encoding encoding;
    struct pk_mixer mixer;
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

static struct pk_error *encode(struct bisection *bisection, bool is_good_profile,
                               struct pk_output *memory)
{
    struct pk_write_options options = {
        .encoding = bisection->encoding,
        .summary = &bisection->summaries[is_good_profile ? PK_GOOD_SIDE : PK_BAD_SIDE]};
    if (is_good_profile)
        return pk_profile_write(&bisection->loaded.pair.sides[PK_GOOD_SIDE], memory, &options);
    return pk_write_mixture(&bisection->mixer, memory, &options);
}

/* Sets the hash and the verdict of TRIAL. Runs the command only for a profile that is new. */
static struct pk_error *judge(struct bisection *bisection, struct trial *trial)
{
    struct pk_log *log = bisection->job->options.log;
    struct pk_output memory;
    pk_output_to_memory(&memory);
    struct pk_error *error = encode(bisection, trial->is_good_profile, &memory);
    struct pk_text bytes = pk_buffer_text(&memory.buffer);
    trial->hash = pk_hash_bytes(bytes.start, bytes.length);
    if (!error && !pk_verdicts_find(&bisection->verdicts, trial->hash, &trial->verdict)) {
        error = pk_run_test_command(&bisection->job->command, bytes,
                                    bisection->encoding.format == PK_GCOV ? ".gcov" : ".afdo",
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
    for (size_t i = 0; i < bisection->mixer.differences.count; i++)
        bisection->mixer.differences.items[i].side = side;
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
    const char *const *paths = bisection->loaded.pair.paths;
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
        pk_grouped(pk_summary_threshold(&bisection->summaries[PK_GOOD_SIDE], PK_HOT_CUTOFF)).text,
        pk_grouped(pk_summary_threshold(&bisection->summaries[PK_BAD_SIDE], PK_HOT_CUTOFF)).text);
}

static struct pk_difference *suspect_at(struct bisection *bisection, size_t index)
{
    return pk_vector_at(&bisection->mixer.differences, bisection->suspects.items[index]);
}

static struct pk_error *test_suspects(void *context, const bool *chosen, enum pk_verdict *verdict)
{
    struct bisection *bisection = context;
    size_t count = 0;
    for (size_t i = 0; i < bisection->suspects.count; i++) {
        suspect_at(bisection, i)->side = chosen[i] ? PK_BAD_SIDE : PK_GOOD_SIDE;
        count += chosen[i];
    }
    char description[96];
    snprintf(description, sizeof description, "%s of %s %s from the bad profile",
             pk_grouped(count).text, pk_grouped(bisection->suspects.count).text,
             suspect_at(bisection, 0)->parent == PK_NONE ? "functions" : "parts");
    struct trial trial = {.description = description};
    PK_TRY(judge(bisection, &trial));
    *verdict = trial.verdict;
    return pk_verdicts_add(&bisection->verdicts, trial.hash, trial.verdict);
}

/* Leaves only the culprits among the suspects, and only those on the bad side. */
static struct pk_error *keep_culprits(struct bisection *bisection)
{
    enum pk_guilt *guilt = pk_alloc(bisection->suspects.count, sizeof *guilt);
    struct pk_error *error =
        pk_find_culprits(guilt, bisection->suspects.count, test_suspects, bisection);
    size_t kept = 0, uncertain = 0;
    for (size_t i = 0; i < bisection->suspects.count && !error; i++) {
        suspect_at(bisection, i)->side = guilt[i] == PK_INNOCENT ? PK_GOOD_SIDE : PK_BAD_SIDE;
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
    for (size_t id = first; id < bisection->mixer.differences.count; id++)
        *pk_vector_add(&bisection->suspects) = (pk_difference_id)id;
}

/* Each round searches the parts of the last round's culprits. */
static struct pk_error *search(struct bisection *bisection, bool inlinees)
{
    for (suspect_from(bisection, 0); bisection->suspects.count;) {
        PK_TRY(keep_culprits(bisection));
        size_t first_part = bisection->mixer.differences.count;
        for (size_t i = 0; inlinees && i < bisection->suspects.count; i++)
            pk_split_difference(&bisection->mixer, bisection->suspects.items[i]);
        suspect_from(bisection, first_part);
    }
    return NULL;
}

static void put_culprits_in(struct pk_buffer *out, const struct pk_mixer *mixer,
                            const struct pk_speller *speller, pk_difference_id id)
{
    const struct pk_difference *difference = pk_vector_at(&mixer->differences, id);
    if (pk_own_side(mixer, difference) == PK_BAD_SIDE) {
        pk_spell_difference(out, mixer, speller, id);
        pk_put_char(out, '\n');
    }
    for (uint32_t i = 0; i < difference->part_count; i++)
        if (!mixer->differences.items[difference->first_part + i].is_own_counts)
            put_culprits_in(out, mixer, speller, difference->first_part + i);
}

static void put_culprits(struct pk_buffer *out, const struct bisection *bisection)
{
    const struct pk_mixer *mixer = &bisection->mixer;
    struct pk_speller speller =
        pk_printable_speller(&pk_pair_keys(mixer->pair)->names, bisection->job->report.demangle);
    for (pk_difference_id id = 0; id < mixer->differences.count; id++)
        if (mixer->differences.items[id].parent == PK_NONE)
            put_culprits_in(out, mixer, &speller, id);
    pk_speller_fini(&speller);
}

/* A compiler uses the summary that a file stores. Text has none, so mixtures are extbinary. */
static void prepare_mixtures(struct bisection *bisection)
{
    struct pk_loaded_pair *loaded = &bisection->loaded;
    for (int side = 0; side < PK_SIDES; side++)
        bisection->summaries[side] = loaded->infos[side].has_summary
                                         ? loaded->infos[side].summary
                                         : pk_summary_of(&loaded->pair.sides[side]);
    struct pk_encoding bad = loaded->infos[PK_BAD_SIDE].encoding;
    bisection->encoding =
        bad.format == PK_GCOV ? bad : (struct pk_encoding){.format = PK_EXTBINARY};
    bisection->mixer = pk_mixer_of(&loaded->pair);
}

static struct pk_error *bisect(struct bisection *bisection, struct pk_job *job,
                               const struct pk_bisect_options *own)
{
    PK_TRY(pk_pair_load_inputs(&bisection->loaded, job, PK_CONTEXTS | PK_PROBES));
    pk_pair_check_options(&bisection->loaded, PK_TO_NAME_LIST | PK_TO(PK_EXTBINARY), &job->options);
    prepare_mixtures(bisection);
    PK_TRY(pk_verdicts_open(&bisection->verdicts, own->state, &job->command, job->options.log));

    /* The output is opened first, so that a wrong path does not cost the hours of a search. */
    struct pk_output output;
    PK_TRY(pk_open_report(&output, job->output));
    struct pk_error *error = check_ends(bisection);
    if (!error)
        error = search(bisection, own->inlinees);
    if (!error)
        put_culprits(&output.buffer, bisection);
    return pk_output_close(&output, error);
}

struct pk_error *pk_job_bisect(struct pk_job *job, const struct pk_bisect_options *own)
{
    if (!job->command.count)
        return pk_usage_error(
            "name the command that tests a profile after --, as in: profkit bisect "
            "good.afdo bad.afdo -- ./test.sh {}");
    struct bisection bisection = {.job = job};
    pk_loaded_pair_init(&bisection.loaded, job->options.threads);
    struct pk_error *error = bisect(&bisection, job, own);
    pk_vector_fini(&bisection.suspects);
    pk_verdicts_fini(&bisection.verdicts);
    pk_mixer_fini(&bisection.mixer);
    pk_loaded_pair_fini(&bisection.loaded);
    return error;
}
