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

bool pk_dispatch_admit(struct pk_dispatcher *dispatcher, pk_event_id event, uint32_t pid,
                       pk_file_id file, uint64_t count)
{
    struct pk_event *sampled = &dispatcher->stats.events.items[event];
    pk_add_to(&sampled->samples, count);
    pk_add_to(&dispatcher->stats.samples, count);
    bool is_chosen = sampled->is_chosen && pk_dispatch_wants_pid(dispatcher, pid);
    if (file != PK_NONE) {
        pk_add_to(&dispatcher->maps.files.list.items[file].samples, count);
        pk_add_to(&dispatcher->maps.files.list.items[file].chosen, is_chosen ? count : 0);
    }
    if (is_chosen)
        return true;
    pk_add_to(&dispatcher->account.samples[sampled->is_chosen ? PK_OTHER_PROCESS : PK_OTHER_EVENT],
              count);
    return false;
}

struct pk_outside pk_outside(const struct pk_dispatcher *dispatcher, pk_file_id file)
{
    if (file == PK_NONE)
        return (struct pk_outside){PK_UNMAPPED, PK_NONE};
    const struct pk_mapped_file *mapped = &dispatcher->maps.files.list.items[file];
    return (struct pk_outside){
        mapped->match == PK_FILE_OTHER_BUILD ? PK_OTHER_BUILD : PK_OTHER_CODE, mapped->binary};
}

/* Of the ip and the branches. PK_EXTERNAL if there is none. */
static uint64_t first_internal_address(const struct pk_sample *sample)
{
    if (pk_is_internal(sample->ip))
        return sample->ip;
    for (size_t i = 0; i < sample->branch_count; i++) {
        uint64_t lower = PK_MIN(sample->branches[i].from, sample->branches[i].to);
        if (pk_is_internal(lower))
            return lower;
    }
    return PK_EXTERNAL;
}

static void deliver_to(const struct pk_dispatcher *dispatcher, pk_binary_id binary,
                       const struct pk_sample *sample, unsigned worker)
{
    const struct pk_recording_options *options = dispatcher->options;
    enum pk_outcome outcome =
        options->sink(options->binaries.items[binary].sink_context, sample, worker);
    pk_add_to(&dispatcher->buffers[worker].accounts[binary].samples[outcome], sample->count);
}

static void note_touch(struct pk_sample_buffer *buffer, uint64_t address)
{
    for (size_t i = 0; i < buffer->touched.count; i++)
        if (buffer->touched.items[i] == pk_binary_of(address))
            return;
    *pk_vector_add(&buffer->touched) = pk_binary_of(address);
}

/* The address as BINARY sees it. Notes the binary that it is in, if that is another. */
PK_INLINE uint64_t localize(struct pk_binaries binaries, pk_binary_id binary, uint64_t address,
                            struct pk_sample_buffer *buffer)
{
    if (PK_UNLIKELY(pk_binary_of(address) != binary) && pk_is_internal(address))
        note_touch(buffer, address);
    return pk_link_address(binaries, binary, address);
}

/* SAMPLE, which has joint addresses, with the link-time addresses of BINARY. */
static struct pk_sample seen_by(struct pk_binaries binaries, pk_binary_id binary,
                                struct pk_sample sample, struct pk_sample_buffer *buffer)
{
    pk_vector_reserve(&buffer->own_branches, sample.branch_count);
    pk_vector_reserve(&buffer->own_frames, sample.frame_count);
    struct pk_branch *branches = buffer->own_branches.items;
    for (size_t i = 0; i < sample.branch_count; i++) {
        struct pk_branch branch = sample.branches[i];
        branch.from = localize(binaries, binary, branch.from, buffer);
        branch.to = localize(binaries, binary, branch.to, buffer);
        branches[i] = branch;
    }
    for (size_t i = 0; i < sample.frame_count; i++)
        buffer->own_frames.items[i] = pk_link_address(binaries, binary, sample.frames[i]);
    sample.ip = pk_link_address(binaries, binary, sample.ip);
    sample.branches = branches;
    sample.frames = buffer->own_frames.items;
    return sample;
}

/* ADDRESS is the sample's first in any binary. Nearly always, that binary is the only one. */
static void deliver_to_each(const struct pk_dispatcher *dispatcher, const struct pk_sample *sample,
                            uint64_t address, unsigned worker)
{
    struct pk_sample_buffer *buffer = &dispatcher->buffers[worker];
    buffer->touched.count = 0;
    note_touch(buffer, address);
    for (size_t i = 0; i < buffer->touched.count; i++) {
        pk_binary_id binary = buffer->touched.items[i];
        struct pk_sample own = seen_by(dispatcher->options->binaries, binary, *sample, buffer);
        deliver_to(dispatcher, binary, &own, worker);
    }
}

void pk_dispatch_deliver(struct pk_dispatcher *dispatcher, unsigned worker,
                         const struct pk_sample *sample, struct pk_outside outside)
{
    const struct pk_recording_options *options = dispatcher->options;
    struct pk_sample_buffer *buffer = &dispatcher->buffers[worker];
    uint64_t count = sample->count;
    pk_add_to(&buffer->branch_stacks, sample->branch_count ? count : 0);
    pk_add_to(&buffer->branch_total, pk_saturating_multiply(sample->branch_count, count));
    pk_add_to(&buffer->call_chains, sample->frame_count ? count : 0);
    uint64_t address = first_internal_address(sample);
    bool touches = pk_is_internal(address);
    if (!touches && outside.outcome != PK_OTHER_BUILD) {
        pk_add_to(&buffer->outside.samples[outside.outcome], count);
        return;
    }
    if (PK_UNLIKELY(!buffer->accounts))
        buffer->accounts = pk_alloc_zeroed(options->binaries.count, sizeof *buffer->accounts);
    pk_add_to(&buffer->inside, count);
    if (!touches)
        pk_add_to(&buffer->accounts[outside.binary].samples[PK_OTHER_BUILD], count);
    else if (options->binaries.count == 1)
        deliver_to(dispatcher, 0, sample, worker);
    else
        deliver_to_each(dispatcher, sample, address, worker);
}

struct pk_accounting pk_dispatch_account(const struct pk_dispatcher *dispatcher,
                                         pk_binary_id binary)
{
    struct pk_accounting account = dispatcher->account;
    account.lost = dispatcher->stats.lost;
    for (unsigned i = 0; i < dispatcher->options->threads; i++) {
        const struct pk_sample_buffer *buffer = &dispatcher->buffers[i];
        pk_accounting_add(&account, &buffer->outside);
        if (!buffer->accounts)
            continue;
        pk_accounting_add(&account, &buffer->accounts[binary]);
        pk_add_to(&account.samples[PK_OTHER_CODE],
                  buffer->inside - pk_accounting_total(&buffer->accounts[binary]));
    }
    return account;
}

void pk_sample_buffer_fini(struct pk_sample_buffer *buffer)
{
    pk_vector_fini(&buffer->branches);
    pk_vector_fini(&buffer->frames);
    pk_vector_fini(&buffer->touched);
    pk_vector_fini(&buffer->own_branches);
    pk_vector_fini(&buffer->own_frames);
    free(buffer->accounts);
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
