#include "perf/dispatch.h"

/* Cuts the next item off a list. Commas between slashes are part of cpu/event=1,umask=2/. */
static bool next_item(const char **list, struct pk_text *item)
{
    if (!*list)
        return false;
    const char *end = *list;
    for (bool in_terms = false; *end && (*end != ',' || in_terms); end++)
        in_terms ^= *end == '/';
    *item = pk_text_trim(pk_text_between(*list, end));
    *list = *end ? end + 1 : NULL;
    return true;
}

struct pk_error *pk_dispatch_parse_choices(struct pk_dispatcher *dispatcher)
{
    const struct pk_recording_options *options = dispatcher->options;
    struct pk_text item;
    for (size_t i = 0; i < options->events.count; i++)
        for (const char *list = options->events.items[i]; next_item(&list, &item);) {
            if (!item.length)
                return pk_usage_error("--perf-event: an event's name is empty");
            *pk_vector_add(&dispatcher->choices) = (struct pk_event_choice){.name = item};
        }
    for (size_t i = 0; i < options->pids.count; i++)
        for (const char *list = options->pids.items[i]; next_item(&list, &item);) {
            uint64_t pid;
            if (!pk_text_to_u64(item, &pid) || pid > INT32_MAX)
                return pk_usage_error("--pid: '%.*s' is not a process id", PK_TEXT_ARGS(item));
            *pk_vector_add(&dispatcher->pids) = (uint32_t)pid;
        }
    return NULL;
}

pk_event_id pk_dispatch_event(struct pk_dispatcher *dispatcher, struct pk_text name)
{
    struct pk_recording_stats *stats = &dispatcher->stats;
    name.length = strnlen(name.start, name.length);
    uint32_t hash = (uint32_t)pk_hash_bytes(name.start, name.length);
    struct pk_lookup lookup = pk_index_lookup(&dispatcher->event_index, hash);
    for (uint32_t id; pk_lookup_next(&lookup, &id);)
        if (pk_text_equal(pk_text_of(stats->events.items[id].name), name))
            return id;

    struct pk_event event = {.name = pk_copy_string(name.start, name.length),
                             .is_chosen = dispatcher->choices.count == 0};
    for (size_t i = 0; i < dispatcher->choices.count; i++)
        event.is_chosen |= pk_text_equal(dispatcher->choices.items[i].name, name);
    pk_event_id id = (pk_event_id)stats->events.count;
    *pk_vector_add(&stats->events) = event;
    pk_index_add(&dispatcher->event_index, hash, id);
    return id;
}

bool pk_dispatch_wants_pid(const struct pk_dispatcher *dispatcher, uint32_t pid)
{
    for (size_t i = 0; i < dispatcher->pids.count; i++)
        if (dispatcher->pids.items[i] == pid)
            return true;
    return dispatcher->pids.count == 0 || pid == PK_ANY_PID;
}

static void tally(uint64_t *sum, uint64_t count)
{
    *sum = pk_saturating_add(*sum, count);
}

bool pk_dispatch_admit(struct pk_dispatcher *dispatcher, pk_event_id event, uint32_t pid,
                       pk_file_id file, uint64_t count)
{
    struct pk_event *sampled = &dispatcher->stats.events.items[event];
    tally(&sampled->samples, count);
    tally(&dispatcher->stats.samples, count);
    if (file != PK_NONE)
        tally(&dispatcher->maps.files.list.items[file].samples, count);
    if (sampled->is_chosen && pk_dispatch_wants_pid(dispatcher, pid))
        return true;
    tally(&dispatcher->account.samples[sampled->is_chosen ? PK_OTHER_PROCESS : PK_OTHER_EVENT],
          count);
    return false;
}

enum pk_outcome pk_outcome_outside(const struct pk_dispatcher *dispatcher, pk_file_id file)
{
    if (file == PK_NONE)
        return PK_UNMAPPED;
    bool is_other_build = dispatcher->maps.files.list.items[file].match == PK_FILE_OTHER_BUILD;
    return is_other_build ? PK_OTHER_BUILD : PK_OTHER_CODE;
}

static bool touches_binary(const struct pk_sample *sample)
{
    if (pk_is_internal(sample->ip))
        return true;
    for (size_t i = 0; i < sample->branch_count; i++)
        if (pk_is_internal(sample->branches[i].from) || pk_is_internal(sample->branches[i].to))
            return true;
    return false;
}

void pk_dispatch_deliver(struct pk_dispatcher *dispatcher, unsigned worker, uint64_t ip,
                         uint64_t count, enum pk_outcome outside)
{
    const struct pk_recording_options *options = dispatcher->options;
    struct pk_sample_buffer *buffer = &dispatcher->buffers[worker];
    struct pk_sample sample = {.count = count,
                               .ip = ip,
                               .branches = buffer->branches.items,
                               .branch_count = buffer->branches.count,
                               .frames = buffer->frames.items,
                               .frame_count = buffer->frames.count};
    tally(&buffer->branch_stacks, sample.branch_count ? count : 0);
    tally(&buffer->branch_total, pk_saturating_multiply(sample.branch_count, count));
    tally(&buffer->call_chains, sample.frame_count ? count : 0);
    enum pk_outcome outcome =
        touches_binary(&sample) ? options->sink(options->sink_context, &sample, worker) : outside;
    tally(&buffer->account.samples[outcome], count);
}

/* PROBLEM, then the events that have samples. */
static struct pk_error *event_error(const struct pk_recording_stats *stats,
                                    struct pk_buffer *problem)
{
    for (size_t i = 0, listed = 0; i < stats->events.count; i++) {
        const struct pk_event *event = &stats->events.items[i];
        if (event->samples)
            pk_put_format(problem, "%s %s (%s sample%s)", listed++ ? "," : "",
                          *event->name ? event->name : "an unnamed event",
                          pk_grouped(event->samples).text, pk_plural(event->samples));
    }
    struct pk_error *error = pk_usage_error("%s", pk_buffer_string(problem));
    pk_buffer_fini(problem);
    return error;
}

struct pk_error *pk_dispatch_check_events(struct pk_dispatcher *dispatcher)
{
    const struct pk_recording_stats *stats = &dispatcher->stats;
    struct pk_buffer problem = {0};
    size_t named = 0;
    for (size_t i = 0; i < stats->events.count; i++) {
        const struct pk_event *event = &stats->events.items[i];
        if (!event->samples || !*event->name)
            continue;
        named++;
        for (size_t j = 0; j < dispatcher->choices.count; j++) {
            struct pk_event_choice *choice = &dispatcher->choices.items[j];
            choice->is_sampled |= pk_text_equal(choice->name, pk_text_of(event->name));
        }
    }
    if (named > 1 && !dispatcher->choices.count) {
        pk_put_string(&problem, "several events were sampled; choose with --perf-event from");
        return event_error(stats, &problem);
    }
    for (size_t i = 0; stats->samples && i < dispatcher->choices.count; i++) {
        const struct pk_event_choice *choice = &dispatcher->choices.items[i];
        if (choice->is_sampled)
            continue;
        pk_put_format(&problem, "--perf-event: no samples of '%.*s'; %s",
                      PK_TEXT_ARGS(choice->name),
                      named ? "there are samples of"
                            : "perf script names events only with -F +event, so there is only");
        return event_error(stats, &problem);
    }
    return NULL;
}
