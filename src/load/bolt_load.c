#include "load/bolt_load.h"

#include "base/lines.h"
#include "base/parallel.h"
#include "bolt/filter.h"
#include "bolt/text.h"
#include "load/foreign.h"

/* Each worker sums into a profile of its own, so this bounds memory. */
enum { MAX_WORKERS = 8 };

struct file {
    const char *path;
    struct pk_bolt_header header;
    struct pk_error *skipped; /* why, if it was */
};

struct loader {
    const struct pk_bolt_load_options *options;
    struct pk_source *sources;
    struct file *files;
    struct {
        struct pk_bolt_profile profile;
        PK_CACHE_LINE_GAP;
    } parts[MAX_WORKERS];
};

static struct pk_error *check_kind(struct pk_input *input)
{
    struct pk_text head;
    PK_TRY(pk_peek_head(input, &head));
    if (!head.length || pk_is_bolt_profile(head))
        return NULL;
    const char *other = pk_is_sample_profile(head)
                            ? "a sample profile, which does not mix with BOLT profiles"
                            : pk_describe_foreign_file(head);
    return other ? pk_fail("%s: %s", input->path, other) : NULL;
}

static struct pk_error *read_source(const struct loader *loader, size_t position,
                                    struct pk_bolt_profile *profile)
{
    struct pk_source *source = &loader->sources[position];
    struct file *file = &loader->files[position];
    PK_TRY(pk_source_open(source));
    file->path = source->input->path;
    PK_TRY(check_kind(source->input));
    PK_TRY(pk_bolt_read(profile, source->input, &file->header));
    if (!file->header.has_records && !loader->options->allow_empty)
        return pk_fail("%s: the input is empty; --allow-empty accepts that", file->path);
    return NULL;
}

static void scale(struct pk_bolt_profile *profile, struct pk_ratio weight)
{
    for (size_t name = 0; name < profile->groups.count; name++) {
        struct pk_bolt_group *group = &profile->groups.items[name];
        for (size_t i = 0; i < group->records.count; i++) {
            struct pk_bolt_record *record = &group->records.items[i];
            record->count = pk_scale_count(record->count, weight, &profile->saturated);
            record->mispredicted =
                pk_scale_count(record->mispredicted, weight, &profile->saturated);
        }
    }
}

/* An input goes straight into the sum, unless it must first be scaled or seen to be whole. */
static struct pk_error *load_one(void *context, size_t position, unsigned worker)
{
    struct loader *loader = context;
    struct pk_ratio weight = loader->sources[position].weight;
    struct pk_bolt_profile *sum = &loader->parts[worker].profile, apart = {0};
    bool may_skip = loader->options->failure_mode != PK_FAIL_IF_ANY;
    bool is_direct = !may_skip && weight.numerator == weight.denominator;
    struct pk_error *error = read_source(loader, position, is_direct ? sum : &apart);
    pk_source_close(&loader->sources[position]);
    if (!error) {
        scale(&apart, weight);
        pk_bolt_absorb(sum, &apart, 1);
    }
    pk_bolt_fini(&apart);
    if (!error || !may_skip)
        return error;
    free(loader->files[position].header.event);
    loader->files[position] = (struct file){.skipped = error};
    return NULL;
}

static struct pk_error *report_skipped(const struct loader *loader, size_t count)
{
    struct pk_log *log = loader->options->log;
    size_t skipped = 0;
    for (size_t i = 0; i < count; i++)
        if (loader->files[i].skipped) {
            pk_log_warning(log, "skipped %s", loader->files[i].skipped->message);
            skipped++;
        }
    if (skipped == count && loader->options->failure_mode == PK_FAIL_IF_ALL)
        return pk_fail("no input could be read");
    if (skipped)
        pk_log_warning(log, "skipped %zu of %zu inputs", skipped, count);
    return NULL;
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

static struct pk_error *merge(struct pk_bolt_profile *profile, pk_sources *sources,
                              const struct pk_bolt_load_options *options)
{
    size_t count = sources->count;
    struct loader loader = {.options = options,
                            .sources = sources->items,
                            .files = pk_alloc_zeroed(count, sizeof *loader.files)};
    struct pk_error *error =
        pk_parallel_for(PK_MIN(options->threads, (unsigned)MAX_WORKERS), count, load_one, &loader);
    for (size_t i = 0; i < MAX_WORKERS; i++)
        pk_bolt_absorb(profile, &loader.parts[i].profile, options->threads);
    if (!error)
        error = report_skipped(&loader, count);
    if (!error)
        error = unite_headers(&profile->header, loader.files, count);
    for (size_t i = 0; i < count; i++) {
        free(loader.files[i].header.event);
        pk_error_free(loader.files[i].skipped);
    }
    free(loader.files);
    return error;
}

struct pk_error *pk_load_bolt(struct pk_bolt_profile *profile, pk_sources *sources,
                              const struct pk_bolt_load_options *options)
{
    PK_TRY(merge(profile, sources, options));
    if (profile->saturated)
        pk_log_warning(options->log, "some counts overflowed, and stay at 2^64-1");
    pk_bolt_settle(profile, options->threads);
    if (options->filter)
        PK_TRY(pk_bolt_filter(profile, options->filter, options->log));
    if (!pk_bolt_record_count(profile) && !options->allow_empty)
        return pk_fail("the result is empty, so nothing was written; --allow-empty accepts that");
    return NULL;
}
