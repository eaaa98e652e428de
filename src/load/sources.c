#include "load/sources.h"

#include "base/lines.h"

#include <unistd.h>

void pk_sources_add(pk_sources *sources, const char *path, struct pk_ratio weight)
{
    *pk_vector_add(sources) = (struct pk_source){pk_copy_string(path, strlen(path)), weight, NULL};
}

struct pk_error *pk_sources_add_weighted(pk_sources *sources, const char *argument, bool fractions)
{
    const char *comma = strchr(argument, ',');
    struct pk_ratio weight;
    if (!comma || !comma[1])
        return pk_usage_error("expected WEIGHT,FILE, not '%s'", argument);
    struct pk_text number = pk_text_trim(pk_text_between(argument, comma));
    if (!pk_ratio_parse(number, &weight) || (!fractions && weight.denominator != 1))
        return pk_usage_error("the weight '%.*s' is not a %s", PK_TEXT_ARGS(number),
                              fractions ? "positive number such as 3 or 0.25" : "positive integer");
    pk_sources_add(sources, comma + 1 + strspn(comma + 1, " \t"), weight);
    return NULL;
}

struct list {
    pk_sources *sources;
    bool fractions;
};

static struct pk_error *add_line(void *context, struct pk_text line)
{
    const struct list *list = context;
    if (strchr(line.start, ',') && access(line.start, F_OK) != 0) {
        struct pk_error *error =
            pk_sources_add_weighted(list->sources, line.start, list->fractions);
        if (error)
            error->status = PK_BAD_INPUT;
        return error;
    }
    pk_sources_add(list->sources, line.start, PK_RATIO_ONE);
    return NULL;
}

struct pk_error *pk_sources_add_list(pk_sources *sources, const char *path, bool fractions)
{
    return pk_read_list_file(path, add_line, &(struct list){sources, fractions});
}

void pk_sources_fini(pk_sources *sources)
{
    for (size_t i = 0; i < sources->count; i++) {
        pk_source_close(&sources->items[i]);
        free(sources->items[i].path);
    }
    pk_vector_fini(sources);
}

struct pk_error *pk_source_open(struct pk_source *source)
{
    if (source->input)
        return NULL;
    struct pk_input input;
    PK_TRY(pk_input_open(&input, source->path));
    source->input = pk_alloc(1, sizeof input);
    *source->input = input;
    return NULL;
}

void pk_source_close(struct pk_source *source)
{
    if (source->input)
        pk_input_close(source->input);
    free(source->input);
    source->input = NULL;
}
