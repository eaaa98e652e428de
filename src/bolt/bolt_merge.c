#include "bolt/bolt_merge.h"

#include "base/parallel.h"

/* Each worker sums into a profile of its own, so this bounds memory. */
enum { MAX_WORKERS = 8 };

struct file {
    const char *path;
    struct pk_bolt_header header;
};

struct merge {
    pk_bolt_input_fn *read;
    void *context;
    struct file *files;
    struct {
        struct pk_bolt_profile profile;
        PK_CACHE_LINE_GAP;
    } parts[MAX_WORKERS];
};

static struct pk_error *read_one(void *context, size_t position, unsigned worker)
{
    struct merge *merge = context;
    struct file *file = &merge->files[position];
    return merge->read(merge->context, position, &file->path, &merge->parts[worker].profile,
                       &file->header);
}

static struct pk_error *check_form(const struct file *file, const struct file *model)
{
    const struct pk_bolt_header *a = &file->header, *b = &model->header;
    size_t line = PK_MAX(a->form_line, (size_t)1);
    if (a->form != b->form)
        return pk_fail("%s:%zu: holds %s, but %s holds %s; they do not mix", file->path, line,
                       pk_bolt_form_name(a->form), model->path, pk_bolt_form_name(b->form));
    if (a->is_bolted != b->is_bolted)
        return pk_fail("%s:1: %s boltedcollection, but %s %s; profiles from before and after BOLT "
                       "do not mix",
                       file->path, a->is_bolted ? "is a" : "is not a", model->path,
                       b->is_bolted ? "is" : "is not");
    return NULL;
}

static struct pk_error *check_event(const struct file *file, const struct file *model)
{
    if (strcmp(file->header.event, model->header.event) == 0)
        return NULL;
    return pk_fail("%s:%zu: has event %s, but %s has %s; unlike events do not add up", file->path,
                   file->header.event_line, file->header.event, model->path, model->header.event);
}

/* A file that names no event may have any. */
static struct pk_error *unite_headers(struct pk_bolt_header *header, const struct file *files,
                                      size_t count)
{
    const struct file *formed = NULL, *named = NULL;
    for (const struct file *file = files; file < files + count; file++) {
        if (file->header.form)
            PK_TRY(check_form(file, formed = formed ? formed : file));
        if (file->header.event)
            PK_TRY(check_event(file, named = named ? named : file));
    }
    if (formed)
        *header = (struct pk_bolt_header){.form = formed->header.form,
                                          .is_bolted = formed->header.is_bolted};
    if (named && header->form != PK_FDATA_BRANCHES)
        header->event = pk_copy_string(named->header.event, strlen(named->header.event));
    return NULL;
}

struct pk_error *pk_bolt_merge(struct pk_bolt_profile *profile, size_t count,
                               pk_bolt_input_fn *read, void *context, unsigned jobs,
                               struct pk_log *log)
{
    struct merge merge = {
        .read = read, .context = context, .files = pk_alloc_zeroed(count, sizeof *merge.files)};
    struct pk_error *error =
        pk_parallel_for(PK_MIN(jobs, (unsigned)MAX_WORKERS), count, read_one, &merge);
    *profile = merge.parts[0].profile;
    for (size_t i = 1; i < MAX_WORKERS; i++)
        pk_bolt_absorb(profile, &merge.parts[i].profile);
    if (!error)
        error = unite_headers(&profile->header, merge.files, count);
    if (!error && profile->saturated)
        pk_warn(log, "some counts overflowed, and stay at 2^64-1");
    for (size_t i = 0; i < count; i++)
        free(merge.files[i].header.event);
    free(merge.files);
    return error;
}
