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
static bool demangle_into(struct demangling *demangling, const char *name)
{
    if (setjmp(demangling->too_long))
        return false;
    if (rust_demangle_callback(name, DMGL_PARAMS | DMGL_ANSI, append, demangling))
        return true;
    demangling->text.size = 0;
    return cplus_demangle_v3_callback(name, DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT, append,
                                      demangling);
}

char *pk_demangle(const char *name)
{
    if (name[0] != '_' || strlen(name) > PK_MAX_MANGLED_BYTES)
        return NULL;
    struct demangling demangling;
    demangling.text = (struct pk_buffer){0};
    if (demangle_into(&demangling, name))
        return pk_buffer_string(&demangling.text);
    pk_buffer_fini(&demangling.text);
    return NULL;
}
