/*
 * Sample profiles, as AutoFDO and CSSPGO use them: counts by function and source location.
 *
 * model/ holds a profile in memory, formats/ reads and writes it, and transform/ and preinline/
 * change it. query/ and compare/ answer questions about it, and show/ and export/ report on it. The
 * files of this folder join those into a kind.
 */
#ifndef PK_SAMPLEPROF_KIND_H
#define PK_SAMPLEPROF_KIND_H

#include "kind/kind.h"
#include "sampleprof/sampleprof.h"

extern const struct pk_kind pk_sampleprof_kind;

#endif
