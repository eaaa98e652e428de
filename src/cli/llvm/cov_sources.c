#include "cli/llvm/cov_sources.h"

#include <errno.h>
#include <fts.h>
#include <unistd.h>

#include "base/sort.h"
#include "coverage/paths.h"

struct selector {
    const struct pk_source_selection *selection;
    struct pk_log *log;
    char *folder;           /* the current one */
    struct pk_names wanted; /* absolute paths, in the order of the selection */
    struct pk_buffer path, prefix;
};

static void want(struct selector *selector, const char *path)
{
    pk_cov_resolve_path(&selector->path, pk_text_of(selector->folder), pk_text_of(path));
    pk_names_intern_verbatim(&selector->wanted, pk_buffer_text(&selector->path));
}

/* In the order of the folder itself, as llvm-cov has it. */
static struct pk_error *want_all_below(struct selector *selector, const char *source)
{
    FTS *walk = fts_open((char *[]){(char *)source, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    if (!walk)
        return pk_error_system(source, errno);
    for (const FTSENT *entry; (entry = fts_read(walk));) {
        bool is_missing = entry->fts_info == FTS_NS && entry->fts_level == FTS_ROOTLEVEL;
        if (entry->fts_info == FTS_F || (is_missing && selector->selection->equivalences->count))
            want(selector, entry->fts_path);
        else if (entry->fts_info == FTS_NS || entry->fts_info == FTS_DNR)
            pk_log_warning(selector->log, "%s: %s; passing over it", entry->fts_path,
                           strerror(entry->fts_errno));
    }
    fts_close(walk);
    return NULL;
}

/* The place in the selection of the file PATH, by the first equivalence that it is under. */
static pk_name place_of(struct selector *selector, struct pk_text path)
{
    const pk_strings *equivalences = selector->selection->equivalences;
    struct pk_text here = pk_text_of("");
    for (size_t i = 0; i < equivalences->count; i++) {
        const char *from = equivalences->items[i], *comma = strchr(from, ',');
        pk_cov_resolve_path(&selector->prefix, here, pk_text_between(from, comma));
        if (selector->prefix.size && !pk_text_ends_with(pk_buffer_text(&selector->prefix), "/"))
            pk_put_char(&selector->prefix, '/');
        pk_cov_resolve_path(&selector->path, here, path);
        if (!pk_text_has_prefix(pk_buffer_text(&selector->path), pk_buffer_text(&selector->prefix)))
            continue;
        size_t skipped = selector->prefix.size;
        selector->prefix.size = 0;
        pk_put_format(&selector->prefix, "%s/%s", comma + 1,
                      pk_buffer_string(&selector->path) + skipped);
        pk_cov_resolve_path(&selector->path, pk_text_of(selector->folder),
                            pk_buffer_text(&selector->prefix));
        pk_name place = pk_names_find(&selector->wanted, pk_buffer_text(&selector->path));
        if (place != PK_NONE)
            return place;
        break;
    }
    return pk_names_find(&selector->wanted, path);
}

static void keep_wanted(struct selector *selector, struct pk_coverage *coverage)
{
    PK_VECTOR(struct pk_sort_key) kept = {0};
    for (uint32_t i = 0; i < coverage->files.count; i++) {
        pk_name place = place_of(selector, coverage->files.items[i].path);
        if (place != PK_NONE)
            *pk_vector_add(&kept) =
                (struct pk_sort_key){selector->selection->keeps_order ? place : i, .index = i};
    }
    pk_sort_keys(kept.items, kept.count);
    struct pk_cov_file *all = coverage->files.items;
    coverage->files.items = pk_alloc(kept.count, sizeof *all);
    coverage->files.count = coverage->files.capacity = kept.count;
    for (size_t i = 0; i < kept.count; i++)
        coverage->files.items[i] = all[kept.items[i].index];
    if (!kept.count)
        pk_log_warning(selector->log, "the binaries have none of the source files that were named; "
                                      "see -path-equivalence");
    free(all);
    pk_vector_fini(&kept);
}

struct pk_error *pk_select_sources(struct pk_coverage *coverage,
                                   const struct pk_source_selection *selection, struct pk_log *log)
{
    for (size_t i = 0; i < selection->equivalences->count; i++) {
        const char *pair = selection->equivalences->items[i], *comma = strchr(pair, ',');
        if (!comma || !comma[1])
            return pk_usage_error("-path-equivalence takes FROM,TO, not '%s'", pair);
    }
    if (!selection->sources->count)
        return NULL;
    struct selector selector = {selection, log, .folder = get_current_dir_name()};
    struct pk_error *error = selector.folder ? NULL : pk_error_system(".", errno);
    for (size_t i = 0; i < selection->sources->count && !error; i++)
        error = want_all_below(&selector, selection->sources->items[i]);
    if (!error)
        keep_wanted(&selector, coverage);
    free(selector.folder);
    pk_names_fini(&selector.wanted);
    pk_buffer_fini(&selector.path);
    pk_buffer_fini(&selector.prefix);
    return error;
}
