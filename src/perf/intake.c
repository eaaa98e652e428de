#include "perf/intake.h"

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

struct pk_error *pk_intake_parse_choices(struct pk_recordings *recordings)
{
    const struct pk_recording_options *options = recordings->options;
    struct pk_text item;
    for (size_t i = 0; i < options->events.count; i++)
        for (const char *list = options->events.items[i]; next_item(&list, &item);) {
            if (!item.length)
                return pk_usage_error("--perf-event: an event's name is empty");
            *pk_vector_add(&recordings->choices) = (struct pk_event_choice){.name = item};
        }
    for (size_t i = 0; i < options->pids.count; i++)
        for (const char *list = options->pids.items[i]; next_item(&list, &item);) {
            uint64_t pid;
            if (!pk_text_to_u64(item, &pid) || pid > INT32_MAX)
                return pk_usage_error("--pid: '%.*s' is not a process id", PK_TEXT_ARGS(item));
            *pk_vector_add(&recordings->pids) = (uint32_t)pid;
        }
    return NULL;
}

uint32_t pk_intake_event(struct pk_recordings *recordings, struct pk_text name)
{
    struct pk_recording_stats *stats = &recordings->stats;
    name.length = strnlen(name.start, name.length);
    uint32_t hash = (uint32_t)pk_hash_bytes(name.start, name.length);
    struct pk_lookup lookup = pk_index_lookup(&recordings->event_index, hash);
    for (uint32_t id; pk_lookup_next(&lookup, &id);)
        if (pk_text_equal(pk_text_of(stats->events.items[id].name), name))
            return id;

    struct pk_event event = {.name = pk_copy_string(name.start, name.length),
                             .is_chosen = recordings->choices.count == 0};
    for (size_t i = 0; i < recordings->choices.count; i++)
        event.is_chosen |= pk_text_equal(recordings->choices.items[i].name, name);
    uint32_t id = (uint32_t)stats->events.count;
    *pk_vector_add(&stats->events) = event;
    pk_index_add(&recordings->event_index, hash, id);
    return id;
}

bool pk_intake_wants_pid(const struct pk_recordings *recordings, uint32_t pid)
{
    for (size_t i = 0; i < recordings->pids.count; i++)
        if (recordings->pids.items[i] == pid)
            return true;
    return recordings->pids.count == 0 || pid == PK_ANY_PID;
}

static void tally(uint64_t *sum, uint64_t count)
{
    *sum = pk_saturating_add(*sum, count);
}

enum pk_outcome pk_intake_admit(struct pk_recordings *recordings, uint32_t event, uint32_t pid,
                                uint32_t file, uint64_t count)
{
    struct pk_event *sampled = &recordings->stats.events.items[event];
    tally(&sampled->samples, count);
    tally(&recordings->stats.samples, count);
    enum pk_outcome outcome = PK_UNMAPPED;
    if (file != PK_NONE) {
        struct pk_mapped_file *mapped = &recordings->maps.files.list.items[file];
        tally(&mapped->samples, count);
        outcome = mapped->match == PK_FILE_OTHER_BUILD ? PK_OTHER_BUILD : PK_OTHER_CODE;
    }
    if (sampled->is_chosen && pk_intake_wants_pid(recordings, pid))
        return outcome;
    tally(&recordings->account.samples[sampled->is_chosen ? PK_OTHER_PROCESS : PK_OTHER_EVENT],
          count);
    return PK_USED;
}

static bool touches_target(const struct pk_sample *sample)
{
    if (pk_is_internal(sample->ip))
        return true;
    for (size_t i = 0; i < sample->branch_count; i++)
        if (pk_is_internal(sample->branches[i].from) || pk_is_internal(sample->branches[i].to))
            return true;
    return false;
}

void pk_intake_deliver(struct pk_recordings *recordings, unsigned worker, uint64_t ip,
                       uint64_t count, enum pk_outcome otherwise)
{
    const struct pk_recording_options *options = recordings->options;
    struct pk_courier *courier = &recordings->couriers[worker];
    struct pk_sample sample = {.count = count,
                               .ip = ip,
                               .branches = courier->branches.items,
                               .branch_count = courier->branches.count,
                               .frames = courier->frames.items,
                               .frame_count = courier->frames.count};
    tally(&courier->branch_stacks, sample.branch_count ? count : 0);
    tally(&courier->branch_total, pk_saturating_multiply(sample.branch_count, count));
    tally(&courier->call_chains, sample.frame_count ? count : 0);
    enum pk_outcome outcome =
        touches_target(&sample) ? options->sink(options->sink_context, &sample, worker) : otherwise;
    tally(&courier->account.samples[outcome], count);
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

struct pk_error *pk_intake_check_events(struct pk_recordings *recordings)
{
    const struct pk_recording_stats *stats = &recordings->stats;
    struct pk_buffer problem = {0};
    size_t named = 0;
    for (size_t i = 0; i < stats->events.count; i++) {
        const struct pk_event *event = &stats->events.items[i];
        if (!event->samples || !*event->name)
            continue;
        named++;
        for (size_t j = 0; j < recordings->choices.count; j++) {
            struct pk_event_choice *choice = &recordings->choices.items[j];
            choice->is_sampled |= pk_text_equal(choice->name, pk_text_of(event->name));
        }
    }
    if (named > 1 && !recordings->choices.count) {
        pk_put_string(&problem, "several events were sampled; choose with --perf-event from");
        return event_error(stats, &problem);
    }
    for (size_t i = 0; stats->samples && i < recordings->choices.count; i++) {
        const struct pk_event_choice *choice = &recordings->choices.items[i];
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
