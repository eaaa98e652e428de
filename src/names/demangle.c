#include "names/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

#include "base/memory.h"
#include "names/canonical.h"
#include "names/itanium.h"
#include "names/local_name.h"
#include "names/rust.h"

struct demangling {
    struct pk_buffer text;
    jmp_buf too_long; /* libiberty has no other way to be stopped */
};

static void append(const char *piece, size_t size, void *context)
{
    struct demangling *demangling = context;
    if (demangling->text.size + size > PK_MAX_DEMANGLED_BYTES)
        longjmp(demangling->too_long, 1);
    pk_put_bytes(&demangling->text, piece, size);
}

/* Spares most C++ names a slow look: an older name of Rust ends in a hash of 17 characters. */
static bool may_be_rust(const char *name)
{
    return name[1] != 'Z' || strstr(name, "17h");
}

/* Rust's older names are valid C++ names too, so Rust comes first. */
static bool demangle_into(struct demangling *demangling, const char *name, int options)
{
    if (setjmp(demangling->too_long))
        return false;
    size_t start = demangling->text.size;
    if (may_be_rust(name) && rust_demangle_callback(name, options, append, demangling))
        return true;
    demangling->text.size = start;
    return cplus_demangle_v3_callback(name, options | DMGL_NO_RECURSE_LIMIT, append, demangling);
}

/* The file of a local function stays in front. */
static char *demangle(const char *whole_name, int options)
{
    struct pk_text name = pk_name_without_file(pk_text_of(whole_name));
    if (name.start[0] != '_' || name.length > PK_MAX_MANGLED_BYTES)
        return NULL;
    struct demangling demangling;
    demangling.text = (struct pk_buffer){0};
    pk_put_text(&demangling.text, pk_text_between(whole_name, name.start));
    if (demangle_into(&demangling, name.start, options))
        return pk_buffer_string(&demangling.text);
    pk_buffer_fini(&demangling.text);
    return NULL;
}

char *pk_demangle(const char *name)
{
    return demangle(name, DMGL_PARAMS | DMGL_ANSI);
}

bool pk_put_qualified_name(struct pk_buffer *out, struct pk_text name, size_t enough)
{
    size_t start = out->size;
    if (!pk_text_starts_with(name, "_"))
        return false;
    name = pk_name_without_suffix(name);
    if (pk_is_rust_name(name))
        pk_put_rust_name(out, name, enough);
    else
        pk_put_itanium_name(out, name, enough);
    return out->size > start;
}

/* To be freed; NULL if there is none. */
static char *qualified_name(const char *whole_name)
{
    struct pk_text name = pk_name_without_file(pk_text_of(whole_name));
    struct pk_buffer text = {0};
    pk_put_text(&text, pk_text_between(whole_name, name.start));
    if (pk_put_qualified_name(&text, name, SIZE_MAX))
        return pk_buffer_string(&text);
    pk_buffer_fini(&text);
    return NULL;
}

char *pk_demangle_without_signature(const char *name)
{
    char *demangled = demangle(name, DMGL_ANSI);
    return demangled ? demangled : qualified_name(name);
}

/* Only a function template has its return type in its name, and its arguments precede a "(". */
char *pk_demangle_both_ways(const char *name)
{
    char *whole = pk_demangle(name);
    if (!whole && !(whole = qualified_name(name)))
        return NULL;
    char *bare =
        strstr(whole, ">(") ? demangle(name, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP) : NULL;
    const char *second = bare && strcmp(bare, whole) != 0 ? bare : "";
    size_t size = strlen(whole) + 1, second_size = strlen(second) + 1;
    whole = pk_resize(whole, size + second_size, 1);
    memcpy(whole + size, second, second_size);
    free(bare);
    return whole;
}
