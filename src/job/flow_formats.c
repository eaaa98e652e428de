#include "job/flow_formats.h"

#include "bolt/preagg_write.h"
#include "job/job.h"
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

static const struct pk_flow_format FORMATS[] = {
    {PK_PREAGG, pk_check_machine, write_preagg},
};

const struct pk_flow_format *pk_flow_format_of(enum pk_format format)
{
    for (size_t i = 0; i < PK_COUNT(FORMATS); i++)
        if (FORMATS[i].format == format)
            return &FORMATS[i];
    return NULL;
}
