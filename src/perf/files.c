#include "perf/files.h"

#include <stdio.h>

#include "base/hex.h"

bool pk_is_kernel_image(struct pk_text path)
{
    return pk_text_starts_with(pk_base_name(path), "vmlinux");
}

struct pk_recorded_id pk_id_of_binary(const struct pk_profiled_binary *binary)
{
    struct pk_recorded_id id = {.size = (uint8_t)PK_MIN(binary->build_id_size, sizeof id.bytes)};
    if (id.size)
        memcpy(id.bytes, binary->build_id, id.size);
    return id;
}

/* perf records no generation for the mappings that it finds when it starts. */
bool pk_same_inode(struct pk_inode a, struct pk_inode b)
{
    return a.device == b.device && a.number == b.number &&
           (a.generation == b.generation || !a.generation || !b.generation);
}

/* Before 5.11 perf padded short ids with zeros, so sizes do not count. */
static bool same_id(const struct pk_recorded_id *a, const struct pk_recorded_id *b)
{
    return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

/* The kernel marks a path as deleted when the file that is there now is not the mapped one. */
static enum pk_file_match match_name(const struct pk_profiled_binary *binary, struct pk_text path)
{
    static const char deleted[] = " (deleted)";
    struct pk_text given = pk_text_of(binary->path);
    struct pk_text real = binary->real_path ? pk_text_of(binary->real_path) : given;
    if (pk_text_equal(path, pk_text_of(PK_KERNEL_PATH)))
        return binary->is_kernel || pk_is_kernel_image(given) ? PK_FILE_SAME_PATH : PK_FILE_OTHER;
    bool is_deleted = pk_text_ends_with(path, deleted);
    path.length -= is_deleted ? strlen(deleted) : 0;
    if (pk_text_equal(path, real))
        return is_deleted ? PK_FILE_OTHER_BUILD : PK_FILE_SAME_PATH;
    return pk_text_equal(pk_base_name(path), pk_base_name(given)) ||
                   pk_text_equal(pk_base_name(path), pk_base_name(real))
               ? PK_FILE_SAME_NAME
               : PK_FILE_OTHER;
}

static enum pk_file_match match(const struct pk_mapped_files *files,
                                const struct pk_mapped_file *file,
                                const struct pk_profiled_binary *binary)
{
    struct pk_recorded_id wanted = pk_id_of_binary(binary);
    bool comparable = wanted.size && file->build_id.size;
    if (comparable && same_id(&wanted, &file->build_id))
        return PK_FILE_SAME_ID;
    enum pk_file_match by_name = binary->needs_id ? PK_FILE_OTHER : match_name(binary, file->path);
    if (by_name == PK_FILE_OTHER)
        return by_name;
    if (files->ignore_build_id)
        return PK_MAX(by_name, (enum pk_file_match)PK_FILE_SAME_NAME);
    return comparable ? PK_FILE_OTHER_BUILD : by_name;
}

static void find_binary(const struct pk_mapped_files *files, struct pk_mapped_file *file)
{
    file->match = PK_FILE_OTHER;
    file->binary = PK_NONE;
    for (pk_binary_id binary = 0; binary < files->binaries.count; binary++) {
        enum pk_file_match found = match(files, file, &files->binaries.items[binary]);
        if (found > file->match) {
            file->match = found;
            file->binary = binary;
        }
    }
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
        .path = {pk_arena_string(&files->arena, path.start, path.length), path.length},
        .excluded = PK_NONE};
    if (build_id)
        file->build_id = *build_id;
    find_binary(files, file);
    pk_index_add(&files->index, hash, id);
    return id;
}

static bool is_excluded(const struct pk_mapped_files *files, struct pk_text path,
                        struct pk_inode inode)
{
    for (size_t i = 0; files->exclusions && i < files->exclusions->count; i++) {
        const struct pk_exclusion *exclusion = &files->exclusions->items[i];
        if (pk_text_equal(path, pk_text_of(exclusion->path)))
            return !exclusion->spared.number ||
                   (inode.number && !pk_same_inode(inode, exclusion->spared));
    }
    return false;
}

static pk_file_id excluded_twin(struct pk_mapped_files *files, pk_file_id id)
{
    struct pk_mapped_file file = files->list.items[id];
    if (file.excluded != PK_NONE)
        return file.excluded;
    *pk_vector_add(&files->list) = (struct pk_mapped_file){.path = file.path,
                                                           .match = PK_FILE_OTHER_BUILD,
                                                           .binary = file.binary,
                                                           .excluded = PK_NONE};
    return files->list.items[id].excluded = (pk_file_id)files->list.count - 1;
}

static void note_inode(struct pk_mapped_file *file, struct pk_inode inode)
{
    enum { RECENT = 256 }; /* bounds the search where a path is replaced over and over */
    for (size_t i = file->inodes.count; i-- && file->inodes.count - i <= RECENT;)
        if (pk_same_inode(file->inodes.items[i], inode))
            return;
    if (inode.number)
        *pk_vector_add(&file->inodes) = inode;
}

pk_file_id pk_files_intern(struct pk_mapped_files *files, struct pk_text path,
                           const struct pk_recorded_id *build_id, const struct pk_inode *inode)
{
    build_id = build_id && build_id->size ? build_id : NULL;
    pk_file_id id = intern(files, path, build_id);
    if (!build_id && pk_file_is_profiled(&files->list.items[id])) {
        if (is_excluded(files, path, inode ? *inode : (struct pk_inode){0}))
            id = excluded_twin(files, id);
        else if (inode)
            note_inode(&files->list.items[id], *inode);
    }
    files->list.items[id].is_mapped = true;
    return id;
}

bool pk_files_set_build_id(struct pk_mapped_files *files, struct pk_text path,
                           const struct pk_recorded_id *build_id)
{
    pk_file_id id = intern(files, path, NULL);
    struct pk_mapped_file *file = &files->list.items[id];
    struct pk_mapped_file before = *file;
    file->build_id = *build_id;
    find_binary(files, file);
    return file->match != before.match || file->binary != before.binary;
}

void pk_files_fini(struct pk_mapped_files *files)
{
    for (size_t i = 0; i < files->list.count; i++)
        pk_vector_fini(&files->list.items[i].inodes);
    pk_vector_fini(&files->list);
    pk_index_fini(&files->index);
    pk_arena_fini(&files->arena);
}

struct pk_id_text pk_recorded_id_text(const struct pk_recorded_id *build_id)
{
    struct pk_id_text hex = {""};
    for (size_t i = 0; i < build_id->size; i++)
        snprintf(hex.text + 2 * i, 3, "%02x", build_id->bytes[i]);
    return hex;
}

struct pk_recorded_id pk_parse_recorded_id(struct pk_text text)
{
    struct pk_recorded_id id = {0};
    id.size = (uint8_t)pk_hex_to_bytes(text, id.bytes, PK_MAX_BUILD_ID);
    return id;
}
