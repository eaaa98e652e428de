#include "bolt/kind.h"

#include "bolt/events.h"
#include "bolt/filter.h"
#include "bolt/show.h"
#include "bolt/text.h"

/* Each reader keeps a partial sum that can grow as large as the result, so this bounds memory. */
enum { MAX_READERS = 8 };

struct event_list {
    char *events;
    const char *path;
    size_t line;
};

struct bolt {
    struct pk_bolt_profile profile; /* gets the header only when it is edited */
    struct pk_bolt_header header;
    unsigned threads;

    /* Only in a sum. */
    const char *form_path;                    /* the first input that gave one */
    PK_VECTOR(struct event_list) event_lists; /* each that no earlier one includes */
    uint64_t whole; /* the samples before the patterns, if a report needs that */
    struct {
        struct pk_bolt_profile profile;
        PK_CACHE_LINE_GAP;
    } partial_sums[MAX_READERS];
};

static void *create(unsigned threads)
{
    struct bolt *bolt = pk_alloc_zeroed(1, sizeof *bolt);
    bolt->threads = threads;
    return bolt;
}

static void destroy(void *profile)
{
    struct bolt *bolt = profile;
    for (size_t i = 0; i < MAX_READERS; i++)
        pk_bolt_fini(&bolt->partial_sums[i].profile);
    pk_bolt_fini(&bolt->profile);
    for (size_t i = 0; i < bolt->event_lists.count; i++)
        free(bolt->event_lists.items[i].events);
    pk_vector_fini(&bolt->event_lists);
    free(bolt->header.event);
    free(bolt);
}

static struct pk_error *read_part(void *part, struct pk_input_reading *reading)
{
    struct bolt *bolt = part, *sum = reading->may_add ? reading->sum : NULL;
    assert(reading->worker < MAX_READERS);
    pk_input_limit_growth(reading->input);
    PK_TRY(pk_bolt_read(sum ? &sum->partial_sums[reading->worker].profile : &bolt->profile,
                        reading->input, &bolt->header, bolt->threads));
    reading->has_records = bolt->header.has_records;
    return NULL;
}

static uint64_t total(const void *part)
{
    return pk_bolt_total(&((const struct bolt *)part)->profile);
}

static void describe_sort(const void *part, struct pk_sort *sort)
{
    const struct pk_bolt_header *header = &((const struct bolt *)part)->header;
    if (header->form)
        pk_put_format(&sort->traits[0], "%s%s", pk_bolt_form_name(header->form),
                      header->is_bolted ? " from after BOLT" : "");
    struct pk_text event = pk_only_event(pk_text_of(header->event ? header->event : ""));
    if (event.length)
        pk_put_format(&sort->traits[1], "the event %.*s", PK_TEXT_ARGS(event));
}

static void scale(void *part, struct pk_ratio factor, struct pk_ratio weight PK_UNUSED)
{
    pk_bolt_scale(&((struct bolt *)part)->profile, factor);
}

static struct pk_error *add_form(struct bolt *sum, const struct pk_bolt_header *header,
                                 const char *path)
{
    if (!sum->form_path) {
        sum->form_path = path;
        sum->header.form = header->form;
        sum->header.is_bolted = header->is_bolted;
    }
    if (header->form != sum->header.form)
        return pk_fail("%s:%zu: holds %s, but %s holds %s; they do not mix", path,
                       PK_MAX(header->form_line, (size_t)1), pk_bolt_form_name(header->form),
                       sum->form_path, pk_bolt_form_name(sum->header.form));
    if (header->is_bolted != sum->header.is_bolted)
        return pk_fail("%s:1: %s boltedcollection, but %s %s; profiles from before and after BOLT "
                       "do not mix",
                       path, header->is_bolted ? "is a" : "is not a", sum->form_path,
                       sum->header.is_bolted ? "is" : "is not");
    return NULL;
}

static bool includes(const char *list, const char *part)
{
    return pk_events_include(pk_text_of(list), pk_text_of(part));
}

static void add_events(struct bolt *sum, const struct pk_bolt_header *header, const char *path)
{
    pk_join_events(&sum->header.event, pk_text_of(header->event));
    for (size_t i = 0; i < sum->event_lists.count; i++)
        if (includes(sum->event_lists.items[i].events, header->event))
            return;
    *pk_vector_add(&sum->event_lists) = (struct event_list){
        pk_copy_string(header->event, strlen(header->event)), path, header->event_line};
}

/* One input must have all the events. It may come last, so this waits until all are in. */
static struct pk_error *check_events(const struct bolt *sum)
{
    for (size_t i = 0; i + 1 < sum->event_lists.count; i++) {
        const struct event_list *last = pk_vector_last(&sum->event_lists),
                                *other = &sum->event_lists.items[i];
        if (!includes(last->events, other->events))
            return pk_fail("%s:%zu: has event %s, but %s has %s; unlike events do not add up",
                           last->path, last->line, last->events, other->path, other->events);
    }
    return NULL;
}

/* A file that gives no form or names no event mixes with any. */
static struct pk_error *add(void *sum, void *part, const char *path,
                            const struct pk_options *options)
{
    struct bolt *into = sum, *from = part;
    if (from->header.form)
        PK_TRY(add_form(into, &from->header, path));
    if (from->header.event)
        add_events(into, &from->header, path);
    pk_bolt_absorb(&into->profile, &from->profile, options->threads);
    return NULL;
}

/* With fractions, no reader has added to a partial sum. */
static bool divide(void *sum, uint64_t unit, struct pk_rounding *rounding)
{
    struct pk_bolt_profile *profile = &((struct bolt *)sum)->profile;
    for (size_t name = 0; name < profile->groups.count; name++) {
        const struct pk_bolt_group *group = &profile->groups.items[name];
        for (size_t i = 0; i < group->records.count; i++)
            pk_rounding_weigh(rounding, group->records.items[i].count);
    }
    pk_bolt_scale(profile, (struct pk_ratio){1, unit});
    return !profile->saturated;
}

static struct pk_error *apply_patterns(struct bolt *bolt, const struct pk_options *options)
{
    uint64_t records = pk_bolt_record_count(&bolt->profile), total = pk_bolt_total(&bolt->profile);
    PK_TRY(pk_bolt_filter(&bolt->profile, options));
    struct pk_loss loss = {PK_LOSS_PATTERNS, .is_asked = true, .is_expected = true,
                           .records = records - pk_bolt_record_count(&bolt->profile),
                           .all_records = records};
    pk_note_loss(options->ledger, pk_loss_between(loss, total, pk_bolt_total(&bolt->profile)));
    return NULL;
}

static struct pk_error *edit(void *sum, const struct pk_names *known_names PK_UNUSED,
                             const struct pk_options *options)
{
    struct bolt *bolt = sum;
    for (size_t i = 0; i < MAX_READERS; i++)
        pk_bolt_absorb(&bolt->profile, &bolt->partial_sums[i].profile, bolt->threads);
    PK_TRY(check_events(bolt));
    bolt->profile.header = bolt->header;
    if (bolt->header.form == PK_FDATA_BRANCHES)
        bolt->profile.header.event = NULL; /* this form has no line for one */
    else
        bolt->header.event = NULL;
    pk_bolt_settle(&bolt->profile, bolt->threads);
    if (options->measures_whole)
        bolt->whole = pk_bolt_total(&bolt->profile);
    PK_TRY(options->filter ? apply_patterns(bolt, options) : NULL);
    if (bolt->profile.saturated)
        pk_note_loss(options->ledger, (struct pk_loss){PK_LOSS_SATURATION, .cause = "2^63-1"});
    return NULL;
}

static bool is_empty(const void *profile)
{
    return pk_bolt_record_count(&((const struct bolt *)profile)->profile) == 0;
}

/* Neither form converts to the other without the binary. */
static enum pk_format choose_format(const void *profile, const char *path PK_UNUSED,
                                    const struct pk_options *options PK_UNUSED)
{
    enum pk_bolt_form form = ((const struct bolt *)profile)->header.form;
    return form && !pk_bolt_is_fdata(form) ? PK_PREAGG : PK_FDATA;
}

static struct pk_error *write_text(void *profile, struct pk_output *output)
{
    struct bolt *bolt = profile;
    pk_bolt_write(&bolt->profile, output, bolt->threads);
    return NULL;
}

static struct pk_error *show(void *profile, const struct pk_showing *showing)
{
    const struct bolt *bolt = profile;
    pk_bolt_show(showing->output, &bolt->profile, bolt->whole, pk_input_name(showing->path),
                 showing->report);
    return NULL;
}

const struct pk_bolt_profile *pk_bolt_profile_of(const void *sum)
{
    return &((const struct bolt *)sum)->profile;
}

const struct pk_kind pk_bolt_kind = {
    .id = PK_BOLT,
    .name = "BOLT profile",
    .way_out = "profkit merge, filter and show take it",
    .max_readers = MAX_READERS,
    .pipelines = true,
    .sniff = pk_bolt_sniff,
    .create = create,
    .destroy = destroy,
    .read = read_part,
    .total = total,
    .describe_sort = describe_sort,
    .scale = scale,
    .add = add,
    .divide = divide,
    .edit = edit,
    .is_empty = is_empty,
    .choose_format = choose_format,
    .write = write_text,
    .show = show,
};
