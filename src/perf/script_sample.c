#include "perf/script_sample.h"

enum { MAX_FRAMES = 1 << 16 };

/* A task whose own mappings say nothing of ADDRESS may have inherited some from an unseen fork. */
static void choose_space(struct pk_script *script, uint64_t address)
{
    struct pk_open_sample *sample = &script->sample;
    sample->space = pk_maps_space(script->maps, sample->pid);
    sample->window = sample->outside = (struct pk_window){0};
    if (!script->has_mappings || pk_space_had_binary(sample->space) ||
        (pk_maps_file_at(script->maps, sample->space, address) != PK_NONE && address >> 63 == 0))
        return;
    sample->space = pk_maps_space(script->maps, PK_ANY_PID);
}

/* Without mappings, only the name that perf prints tells the profiled binary from other files. */
static pk_file_id named_file(struct pk_script *script, struct pk_text path)
{
    return path.length ? pk_files_intern(&script->maps->files, path, NULL, NULL) : PK_NONE;
}

static uint64_t translate_unmapped(struct pk_script *script, const struct pk_script_address *place)
{
    struct pk_binaries binaries = script->maps->files.binaries;
    pk_file_id file = named_file(script, place->path);
    if (file == PK_NONE) {
        script->has_unnamed_files = true;
        return binaries.count == 1 ? pk_joint_address(binaries, 0, place->address) : PK_EXTERNAL;
    }
    const struct pk_mapped_file *mapped = &script->maps->files.list.items[file];
    return pk_file_is_profiled(mapped) ? pk_joint_address(binaries, mapped->binary, place->address)
                                       : PK_EXTERNAL;
}

static uint64_t translate_far(struct pk_script *script, const struct pk_script_address *place)
{
    struct pk_open_sample *sample = &script->sample;
    if (!script->has_mappings)
        return translate_unmapped(script, place);
    struct pk_window found;
    if (!pk_maps_window_at(script->maps, sample->space, place->address, &found)) {
        sample->outside = found;
        return PK_EXTERNAL;
    }
    sample->window = found;
    return found.address + (place->address - found.start);
}

PK_INLINE uint64_t translate(struct pk_script *script, const struct pk_script_address *place)
{
    const struct pk_open_sample *sample = &script->sample;
    if (PK_LIKELY(place->address - sample->window.start < sample->window.size))
        return sample->window.address + (place->address - sample->window.start);
    return place->address - sample->outside.start < sample->outside.size
               ? PK_EXTERNAL
               : translate_far(script, place);
}

static void set_ip(struct pk_script *script, const struct pk_script_address *place)
{
    struct pk_open_sample *sample = &script->sample;
    sample->file = !script->has_mappings
                       ? named_file(script, place->path)
                       : pk_maps_file_at(script->maps, sample->space, place->address);
    sample->ip = translate(script, place);
}

void pk_script_start_sample(struct pk_script *script, const struct pk_script_head *head)
{
    script->sample = (struct pk_open_sample){
        .has_head = true,
        .has_ip = head->is_padded,
        .event = pk_dispatch_event(script->dispatcher, head->event),
        .pid = head->is_pid ? head->task : pk_maps_process_of(script->maps, head->task),
        .file = PK_NONE,
        .ip = PK_NO_ADDRESS};
    script->has_anonymous_samples |= head->task == PK_ANY_PID;
    script->frames.count = 0;
    choose_space(script, head->ip.address);
    if (head->ip.address != PK_NO_ADDRESS)
        set_ip(script, &head->ip);
}

static void start_bare_sample(struct pk_script *script)
{
    struct pk_script_head head = pk_script_parse_head(pk_text_of(""));
    pk_script_start_sample(script, &head);
}

static void end_sample(struct pk_script *script, size_t first_branch, size_t branch_count)
{
    struct pk_dispatcher *dispatcher = script->dispatcher;
    struct pk_script_block *block = script->block;
    const struct pk_open_sample *sample = &script->sample;
    uint64_t count = pk_saturating_multiply(PK_MAX(script->repeats, 1U), dispatcher->weight);
    if (pk_dispatch_admit(dispatcher, sample->event, sample->pid, sample->file, count)) {
        *pk_vector_add(&block->samples) =
            (struct pk_finished_sample){.ip = PK_MIN(sample->ip, PK_EXTERNAL),
                                        .count = count,
                                        .outside = pk_outside(dispatcher, sample->file),
                                        .first_branch = first_branch,
                                        .branch_count = branch_count,
                                        .frame_count = script->frames.count};
        pk_vector_append(&block->frames, script->frames.items, script->frames.count);
    }
    script->sample = (struct pk_open_sample){0};
    script->repeats = 0;
}

void pk_script_end_sample(struct pk_script *script)
{
    if (script->sample.has_head)
        end_sample(script, 0, 0);
}

/* Some versions of perf, 6.1 among them, print a frame as an offset in its file. */
static uint64_t frame_address(const struct pk_script *script, const struct pk_script_address *frame)
{
    if (!script->has_mappings || !frame->path.length)
        return frame->address;
    const struct pk_address_space *space = script->sample.space;
    pk_file_id file = pk_maps_file_at(script->maps, space, frame->address);
    if (file != PK_NONE && pk_text_equal(script->maps->files.list.items[file].path, frame->path))
        return frame->address;
    uint64_t address = pk_maps_address_of(script->maps, space, frame->path, frame->address);
    return address == PK_NO_ADDRESS ? frame->address : address;
}

static struct pk_error *too_many_frames(void)
{
    return pk_fail("a call chain has more than %d frames", MAX_FRAMES);
}

struct pk_error *pk_script_add_frame(struct pk_script *script, struct pk_script_address frame)
{
    struct pk_open_sample *sample = &script->sample;
    if (!sample->has_head)
        start_bare_sample(script);
    if (script->frames.count == MAX_FRAMES)
        return too_many_frames();
    if (!sample->has_frames)
        choose_space(script, frame.address);
    frame.address = frame_address(script, &frame);
    if (!sample->has_frames)
        set_ip(script, &frame);
    sample->has_frames = true;
    *pk_vector_add(&script->frames) = translate(script, &frame);
    return NULL;
}

struct pk_error *pk_script_add_bare_frames(struct pk_script *script, const uint64_t *addresses,
                                           size_t count, size_t *line)
{
    size_t fitting = PK_MIN(count, MAX_FRAMES - script->frames.count);
    pk_vector_reserve(&script->frames, fitting);
    uint64_t *frames = script->frames.items + script->frames.count;
    for (size_t i = 0; i < fitting; i++)
        frames[i] = translate(script, &(struct pk_script_address){addresses[i], {"", 0}});
    script->frames.count += fitting;
    *line += PK_MIN(count, fitting + 1); /* an error is at the first frame that does not fit */
    return fitting < count ? too_many_frames() : NULL;
}

/* The newest branch's TARGET stands in for an ip that was not printed, or is of no use. */
static void locate_by_branch(struct pk_script *script, const struct pk_script_address *target)
{
    struct pk_open_sample *sample = &script->sample;
    bool is_unmapped = sample->has_frames && script->has_mappings && sample->file == PK_NONE &&
                       pk_maps_file_at(script->maps, sample->space, target->address) != PK_NONE;
    if (!is_unmapped && (sample->has_frames || sample->has_ip))
        return;
    script->has_unmapped_chains |= is_unmapped;
    script->frames.count = 0;
    if (is_unmapped || sample->ip == PK_NO_ADDRESS || sample->pid != PK_ANY_PID) {
        choose_space(script, target->address);
        set_ip(script, target);
    }
}

static void translate_branches(struct pk_script *script, const struct pk_script_stack *stack)
{
    const struct pk_script_branches *all = &script->block->branches;
    /* Nearly every address is in the window of the one before, whose copy stays in registers. */
    struct pk_window near = script->sample.window;
    struct pk_branch *branches = all->list.items;
    for (size_t i = stack->first, end = i + stack->count; i < end; i++) {
        struct pk_branch *branch = &branches[i];
        uint64_t from = branch->from - near.start, to = branch->to - near.start;
        if (PK_LIKELY(from < near.size && to < near.size)) {
            branch->from = near.address + from;
            branch->to = near.address + to;
            continue;
        }
        struct pk_script_address source = {branch->from, pk_script_branch_path(all, i, false)};
        struct pk_script_address target = {branch->to, pk_script_branch_path(all, i, true)};
        branch->from = translate(script, &source);
        branch->to = translate(script, &target);
        near = script->sample.window;
    }
}

struct pk_error *pk_script_add_branches(struct pk_script *script,
                                        const struct pk_script_stack *stack, size_t line)
{
    if (!script->sample.has_head)
        start_bare_sample(script);
    if (stack->damage.length) {
        script->sample = (struct pk_open_sample){0};
        script->repeats = 0;
        return pk_fail("'%.*s' is not a branch such as 0x4005c8/0x4005dc/P/-/-/0",
                       PK_TEXT_ARGS(stack->damage));
    }
    if (stack->is_cut_short)
        script->cut_line = line;
    if (stack->has_newest)
        locate_by_branch(script, &stack->newest_target);
    translate_branches(script, stack);
    end_sample(script, stack->first, stack->count);
    return NULL;
}
