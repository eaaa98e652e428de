#include "names/demangle.h"

#include <libiberty/demangle.h>

char *pk_demangle(const char *name)
{
    return cplus_demangle(name, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI);
}
