/* Stubs for the readers that any command may need, in a build without their libraries. */
#include "object/binary_folder.h"
#include "object/compiler.h"
#include "object/coverage_sections.h"
#include "object/instrumentation.h"
#include "object/source_map.h"
#include "object/symbol_names.h"

static struct pk_error *refuse(const char *path)
{
    return pk_fail("%s: this build does not read ELF files: it needs libelf, libdw and Zydis",
                   path);
}

struct pk_error *pk_each_symbol_name(const char *path, pk_symbol_name_fn *visit PK_UNUSED,
                                     void *context PK_UNUSED)
{
    return refuse(path);
}

struct pk_error *pk_source_map_read(struct pk_source_map *map PK_UNUSED,
                                    struct pk_binary_paths paths, struct pk_names *names PK_UNUSED,
                                    bool uses_probes PK_UNUSED, struct pk_log *log PK_UNUSED)
{
    return refuse(paths.binary);
}

struct pk_error *pk_read_instrumentation(struct pk_instrumentation *contents PK_UNUSED,
                                         const char *path, enum pk_records_place place PK_UNUSED)
{
    return refuse(path);
}

struct pk_error *pk_each_probe_checksum(const char *path, pk_checksum_fn *visit PK_UNUSED,
                                        void *context PK_UNUSED)
{
    return refuse(path);
}

struct pk_error *pk_read_llvm_release(const char *path, uint64_t *release)
{
    *release = 0;
    return refuse(path);
}

struct pk_error *pk_each_function_symbol(const char *path, const char *debug_path PK_UNUSED,
                                         pk_symbol_name_fn *visit PK_UNUSED,
                                         void *context PK_UNUSED)
{
    return refuse(path);
}

struct pk_error *pk_cov_objects_open(struct pk_cov_objects *objects PK_UNUSED, const char *path,
                                     const char *architecture PK_UNUSED)
{
    return refuse(path);
}

void pk_cov_objects_close(struct pk_cov_objects *objects PK_UNUSED)
{
}

struct pk_error *pk_find_binaries(struct pk_found_binaries *found PK_UNUSED, const char *folder,
                                  struct pk_log *log PK_UNUSED)
{
    return refuse(folder);
}
