#include "perf/data_order.h"

#include "base/sort.h"

/* Offsets in records. Each of these starts with a pid. */
enum {
    PID_AT = 8,
    FORK_PARENT_AT = 12,
    MMAP_RANGE_AT = 16,
    MMAP_PATH_AT = 40,
    MMAP2_BUILD_ID_AT = 40, /* its size, three bytes of padding, and the id */
    MMAP2_INODE_AT = 40,    /* in its place: the device, the inode and its generation */
    MMAP2_PATH_AT = 72,
};

size_t pk_map_change_size(const uint8_t *record)
{
    uint32_t misc = pk_record_misc(record), mode = misc & PK_MISC_MODE_MASK;
    bool is_host_code =
        !(misc & PK_MISC_MMAP_DATA) && mode != PK_MISC_GUEST_KERNEL && mode != PK_MISC_GUEST_USER;
    switch (pk_record_type(record)) {
    case PK_RECORD_MMAP:
        return is_host_code ? MMAP_PATH_AT : 0;
    case PK_RECORD_MMAP2:
        return is_host_code ? MMAP2_PATH_AT : 0;
    case PK_RECORD_COMM:
        return misc & PK_MISC_COMM_EXEC ? PID_AT + 8 : 0;
    case PK_RECORD_FORK:
    case PK_RECORD_EXIT:
        return PID_AT + 16;
    default:
        return 0;
    }
}

static void apply_mmap(struct pk_maps *maps, uint32_t pid, const uint8_t *record)
{
    size_t path_at = pk_map_change_size(record);
    uint32_t misc = pk_record_misc(record);
    struct pk_mmap mmap = {.start = pk_load64(record + MMAP_RANGE_AT),
                           .size = pk_load64(record + MMAP_RANGE_AT + 8),
                           .offset = pk_load64(record + MMAP_RANGE_AT + 16),
                           .path =
                               pk_padded_text(record + path_at, pk_record_size(record) - path_at)};
    if (pk_record_type(record) == PK_RECORD_MMAP2 && misc & PK_MISC_MMAP_BUILD_ID) {
        mmap.build_id.size = PK_MIN(record[MMAP2_BUILD_ID_AT], (uint8_t)PK_MAX_BUILD_ID);
        memcpy(mmap.build_id.bytes, record + MMAP2_BUILD_ID_AT + 4, mmap.build_id.size);
    } else if (pk_record_type(record) == PK_RECORD_MMAP2) {
        const uint8_t *at = record + MMAP2_INODE_AT;
        mmap.inode = (struct pk_inode){pk_load64(at), pk_load64(at + 8), pk_load64(at + 16)};
    }
    pk_maps_mmap(maps, (misc & PK_MISC_MODE_MASK) == PK_MISC_KERNEL ? PK_KERNEL_PID : pid, &mmap);
}

static void apply_change(struct pk_maps *maps, const uint8_t *record)
{
    uint32_t type = pk_record_type(record), pid = pk_load32(record + PID_AT);
    if (type == PK_RECORD_COMM)
        pk_maps_exec(maps, pid);
    else if (type == PK_RECORD_EXIT)
        pk_maps_exit_thread(maps, pid);
    else if (type != PK_RECORD_FORK)
        apply_mmap(maps, pid, record);
    else if (pid == pk_load32(record + FORK_PARENT_AT))
        pk_maps_start_thread(maps, pid);
    else if (!(pk_record_misc(record) & PK_MISC_FORK_EXEC))
        pk_maps_fork(maps, pid, pk_load32(record + FORK_PARENT_AT));
}

/* Returns whether SAMPLE is to be delivered. */
static bool admit(struct pk_dispatcher *dispatcher, struct pk_timed_record *sample)
{
    const struct pk_attr *attr = sample->attr;
    uint32_t pid = attr->pid_at ? pk_load32(sample->record + attr->pid_at) : PK_ANY_PID;
    uint64_t ip = attr->ip_at ? pk_load64(sample->record + attr->ip_at) : 0;
    struct pk_address_space *space = pk_maps_space(&dispatcher->maps, pid);
    pk_file_id file = pk_maps_file_at(&dispatcher->maps, space, ip);
    /* perf records the kernel's mapping only if it may read the kernel's symbols. */
    if (file == PK_NONE && ip >> 63)
        file = pk_files_intern(&dispatcher->maps.files, pk_text_of(PK_KERNEL_PATH), NULL, NULL);
    sample->view = pk_maps_view(&dispatcher->maps, space);
    sample->outside = pk_outside(dispatcher, file);
    return pk_dispatch_admit(dispatcher, attr->event, pid, file, dispatcher->weight);
}

PK_ORDER(compare_times, struct pk_timed_record, PK_RISING(time));

void pk_release_records(struct pk_dispatcher *dispatcher, pk_timed_records *waiting, uint64_t time,
                        pk_timed_records *samples)
{
    size_t kept = 0;
    bool has_changes = false;
    samples->count = 0;
    for (size_t i = 0; i < waiting->count; i++) {
        struct pk_timed_record item = waiting->items[i];
        if (item.time > time) {
            waiting->items[kept++] = item;
            continue;
        }
        has_changes |= !item.attr;
        *pk_vector_add(samples) = item;
    }
    waiting->count = kept;

    /* Between two changes, the order of samples does not matter. */
    if (has_changes)
        pk_sort(samples->items, samples->count, sizeof *samples->items, compare_times);
    kept = 0;
    for (size_t i = 0; i < samples->count; i++) {
        struct pk_timed_record *item = &samples->items[i];
        if (!item->attr)
            apply_change(&dispatcher->maps, item->record);
        else if (admit(dispatcher, item))
            samples->items[kept++] = *item;
    }
    samples->count = kept;
}
