#include "load/names_from.h"

#include "base/lines.h"
#include "load/kinds.h"
#include "object/symbol_names.h"

static void add_name(void *names, struct pk_text name)
{
    if (name.length <= PK_MAX_NAME_BYTES)
        pk_names_intern(names, name);
}

static struct pk_error *add_entry(void *names, struct pk_text entry)
{
    add_name(names, entry);
    return NULL;
}

static struct pk_error *add_profile(struct pk_names *names, const struct pk_kind *kind,
                                    struct pk_input *input, const struct pk_options *options)
{
    void *sum = pk_create_sum(kind, options->threads), *part = kind->create(options->threads);
    struct pk_error *error =
        kind->read(part, &(struct pk_input_reading){
                             .input = input, .options = options, .input_count = 1, .sum = sum});
    if (!error)
        kind->list_names(part, names);
    kind->destroy(part);
    kind->destroy(sum);
    return error;
}

static struct pk_error *add_input(struct pk_names *names, struct pk_input *input,
                                  const struct pk_options *options)
{
    struct pk_text head;
    PK_TRY(pk_peek_head(input, &head));
    struct pk_file_type type = pk_file_type_of(head);
    if (type.is_elf)
        return pk_each_symbol_name(input->path, add_name, names);
    if (type.likeness == PK_MATCHES && type.kind->list_names)
        return add_profile(names, type.kind, input, options);
    if (type.foreign && memchr(head.start, '\0', head.length))
        return pk_fail("%s: %s", input->path, type.foreign);
    return pk_read_list(input, add_entry, names);
}

struct pk_error *pk_read_known_names(struct pk_names *names, const struct pk_options *options)
{
    for (size_t i = 0; i < options->names_from.count; i++) {
        struct pk_input input;
        PK_TRY(pk_input_open(&input, options->names_from.items[i]));
        struct pk_error *error = add_input(names, &input, options);
        pk_input_close(&input);
        PK_TRY(error);
    }
    return NULL;
}
