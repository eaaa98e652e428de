#include "object/symbol_names.h"

#include "base/md5.h"
#include "names/canonical.h"
#include "object/debug_info.h"
#include "object/probes.h"

struct visitor {
    pk_symbol_name_fn *visit;
    void *context;
};

/* Only LLVM reads MD5 profiles. */
static void visit_spellings(const struct visitor *visitor, struct pk_text name)
{
    struct pk_text inlined = pk_canonical_inlinee_name(name, PK_LLVM_NAMING);
    struct pk_text canonical = pk_canonical_name(name, PK_LLVM_NAMING);
    visitor->visit(visitor->context, name);
    if (inlined.length != name.length)
        visitor->visit(visitor->context, inlined);
    if (canonical.length != inlined.length)
        visitor->visit(visitor->context, canonical);
}

static void visit_function(void *visitor, const struct pk_source_function *function)
{
    visit_spellings(visitor, function->name);
}

static struct pk_error *read_descriptors(struct pk_probes *probes, const struct pk_binary *binary)
{
    struct pk_probe_sections sections = pk_probe_sections_of(binary);
    sections.probes.length = 0;
    return pk_probes_decode(probes, &sections);
}

/* A function that is inlined everywhere has no symbol, but DWARF or its probes name it. */
static struct pk_error *visit_names(struct pk_binary *binary, struct visitor *visitor)
{
    for (size_t i = 0; i < binary->symbols.count; i++)
        visit_spellings(visitor, binary->symbols.items[i].name);

    struct pk_debug_info info;
    struct pk_error *unreadable = pk_debug_info_open(&info, binary, PK_LLVM_NAMING, NULL);
    if (!unreadable)
        pk_each_source_function(&info, visit_function, visitor);
    pk_debug_info_close(&info);
    pk_error_free(unreadable);

    struct pk_probes probes = {0};
    struct pk_error *error = read_descriptors(&probes, binary);
    for (size_t i = 0; i < probes.functions.count; i++)
        visit_spellings(visitor, probes.functions.items[i].name);
    pk_probes_fini(&probes);
    return error;
}

struct pk_error *pk_each_symbol_name(const char *path, pk_symbol_name_fn *visit, void *context)
{
    struct pk_binary binary;
    PK_TRY(pk_binary_open(&binary, path, NULL));
    struct pk_error *error = visit_names(&binary, &(struct visitor){visit, context});
    pk_binary_close(&binary);
    return error;
}

struct pk_error *pk_each_function_symbol(const char *path, const char *debug_path,
                                         pk_symbol_name_fn *visit, void *context)
{
    struct pk_binary binary;
    PK_TRY(pk_binary_open(&binary, path, debug_path));
    struct pk_error *error = pk_require_symbol_table(&binary);
    for (size_t i = 0; !error && i < binary.symbols.count; i++)
        visit(context, binary.symbols.items[i].name);
    pk_binary_close(&binary);
    return error;
}

/* The compiler checks the checksum of the function whose whole name is the canonical name. */
static void visit_checksums(const struct pk_probes *probes, pk_checksum_fn *visit, void *context)
{
    for (size_t i = 0; i < probes->functions.count; i++) {
        const struct pk_probed_function *function = &probes->functions.items[i];
        visit(context, function->key, function->checksum);
        struct pk_text spellings[] = {pk_canonical_inlinee_name(function->name, PK_LLVM_NAMING),
                                      pk_canonical_name(function->name, PK_LLVM_NAMING)};
        for (struct pk_text *name = spellings; name < spellings + PK_COUNT(spellings); name++)
            if (name->length < function->name.length &&
                pk_probed_function_find(probes, pk_md5(*name)) == PK_NONE)
                visit(context, pk_md5(*name), function->checksum);
    }
}

struct pk_error *pk_each_probe_checksum(const char *path, pk_checksum_fn *visit, void *context)
{
    struct pk_binary binary;
    PK_TRY(pk_binary_open(&binary, path, NULL));
    struct pk_probes probes = {0};
    struct pk_error *error = read_descriptors(&probes, &binary);
    if (!error && !probes.functions.count)
        error =
            pk_fail("%s: has no pseudo probes, and the profile has; give the unstripped binary, "
                    "built with -fpseudo-probe-for-profiling",
                    path);
    if (!error)
        visit_checksums(&probes, visit, context);
    pk_probes_fini(&probes);
    pk_binary_close(&binary);
    return error;
}
