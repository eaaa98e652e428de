/* What is in a BOLT profile, for people or as a document. */
#ifndef PK_BOLT_SHOW_H
#define PK_BOLT_SHOW_H

#include "bolt/profile.h"
#include "report/document.h"

struct pk_bolt_report_options {
    enum pk_report_format format;
    const char *title;
    uint64_t limit; /* on the functions of fdata, or the records of a pre-aggregated file */
    bool demangle;
};

/* PROFILE is settled. */
void pk_report_bolt(struct pk_output *output, const struct pk_bolt_profile *profile,
                    const struct pk_bolt_report_options *options);

#endif
