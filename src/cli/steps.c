#include "cli/steps.h"

#include "base/lines.h"
#include "sampleprof/formats/size_limit.h"

enum { DEFAULT_GCOV_VERSION = 2 };

struct pk_error *pk_cli_load(struct pk_invocation *invocation, struct pk_source *sources,
                             size_t count, struct pk_profile *profile, struct pk_file_info *first)
{
    struct pk_load_options options = invocation->load;
    /* Shares are of the whole, so to normalise or to report them all must be read. */
    if (pk_edits_can_skip(&invocation->edits) && !options.normalize && !invocation->typed.verbose)
        options.read = (struct pk_read_options){pk_edits_may_keep, &invocation->edits};
    struct pk_file_info info;
    struct pk_error *error = pk_load(profile, sources, count, &options, &info, invocation->log);
    if (!error) {
        pk_progress_begin(pk_log_progress(invocation->log), "Sorting", 0);
        error = pk_profile_edit(profile, &invocation->edits, invocation->log);
        pk_progress_end(pk_log_progress(invocation->log));
    }
    if (first)
        *first = info;
    else
        pk_file_info_fini(&info);
    return error;
}

static enum pk_format choose_format(const struct pk_invocation *invocation, const char *path,
                                    const struct pk_encoding *like)
{
    const struct pk_write_options *asked = &invocation->write;
    if (invocation->format != PK_FORMAT_UNSET)
        return invocation->format;
    if (asked->encoding.gcov_version)
        return PK_GCOV;
    if (pk_is_standard_output(path) || pk_text_ends_with(pk_text_of(path), ".txt") ||
        pk_text_ends_with(pk_text_of(path), ".proftext"))
        return PK_TEXT;
    if (!like || like->format == PK_COMPACT_BINARY || asked->use_md5 || asked->encoding.compressed)
        return PK_EXTBINARY;
    return like->format;
}

static struct pk_write_options choose_options(const struct pk_invocation *invocation,
                                              const char *path, const struct pk_encoding *like)
{
    struct pk_write_options options = invocation->write;
    struct pk_encoding *encoding = &options.encoding;
    encoding->format = choose_format(invocation, path, like);
    if (encoding->format != PK_EXTBINARY && (options.use_md5 || encoding->compressed))
        pk_log_warning(invocation->log, "--%s needs --extbinary, and is ignored for the %s format",
                       options.use_md5 ? "use-md5" : "compress-all-sections",
                       pk_format_name(encoding->format));
    if (like && like->format == encoding->format && invocation->format == PK_FORMAT_UNSET) {
        encoding->compressed |= like->compressed;
        encoding->split |= like->split;
        encoding->gcov_version =
            encoding->gcov_version ? encoding->gcov_version : like->gcov_version;
    }
    if (!encoding->gcov_version)
        encoding->gcov_version = DEFAULT_GCOV_VERSION;
    /* Text on standard output is for looking at, and nobody expects it to hold flags. */
    options.log =
        encoding->format == PK_TEXT && pk_is_standard_output(path) ? NULL : invocation->log;
    return options;
}

struct pk_error *pk_cli_write(struct pk_invocation *invocation, struct pk_profile *profile,
                              const char *path, const struct pk_encoding *like)
{
    if (profile->functions.count == 0 && !invocation->load.allow_empty)
        return pk_fail("the result is empty, so nothing was written; --allow-empty accepts that");
    struct pk_write_options options = choose_options(invocation, path, like);
    if (invocation->size_limit) {
        struct pk_profile_size before = pk_profile_size_of(profile);
        PK_TRY(pk_profile_fit(profile, &options, invocation->size_limit));
        pk_report_removal(profile, before, "--output-size-limit", true, invocation->log);
    }
    struct pk_output output;
    PK_TRY(pk_output_open(&output, path));
    if (output.is_terminal && options.encoding.format != PK_TEXT)
        return pk_output_close(&output, pk_usage_error("a binary profile does not go to a "
                                                       "terminal; use -o FILE or --text"));
    if (!output.is_terminal)
        pk_progress_begin(pk_log_progress(invocation->log), "Writing", 0);
    struct pk_error *error = pk_output_close(&output, pk_profile_write(profile, &output, &options));
    pk_progress_end(pk_log_progress(invocation->log));
    return error;
}

struct pk_error *pk_cli_open_report(const struct pk_invocation *invocation,
                                    struct pk_output *output)
{
    pk_progress_end(pk_log_progress(invocation->log));
    PK_TRY(pk_output_open(output, invocation->output));
    output->is_report = true;
    return NULL;
}

struct pk_text pk_cli_peek(struct pk_invocation *invocation)
{
    for (size_t i = 0; i < invocation->sources.count; i++) {
        struct pk_source *source = &invocation->sources.items[i];
        struct pk_text head = {0};
        struct pk_error *error = pk_source_open(source);
        if (!error)
            error = pk_peek_head(source->input, &head);
        if (!error && head.length)
            return head;
        /* Loading meets the same error again, and knows what to make of it. */
        if (error || source->input->is_regular)
            pk_source_close(source);
        pk_error_free(error);
    }
    return pk_text_of("");
}
