/* Lists the instrumented functions in a binary's debug information, in llvm-profdata's style. */
#include "base/escape.h"
#include "base/text_sort.h"
#include "instrprof/show/llvm_show.h"
#include "object/instrumentation.h"
#include "report/quoting.h"

/* Plain where that is safe, and in single quotes for the signs that file names bring. */
static void put_yaml_field(struct pk_buffer *out, const char *label, const char *value)
{
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";
    if (!value)
        return;
    struct pk_text text = pk_text_of(value);
    struct pk_buffer escaped = {0};
    pk_put_printable(&escaped, text);
    pk_put_string(out, label);
    if (strspn(value, PLAIN) == text.length && text.length && !pk_is_digit(*value))
        pk_put_text(out, text);
    else if (escaped.size == text.length && !strchr(value, '\''))
        pk_put_format(out, "'%s'", value);
    else
        pk_put_json_string(out, text);
    pk_put_char(out, '\n');
    pk_buffer_fini(&escaped);
}

static void put_yaml(struct pk_buffer *out, const struct pk_instrumentation *contents)
{
    pk_put_string(out, "---\nProbes:\n");
    for (size_t i = 0; i < contents->functions.count; i++) {
        const struct pk_instrumented_function *function = &contents->functions.items[i];
        put_yaml_field(out, "  - Function Name:   ", function->name);
        put_yaml_field(out, "    Linkage Name:    ", function->linkage_name);
        pk_put_format(out, "    CFG Hash:        0x%" PRIX64 "\n", function->hash);
        pk_put_format(out, "    Counter Offset:  0x%" PRIX64 "\n",
                      function->counters - contents->counters_address);
        pk_put_format(out, "    Num Counters:    %" PRIu32 "\n", function->counter_count);
        put_yaml_field(out, "    File:            ", function->file);
        if (function->line)
            pk_put_format(out, "    Line:            %" PRIu32 "\n", function->line);
    }
    pk_put_string(out, "...\n");
}

static struct pk_text name_at(const void *functions, size_t index)
{
    return pk_text_of(((const struct pk_instrumented_function *)functions)[index].name);
}

static void put_text(struct pk_buffer *out, const struct pk_instrumentation *contents,
                     const struct pk_llvm_show_options *parts)
{
    uint32_t *order =
        pk_text_order(contents->functions.count, name_at, contents->functions.items, 1);
    for (size_t i = 0; parts->symbols && i < contents->functions.count; i++) {
        pk_put_printable(out, name_at(contents->functions.items, order[i]));
        pk_put_char(out, '\n');
    }
    free(order);
    if (parts->summary)
        pk_put_format(out, "Counters section size: 0x%" PRIx64 " bytes\n", contents->counters_size);
    pk_put_format(out, "Found %zu functions\n", contents->functions.count);
}

struct pk_error *pk_show_correlation(struct pk_output *output, const char *path,
                                     const struct pk_llvm_show_options *parts)
{
    if (parts->format != PK_REPORT_TEXT && parts->format != PK_REPORT_YAML)
        return pk_usage_error(
            "llvm-profdata's layout has no JSON or TSV for --debug-info; use --show-format=yaml");
    struct pk_instrumentation contents = {0};
    struct pk_error *error = pk_read_instrumentation(&contents, path, PK_RECORDS_IN_DEBUG_INFO);
    if (!error && parts->format == PK_REPORT_YAML)
        put_yaml(&output->buffer, &contents);
    else if (!error)
        put_text(&output->buffer, &contents, parts);
    pk_instrumentation_fini(&contents);
    return error;
}
