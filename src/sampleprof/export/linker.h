/* The two files from which lld takes an order of functions. */
#ifndef PK_SAMPLEPROF_EXPORT_LINKER_H
#define PK_SAMPLEPROF_EXPORT_LINKER_H

#include "base/output.h"
#include "loss/ledger.h"
#include "object/source_map.h"
#include "sampleprof/model/profile.h"

enum pk_linker_file {
    PK_CALL_GRAPH_FILE,   /* "CALLER CALLEE COUNT" lines, from which lld works out an order */
    PK_SYMBOL_ORDER_FILE, /* the functions that ran, one a line, in the order of layout/c3.h */
};

struct pk_linker_export {
    enum pk_linker_file file;
    /*
     * lld compares whole symbols, and a profile's names lack the suffixes of late passes. So if a
     * binary is named, each function is listed by the symbols that it has there.
     */
    struct pk_binary_paths paths;
    bool allow_empty;
};

/* Names that lld cannot read are left out with a warning. If that leaves nothing, it fails. */
PK_MUST_USE struct pk_error *pk_export_for_linker(struct pk_output *output,
                                                  struct pk_profile *profile,
                                                  const struct pk_linker_export *options,
                                                  struct pk_ledger *ledger);

#endif
