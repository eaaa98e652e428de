/*
 * The executable mappings of every process, as they stand at one moment of a recording. Changes
 * must be applied in time order.
 */
#ifndef PK_PERF_MAPS_H
#define PK_PERF_MAPS_H

#include "address/sample.h"
#include "perf/files.h"

/* Process ids that are none. */
#define PK_KERNEL_PID UINT32_MAX
#define PK_ANY_PID (UINT32_MAX - 1) /* stands for all, where samples do not name their process */

struct pk_mmap {
    uint64_t start, size, offset;
    struct pk_text path;
    struct pk_recorded_id build_id;
};

/* Run-time addresses from START on that belong to the target. */
struct pk_window {
    uint64_t start, size;
    uint64_t address; /* at link time */
};

enum { PK_MAX_WINDOWS = 256 };

/* Where the target is in one process. It never changes, and lasts as long as the maps. */
struct pk_view {
    size_t count;
    struct pk_window windows[];
};

/* Starts zeroed but for what FILES needs. */
struct pk_maps {
    struct pk_mapped_files files;

    PK_VECTOR(struct pk_task) tasks;
    struct pk_index index; /* over tasks, by id */
    struct pk_arena views;
    uint64_t epoch;          /* views made in an earlier one are out of date */
    bool is_overfull;        /* a view had more than PK_MAX_WINDOWS, and later ones are empty */
    bool is_placed_by_stext; /* the kernel is; else by _text */
    struct pk_space *kernel; /* NULL while it has no mappings */
};

void pk_maps_mmap(struct pk_maps *maps, uint32_t pid, const struct pk_mmap *mmap);
void pk_maps_fork(struct pk_maps *maps, uint32_t pid, uint32_t parent);
void pk_maps_exec(struct pk_maps *maps, uint32_t pid);
/* Every thread exits once; one that is not its process's first was started before that. */
void pk_maps_start_thread(struct pk_maps *maps, uint32_t pid);
void pk_maps_exit_thread(struct pk_maps *maps, uint32_t pid);
void pk_maps_set_build_id(struct pk_maps *maps, struct pk_text path,
                          const struct pk_recorded_id *build_id);
void pk_maps_fini(struct pk_maps *maps);

/* For text that gives only thread ids. A thread that was never added is its own process. */
void pk_maps_add_thread(struct pk_maps *maps, uint32_t tid, uint32_t pid);
uint32_t pk_maps_process_of(const struct pk_maps *maps, uint32_t tid);

/* Valid until the next change. */
struct pk_space *pk_maps_space(struct pk_maps *maps, uint32_t pid);
/* The position in the list of files of what SPACE or the kernel maps at ADDRESS, or PK_NONE. */
uint32_t pk_maps_file_at(const struct pk_maps *maps, const struct pk_space *space,
                         uint64_t address);
/* Where SPACE maps OFFSET of the file at PATH, or PK_NO_ADDRESS. */
uint64_t pk_maps_address_of(const struct pk_maps *maps, const struct pk_space *space,
                            struct pk_text path, uint64_t offset);
bool pk_space_had_target(const struct pk_space *space);
/* Sets *FOUND only if ADDRESS is in the target. Unlike a view, this suits any number of mappings.
 */
bool pk_maps_window_at(const struct pk_maps *maps, const struct pk_space *space, uint64_t address,
                       struct pk_window *found);
const struct pk_view *pk_maps_view(struct pk_maps *maps, struct pk_space *space);
/* The view in which addresses are link-time ones already. */
const struct pk_view *pk_maps_identity(struct pk_maps *maps);

/* The link-time address, or PK_EXTERNAL. */
PK_INLINE uint64_t pk_view_translate(const struct pk_view *view, uint64_t address)
{
    for (size_t i = 0; i < view->count; i++) {
        uint64_t distance = address - view->windows[i].start;
        if (PK_LIKELY(distance < view->windows[i].size))
            return view->windows[i].address + distance;
    }
    return PK_EXTERNAL;
}

#endif
