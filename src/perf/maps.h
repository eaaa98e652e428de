/*
 * The executable mappings of every process, as they stand at one moment of a recording. Changes
 * must be applied in time order.
 */
#ifndef PK_PERF_MAPS_H
#define PK_PERF_MAPS_H

#include "address/sample.h"
#include "base/sort.h"
#include "base/table.h"
#include "perf/mapping_tree.h"

/* Stand-ins for a process id. */
#define PK_KERNEL_PID UINT32_MAX
#define PK_ANY_PID (UINT32_MAX - 1) /* stands for all, where samples do not name their process */

struct pk_mmap {
    uint64_t start, size, offset;
    struct pk_text path;
    struct pk_recorded_id build_id;
    struct pk_inode inode;
};

/* Run-time addresses from START on that belong to a profiled binary. */
struct pk_window {
    uint64_t start, size;
    uint64_t address; /* a joint one: see binaries.h */
};

enum { PK_MAX_WINDOWS = 256 }; /* for each binary */

/*
 * Where the profiled binaries are in one process at one moment. A view never changes and lasts as
 * long as the maps, so workers can translate a sample's addresses while the maps move on.
 */
struct pk_map_view {
    size_t count;
    struct pk_window windows[]; /* by start */
};

/* Where a file was last found, which spares a search of all mappings for the next offset in it. */
struct pk_recent_base {
    uint64_t key; /* a hash of its path */
    uint64_t base;
};

/* Starts zeroed but for what FILES needs. */
struct pk_maps {
    struct pk_mapped_files files;

    PK_TABLE(struct pk_task) tasks;
    struct pk_arena views;
    uint64_t epoch;     /* views made in an earlier one are out of date */
    uint32_t rematches; /* how often a file has turned out to be, or not to be, a profiled one */
    PK_TABLE(struct pk_recent_base) recent_bases;
    bool is_overfull;        /* a view had too many windows, and later ones are empty */
    bool is_placed_by_stext; /* the kernel's address is that of _stext, not of _text */
    struct pk_mapping_tree *kernel;
};

void pk_maps_mmap(struct pk_maps *maps, uint32_t pid, const struct pk_mmap *mmap);
void pk_maps_fork(struct pk_maps *maps, uint32_t pid, uint32_t parent);
void pk_maps_exec(struct pk_maps *maps, uint32_t pid);
/* These count the threads of a process, so that its maps can go when the last one exits. */
void pk_maps_start_thread(struct pk_maps *maps, uint32_t pid);
void pk_maps_exit_thread(struct pk_maps *maps, uint32_t pid);
void pk_maps_set_build_id(struct pk_maps *maps, struct pk_text path,
                          const struct pk_recorded_id *build_id);
void pk_maps_fini(struct pk_maps *maps);

/* For text that gives only thread ids. A thread that was never added is its own process. */
void pk_maps_add_thread(struct pk_maps *maps, uint32_t tid, uint32_t pid);
uint32_t pk_maps_process_of(const struct pk_maps *maps, uint32_t tid);

/* Valid until the next change. */
struct pk_address_space *pk_maps_space(struct pk_maps *maps, uint32_t pid);
/* The file that SPACE or the kernel maps at ADDRESS, or PK_NONE. */
pk_file_id pk_maps_file_at(const struct pk_maps *maps, const struct pk_address_space *space,
                           uint64_t address);
/* Where SPACE maps OFFSET of the file at PATH, or PK_NO_ADDRESS. */
uint64_t pk_maps_address_of(struct pk_maps *maps, const struct pk_address_space *space,
                            struct pk_text path, uint64_t offset);
bool pk_space_had_binary(const struct pk_address_space *space);
/*
 * False if ADDRESS is outside the binaries; *FOUND then has addresses around it that are outside
 * too. Unlike a view, this suits any number of mappings.
 */
bool pk_maps_window_at(const struct pk_maps *maps, const struct pk_address_space *space,
                       uint64_t address, struct pk_window *found);
const struct pk_map_view *pk_maps_view(struct pk_maps *maps, struct pk_address_space *space);

/* The window that holds ADDRESS, or NULL. */
PK_INLINE const struct pk_window *pk_map_view_find(const struct pk_map_view *view, uint64_t address)
{
    size_t count = pk_count_below(&address, view->windows, view->count, sizeof *view->windows,
                                  pk_compare_start_to_limit);
    const struct pk_window *window = count ? &view->windows[count - 1] : NULL;
    return window && address - window->start < window->size ? window : NULL;
}

/* The joint address, or PK_EXTERNAL. */
PK_INLINE uint64_t pk_map_view_translate(const struct pk_map_view *view, uint64_t address)
{
    const struct pk_window *window = pk_map_view_find(view, address);
    return window ? window->address + (address - window->start) : PK_EXTERNAL;
}

#endif
