#include "job/flow_formats.h"

#include "bolt/from_flow.h"
#include "bolt/preagg_write.h"
#include "bolt/text.h"
#include "job/job.h"
#include "layout/propeller.h"
#include "object/instructions.h"

static bool is_return(void *binary, uint64_t address)
{
    return pk_instruction_at(binary, address).kind == PK_INSTRUCTION_RETURN;
}

static struct pk_error *write_preagg(const struct pk_flow_writing *writing)
{
    struct pk_output output;
    PK_TRY(pk_output_open(&output, writing->path));
    pk_preagg_write(&output, writing->flow, writing->event, is_return, writing->binary);
    PK_TRY(pk_output_close(&output, NULL));
    pk_job_check_ending(writing->path, PK_BOLT, PK_PREAGG, writing->options->log);
    return NULL;
}

static struct pk_error *write_fdata(const struct pk_flow_writing *writing)
{
    const struct pk_options *options = writing->options;
    struct pk_bolt_profile profile = {0};
    struct pk_output output;
    struct pk_error *error =
        pk_fdata_from_flow(&profile, writing->binary, writing->flow, writing->event, options->log);
    if (!error)
        error = pk_output_open(&output, writing->path);
    if (!error) {
        pk_bolt_settle(&profile, options->threads);
        pk_bolt_write(&profile, &output, options->threads);
        error = pk_output_close(&output, NULL);
    }
    if (!error)
        pk_job_check_ending(writing->path, PK_BOLT, PK_FDATA, options->log);
    pk_bolt_fini(&profile);
    return error;
}

static struct pk_error *write_propeller(const struct pk_flow_writing *writing)
{
    return pk_propeller_write(writing->path, writing->binary, writing->flow, writing->options->log);
}

static const struct pk_flow_format FORMATS[] = {
    {PK_FDATA, pk_fdata_check_binary, write_fdata},
    {PK_PREAGG, pk_check_machine, write_preagg},
    {PK_PROPELLER, pk_propeller_check, write_propeller},
};

const struct pk_flow_format *pk_flow_format_of(enum pk_format format)
{
    for (size_t i = 0; i < PK_COUNT(FORMATS); i++)
        if (FORMATS[i].format == format)
            return &FORMATS[i];
    return NULL;
}
