#include "coverage/selection.h"

#include "instrprof/transform/transform.h"
#include "pattern/regex.h"

static struct pk_error *mark_matches(bool *is_ignored, const struct pk_names *paths,
                                     const char *source)
{
    pcre2_code *regex;
    PK_TRY(pk_error_at(pk_regex_compile(&regex, pk_text_of(source), false),
                       "--ignore-filename-regex"));
    struct pk_matcher matcher = {0};
    for (pk_name path = 0; path < pk_names_count(paths); path++)
        is_ignored[path] |= pk_regex_matches(&matcher, regex, source, pk_name_text(paths, path), 0);
    pcre2_code_free(regex);
    return pk_matcher_fini(&matcher);
}

/* An empty one comes from a script's unset variable, and leaves nothing out. */
struct pk_error *pk_cov_find_ignored(bool **is_ignored, const struct pk_names *paths,
                                     const pk_strings *regexes)
{
    *is_ignored = pk_alloc_zeroed(pk_names_count(paths), sizeof **is_ignored);
    for (size_t i = 0; i < regexes->count; i++)
        if (*regexes->items[i])
            PK_TRY(mark_matches(*is_ignored, paths, regexes->items[i]));
    return NULL;
}

/* Each function becomes a record that never ran, whose hash is the function's index. */
struct pk_error *pk_cov_build_filter(struct pk_cov_build *build, struct pk_filter *filter,
                                     unsigned threads)
{
    struct pk_cov_function *functions = build->functions.items;
    struct pk_instr_profile profile;
    pk_instr_profile_init(&profile, threads);
    uint64_t zero = 0;
    for (size_t i = 0; i < build->functions.count; i++)
        *pk_vector_add(&profile.records) = (struct pk_instr_record){
            functions[i].name.start, .hash = i, .counters = &zero,
            .name_length = (uint32_t)functions[i].name.length, .counter_count = 1};
    struct pk_error *error = pk_instr_filter(&profile, pk_instr_total(&profile), filter);
    for (size_t i = 0; i < profile.records.count; i++)
        functions[i] = functions[profile.records.items[i].hash];
    build->functions.count = profile.records.count;
    pk_instr_profile_fini(&profile);
    return error;
}
