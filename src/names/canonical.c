#include "names/canonical.h"

#include "names/rust.h"

/* What passes that run after the profile is read append to a name. */
static const struct late_suffix {
    const char *mark;
    bool is_numbered;                       /* a dot and a number follow the mark */
    enum part { ENTRY, COLD, SEQUEL } part; /* of the function; calls arrive at an entry */
} LATE_SUFFIXES[] = {
    /* Clones and aliases. */
    {".llvm", true, ENTRY},
    {".specialized", true, ENTRY},
    {".memprof", true, ENTRY},
    {".cfi", false, ENTRY},
    {".noalloc", false, ENTRY},
    {".constprop", true, ENTRY},
    {".isra", true, ENTRY},
    {".lto_priv", true, ENTRY},
    {".localalias", true, ENTRY},
    {".localalias", false, ENTRY},
    /* All but the first few instructions, which are inlined into the callers. */
    {".part", true, ENTRY},
    /* Blocks that were moved away. */
    {".cold", true, COLD},
    {".cold", false, COLD},
    {".eh", false, COLD},
    {".__part", true, SEQUEL},
    /* What follows the first suspension of a coroutine. */
    {".resume", false, SEQUEL},
    {".destroy", false, SEQUEL},
    {".cleanup", false, SEQUEL},
};

static struct pk_text before(struct pk_text name, const char *cut)
{
    return cut && cut > name.start ? pk_text_between(name.start, cut) : name;
}

/* Takes the last suffix off NAME if it is a late one. */
static const struct late_suffix *take_late_suffix(struct pk_text *name)
{
    struct pk_text unnumbered = before(*name, memrchr(name->start, '.', name->length));
    /* GCC splits a coroutine before it reads the profile. */
    if (unnumbered.length == name->length || pk_text_ends_with(*name, ".Frame.destroy"))
        return NULL;
    bool has_number =
        unnumbered.length + 1 < name->length && pk_is_digit(name->start[unnumbered.length + 1]);
    struct pk_text marked = has_number ? unnumbered : *name;
    for (size_t i = 0; i < PK_COUNT(LATE_SUFFIXES); i++) {
        const struct late_suffix *suffix = &LATE_SUFFIXES[i];
        if (suffix->is_numbered == has_number && marked.length > strlen(suffix->mark) &&
            pk_text_ends_with(marked, suffix->mark)) {
            name->length = marked.length - strlen(suffix->mark);
            return suffix;
        }
    }
    return NULL;
}

struct pk_text pk_name_before_cloning(struct pk_text symbol)
{
    while (take_late_suffix(&symbol))
        continue;
    return symbol;
}

bool pk_is_entry_symbol(struct pk_text symbol)
{
    for (const struct late_suffix *suffix; (suffix = take_late_suffix(&symbol));)
        if (suffix->part != ENTRY)
            return false;
    return true;
}

bool pk_is_cold_symbol(struct pk_text symbol)
{
    for (const struct late_suffix *suffix; (suffix = take_late_suffix(&symbol));)
        if (suffix->part == COLD)
            return true;
    return false;
}

static struct pk_text before_first_dot(struct pk_text name)
{
    return before(name, memchr(name.start, '.', name.length));
}

struct pk_text pk_canonical_inlinee_name(struct pk_text symbol, enum pk_naming naming)
{
    return naming == PK_GCC_15_NAMING ? before_first_dot(symbol) : pk_name_before_cloning(symbol);
}

/*
 * LLVM cuts a name at its first dot unless the function has an attribute that says otherwise. clang
 * gives that attribute to the functions that it gives ".__uniq.", but not to their OpenMP regions.
 */
struct pk_text pk_canonical_name(struct pk_text symbol, enum pk_naming naming)
{
    struct pk_text name = pk_canonical_inlinee_name(symbol, naming), cut = before_first_dot(name);
    if (naming != PK_LLVM_NAMING || cut.length == name.length || pk_is_legacy_rust(name))
        return name;
    return pk_text_find(name, PK_UNIQ_SUFFIX) && !pk_text_find(name, ".omp_") ? name : cut;
}

bool pk_is_beyond_lookup(struct pk_text name, enum pk_naming naming)
{
    return naming == PK_LLVM_NAMING && pk_is_legacy_rust(name) &&
           before_first_dot(name).length < name.length;
}

struct pk_text pk_name_without_suffix(struct pk_text symbol)
{
    if (!memchr(symbol.start, '.', symbol.length))
        return symbol;
    return pk_name_before_cloning(before(symbol, pk_text_find(symbol, PK_UNIQ_SUFFIX)));
}
