#include "perf/maps.h"

struct pk_address_space {
    struct pk_mapping_tree *mappings;
    bool had_binary;
    const struct pk_map_view *view; /* NULL until asked for */
    uint64_t view_epoch;            /* STALE once the mappings have changed */
};

#define STALE UINT64_MAX

struct pk_task {
    uint64_t key; /* the thread id */
    uint32_t pid;
    size_t more_threads;            /* its number of threads, minus one */
    struct pk_address_space *space; /* may be NULL */
};

typedef PK_VECTOR(struct pk_window) window_list;

static struct pk_task *find_task(const struct pk_maps *maps, uint64_t tid)
{
    uint32_t id = pk_table_find(&maps->tasks, &tid);
    return id == PK_NONE ? NULL : &maps->tasks.items[id];
}

static struct pk_task *get_task(struct pk_maps *maps, uint32_t tid)
{
    uint32_t id = pk_table_find(&maps->tasks, &(uint64_t){tid});
    if (id == PK_NONE)
        id = pk_table_add(&maps->tasks, ((struct pk_task){tid, .pid = tid}));
    return pk_vector_at(&maps->tasks, id);
}

static void leave_space(struct pk_task *task)
{
    if (task->space)
        pk_mappings_release(task->space->mappings);
    free(task->space);
    task->space = NULL;
}

struct pk_address_space *pk_maps_space(struct pk_maps *maps, uint32_t pid)
{
    struct pk_task *task = get_task(maps, pid);
    if (!task->space)
        task->space = pk_alloc_zeroed(1, sizeof *task->space);
    return task->space;
}

static bool is_profiled(const struct pk_maps *maps, const struct pk_mapping *mapping)
{
    return pk_file_is_profiled(&maps->files.list.items[mapping->file]);
}

/* MAPPING is of a profiled file. */
static const struct pk_profiled_binary *binary_of(const struct pk_maps *maps,
                                                  const struct pk_mapping *mapping)
{
    return &maps->files.binaries.items[maps->files.list.items[mapping->file].binary];
}

static bool is_anonymous(const struct pk_maps *maps, const struct pk_mapping *mapping)
{
    static const char *const prefixes[] = {"//anon", "[anon", "/anon_hugepage",
                                           "/memfd:", "/dev/hugepages/"};
    for (size_t i = 0; i < PK_COUNT(prefixes); i++)
        if (pk_text_starts_with(maps->files.list.items[mapping->file].path, prefixes[i]))
            return true;
    return false;
}

/*
 * A program moves its text to huge pages by mapping anonymous memory over it, and copying the code
 * back. So anonymous memory that lies where the mapping OWNER puts code becomes a mapping of that
 * code. Over a library it must be whole huge pages, since the library may have been unloaded.
 */
static void adopt_moved_text(const struct pk_maps *maps, const struct pk_mapping *owner,
                             struct pk_mapping *memory)
{
    enum { PAGE = 4 << 10, HUGE_PAGE = 2 << 20 };
    if (!is_profiled(maps, owner) || !is_anonymous(maps, memory))
        return;
    const struct pk_profiled_binary *binary = binary_of(maps, owner);
    bool is_huge = (memory->start | memory->end) % HUGE_PAGE == 0;
    uint64_t slack = (is_huge ? HUGE_PAGE : PAGE) - 1;
    for (size_t i = 0; (is_huge || !binary->is_library) && i < binary->segment_count; i++) {
        uint64_t start = owner->base + binary->segments[i].offset;
        if (memory->start >= (start & ~slack) &&
            memory->end - 1 <= ((start + binary->segments[i].size - 1) | slack)) {
            memory->file = owner->file;
            memory->base = owner->base;
        }
    }
}

/*
 * FRESH is about to be mapped. The text was either moved under perf's eyes, and is still mapped
 * there, or before perf started, and then its two ends adjoin the moved part.
 */
static void find_moved_text(const struct pk_maps *maps, struct pk_mapping_tree **tree,
                            struct pk_mapping *fresh)
{
    const struct pk_mapping *next = pk_mapping_from(*tree, fresh->start);
    if (next && next->start <= fresh->end)
        adopt_moved_text(maps, next, fresh);
    const struct pk_mapping *before = pk_mapping_at(*tree, fresh->start - 1);
    if (!before || before->end != fresh->start)
        return;
    struct pk_mapping adopted = *before;
    adopt_moved_text(maps, before, fresh);
    adopt_moved_text(maps, fresh, &adopted);
    if (adopted.file != before->file)
        pk_mappings_put(tree, adopted);
}

/* mprotect cuts a mapping into pieces. Joined again, they make one window and not thousands. */
static void join_pieces(const struct pk_mapping_tree *tree, struct pk_mapping *fresh)
{
    const struct pk_mapping *before = pk_mapping_at(tree, fresh->start - 1),
                            *after = pk_mapping_at(tree, fresh->end);
    if (before && before->file == fresh->file && before->base == fresh->base)
        fresh->start = before->start;
    if (after && after->file == fresh->file && after->base == fresh->base)
        fresh->end = after->end;
}

static bool covers_binary(const struct pk_maps *maps, const struct pk_mapping_tree *tree,
                          const struct pk_mapping *fresh)
{
    for (const struct pk_mapping *old = pk_mapping_from(tree, fresh->start);
         old && old->start < fresh->end; old = pk_mapping_from(tree, old->end))
        if (is_profiled(maps, old))
            return true;
    return false;
}

static struct pk_mapping make_mapping(struct pk_maps *maps, uint32_t pid,
                                      const struct pk_mmap *mmap)
{
    struct pk_mapping mapping = {.start = mmap->start,
                                 .end = mmap->start + PK_MIN(mmap->size, ~mmap->start),
                                 .base = mmap->start - mmap->offset};
    struct pk_text path = mmap->path;
    if (pid == PK_KERNEL_PID && pk_text_starts_with(path, PK_KERNEL_PATH)) {
        maps->is_placed_by_stext = pk_text_ends_with(path, "_stext");
        mapping.base = mmap->offset;
        path = pk_text_of(PK_KERNEL_PATH);
    }
    mapping.file = pk_files_intern(&maps->files, path, &mmap->build_id, &mmap->inode);
    return mapping;
}

void pk_maps_mmap(struct pk_maps *maps, uint32_t pid, const struct pk_mmap *mmap)
{
    struct pk_mapping fresh = make_mapping(maps, pid, mmap);
    if (fresh.start == fresh.end)
        return;
    struct pk_address_space *space = pid == PK_KERNEL_PID ? NULL : pk_maps_space(maps, pid);
    struct pk_mapping_tree **tree = space ? &space->mappings : &maps->kernel;
    find_moved_text(maps, tree, &fresh);
    /* Among all processes, another's library at the same address does not unmap the binary. */
    if (pid == PK_ANY_PID && !is_profiled(maps, &fresh) && covers_binary(maps, *tree, &fresh))
        return;
    if (is_profiled(maps, &fresh))
        join_pieces(*tree, &fresh);
    pk_mappings_put(tree, fresh);
    if (space) {
        space->had_binary |= is_profiled(maps, &fresh);
        space->view_epoch = STALE;
    } else {
        maps->epoch++;
    }
}

void pk_maps_fork(struct pk_maps *maps, uint32_t pid, uint32_t parent)
{
    struct pk_address_space copy = *pk_maps_space(maps, parent);
    pk_mappings_share(copy.mappings);
    pk_maps_exec(maps, pid);
    *pk_maps_space(maps, pid) = copy;
}

void pk_maps_exec(struct pk_maps *maps, uint32_t pid)
{
    struct pk_task *task = get_task(maps, pid);
    leave_space(task);
    task->more_threads = 0;
}

void pk_maps_start_thread(struct pk_maps *maps, uint32_t pid)
{
    get_task(maps, pid)->more_threads++;
}

/* Lost records make the count of threads too low, so a space that has the binary is kept. */
void pk_maps_exit_thread(struct pk_maps *maps, uint32_t pid)
{
    struct pk_task *task = get_task(maps, pid);
    if (task->more_threads)
        task->more_threads--;
    else if (task->space && !task->space->had_binary)
        leave_space(task);
}

void pk_maps_set_build_id(struct pk_maps *maps, struct pk_text path,
                          const struct pk_recorded_id *build_id)
{
    if (pk_files_set_build_id(&maps->files, path, build_id)) {
        maps->rematches++;
        maps->epoch++;
    }
}

void pk_maps_add_thread(struct pk_maps *maps, uint32_t tid, uint32_t pid)
{
    get_task(maps, tid)->pid = pid;
}

uint32_t pk_maps_process_of(const struct pk_maps *maps, uint32_t tid)
{
    const struct pk_task *task = find_task(maps, tid);
    return task ? task->pid : tid;
}

void pk_maps_fini(struct pk_maps *maps)
{
    for (size_t i = 0; i < maps->tasks.count; i++)
        leave_space(&maps->tasks.items[i]);
    pk_mappings_release(maps->kernel);
    pk_table_fini(&maps->recent_bases);
    pk_table_fini(&maps->tasks);
    pk_arena_fini(&maps->views);
    pk_files_fini(&maps->files);
}

bool pk_space_had_binary(const struct pk_address_space *space)
{
    return space->had_binary;
}

static const struct pk_mapping *mapping_at(const struct pk_maps *maps,
                                           const struct pk_address_space *space, uint64_t address)
{
    const struct pk_mapping *mapping = pk_mapping_at(space->mappings, address);
    return mapping ? mapping : pk_mapping_at(maps->kernel, address);
}

pk_file_id pk_maps_file_at(const struct pk_maps *maps, const struct pk_address_space *space,
                           uint64_t address)
{
    const struct pk_mapping *mapping = mapping_at(maps, space, address);
    return mapping ? mapping->file : PK_NONE;
}

static bool holds(const struct pk_maps *maps, const struct pk_mapping *mapping, struct pk_text path,
                  uint64_t offset)
{
    return mapping && mapping->base + offset - mapping->start < mapping->end - mapping->start &&
           pk_text_equal(maps->files.list.items[mapping->file].path, path);
}

static const struct pk_mapping *find_holder(const struct pk_maps *maps,
                                            const struct pk_mapping_tree *tree, struct pk_text path,
                                            uint64_t offset)
{
    if (!tree)
        return NULL;
    const struct pk_mapping *found = find_holder(maps, tree->lower, path, offset);
    if (found)
        return found;
    return holds(maps, &tree->mapping, path, offset)
               ? &tree->mapping
               : find_holder(maps, tree->higher, path, offset);
}

uint64_t pk_maps_address_of(struct pk_maps *maps, const struct pk_address_space *space,
                            struct pk_text path, uint64_t offset)
{
    uint64_t key = pk_hash_bytes(path.start, path.length);
    uint32_t id = pk_table_find(&maps->recent_bases, &key);
    if (id == PK_NONE)
        id = pk_table_add(&maps->recent_bases, ((struct pk_recent_base){key, 0}));
    uint64_t *base = &maps->recent_bases.items[id].base;
    const struct pk_mapping *mapping = pk_mapping_at(space->mappings, *base + offset);
    if (!holds(maps, mapping, path, offset))
        mapping = find_holder(maps, space->mappings, path, offset);
    if (!mapping)
        return PK_NO_ADDRESS;
    *base = mapping->base;
    return mapping->base + offset;
}

/* Where SEGMENT starts at run time, were MAPPING to reach that far. */
static uint64_t place_segment(const struct pk_maps *maps, const struct pk_mapping *mapping,
                              const struct pk_segment *segment)
{
    if (!pk_text_equal(maps->files.list.items[mapping->file].path, pk_text_of(PK_KERNEL_PATH)))
        return mapping->base + segment->offset;
    const struct pk_profiled_binary *binary = binary_of(maps, mapping);
    uint64_t symbol = maps->is_placed_by_stext ? binary->stext_symbol : binary->text_symbol;
    return segment->address + (symbol && mapping->base ? mapping->base - symbol : 0);
}

/* The part of the profiled binary's segment at POSITION that MAPPING holds; its size may be 0. */
static struct pk_window window_of(const struct pk_maps *maps, const struct pk_mapping *mapping,
                                  size_t position)
{
    const struct pk_segment *segment = &binary_of(maps, mapping)->segments[position];
    uint64_t placed = place_segment(maps, mapping, segment);
    /* PLACED may have wrapped below 0, so compare distances and not addresses. */
    uint64_t start = mapping->start - placed < segment->size ? mapping->start : placed;
    uint64_t skipped = start - placed;
    if (start < mapping->start || start >= mapping->end)
        return (struct pk_window){0};
    return (struct pk_window){start, PK_MIN(segment->size - skipped, mapping->end - start),
                              pk_segment_origin(maps->files.binaries,
                                                maps->files.list.items[mapping->file].binary,
                                                position) +
                                  skipped};
}

bool pk_maps_window_at(const struct pk_maps *maps, const struct pk_address_space *space,
                       uint64_t address, struct pk_window *found)
{
    const struct pk_mapping *mapping = pk_mapping_at(space->mappings, address);
    if (mapping && !is_profiled(maps, mapping)) {
        *found = (struct pk_window){mapping->start, mapping->end - mapping->start, PK_EXTERNAL};
        return false;
    }
    mapping = mapping ? mapping : pk_mapping_at(maps->kernel, address);
    for (size_t i = 0;
         mapping && is_profiled(maps, mapping) && i < binary_of(maps, mapping)->segment_count;
         i++) {
        struct pk_window window = window_of(maps, mapping, i);
        if (address - window.start < window.size) {
            *found = window;
            return true;
        }
    }
    *found = (struct pk_window){address, 1, PK_EXTERNAL};
    return false;
}

/* Marks the subtrees that have no window, so that the next view can pass over them. */
static void add_windows(window_list *windows, const struct pk_maps *maps,
                        struct pk_mapping_tree *tree)
{
    uint32_t windowless = maps->rematches + 1;
    if (!tree || tree->mark == windowless)
        return;
    size_t before = windows->count;
    const struct pk_mapping *mapping = &tree->mapping;
    add_windows(windows, maps, tree->lower);
    for (size_t i = 0; is_profiled(maps, mapping) && i < binary_of(maps, mapping)->segment_count;
         i++) {
        struct pk_window window = window_of(maps, mapping, i);
        if (window.size)
            *pk_vector_add(windows) = window;
    }
    add_windows(windows, maps, tree->higher);
    if (windows->count == before)
        tree->mark = windowless;
}

/* Most changes leave the binaries where they were, and then the OLD view serves on. */
static const struct pk_map_view *seal_view(struct pk_maps *maps, window_list *windows,
                                           const struct pk_map_view *old)
{
    static const struct pk_map_view empty;
    if (!windows->count)
        return &empty;
    pk_sort(windows->items, windows->count, sizeof *windows->items, pk_compare_starts);
    size_t bytes = windows->count * sizeof *windows->items;
    if (old && old->count == windows->count && memcmp(old->windows, windows->items, bytes) == 0)
        return old;
    struct pk_map_view *view = pk_arena_alloc(&maps->views, sizeof *view + bytes);
    view->count = windows->count;
    memcpy(view->windows, windows->items, bytes);
    return view;
}

const struct pk_map_view *pk_maps_view(struct pk_maps *maps, struct pk_address_space *space)
{
    if (space->view && space->view_epoch == maps->epoch)
        return space->view;
    window_list windows = {0};
    if (!maps->is_overfull) {
        add_windows(&windows, maps, space->mappings);
        add_windows(&windows, maps, maps->kernel);
    }
    maps->is_overfull |= windows.count > PK_MAX_WINDOWS * maps->files.binaries.count;
    space->view_epoch = maps->epoch;
    space->view = seal_view(maps, &windows, space->view);
    pk_vector_fini(&windows);
    return space->view;
}
