/*
 * After the fixed fields come, each only if the event asks for it:
 *
 *     read values    [nr] [enabled] [running] { value [id] [lost] }...
 *     call chain     nr, address[nr]
 *     raw data       u32 size, byte[size]
 *     branch stack   nr, [hw_idx], { from, to, flags }[nr], [counters[nr]]
 */
#include "perf/data_sample.h"

enum { BRANCH_BYTES = 24, BRANCH_TYPE_SHIFT = 20 };

/* Among a branch's flags. AMD's processors also record what they ran on a mispredicted path. */
#define NOT_TAKEN ((uint64_t)1 << 33)
enum { SPECULATION = 3 << 24, WRONG_PATH = 1 << 24 };

/* From here up, a call chain's entries mark changes of privilege level. */
#define FIRST_CONTEXT_MARKER ((uint64_t)-4095)

struct array {
    const uint8_t *items;
    size_t count;
};

struct fields {
    const uint8_t *at, *end;
    struct array chain, branches;
};

/* Takes a count, then GAP bytes, then that many items. */
PK_INLINE bool take_array(struct fields *fields, size_t gap, size_t item_bytes, struct array *array)
{
    size_t left = (size_t)(fields->end - fields->at);
    if (left < 8 + gap)
        return false;
    uint64_t count = pk_load64(fields->at);
    if (count > left || count * item_bytes > left - 8 - gap)
        return false;
    *array = (struct array){fields->at + 8 + gap, (size_t)count};
    fields->at = array->items + count * item_bytes;
    return true;
}

static bool skip(struct fields *fields, uint64_t bytes)
{
    if (bytes > (size_t)(fields->end - fields->at))
        return false;
    fields->at += bytes;
    return true;
}

static size_t word_if(uint64_t flag)
{
    return flag ? 8 : 0;
}

static bool skip_read_values(struct fields *fields, uint64_t format)
{
    size_t times = word_if(format & PK_READ_TIME_ENABLED) + word_if(format & PK_READ_TIME_RUNNING);
    size_t value = 8 + word_if(format & PK_READ_ID) + word_if(format & PK_READ_LOST);
    struct array values;
    return format & PK_READ_GROUP ? take_array(fields, times, value, &values)
                                  : skip(fields, times + value);
}

static bool locate(struct fields *fields, const uint8_t *record, const struct pk_attr *attr)
{
    uint64_t type = attr->sample_type, kinds = attr->branch_sample_type;
    *fields = (struct fields){.at = record, .end = record + pk_record_size(record)};
    if (!skip(fields, attr->fixed_bytes))
        return false;
    if (type & PK_SAMPLE_READ && !skip_read_values(fields, attr->read_format))
        return false;
    if (type & PK_SAMPLE_CALLCHAIN && !take_array(fields, 0, 8, &fields->chain))
        return false;
    if (type & PK_SAMPLE_RAW && !(skip(fields, 4) && skip(fields, pk_load32(fields->at - 4))))
        return false;
    return !(type & PK_SAMPLE_BRANCH_STACK) ||
           take_array(fields, word_if(kinds & PK_BRANCHES_HW_INDEX),
                      BRANCH_BYTES + word_if(kinds & PK_BRANCHES_COUNTERS), &fields->branches);
}

bool pk_sample_record_is_whole(const uint8_t *record, const struct pk_attr *attr)
{
    struct fields fields;
    return locate(&fields, record, attr);
}

/* Kept out of line, so that the loops over addresses have the registers to themselves. */
static __attribute__((noinline)) uint64_t translate_far(const struct pk_map_view *view,
                                                        uint64_t address)
{
    return pk_map_view_translate(view, address);
}

/* Nearly every address is in the window of the sample's ip, whose copy stays in registers. */
PK_INLINE uint64_t translate(struct pk_window near, const struct pk_map_view *view,
                             uint64_t address)
{
    uint64_t distance = address - near.start;
    if (PK_LIKELY(distance < near.size))
        return near.address + distance;
    return view->count > 1 ? translate_far(view, address) : PK_EXTERNAL;
}

static void decode_chain(struct array chain, struct pk_window near, const struct pk_map_view *view,
                         struct pk_sample_buffer *buffer)
{
    buffer->frames.count = 0;
    for (size_t i = 0; i < chain.count; i++) {
        uint64_t address = pk_load64(chain.items + 8 * i);
        if (address < FIRST_CONTEXT_MARKER)
            *pk_vector_add(&buffer->frames) = translate(near, view, address);
    }
}

/* Expands for each value of HAS_TYPES. */
PK_INLINE void decode_branches(struct array stack, bool has_types, struct pk_window near,
                               const struct pk_map_view *view, struct pk_sample_buffer *buffer)
{
    /* By PERF_BR_* value. System calls, interrupts and faults say nothing of the instruction. */
    static const uint8_t kinds[16] = {
        [1] = PK_BRANCH_JUMP, [2] = PK_BRANCH_JUMP,   [3] = PK_BRANCH_JUMP, [4] = PK_BRANCH_CALL,
        [5] = PK_BRANCH_CALL, [6] = PK_BRANCH_RETURN, [9] = PK_BRANCH_CALL, [10] = PK_BRANCH_RETURN,
    };
    buffer->branches.count = 0;
    pk_vector_reserve(&buffer->branches, stack.count);
    struct pk_branch *branches = buffer->branches.items;
    size_t count = 0;
    for (size_t i = 0; i < stack.count; i++) {
        const uint8_t *entry = stack.items + BRANCH_BYTES * i;
        uint64_t from = pk_load64(entry), to = pk_load64(entry + 8), flags = pk_load64(entry + 16);
        /* Zeros fill a stack that is not yet full. */
        if (PK_UNLIKELY(!(from | to) || flags & (NOT_TAKEN | WRONG_PATH))) {
            if (!(from | to) || (flags & SPECULATION) == WRONG_PATH ||
                (flags & NOT_TAKEN && stack.count > 1))
                continue;
            to = flags & NOT_TAKEN ? from + PK_SPE_INSTRUCTION_BYTES : to;
        }
        branches[count++] = (struct pk_branch){
            .from = translate(near, view, from),
            .to = translate(near, view, to),
            .kind = has_types ? kinds[flags >> BRANCH_TYPE_SHIFT & 15] : PK_BRANCH_UNKNOWN,
            .mispredicted = flags & 1};
    }
    buffer->branches.count = count;
}

struct pk_sample pk_sample_record_decode(const uint8_t *record, const struct pk_attr *attr,
                                         const struct pk_map_view *view,
                                         struct pk_sample_buffer *buffer)
{
    struct fields fields;
    locate(&fields, record, attr);
    if (pk_attr_filters_branches(attr))
        fields.branches.count = 0;
    uint64_t ip = attr->ip_at ? pk_load64(record + attr->ip_at) : 0;
    const struct pk_window *window = view->count > 1 ? pk_map_view_find(view, ip) : NULL;
    struct pk_window near = window        ? *window
                            : view->count ? view->windows[0]
                                          : (struct pk_window){0};
    decode_chain(fields.chain, near, view, buffer);
    if (attr->branch_sample_type & PK_BRANCHES_TYPE_SAVE)
        decode_branches(fields.branches, true, near, view, buffer);
    else
        decode_branches(fields.branches, false, near, view, buffer);
    return (struct pk_sample){.count = 1,
                              .ip = attr->ip_at ? translate(near, view, ip) : PK_EXTERNAL,
                              .branches = buffer->branches.items,
                              .branch_count = buffer->branches.count,
                              .frames = buffer->frames.items,
                              .frame_count = buffer->frames.count};
}
