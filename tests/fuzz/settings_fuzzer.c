/* The files that people write. The first byte picks a recipe, a list, a remapping or arguments. */
#include <sys/mman.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/llvm/response_files.h"
#include "cli/recipe.h"
#include "round_trip.h"

static struct pk_error *read_recipe(const char *path, struct pk_parser *parser, pk_sources *inputs)
{
    struct pk_input input;
    require_ok(pk_input_open(&input, path));
    struct pk_error *error = pk_read_recipe(parser, &input, inputs);
    pk_input_close(&input);
    return error;
}

static struct pk_error *read_arguments(const char *at_path, struct pk_parser *parser)
{
    pk_strings arguments = {0};
    struct pk_arena arena = {0};
    struct pk_error *error = pk_expand_argument(&arguments, at_path, &arena);
    if (!error)
        error = pk_parse_arguments(parser, &arguments, NULL);
    pk_vector_fini(&arguments);
    pk_arena_fini(&arena);
    return error;
}

static struct pk_error *read_inputs(const char *path)
{
    pk_sources sources = {0};
    struct pk_error *error = pk_sources_add_list(&sources, path);
    for (size_t i = 0; i < sources.count; i++)
        require(sources.items[i].weight.numerator && sources.items[i].weight.denominator,
                "weights are positive");
    pk_sources_fini(&sources);
    return error;
}

static struct pk_error *remap(const char *path)
{
    struct pk_profile profile;
    require_ok(read_profile(&profile, pk_text_of("f:9:1\n 1: 5 g:2 h:1\n 2: g:4\ng:3:1\n"), NULL));
    struct pk_error *error = pk_profile_remap(&profile, path);
    if (!error) {
        require(pk_profile_total(&profile) == 12, "renaming loses no samples");
        check_round_trips(&profile);
    }
    pk_profile_fini(&profile);
    return error;
}

static struct pk_error *read_file(char kind, int fd)
{
    char at_path[32];
    snprintf(at_path, sizeof at_path, "@/proc/self/fd/%d", fd);
    if (kind == 'l')
        return read_inputs(at_path + 1);
    if (kind == 'm')
        return remap(at_path + 1);
    struct pk_invocation invocation = pk_default_invocation(NULL);
    struct pk_parser parser = {.is_llvm_style = kind == 'a'};
    pk_parser_add_groups(&parser, pk_merge_command.groups, &invocation);
    struct pk_error *error = kind == 'a'
                                 ? read_arguments(at_path, &parser)
                                 : read_recipe(at_path + 1, &parser, &invocation.weighted_inputs);
    pk_parser_fini(&parser);
    return error;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Globs and nested response files must not wander over the machine, even by an escape. */
    if (size == 0 || memchr(data, '/', size) || memchr(data, '@', size) ||
        (data[0] != 'a' && memchr(data, '\\', size)))
        return 0;
    int fd = memfd_create("settings", 0);
    require(write(fd, data + 1, size - 1) == (ssize_t)size - 1, "the file is written");
    pk_error_free(read_file((char)data[0], fd));
    close(fd);
    return 0;
}
