#include "object/binary_folder.h"

#include <elf.h>
#include <errno.h>
#include <fts.h>

#include "base/input.h"
#include "object/binary.h"
#include "object/coverage_sections.h"

/* Reads only the start of the file. Object files are common in such folders, and of no use. */
static bool is_linked_elf(const char *path)
{
    struct pk_input input;
    Elf32_Ehdr header = {0};
    struct pk_error *error = pk_input_open(&input, path);
    if (!error) {
        error = input.is_regular ? pk_input_read_at(&input, 0, &header, sizeof header) : NULL;
        pk_input_close(&input);
    }
    pk_error_free(error);
    unsigned type = le16toh(header.e_type);
    return memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && (type == ET_EXEC || type == ET_DYN);
}

static void set_path(char **slot, const char *path)
{
    free(*slot);
    *slot = pk_copy_string(path, strlen(path));
}

/* A build is often there twice, stripped and not. The first file with both code and DWARF wins. */
static void add_binary(struct pk_found_binaries *found, const struct pk_binary *binary)
{
    pk_name id = pk_names_intern_verbatim(&found->build_ids, binary->build_id);
    if (id == found->list.count)
        *pk_vector_add(&found->list) = (struct pk_found_binary){0};
    struct pk_found_binary *best = &found->list.items[id];
    bool has_code = binary->code.count, has_dwarf = pk_elf_has_dwarf(&binary->file);
    bool is_complete = best->path && best->debug_path && strcmp(best->path, best->debug_path) == 0;
    bool is_better = has_code && has_dwarf && !is_complete;
    if (is_better || (has_code && !best->path))
        set_path(&best->path, binary->file.path);
    if (is_better || (has_dwarf && !best->debug_path))
        set_path(&best->debug_path, binary->file.path);
    if (has_code && !best->mapped_path && pk_elf_section(&binary->file, PK_COV_RECORDS_SECTION))
        set_path(&best->mapped_path, binary->file.path);
}

static void add_file(struct pk_found_binaries *found, const char *path, struct pk_log *log)
{
    if (!is_linked_elf(path))
        return;
    struct pk_binary binary;
    struct pk_error *error = pk_binary_peek(&binary, path);
    if (error) {
        pk_log_warning(log, "%s; passing over it", error->message);
        pk_error_free(error);
        return;
    }
    if (binary.build_id.length)
        add_binary(found, &binary);
    pk_binary_close(&binary);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* Links below the folder are not followed: a library is to have its own name, not an alias's. */
struct pk_error *pk_find_binaries(struct pk_found_binaries *found, const char *folder,
                                  struct pk_log *log)
{
    FTS *walk = fts_open((char *[]){(char *)folder, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    if (!walk)
        return pk_error_system(folder, errno);
    struct pk_error *error = NULL;
    for (const FTSENT *entry; !error && (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_F)
            add_file(found, entry->fts_path, log);
        else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR ||
                 entry->fts_info == FTS_NS)
            error = pk_error_system(entry->fts_path, entry->fts_errno);
    }
    fts_close(walk);
    return error;
}
