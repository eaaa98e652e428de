/*
 * An ELF executable, shared object or kernel. All addresses are link-time ones.
 *
 * This folder reads binaries, from the bottom up: the ELF file and its debug file (here), its
 * instructions, its DWARF (debug_info.h) and its pseudo probes. program.h joins those into
 * functions.
 */
#ifndef PK_OBJECT_BINARY_H
#define PK_OBJECT_BINARY_H

#include "address/profiled_binary.h"
#include "object/elf_file.h"

enum pk_machine { PK_OTHER_MACHINE, PK_X86_64, PK_AARCH64 };

enum { PK_ELF_PAGE_BYTES = 4096 };

/* An executable section. */
struct pk_code {
    uint64_t start, end;
    const uint8_t *bytes;
    bool is_stubs; /* a PLT, which no source line stands behind */
};

/* The addresses from START up to, but not including, END. */
struct pk_extent {
    uint64_t start, end;
};

typedef PK_VECTOR(struct pk_extent) pk_extents;
typedef PK_VECTOR(uint64_t) pk_addresses;

static inline bool pk_extent_holds(struct pk_extent extent, uint64_t address)
{
    return extent.start <= address && address < extent.end;
}

struct pk_symbol {
    uint64_t start, end;
    struct pk_text name; /* NUL-terminated */
    bool is_local;       /* to its source file, and not merely hidden */
};

/* Every name and byte lasts until the binary is closed. */
struct pk_binary {
    struct pk_elf_file file;
    struct pk_elf_file debug_file; /* its elf is NULL unless debug information is kept apart */
    char *stale_debug_path;        /* a debug file that was found, but is of another build */
    enum pk_machine machine;
    struct pk_text build_id;            /* raw bytes; empty without one */
    uint64_t load_address;              /* of its first segment */
    uint64_t nonzero_load_page;         /* where the first segment past page 0 starts; else 0 */
    bool is_library;                    /* a shared object that is not a program too */
    bool has_symbol_table;              /* else the symbols are only the exported ones */
    bool has_fs_discriminators;         /* built with flow-sensitive discriminators */
    uint64_t kernel_text, kernel_stext; /* the symbols that perf places a kernel by; else 0 */

    PK_VECTOR(struct pk_segment) segments;
    PK_VECTOR(struct pk_code) code;      /* by start */
    PK_VECTOR(struct pk_symbol) symbols; /* of functions, by start and then name */
};

/*
 * DEBUG_PATH names a separate debug file. If it is NULL and PATH has no DWARF, the local places
 * that PATH's build id and .gnu_debuglink point to are tried. A debug file of another build is
 * never used. On failure there is nothing to close.
 */
PK_MUST_USE struct pk_error *pk_binary_open(struct pk_binary *binary, const char *path,
                                            const char *debug_path);
/* The same, but without a debug file and without symbols, and so much faster. */
PK_MUST_USE struct pk_error *pk_binary_peek(struct pk_binary *binary, const char *path);
void pk_binary_close(struct pk_binary *binary);
/* Says what to do if BINARY has only its exported symbols. */
PK_MUST_USE struct pk_error *pk_require_symbol_table(const struct pk_binary *binary);

/* A section's contents, from the binary or else its debug file; empty if neither has it. */
struct pk_text pk_binary_section(const struct pk_binary *binary, const char *name);
struct pk_section_range {
    uint64_t start, size;
};

/* Where a section is in memory, even if the file lacks its contents. Zeros if there is none. */
struct pk_section_range pk_binary_section_range(const struct pk_binary *binary, const char *name);
/* The section .debug_NAME, or else .zdebug_NAME. The units must be open (units.h). */
struct pk_text pk_binary_debug_section(const struct pk_binary *binary, const char *name);
/* The executable section that holds ADDRESS, or NULL. */
const struct pk_code *pk_binary_code_at(const struct pk_binary *binary, uint64_t address);
/* The bytes from ADDRESS to the end of its section of data; empty if the file has none there. */
struct pk_text pk_binary_data_at(const struct pk_binary *binary, uint64_t address);

struct pk_symbols {
    const struct pk_symbol *items;
    size_t count;
};

/* The symbols that start at ADDRESS: aliases, or functions that the linker folded into one. */
struct pk_symbols pk_symbols_at(const struct pk_binary *binary, uint64_t address);

#endif
