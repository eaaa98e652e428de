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

/* This format needs no map of the code, but a taken branch must at least start at a branch. */
static void note_misfits(const struct pk_flow_writing *writing)
{
    uint64_t misfits = 0, all = 0;
    for (size_t i = 0; i < writing->flow->traces.count; i++) {
        const struct pk_count *trace = &writing->flow->traces.items[i];
        if (!pk_is_internal(trace->key[PK_FROM]) || !pk_is_internal(trace->key[PK_TO]))
            continue;
        enum pk_instruction_kind kind =
            pk_instruction_at(writing->binary, trace->key[PK_FROM]).kind;
        pk_add_to(&all, trace->count);
        if (kind == PK_INSTRUCTION_PLAIN || kind == PK_INSTRUCTION_INVALID)
            pk_add_to(&misfits, trace->count);
    }
    pk_note_misfits(writing->options->ledger, writing->binary->file.path, misfits, all, "trace");
}

static struct pk_error *open_for_bolt(struct pk_output *output, enum pk_format format,
                                      const struct pk_flow_writing *writing)
{
    PK_TRY(pk_job_check_ending(writing->path, PK_BOLT, format, writing->options));
    PK_TRY(pk_ledger_judge(writing->options->ledger));
    return pk_output_open(output, writing->path);
}

static struct pk_error *write_preagg(const struct pk_flow_writing *writing)
{
    note_misfits(writing);
    struct pk_output output;
    PK_TRY(open_for_bolt(&output, PK_PREAGG, writing));
    pk_preagg_write(&output, writing->flow, writing->event, is_return, writing->binary);
    return pk_output_close(&output, NULL);
}

static struct pk_error *write_fdata(const struct pk_flow_writing *writing)
{
    const struct pk_options *options = writing->options;
    struct pk_bolt_profile profile = {0};
    struct pk_output output;
    struct pk_error *error = pk_fdata_from_flow(&profile, writing->binary, writing->flow,
                                                writing->event, options->ledger);
    if (!error)
        error = open_for_bolt(&output, PK_FDATA, writing);
    if (!error) {
        pk_bolt_settle(&profile, options->threads);
        pk_bolt_write(&profile, &output, options->threads);
        error = pk_output_close(&output, NULL);
    }
    pk_bolt_fini(&profile);
    return error;
}

static struct pk_error *write_propeller(const struct pk_flow_writing *writing)
{
    return pk_propeller_write(writing->path, writing->binary, writing->flow,
                              writing->options->llvm_release, writing->options->log,
                              writing->options->ledger);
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
