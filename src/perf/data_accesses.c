#include "perf/data_accesses.h"

#include "base/hex.h"
#include "base/lines.h"
#include "perf/script_records.h"

struct reader {
    struct pk_script script; /* perf script prints mappings and processes in the same way */
    struct pk_counts *accesses;
    bool has_addresses;
};

static bool skip_past(const char **at, const char *end, const char *marker)
{
    const char *found = pk_text_find(pk_text_between(*at, end), marker);
    if (found)
        *at = found + strlen(marker);
    return found;
}

/* A binary is loaded in one piece, so its data has moved as far as its code. */
static void count_access(struct reader *reader, uint32_t pid, uint64_t ip, uint64_t data)
{
    struct pk_maps *maps = reader->script.maps;
    uint64_t linked = reader->script.has_mappings
                          ? pk_map_view_translate(pk_maps_view(maps, pk_maps_space(maps, pid)), ip)
                          : pk_joint_address(maps->files.binaries, 0, ip);
    if (pk_is_internal(linked))
        pk_counts_add(reader->accesses, linked, data - (ip - linked), 0, 1);
}

static bool add_sample(struct reader *reader, struct pk_text text)
{
    const char *at = text.start, *end = pk_text_end(text);
    uint64_t pid, ip, data;
    if (!skip_past(&at, end, "): "))
        return false;
    if (!pk_scan_decimal(&at, end, &pid))
        return pk_scan_literal(&at, end, "-1/"); /* of no process */
    if (pid > INT32_MAX || !skip_past(&at, end, ": "))
        return false;
    if (!pk_scan_address(&at, end, &ip) || !skip_past(&at, end, " addr: ") ||
        !pk_scan_address(&at, end, &data))
        return false;
    reader->has_addresses |= data != 0;
    if (data && pk_dispatch_wants_pid(reader->script.dispatcher, (uint32_t)pid))
        count_access(reader, (uint32_t)pid, ip, data);
    return true;
}

static struct pk_error *read_line(void *context, const struct pk_text_line *line)
{
    struct reader *reader = context;
    const char *at = line->text.start, *end = pk_text_end(line->text);
    if (!skip_past(&at, end, "]: "))
        return NULL;
    struct pk_text record = pk_text_between(at, end);
    if (!pk_text_starts_with(record, "PERF_RECORD_SAMPLE"))
        return pk_script_add_record(&reader->script, record);
    return add_sample(reader, record) ? NULL : pk_fail("damaged PERF_RECORD_SAMPLE line");
}

struct pk_error *pk_read_data_accesses(struct pk_dispatcher *dispatcher, struct pk_input *input,
                                       struct pk_counts *accesses)
{
    const struct pk_recording_options *options = dispatcher->options;
    assert(options->binaries.count == 1);
    struct pk_maps maps = {
        .files = {options->binaries, .ignore_build_id = options->ignore_build_id}};
    struct reader reader = {{.dispatcher = dispatcher, .maps = &maps}, .accesses = accesses};
    struct pk_error *error = pk_read_lines(input, read_line, &reader);
    pk_maps_fini(&maps);
    if (!error && !reader.has_addresses)
        return pk_fail("%s: has no sample with a data address; it should be the output of 'perf "
                       "report -D' for a recording made with 'perf record -d'",
                       input->path);
    return error;
}
