#include "coverage/ignored.h"

#include "pattern/regex.h"

static struct pk_error *mark_matches(bool *is_ignored, const struct pk_names *paths,
                                     const char *source)
{
    pcre2_code *regex;
    PK_TRY(pk_error_at(pk_regex_compile(&regex, pk_text_of(source), false),
                       "--ignore-filename-regex"));
    struct pk_matcher matcher = {0};
    for (pk_name path = 0; path < pk_names_count(paths); path++)
        is_ignored[path] |= pk_regex_matches(&matcher, regex, source, pk_name_text(paths, path));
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
