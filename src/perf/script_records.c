#include "perf/script_records.h"

static bool add_mmap(struct pk_script *script, struct pk_text text)
{
    uint32_t pid, tid;
    struct pk_mmap mmap;
    bool is_code;
    if (!pk_script_parse_mmap(text, &pid, &tid, &mmap, &is_code))
        return false;
    if (!is_code)
        return true;
    script->has_mappings = true;
    pk_maps_mmap(script->maps, pid, &mmap);
    if (pid == PK_KERNEL_PID)
        return true;
    pk_maps_add_thread(script->maps, tid, pid);
    if (pk_dispatch_wants_pid(script->dispatcher, pid))
        pk_maps_mmap(script->maps, PK_ANY_PID, &mmap);
    return true;
}

static bool add_fork(struct pk_script *script, struct pk_text text)
{
    uint32_t pid, tid, parent;
    if (!pk_script_parse_fork(text, &pid, &tid, &parent))
        return false;
    pk_maps_add_thread(script->maps, tid, pid);
    if (pid != parent)
        pk_maps_fork(script->maps, pid, parent);
    return true;
}

static bool add_exec(struct pk_script *script, struct pk_text text)
{
    uint32_t pid;
    if (!pk_script_parse_exec(text, &pid))
        return false;
    pk_maps_exec(script->maps, pid);
    return true;
}

static bool add_loss(struct pk_script *script, struct pk_text text)
{
    struct pk_dispatcher *dispatcher = script->dispatcher;
    uint64_t count;
    if (!pk_text_to_u64(text, &count))
        return false;
    pk_add_to(&dispatcher->stats.lost, pk_saturating_multiply(count, dispatcher->weight));
    return true;
}

struct pk_error *pk_script_add_record(struct pk_script *script, struct pk_text record)
{
    static const struct {
        const char *name;
        bool (*add)(struct pk_script *script, struct pk_text rest);
    } kinds[] = {{"PERF_RECORD_MMAP2", add_mmap},
                 {"PERF_RECORD_MMAP", add_mmap},
                 {"PERF_RECORD_FORK", add_fork},
                 {"PERF_RECORD_COMM exec:", add_exec},
                 {"PERF_RECORD_LOST lost", add_loss}};
    for (size_t i = 0; i < PK_COUNT(kinds); i++) {
        const char *at = record.start, *end = pk_text_end(record);
        if (!pk_scan_literal(&at, end, kinds[i].name))
            continue;
        if (!kinds[i].add(script, pk_text_trim(pk_text_between(at, end))))
            return pk_fail("damaged %s line", kinds[i].name);
        break;
    }
    return NULL;
}
