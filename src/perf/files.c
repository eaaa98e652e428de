#include "perf/files.h"

#include <stdio.h>

static struct pk_text base_name(struct pk_text path)
{
    const char *slash = memrchr(path.start, '/', path.length);
    return slash ? pk_text_between(slash + 1, pk_text_end(path)) : path;
}

bool pk_is_kernel_image(struct pk_text path)
{
    return pk_text_starts_with(base_name(path), "vmlinux");
}

static bool has_binary_name(struct pk_mapped_files *files, struct pk_text path)
{
    static const char deleted[] = " (deleted)";
    struct pk_text given = pk_text_of(files->binary->path);
    if (pk_text_equal(path, pk_text_of(PK_KERNEL_PATH)))
        return pk_is_kernel_image(given);
    if (pk_text_ends_with(path, deleted))
        path.length -= strlen(deleted);
    if (!files->resolved_path && !(files->resolved_path = realpath(given.start, NULL)))
        files->resolved_path = pk_copy_string(given.start, given.length);
    return pk_text_equal(base_name(path), base_name(given)) ||
           pk_text_equal(base_name(path), base_name(pk_text_of(files->resolved_path)));
}

static struct pk_recorded_id binary_id(const struct pk_profiled_binary *binary)
{
    struct pk_recorded_id id = {.size = (uint8_t)PK_MIN(binary->build_id_size, sizeof id.bytes)};
    if (id.size)
        memcpy(id.bytes, binary->build_id, id.size);
    return id;
}

/* Before 5.11 perf padded short ids with zeros, so sizes do not count. */
static bool same_id(const struct pk_recorded_id *a, const struct pk_recorded_id *b)
{
    return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

static enum pk_file_match match(struct pk_mapped_files *files, const struct pk_mapped_file *file)
{
    if (!files->binary)
        return PK_FILE_OTHER;
    struct pk_recorded_id wanted = binary_id(files->binary);
    bool comparable = wanted.size && file->build_id.size;
    if (comparable && same_id(&wanted, &file->build_id))
        return PK_FILE_PROFILED;
    if (!has_binary_name(files, file->path))
        return PK_FILE_OTHER;
    return comparable && !files->ignore_build_id ? PK_FILE_OTHER_BUILD : PK_FILE_PROFILED;
}

static pk_file_id intern(struct pk_mapped_files *files, struct pk_text path,
                         const struct pk_recorded_id *build_id)
{
    uint32_t hash = (uint32_t)pk_hash_bytes(path.start, path.length) << 1;
    if (build_id)
        hash ^= (uint32_t)pk_hash_bytes(build_id->bytes, sizeof build_id->bytes) | 1;
    hash = hash >> 1 | hash << 31; /* the top bit keeps the two kinds of entry apart */
    struct pk_lookup lookup = pk_index_lookup(&files->index, hash);
    for (uint32_t id; pk_lookup_next(&lookup, &id);) {
        const struct pk_mapped_file *file = &files->list.items[id];
        if (pk_text_equal(file->path, path) && (!build_id || same_id(build_id, &file->build_id)))
            return id;
    }
    pk_file_id id = (pk_file_id)files->list.count;
    struct pk_mapped_file *file = pk_vector_add(&files->list);
    *file = (struct pk_mapped_file){
        .path = {pk_arena_string(&files->arena, path.start, path.length), path.length}};
    if (build_id)
        file->build_id = *build_id;
    file->match = match(files, file);
    pk_index_add(&files->index, hash, id);
    return id;
}

pk_file_id pk_files_intern(struct pk_mapped_files *files, struct pk_text path,
                           const struct pk_recorded_id *build_id)
{
    pk_file_id id = intern(files, path, build_id && build_id->size ? build_id : NULL);
    files->list.items[id].is_mapped = true;
    return id;
}

bool pk_files_set_build_id(struct pk_mapped_files *files, struct pk_text path,
                           const struct pk_recorded_id *build_id)
{
    pk_file_id id = intern(files, path, NULL);
    struct pk_mapped_file *file = &files->list.items[id];
    enum pk_file_match before = file->match;
    file->build_id = *build_id;
    file->match = match(files, file);
    return file->match != before;
}

struct pk_error *pk_files_check_builds(const struct pk_mapped_files *files)
{
    const struct pk_mapped_file *other = NULL;
    for (size_t i = 0; i < files->list.count; i++) {
        const struct pk_mapped_file *file = &files->list.items[i];
        if (file->is_mapped && file->match == PK_FILE_PROFILED)
            return NULL;
        if (file->is_mapped && file->match == PK_FILE_OTHER_BUILD)
            other = file;
    }
    if (!other)
        return NULL;
    struct pk_recorded_id wanted = binary_id(files->binary);
    return pk_fail("recorded %.*s with build id %s, but %s has build id %s; use the binary that "
                   "was recorded, or --ignore-build-id if its code is the same",
                   PK_TEXT_ARGS(other->path), pk_recorded_id_text(&other->build_id).text,
                   files->binary->path, pk_recorded_id_text(&wanted).text);
}

void pk_files_fini(struct pk_mapped_files *files)
{
    pk_vector_fini(&files->list);
    pk_index_fini(&files->index);
    pk_arena_fini(&files->arena);
    free(files->resolved_path);
    files->resolved_path = NULL;
}

struct pk_id_text pk_recorded_id_text(const struct pk_recorded_id *build_id)
{
    struct pk_id_text hex = {""};
    for (size_t i = 0; i < build_id->size; i++)
        snprintf(hex.text + 2 * i, 3, "%02x", build_id->bytes[i]);
    return hex;
}
