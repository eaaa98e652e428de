#include "instrprof/formats/lists.h"

#include "base/saturate.h"
#include "base/text_sort.h"
#include "base/zlib.h"

struct pk_error *pk_read_binary_ids(struct pk_cursor in, enum pk_byte_order order,
                                    struct pk_names *ids)
{
    while (pk_cursor_left(&in)) {
        const uint8_t *word = pk_read_bytes(&in, sizeof(uint64_t));
        uint64_t length = word ? pk_load_u64(word, order) : 0;
        if (!length)
            pk_cursor_fail(&in, "a binary id is empty");
        const uint8_t *id = pk_read_bytes(&in, length);
        pk_read_bytes(&in, pk_padding(length));
        if (id)
            pk_names_intern_verbatim(ids, (struct pk_text){(const char *)id, (size_t)length});
    }
    return pk_cursor_error(&in);
}

void pk_put_binary_ids(struct pk_buffer *out, const struct pk_names *ids)
{
    for (pk_name id = 0; id < pk_names_count(ids); id++) {
        struct pk_text bytes = pk_name_text(ids, id);
        pk_put_u64(out, bytes.length);
        pk_put_text(out, bytes);
        pk_put_repeated(out, '\0', pk_padding(bytes.length));
    }
}

void pk_spell_binary_id(struct pk_buffer *out, struct pk_text id)
{
    for (size_t i = 0; i < id.length; i++)
        pk_put_format(out, "%02x", (uint8_t)id.start[i]);
}

bool pk_next_name_chunk(struct pk_cursor *in, struct pk_text *chunk)
{
    pk_skip_zeros(in);
    if (!pk_cursor_left(in))
        return false;
    const char *start = (const char *)in->at;
    uint64_t size = pk_read_uleb(in), packed_size = pk_read_uleb(in);
    pk_read_bytes(in, packed_size ? packed_size : size);
    *chunk = pk_text_between(start, (const char *)in->at);
    return !in->failed;
}

uint64_t pk_inflated_name_bytes(struct pk_cursor in)
{
    uint64_t sum = 0;
    for (struct pk_text chunk; pk_next_name_chunk(&in, &chunk);) {
        struct pk_cursor sizes = pk_cursor_over(chunk.start, chunk.length, in.path, in.part);
        uint64_t size = pk_read_uleb(&sizes);
        pk_add_to(&sum, pk_read_uleb(&sizes) ? size : 0);
    }
    return sum;
}

struct pk_error *pk_unpack_name_chunk(const struct pk_cursor *section, struct pk_text chunk,
                                      struct pk_buffer *names)
{
    struct pk_cursor in = *section;
    in.at = (const uint8_t *)chunk.start;
    uint64_t size = pk_read_uleb(&in), packed_size = pk_read_uleb(&in);
    names->size = 0;
    if (packed_size)
        pk_read_inflated(&in, (size_t)packed_size, size, names);
    else
        pk_put_bytes(names, in.at, (size_t)size);
    struct pk_text rest = pk_buffer_text(names), name;
    while (rest.length > PK_MAX_NAME_BYTES && pk_text_next_field(&rest, PK_NAME_SEPARATOR, &name))
        if (name.length > PK_MAX_NAME_BYTES)
            pk_cursor_fail(&in, PK_NAME_TOO_LONG);
    return pk_cursor_error(&in);
}

struct pk_error *pk_read_vtable_names(struct pk_cursor in, struct pk_instr_profile *profile)
{
    struct pk_buffer names = {0};
    struct pk_error *error = NULL;
    for (struct pk_text chunk; !error && pk_next_name_chunk(&in, &chunk);) {
        error = pk_unpack_name_chunk(&in, chunk, &names);
        for (struct pk_text rest = pk_buffer_text(&names), name;
             !error && pk_text_next_field(&rest, PK_NAME_SEPARATOR, &name);)
            if (name.length)
                pk_instr_keep_name(profile, &profile->vtable_names,
                                   (struct pk_hashed_name){pk_md5(name), name});
    }
    pk_buffer_fini(&names);
    return error ? error : pk_cursor_error(&in);
}

static struct pk_text name_at(const void *names, size_t index)
{
    return ((const struct pk_hashed_name *)names)[index].text;
}

void pk_put_vtable_names(struct pk_buffer *out, const struct pk_instr_profile *profile)
{
    const pk_hashed_names *names = &profile->vtable_names;
    if (!names->count)
        return;
    uint32_t *order = pk_text_order(names->count, name_at, names->items, profile->threads);
    struct pk_buffer chunk = {0};
    for (size_t i = 0; i < names->count; i++) {
        pk_put_repeated(&chunk, PK_NAME_SEPARATOR, i > 0);
        pk_put_text(&chunk, name_at(names->items, order[i]));
    }
    pk_deflate_with_sizes(&chunk, profile->threads);
    pk_put_text(out, pk_buffer_text(&chunk));
    pk_buffer_fini(&chunk);
    free(order);
}
