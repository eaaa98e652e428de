#include "names/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

#include "base/buffer.h"
#include "names/local_name.h"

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

/* Rust's older names are valid C++ names too, so Rust comes first. */
static bool demangle_into(struct demangling *demangling, const char *name, int options)
{
    if (setjmp(demangling->too_long))
        return false;
    size_t start = demangling->text.size;
    if (rust_demangle_callback(name, options, append, demangling))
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

char *pk_demangle_without_signature(const char *name)
{
    return demangle(name, DMGL_ANSI);
}
