#include "job/subjects.h"

#include <sys/resource.h>

#include "object/binary_folder.h"

static char *copy_of(const char *text)
{
    return text ? pk_copy_string(text, strlen(text)) : NULL;
}

static bool is_listed(const struct pk_subjects *subjects, size_t count, struct pk_text build_id,
                      const char *real_path)
{
    for (size_t i = 0; i < count; i++) {
        const struct pk_subject *subject = subjects->list.items[i];
        if (build_id.length ? pk_text_equal(pk_buffer_text(&subject->build_id), build_id)
                            : strcmp(subject->real_path, real_path) == 0)
            return true;
    }
    return false;
}

static bool is_at_kernel_addresses(const struct pk_binary *binary)
{
    return binary->code.count && binary->code.items->start >> 63;
}

/* Returns NULL if BINARY is one of the first NAMED_COUNT subjects again. */
static struct pk_subject *add_subject(struct pk_subjects *subjects, const struct pk_binary *binary,
                                      size_t named_count)
{
    char *real_path = realpath(binary->file.path, NULL);
    real_path = real_path ? real_path : copy_of(binary->file.path);
    if (is_listed(subjects, named_count, binary->build_id, real_path)) {
        free(real_path);
        return NULL;
    }
    struct pk_subject *subject = *pk_vector_add(&subjects->list) =
        pk_alloc_zeroed(1, sizeof *subject);
    subject->path = copy_of(binary->file.path);
    subject->real_path = real_path;
    pthread_mutex_init(&subject->lock, NULL);
    pk_put_text(&subject->build_id, binary->build_id);
    for (size_t i = 0; i < binary->segments.count; i++)
        *pk_vector_add(&subject->segments) = binary->segments.items[i];
    *pk_vector_add(&subjects->profiled) =
        (struct pk_profiled_binary){.path = subject->path,
                                    .real_path = subject->real_path,
                                    .build_id = (const uint8_t *)subject->build_id.data,
                                    .build_id_size = subject->build_id.size,
                                    .segments = subject->segments.items,
                                    .segment_count = subject->segments.count,
                                    .load_address = binary->load_address,
                                    .text_symbol = binary->kernel_text,
                                    .stext_symbol = binary->kernel_stext,
                                    .is_library = binary->is_library,
                                    .sink_context = subject};
    return subject;
}

static struct pk_error *add_named(struct pk_subjects *subjects, const char *path,
                                  const struct pk_generate_job_options *options)
{
    struct pk_binary binary;
    PK_TRY(pk_binary_open(&binary, path, options->debug_binary));
    struct pk_subject *subject = add_subject(subjects, &binary, subjects->list.count);
    if (!subject) {
        pk_binary_close(&binary);
        return NULL;
    }
    subject->is_named = true;
    subject->binary = binary;
    pk_vector_last(&subjects->profiled)->is_kernel =
        options->is_kernel && (options->binaries.count == 1 || is_at_kernel_addresses(&binary));
    return NULL;
}

/* Only a kernel's symbols are read this early, since a recording places a kernel by them. */
static struct pk_error *add_found(struct pk_subjects *subjects, struct pk_found_binary found,
                                  size_t named_count)
{
    const char *debug_path =
        found.debug_path && strcmp(found.debug_path, found.path) != 0 ? found.debug_path : NULL;
    struct pk_binary binary;
    PK_TRY(pk_binary_peek(&binary, found.path));
    if (is_at_kernel_addresses(&binary)) {
        pk_binary_close(&binary);
        PK_TRY(pk_binary_open(&binary, found.path, debug_path));
    }
    struct pk_subject *subject = add_subject(subjects, &binary, named_count);
    if (subject) {
        subject->debug_path = copy_of(debug_path);
        pk_vector_last(&subjects->profiled)->needs_id = true;
    }
    pk_binary_close(&binary);
    return NULL;
}

/* Each binary that has samples stays open. */
static void allow_many_files(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0)
        return;
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

struct pk_error *pk_subjects_list(struct pk_subjects *subjects,
                                  const struct pk_generate_job_options *options, struct pk_log *log)
{
    allow_many_files();
    for (size_t i = 0; i < options->binaries.count; i++)
        PK_TRY(add_named(subjects, options->binaries.items[i], options));
    size_t named_count = subjects->list.count;
    struct pk_found_binaries found = {0};
    struct pk_error *error = NULL;
    for (size_t i = 0; i < options->binary_folders.count && !error; i++)
        error = pk_find_binaries(&found, options->binary_folders.items[i], log);
    for (size_t i = 0; i < found.list.count && !error; i++)
        if (found.list.items[i].path)
            error = add_found(subjects, found.list.items[i], named_count);
    pk_found_binaries_fini(&found);
    if (!error && !subjects->list.count)
        error = pk_fail("%s: has no executable or shared object with a build id",
                        options->binary_folders.items[0]);
    return error;
}

static bool has_namesake(const struct pk_subjects *subjects, const struct pk_subject *subject)
{
    for (size_t i = 0; i < subjects->list.count; i++) {
        const struct pk_subject *other = subjects->list.items[i];
        if (other != subject && strcmp(basename(other->path), basename(subject->path)) == 0)
            return true;
    }
    return false;
}

/*
 * Binaries of one name are told apart by their build ids, or else by their places in the list. The
 * name does not depend on which of them had samples, so it is the same from run to run.
 */
void pk_subjects_name_outputs(struct pk_subjects *subjects, const char *folder, const char *ending)
{
    for (size_t i = 0; i < subjects->list.count; i++) {
        struct pk_subject *subject = subjects->list.items[i];
        if (!subject->is_tried)
            continue;
        struct pk_buffer path = {0};
        pk_put_format(&path, "%s%s%s", folder,
                      pk_text_ends_with(pk_text_of(folder), "/") ? "" : "/",
                      basename(subject->path));
        struct pk_recorded_id id = pk_id_of_binary(&subjects->profiled.items[i]);
        if (has_namesake(subjects, subject) && id.size)
            pk_put_format(&path, ".%s", pk_recorded_id_text(&id).text);
        else if (has_namesake(subjects, subject))
            pk_put_format(&path, ".%zu", i + 1);
        pk_put_string(&path, ending);
        subject->output = pk_buffer_string(&path);
    }
}

void pk_subjects_fini(struct pk_subjects *subjects)
{
    for (size_t i = 0; i < subjects->list.count; i++) {
        struct pk_subject *subject = subjects->list.items[i];
        if (subject->generator)
            pk_generator_free(subject->generator);
        if (subject->flow_builder)
            pk_flow_builder_finish(subject->flow_builder, &subject->flow, &subject->account);
        pk_flow_fini(&subject->flow);
        pk_buffer_fini(&subject->unsymbolized);
        pk_any_profile_fini(&subject->profile);
        pk_binary_close(&subject->binary);
        pk_error_free(subject->error);
        pthread_mutex_destroy(&subject->lock);
        pk_vector_fini(&subject->segments);
        pk_buffer_fini(&subject->build_id);
        free(subject->path);
        free(subject->real_path);
        free(subject->debug_path);
        free(subject->output);
        free(subject);
    }
    pk_vector_fini(&subjects->list);
    pk_vector_fini(&subjects->profiled);
}
