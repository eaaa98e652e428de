#include "object/symbol_names.h"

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
    struct pk_probe_sections sections = pk_probe_sections_of(binary);
    sections.probes.length = 0;
    struct pk_error *error = pk_probes_decode(&probes, &sections);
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
