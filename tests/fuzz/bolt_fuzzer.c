/* Whatever is read as a BOLT profile is written so that it reads back the same. */
#include "bolt/show.h"
#include "bolt/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Returns whether TEXT could be read. */
static bool rewrite(struct pk_text text, struct pk_output *output)
{
    struct pk_bolt_profile profile = {0};
    struct pk_input input;
    pk_input_from_memory(&input, "input", text.start, text.length);
    pk_output_to_memory(output);
    struct pk_error *error = pk_bolt_read(&profile, &input, &profile.header, 1);
    bool is_read = !error;
    if (is_read) {
        pk_bolt_settle(&profile, 1);
        pk_bolt_show(output, &profile, pk_bolt_total(&profile), "input",
                     &(struct pk_report_options){.format = text.length % 3, .topn = 5});
        output->buffer.size = 0;
        pk_bolt_write(&profile, output, 1);
    }
    pk_error_free(error);
    pk_input_close(&input);
    pk_bolt_fini(&profile);
    return is_read;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pk_text text = {size ? (const char *)data : "", size};
    struct pk_output first, second = {0};
    pk_bolt_sniff(text);
    if (rewrite(text, &first) &&
        !(rewrite(pk_buffer_text(&first.buffer), &second) &&
          pk_text_equal(pk_buffer_text(&first.buffer), pk_buffer_text(&second.buffer))))
        abort();
    pk_buffer_fini(&first.buffer);
    pk_buffer_fini(&second.buffer);
    return 0;
}
