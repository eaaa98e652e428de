#include "sampleprof/model/packed.h"

#include "base/uleb.h"

struct pk_pack *pk_pack_new(struct pk_pack **list, enum pk_tail_kind tail_kind)
{
    struct pk_pack *pack = pk_alloc(1, sizeof *pack);
    *pack = (struct pk_pack){.next = *list, .tail_kind = tail_kind, .weight = PK_RATIO_ONE};
    return *list = pack;
}

void pk_packs_free(struct pk_pack **list)
{
    while (*list) {
        struct pk_pack *pack = *list;
        *list = pack->next;
        pk_vector_fini(&pack->names);
        free(pack->roles);
        pk_buffer_fini(&pack->section);
        pk_arena_fini(&pack->arena);
        free(pack);
    }
}

void pk_packs_join(struct pk_pack **into, struct pk_pack **from)
{
    while (*from) {
        struct pk_pack *pack = *from;
        *from = pack->next;
        pack->next = *into;
        *into = pack;
    }
}

void pk_packs_rename(struct pk_pack *list, const pk_name *map)
{
    for (struct pk_pack *pack = list; pack; pack = pack->next)
        for (size_t i = 0; i < pack->names.count; i++)
            pack->names.items[i] = map[pack->names.items[i]];
}

size_t pk_packs_size(const struct pk_pack *list)
{
    size_t size = 0;
    for (const struct pk_pack *pack = list; pack; pack = pack->next)
        size += pack->arena.size + pack->names.count * sizeof(pk_name) + pack->section.size;
    return size;
}

struct pk_packed *pk_packed_copy(struct pk_pack *pack, struct pk_arena *arena,
                                 const struct pk_buffer *bytes)
{
    struct pk_packed *packed =
        pk_arena_alloc(arena, sizeof *packed + bytes->size + PK_ULEB_PADDING);
    uint8_t *copy = (uint8_t *)(packed + 1);
    memset(mempcpy(copy, bytes->data, bytes->size), 0, PK_ULEB_PADDING);
    *packed = (struct pk_packed){.pack = pack, .bytes = copy, .size = bytes->size};
    return packed;
}
