#include "perf/data_accesses.h"

#include "base/lines.h"
#include "perf/script_line.h"

struct reader {
    const struct pk_dispatcher *dispatcher;
    struct pk_counts *accesses;
    struct pk_maps maps;
    bool has_mappings, has_addresses;
};

static bool add_mapping(struct reader *reader, struct pk_text text)
{
    uint32_t pid, tid;
    struct pk_mmap mmap;
    bool is_code;
    if (!pk_script_parse_mmap(text, &pid, &tid, &mmap, &is_code))
        return false;
    if (is_code)
        pk_maps_mmap(&reader->maps, pid, &mmap);
    reader->has_mappings |= is_code;
    return true;
}

static bool add_fork(struct reader *reader, struct pk_text text)
{
    uint32_t pid, tid, parent;
    if (!pk_script_parse_fork(text, &pid, &tid, &parent))
        return false;
    if (pid != parent)
        pk_maps_fork(&reader->maps, pid, parent);
    return true;
}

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
    uint64_t linked = reader->has_mappings
                          ? pk_map_view_translate(
                                pk_maps_view(&reader->maps, pk_maps_space(&reader->maps, pid)), ip)
                          : pk_joint_address(reader->maps.files.binaries, 0, ip);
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
    /* perf prints 0 without 0x. */
    pk_scan_literal(&at, end, "0x");
    if (!pk_scan_hex(&at, end, &ip) || !skip_past(&at, end, " addr: "))
        return false;
    pk_scan_literal(&at, end, "0x");
    if (!pk_scan_hex(&at, end, &data))
        return false;
    reader->has_addresses |= data != 0;
    if (data && pk_dispatch_wants_pid(reader->dispatcher, (uint32_t)pid))
        count_access(reader, (uint32_t)pid, ip, data);
    return true;
}

static struct pk_error *read_line(void *context, const struct pk_text_line *line)
{
    static const struct {
        const char *name;
        bool (*add)(struct reader *reader, struct pk_text rest);
    } kinds[] = {{"PERF_RECORD_SAMPLE", add_sample},
                 {"PERF_RECORD_MMAP2", add_mapping},
                 {"PERF_RECORD_MMAP", add_mapping},
                 {"PERF_RECORD_FORK", add_fork}};
    const char *at = line->text.start, *end = pk_text_end(line->text);
    if (!skip_past(&at, end, "]: "))
        return NULL;
    for (size_t i = 0; i < PK_COUNT(kinds); i++)
        if (pk_scan_literal(&at, end, kinds[i].name))
            return kinds[i].add(context, pk_text_trim(pk_text_between(at, end)))
                       ? NULL
                       : pk_fail("damaged %s line", kinds[i].name);
    return NULL;
}

struct pk_error *pk_read_data_accesses(const struct pk_dispatcher *dispatcher,
                                       struct pk_input *input, struct pk_counts *accesses)
{
    const struct pk_recording_options *options = dispatcher->options;
    assert(options->binaries.count == 1);
    struct reader reader = {
        dispatcher, accesses,
        .maps.files = {options->binaries, .ignore_build_id = options->ignore_build_id}};
    struct pk_error *error = pk_read_lines(input, read_line, &reader);
    pk_maps_fini(&reader.maps);
    if (!error && !reader.has_addresses)
        return pk_fail("%s: has no sample with a data address; it should be the output of 'perf "
                       "report -D' for a recording made with 'perf record -d'",
                       input->path);
    return error;
}
