#include "object/symbol_names.h"

struct pk_error *pk_each_symbol_name(const char *path, pk_symbol_name_fn *visit PK_UNUSED,
                                     void *context PK_UNUSED)
{
    return pk_fail("%s: this build does not read ELF files", path);
}
