#include "perf/data_parts.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>

struct pk_error *pk_data_parts_add(struct pk_data_parts *parts, struct pk_input *input,
                                   uint64_t start, uint64_t end)
{
    struct pk_data_part *part = pk_vector_add(&parts->list);
    *part = (struct pk_data_part){.stream = {.input = input, .pool = &parts->pool, .limit = end}};
    return pk_data_stream_skip(&part->stream, start);
}

static int is_numbered(const struct dirent *entry)
{
    const char *at = entry->d_name, *end = at + strlen(at);
    uint64_t number;
    return pk_scan_literal(&at, end, "data.") && pk_text_to_u64(pk_text_between(at, end), &number);
}

static struct pk_error *add_file(struct pk_data_parts *parts, const char *folder, const char *name)
{
    struct pk_buffer path = {0};
    pk_put_format(&path, "%s/%s", folder, name);
    struct pk_input *input = pk_alloc(1, sizeof *input);
    struct pk_error *error = pk_input_open(input, pk_buffer_string(&path));
    if (error) {
        pk_buffer_fini(&path);
        free(input);
        return error;
    }
    error = pk_data_parts_add(parts, input, 0, UINT64_MAX);
    pk_vector_last(&parts->list)->path = path.data;
    return error;
}

struct pk_error *pk_data_parts_add_numbered(struct pk_data_parts *parts)
{
    const char *path = parts->list.items->stream.input->path;
    char *copy = pk_copy_string(path, strlen(path));
    const char *folder = dirname(copy);
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_numbered, versionsort);
    struct pk_error *error = count < 0 ? pk_error_system(folder, errno) : NULL;
    if (count == 0)
        error = pk_fail("%s: only the header of a recording made with --threads; give the folder "
                        "that has it together with data.0 and the rest",
                        path);
    for (int i = 0; i < count; i++) {
        if (!error)
            error = add_file(parts, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free((void *)entries);
    free(copy);
    return error;
}

void pk_data_parts_fini(struct pk_data_parts *parts)
{
    for (size_t i = 0; i < parts->list.count; i++) {
        struct pk_data_part *part = &parts->list.items[i];
        pk_data_stream_fini(&part->stream);
        if (part->path) {
            pk_input_close(part->stream.input);
            free(part->stream.input);
            free(part->path);
        }
    }
    pk_vector_fini(&parts->list);
    pk_block_pool_fini(&parts->pool);
}

static struct pk_error *read_ahead(struct pk_data_part *part, const struct pk_attrs *attrs)
{
    PK_TRY(pk_data_stream_next(&part->stream, &part->next));
    part->next_time = part->next ? pk_record_time(attrs, part->next) : UINT64_MAX;
    return NULL;
}

/* A stream moves on only when the next record is wanted, since a trace may follow the last one. */
struct pk_error *pk_data_parts_merge_next(struct pk_data_parts *parts, const struct pk_attrs *attrs,
                                          const uint8_t **record)
{
    struct pk_data_part *list = parts->list.items;
    for (size_t i = 1; !parts->is_started && i < parts->list.count; i++)
        PK_TRY(read_ahead(&list[i], attrs));
    parts->is_started = true;
    PK_TRY(read_ahead(&list[parts->current], attrs));
    for (size_t i = 0; i < parts->list.count; i++)
        if (list[i].next_time < list[parts->current].next_time)
            parts->current = i;
    *record = list[parts->current].next;
    return NULL;
}
