#include "perf/maps.h"

struct mapping {
    uint64_t start, end;
    /* The address of the file's offset 0; for the kernel, that of the symbol that places it. */
    uint64_t base;
    pk_file_id file;
};

/* Shared by a process and its forks until one of them changes it. */
struct pk_address_space {
    size_t users;
    bool had_binary;
    PK_VECTOR(struct mapping) mappings; /* sorted and disjoint */
    const struct pk_map_view *view;     /* NULL until asked for */
    uint64_t view_epoch;
};

struct pk_task {
    uint32_t id, pid;
    size_t more_threads;            /* than one */
    struct pk_address_space *space; /* may be NULL */
};

typedef PK_VECTOR(struct pk_window) window_list;

static uint32_t hash_id(uint32_t id)
{
    return (uint32_t)pk_hash_pair(id, 0);
}

static struct pk_task *find_task(const struct pk_maps *maps, uint32_t id)
{
    struct pk_lookup lookup = pk_index_lookup(&maps->index, hash_id(id));
    for (uint32_t position; pk_lookup_next(&lookup, &position);)
        if (maps->tasks.items[position].id == id)
            return &maps->tasks.items[position];
    return NULL;
}

static struct pk_task *get_task(struct pk_maps *maps, uint32_t id)
{
    struct pk_task *task = find_task(maps, id);
    if (task)
        return task;
    pk_index_add(&maps->index, hash_id(id), (uint32_t)maps->tasks.count);
    task = pk_vector_add(&maps->tasks);
    *task = (struct pk_task){.id = id, .pid = id};
    return task;
}

static void leave_space(struct pk_address_space **space)
{
    if (*space && --(*space)->users == 0) {
        pk_vector_fini(&(*space)->mappings);
        free(*space);
    }
    *space = NULL;
}

/* Makes *SLOT a space that nobody else uses. */
static struct pk_address_space *own_space(struct pk_address_space **slot)
{
    struct pk_address_space *shared = *slot;
    if (shared && shared->users == 1)
        return shared;
    struct pk_address_space *space = pk_alloc_zeroed(1, sizeof *space);
    space->users = 1;
    if (shared) {
        shared->users--;
        space->had_binary = shared->had_binary;
        pk_vector_reserve(&space->mappings, shared->mappings.count);
        for (size_t i = 0; i < shared->mappings.count; i++)
            *pk_vector_add(&space->mappings) = shared->mappings.items[i];
    }
    return *slot = space;
}

struct pk_address_space *pk_maps_space(struct pk_maps *maps, uint32_t pid)
{
    struct pk_task *task = get_task(maps, pid);
    return task->space ? task->space : own_space(&task->space);
}

/* The first mapping that ends above ADDRESS. */
static size_t search(const struct pk_address_space *space, uint64_t address)
{
    size_t low = 0;
    for (size_t high = space->mappings.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (space->mappings.items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_profiled(const struct pk_maps *maps, const struct mapping *mapping)
{
    return pk_file_is_profiled(&maps->files.list.items[mapping->file]);
}

/* MAPPING is of a profiled file. */
static const struct pk_profiled_binary *binary_of(const struct pk_maps *maps,
                                                  const struct mapping *mapping)
{
    return &maps->files.binaries.items[maps->files.list.items[mapping->file].binary];
}

static bool is_anonymous(const struct pk_maps *maps, const struct mapping *mapping)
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
static void adopt_moved_text(const struct pk_maps *maps, const struct mapping *owner,
                             struct mapping *memory)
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
 * FRESH is about to be mapped at the index FIRST. The text was either moved under perf's eyes, and
 * is still mapped there, or before perf started, and then its two ends adjoin the moved part.
 */
static void find_moved_text(const struct pk_maps *maps, struct pk_address_space *space,
                            size_t first, struct mapping *fresh)
{
    struct mapping *items = space->mappings.items;
    if (first < space->mappings.count && items[first].start <= fresh->end)
        adopt_moved_text(maps, &items[first], fresh);
    if (first && items[first - 1].end == fresh->start) {
        adopt_moved_text(maps, &items[first - 1], fresh);
        adopt_moved_text(maps, fresh, &items[first - 1]);
    }
}

/* Replaces the mappings from FIRST up to LAST with FRESH and what it leaves of them. */
static void splice(struct pk_address_space *space, size_t first, size_t last, struct mapping fresh)
{
    pk_vector_reserve(&space->mappings, 2);
    struct mapping *items = space->mappings.items, pieces[3];
    size_t count = 0;
    if (first < last && items[first].start < fresh.start) {
        pieces[count] = items[first];
        pieces[count++].end = fresh.start;
    }
    pieces[count++] = fresh;
    if (first < last && items[last - 1].end > fresh.end) {
        pieces[count] = items[last - 1];
        pieces[count++].start = fresh.end;
    }
    memmove(items + first + count, items + last, (space->mappings.count - last) * sizeof *items);
    memcpy(items + first, pieces, count * sizeof *items);
    space->mappings.count += count - (last - first);
}

static struct mapping make_mapping(struct pk_maps *maps, uint32_t pid, const struct pk_mmap *mmap)
{
    struct mapping mapping = {.start = mmap->start,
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
    struct mapping fresh = make_mapping(maps, pid, mmap);
    if (fresh.start == fresh.end)
        return;
    struct pk_address_space *space =
        own_space(pid == PK_KERNEL_PID ? &maps->kernel : &get_task(maps, pid)->space);
    size_t first = search(space, fresh.start), last = first;
    find_moved_text(maps, space, first, &fresh);
    bool covers_binary = false;
    for (; last < space->mappings.count && space->mappings.items[last].start < fresh.end; last++)
        covers_binary |= is_profiled(maps, &space->mappings.items[last]);
    /* Among all processes, another's library at the same address does not unmap the profiled
     * binary. */
    if (pid == PK_ANY_PID && covers_binary && !is_profiled(maps, &fresh))
        return;
    splice(space, first, last, fresh);
    space->had_binary |= is_profiled(maps, &fresh);
    if (covers_binary || is_profiled(maps, &fresh)) {
        space->view = NULL;
        maps->epoch += pid == PK_KERNEL_PID;
    }
}

void pk_maps_fork(struct pk_maps *maps, uint32_t pid, uint32_t parent)
{
    struct pk_address_space *space = pk_maps_space(maps, parent);
    space->users++;
    pk_maps_exec(maps, pid);
    get_task(maps, pid)->space = space;
}

void pk_maps_exec(struct pk_maps *maps, uint32_t pid)
{
    struct pk_task *task = get_task(maps, pid);
    leave_space(&task->space);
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
        leave_space(&task->space);
}

void pk_maps_set_build_id(struct pk_maps *maps, struct pk_text path,
                          const struct pk_recorded_id *build_id)
{
    maps->epoch += pk_files_set_build_id(&maps->files, path, build_id);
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
        leave_space(&maps->tasks.items[i].space);
    leave_space(&maps->kernel);
    pk_vector_fini(&maps->tasks);
    pk_index_fini(&maps->index);
    pk_arena_fini(&maps->views);
    pk_files_fini(&maps->files);
}

bool pk_space_had_binary(const struct pk_address_space *space)
{
    return space->had_binary;
}

static const struct mapping *own_mapping_at(const struct pk_address_space *space, uint64_t address)
{
    size_t i = search(space, address);
    bool found = i < space->mappings.count && space->mappings.items[i].start <= address;
    return found ? &space->mappings.items[i] : NULL;
}

static const struct mapping *mapping_at(const struct pk_maps *maps,
                                        const struct pk_address_space *space, uint64_t address)
{
    const struct mapping *mapping = own_mapping_at(space, address);
    return !mapping && maps->kernel ? own_mapping_at(maps->kernel, address) : mapping;
}

pk_file_id pk_maps_file_at(const struct pk_maps *maps, const struct pk_address_space *space,
                           uint64_t address)
{
    const struct mapping *mapping = mapping_at(maps, space, address);
    return mapping ? mapping->file : PK_NONE;
}

uint64_t pk_maps_address_of(const struct pk_maps *maps, const struct pk_address_space *space,
                            struct pk_text path, uint64_t offset)
{
    for (size_t i = 0; i < space->mappings.count; i++) {
        const struct mapping *mapping = &space->mappings.items[i];
        uint64_t address = mapping->base + offset;
        if (address >= mapping->start && address < mapping->end &&
            pk_text_equal(maps->files.list.items[mapping->file].path, path))
            return address;
    }
    return PK_NO_ADDRESS;
}

/* Where SEGMENT starts at run time, were MAPPING to reach that far. */
static uint64_t place_segment(const struct pk_maps *maps, const struct mapping *mapping,
                              const struct pk_segment *segment)
{
    if (!pk_text_equal(maps->files.list.items[mapping->file].path, pk_text_of(PK_KERNEL_PATH)))
        return mapping->base + segment->offset;
    const struct pk_profiled_binary *binary = binary_of(maps, mapping);
    uint64_t symbol = maps->is_placed_by_stext ? binary->stext_symbol : binary->text_symbol;
    return segment->address + (symbol && mapping->base ? mapping->base - symbol : 0);
}

/* The part of the profiled binary's segment at POSITION that MAPPING holds; its size may be 0. */
static struct pk_window window_of(const struct pk_maps *maps, const struct mapping *mapping,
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
    const struct mapping *mapping = mapping_at(maps, space, address);
    for (size_t i = 0;
         mapping && is_profiled(maps, mapping) && i < binary_of(maps, mapping)->segment_count;
         i++) {
        struct pk_window window = window_of(maps, mapping, i);
        if (address - window.start < window.size) {
            *found = window;
            return true;
        }
    }
    return false;
}

/* mprotect cuts a mapping into pieces, which join again here. */
static void add_window(window_list *windows, struct pk_window window)
{
    struct pk_window *last = windows->count ? pk_vector_last(windows) : NULL;
    if (last && last->start + last->size == window.start &&
        last->address + last->size == window.address)
        last->size += window.size;
    else if (window.size)
        *pk_vector_add(windows) = window;
}

static void add_windows(window_list *windows, const struct pk_maps *maps,
                        const struct pk_address_space *space)
{
    for (size_t i = 0; i < space->mappings.count; i++) {
        const struct mapping *mapping = &space->mappings.items[i];
        for (size_t j = 0;
             is_profiled(maps, mapping) && j < binary_of(maps, mapping)->segment_count; j++)
            add_window(windows, window_of(maps, mapping, j));
    }
}

static const struct pk_map_view *seal_view(struct pk_maps *maps, window_list *windows)
{
    static const struct pk_map_view empty;
    if (!windows->count)
        return &empty;
    pk_sort(windows->items, windows->count, sizeof *windows->items, pk_compare_starts);
    size_t bytes = windows->count * sizeof *windows->items;
    struct pk_map_view *view = pk_arena_alloc(&maps->views, sizeof *view + bytes);
    view->count = windows->count;
    memcpy(view->windows, windows->items, bytes);
    pk_vector_fini(windows);
    return view;
}

const struct pk_map_view *pk_maps_view(struct pk_maps *maps, struct pk_address_space *space)
{
    if (space->view && space->view_epoch == maps->epoch)
        return space->view;
    window_list windows = {0};
    if (!maps->is_overfull)
        add_windows(&windows, maps, space);
    if (!maps->is_overfull && maps->kernel)
        add_windows(&windows, maps, maps->kernel);
    maps->is_overfull |= windows.count > PK_MAX_WINDOWS * maps->files.binaries.count;
    space->view_epoch = maps->epoch;
    return space->view = seal_view(maps, &windows);
}
