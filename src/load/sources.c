#include "load/sources.h"

#include <errno.h>
#include <fts.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/lines.h"
#include "perf/recording.h"

/* STATUS is NULL for a file that cannot be examined. */
static void add_source(pk_sources *sources, const char *path, struct pk_ratio weight,
                       const struct stat *status)
{
    struct pk_source *source = pk_vector_add(sources);
    *source = (struct pk_source){.path = pk_copy_string(path, strlen(path)), .weight = weight};
    if (strcmp(path, "-") == 0) {
        source->is_pipe = true;
    } else if (!status) {
        source->is_missing = true;
    } else {
        source->is_folder = S_ISDIR(status->st_mode);
        source->is_pipe = !source->is_folder && !S_ISREG(status->st_mode);
        source->size = S_ISREG(status->st_mode) ? (uint64_t)status->st_size : 0;
    }
}

/* A folder that is one recording stands for the file with its header. */
void pk_sources_add(pk_sources *sources, const char *path, struct pk_ratio weight)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists || !S_ISDIR(status.st_mode) || !pk_is_recording_folder(path)) {
        add_source(sources, path, weight, exists ? &status : NULL);
        return;
    }
    struct pk_buffer header = {0};
    pk_put_format(&header, "%s%sdata", path, pk_text_ends_with(pk_text_of(path), "/") ? "" : "/");
    pk_sources_add(sources, pk_buffer_string(&header), weight);
    pk_buffer_fini(&header);
}

struct pk_error *pk_parse_weighted_input(const char *argument, struct pk_ratio *weight,
                                         const char **path)
{
    const char *comma = strchr(argument, ',');
    *path = argument;
    if (!comma || !comma[1])
        return pk_usage_error("expected WEIGHT,FILE, not '%s'", argument);
    struct pk_text number = pk_text_trim(pk_text_between(argument, comma));
    if (!pk_weight_parse(number, weight))
        return pk_usage_error("the weight '%.*s' is not a positive number such as 3 or 0.25",
                              PK_TEXT_ARGS(number));
    *path = comma + 1 + strspn(comma + 1, " \t");
    return NULL;
}

static struct pk_error *add_entry(void *sources, struct pk_text entry)
{
    struct pk_ratio weight = PK_RATIO_ONE;
    const char *path = entry.start;
    if (strchr(path, ',') && access(path, F_OK) != 0) {
        struct pk_error *error = pk_parse_weighted_input(entry.start, &weight, &path);
        if (error) {
            error->status = PK_BAD_INPUT;
            return error;
        }
    }
    pk_sources_add(sources, path, weight);
    return NULL;
}

struct pk_error *pk_sources_add_list(pk_sources *sources, const char *path)
{
    return pk_read_list_file(path, add_entry, sources);
}

void pk_sources_take(pk_sources *sources, pk_sources *other)
{
    for (size_t i = 0; i < other->count; i++)
        *pk_vector_add(sources) = other->items[i];
    pk_vector_fini(other);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* A broken link is added, so that it fails or is skipped like any other input that is missing. */
static struct pk_error *add_folder(pk_sources *sources, const struct pk_source *folder)
{
    FTS *walk = fts_open((char *[]){folder->path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    if (!walk)
        return pk_error_system(folder->path, errno);
    struct pk_error *error = NULL;
    for (FTSENT *entry; !error && (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_D && pk_is_recording_folder(entry->fts_path)) {
            pk_sources_add(sources, entry->fts_path, folder->weight);
            fts_set(walk, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_F) {
            add_source(sources, entry->fts_path, folder->weight, entry->fts_statp);
        } else if (entry->fts_info == FTS_SLNONE || entry->fts_info == FTS_NS) {
            add_source(sources, entry->fts_path, folder->weight, NULL);
        } else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR) {
            error = pk_error_system(entry->fts_path, entry->fts_errno);
        }
    }
    fts_close(walk);
    return error;
}

static void source_fini(struct pk_source *source)
{
    pk_source_close(source);
    pk_buffer_fini(&source->kept);
    free(source->path);
}

struct pk_error *pk_sources_expand_folders(pk_sources *sources)
{
    pk_sources given = *sources;
    struct pk_error *error = NULL;
    *sources = (pk_sources){0};
    for (size_t i = 0; i < given.count; i++) {
        struct pk_source *source = &given.items[i];
        size_t before = sources->count;
        if (source->is_folder && !error)
            error = add_folder(sources, source);
        for (size_t found = before; found < sources->count; found++)
            sources->items[found].is_found = true;
        /* A folder without files stays, as an input that cannot be read. */
        if (sources->count == before)
            *pk_vector_add(sources) = *source;
        else
            source_fini(source);
    }
    pk_vector_fini(&given);
    return error;
}

void pk_sources_drop_non_files(pk_sources *sources)
{
    size_t kept = 0;
    for (size_t i = 0; i < sources->count; i++)
        if (sources->items[i].is_folder || sources->items[i].is_missing)
            source_fini(&sources->items[i]);
        else
            sources->items[kept++] = sources->items[i];
    sources->count = kept;
}

bool pk_sources_have_pipe(const pk_sources *sources)
{
    for (size_t i = 0; i < sources->count; i++)
        if (sources->items[i].is_pipe)
            return true;
    return false;
}

bool pk_sources_have_fraction(const pk_sources *sources)
{
    for (size_t i = 0; i < sources->count; i++)
        if (sources->items[i].weight.numerator % sources->items[i].weight.denominator)
            return true;
    return false;
}

const struct pk_source *pk_sources_find_output(const pk_sources *sources, const char *path)
{
    struct stat output, input;
    if (pk_is_standard_output(path) ? fstat(STDOUT_FILENO, &output) : stat(path, &output))
        return NULL;
    for (size_t i = 0; S_ISREG(output.st_mode) && i < sources->count; i++) {
        const struct pk_source *source = &sources->items[i];
        if (source->is_found && source->size == (uint64_t)output.st_size &&
            stat(source->path, &input) == 0 && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino)
            return source;
    }
    return NULL;
}

void pk_put_sources_title(struct pk_buffer *out, const pk_sources *sources)
{
    pk_put_string(out, sources->items[0].path);
    if (sources->count > 1)
        pk_put_format(out, " and %zu more", sources->count - 1);
}

void pk_sources_fini(pk_sources *sources)
{
    for (size_t i = 0; i < sources->count; i++)
        source_fini(&sources->items[i]);
    pk_vector_fini(sources);
}

struct pk_error *pk_source_open(struct pk_source *source)
{
    if (source->input)
        return NULL;
    struct pk_input input;
    if (source->kept.data)
        pk_input_from_memory(&input, pk_input_name(source->path), source->kept.data,
                             source->kept.size);
    else
        PK_TRY(pk_input_open(&input, source->path));
    source->input = pk_alloc(1, sizeof input);
    *source->input = input;
    return NULL;
}

void pk_source_close(struct pk_source *source)
{
    if (source->input)
        pk_input_close(source->input);
    free(source->input);
    source->input = NULL;
}

struct pk_error *pk_source_keep(struct pk_source *source)
{
    if (!source->is_pipe || source->kept.data)
        return NULL;
    PK_TRY(pk_source_open(source));
    struct pk_error *error = pk_input_read_all(source->input, &source->kept);
    if (error) /* the pipe stays open, to give its reader the same error */
        pk_buffer_fini(&source->kept);
    else
        pk_source_close(source);
    return error;
}

bool pk_source_is_named_pipe(const struct pk_source *source)
{
    struct pk_text path = pk_text_of(source->path);
    return source->is_pipe && strcmp(source->path, "-") != 0 &&
           !pk_text_starts_with(path, "/dev/fd/") && !pk_text_starts_with(path, "/proc/");
}

unsigned pk_threads_for_files(unsigned threads)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0)
        return threads;
    return (unsigned)PK_MIN(threads, files.rlim_cur / 4 + 1);
}
