#include "sampleprof/model/origins.h"

#include "base/sort.h"

#define NUMBER_MARK ".lto_priv."

void pk_origins_fini(struct pk_origins *origins)
{
    for (size_t i = 0; i < origins->lists.count; i++)
        pk_vector_fini(&origins->lists.items[i]);
    pk_vector_fini(&origins->lists);
    pk_names_fini(&origins->names);
    pk_names_fini(&origins->paths);
}

uint64_t pk_file_key(struct pk_text path)
{
    struct pk_text file = pk_base_name(path);
    return file.length ? pk_hash_bytes(file.start, file.length) | 1 : 0;
}

PK_ORDER(by_file, struct pk_origin, pk_text_compare(pk_base_name(a->path), pk_base_name(b->path)));

void pk_origins_add(struct pk_origins *origins, struct pk_text name, struct pk_origin origin)
{
    bool has_file = pk_base_name(origin.path).length;
    if (!has_file && !origin.timestamp)
        return;
    origin.path = has_file ? pk_name_text(&origins->paths,
                                          pk_names_intern_verbatim(&origins->paths, origin.path))
                           : pk_text_of("");
    pk_name id = pk_names_intern_verbatim(&origins->names, name);
    if (id == origins->lists.count)
        *pk_vector_add(&origins->lists) =
            (pk_origin_list){pk_alloc(1, sizeof origin), .capacity = 1};
    pk_origin_list *list = pk_vector_at(&origins->lists, id);
    size_t at = pk_count_below(&origin, list->items, list->count, sizeof origin, by_file);
    if (at == list->count || by_file(&list->items[at], &origin) != 0) {
        pk_vector_reserve(list, 1);
        memmove(list->items + at + 1, list->items + at, (list->count++ - at) * sizeof origin);
        list->items[at] = origin;
    }
    struct pk_origin *known = &list->items[at];
    known->timestamp = pk_least_known(known->timestamp, origin.timestamp);
    if (pk_text_compare(origin.path, known->path) < 0)
        known->path = origin.path;
}

void pk_origins_add_list(struct pk_origins *origins, struct pk_text name, pk_origin_list list)
{
    for (size_t i = 0; i < list.count; i++)
        pk_origins_add(origins, name, list.items[i]);
}

void pk_origins_import(struct pk_origins *origins, const struct pk_origins *other)
{
    for (pk_name name = 0; name < other->lists.count; name++)
        pk_origins_add_list(origins, pk_name_text(&other->names, name), other->lists.items[name]);
}

pk_origin_list pk_origins_of(struct pk_origins *origins, struct pk_text name)
{
    pk_name id = origins->lists.count ? pk_names_find(&origins->names, name) : PK_NONE;
    return id == PK_NONE ? (pk_origin_list){0} : *pk_vector_at(&origins->lists, id);
}

struct pk_origin pk_joint_origin(pk_origin_list list)
{
    struct pk_origin joint = {.path = pk_text_of("")};
    size_t paths = 0;
    for (size_t i = 0; i < list.count; i++) {
        joint.timestamp = pk_least_known(joint.timestamp, list.items[i].timestamp);
        if (list.items[i].path.length)
            joint.path = paths++ ? pk_text_of("") : list.items[i].path;
    }
    return joint;
}

void pk_put_numbered_name(struct pk_buffer *out, struct pk_text name, uint64_t number)
{
    pk_put_text(out, name);
    pk_put_format(out, NUMBER_MARK "%" PRIu64, number);
}

struct pk_text pk_name_without_number(struct pk_text name)
{
    struct pk_text marked = name;
    while (marked.length && pk_is_digit(marked.start[marked.length - 1]))
        marked.length--;
    if (marked.length == name.length || marked.length == strlen(NUMBER_MARK) ||
        !pk_text_ends_with(marked, NUMBER_MARK))
        return name;
    marked.length -= strlen(NUMBER_MARK);
    return marked;
}
