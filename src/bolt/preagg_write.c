#include "bolt/preagg_write.h"

#include "bolt/text.h"

/* BOLT counts any address that is in no function as external, and 0 is in none. */
static void put_address(struct pk_buffer *buffer, uint64_t address)
{
    pk_put_string(buffer, address == PK_EXTERNAL ? " X:" : " ");
    pk_put_hex(buffer, address == PK_EXTERNAL ? 0 : address);
}

/* The letter, the first ADDRESSES words of the key, and a blank. */
static void start_record(struct pk_output *output, char letter, const struct pk_count *item,
                         size_t addresses)
{
    pk_output_drain(output);
    pk_put_char(&output->buffer, letter);
    for (size_t i = 0; i < addresses; i++)
        put_address(&output->buffer, item->key[i]);
    pk_put_char(&output->buffer, ' ');
}

static void end_record(struct pk_output *output, uint64_t count)
{
    pk_put_decimal(&output->buffer, pk_bolt_readable_count(count));
    pk_put_char(&output->buffer, '\n');
}

static void write_traces(struct pk_output *output, const struct pk_flow *flow,
                         pk_is_return_fn *is_return, void *context)
{
    size_t next_return = 0;
    bool returns = false;
    for (size_t i = 0; i < flow->traces.count; i++) {
        const struct pk_count *trace = &flow->traces.items[i];
        uint64_t from = trace->key[PK_FROM];
        if (from == PK_NO_ADDRESS) { /* a range alone */
            start_record(output, 'F',
                         &(struct pk_count){.key = {trace->key[PK_TO], trace->key[PK_END]}}, 2);
            end_record(output, trace->count);
            continue;
        }
        if (i == 0 || from != trace[-1].key[PK_FROM]) {
            /* Both tables are sorted, and every recorded return starts a trace. */
            bool is_recorded = next_return < flow->returns.count &&
                               flow->returns.items[next_return].key[PK_FROM] == from;
            next_return += is_recorded;
            returns = is_recorded || (pk_is_internal(from) && is_return(context, from));
        }
        start_record(output, returns ? 'R' : 'T', trace, 3);
        end_record(output, trace->count);
    }
}

void pk_preagg_write(struct pk_output *output, const struct pk_flow *flow, const char *event,
                     pk_is_return_fn *is_return, void *context)
{
    if (*event) {
        pk_put_string(&output->buffer, "E ");
        pk_put_bolt_event(&output->buffer, event);
        pk_put_char(&output->buffer, '\n');
    }
    write_traces(output, flow, is_return, context);
    /* Up to BOLT 22 a trace has no field for mispredictions, so they go on a branch of count 0. */
    for (size_t i = 0; i < flow->mispredicted.count; i++) {
        start_record(output, 'B', &flow->mispredicted.items[i], 2);
        pk_put_string(&output->buffer, "0 ");
        end_record(output, flow->mispredicted.items[i].count);
    }
    for (size_t i = 0; i < flow->addresses.count; i++) {
        start_record(output, 'S', &flow->addresses.items[i], 1);
        end_record(output, flow->addresses.items[i].count);
    }
}
