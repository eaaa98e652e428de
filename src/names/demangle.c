#include "names/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

#include "base/buffer.h"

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
    if (rust_demangle_callback(name, options, append, demangling))
        return true;
    demangling->text.size = 0;
    return cplus_demangle_v3_callback(name, options | DMGL_NO_RECURSE_LIMIT, append, demangling);
}

static char *demangle(const char *name, int options)
{
    if (name[0] != '_' || strlen(name) > PK_MAX_MANGLED_BYTES)
        return NULL;
    struct demangling demangling;
    demangling.text = (struct pk_buffer){0};
    if (demangle_into(&demangling, name, options))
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
