#include "perf/attrs.h"

enum { TYPE_HARDWARE, TYPE_SOFTWARE, TYPE_RAW = 4 };

enum {
    FLAG_EXCLUDE_USER = 1 << 4,
    FLAG_EXCLUDE_KERNEL = 1 << 5,
    FLAG_PRECISE_SHIFT = 15,
    FLAG_SAMPLE_ID_ALL = 1 << 18,
};

/* Gives FIELD, if ATTR has it, the word at *NEXT. */
static uint8_t allot(const struct pk_attr *attr, uint64_t field, uint8_t *next)
{
    if (!(attr->sample_type & field))
        return 0;
    *next += 8;
    return *next - 8;
}

static void lay_out_sample(struct pk_attr *attr)
{
    uint8_t next = PK_RECORD_HEADER_BYTES;
    uint8_t identifier_at = allot(attr, PK_SAMPLE_IDENTIFIER, &next);
    attr->ip_at = allot(attr, PK_SAMPLE_IP, &next);
    attr->pid_at = allot(attr, PK_SAMPLE_TID, &next);
    attr->time_at = allot(attr, PK_SAMPLE_TIME, &next);
    allot(attr, PK_SAMPLE_ADDR, &next);
    uint8_t id_at = allot(attr, PK_SAMPLE_ID, &next);
    allot(attr, PK_SAMPLE_STREAM_ID, &next);
    allot(attr, PK_SAMPLE_CPU, &next);
    allot(attr, PK_SAMPLE_PERIOD, &next);
    attr->id_at = identifier_at ? identifier_at : id_at;
    attr->fixed_bytes = next;
}

/* Backwards from the end of the record. */
static void lay_out_trailer(struct pk_attr *attr)
{
    uint8_t next = 8;
    uint8_t identifier_at = allot(attr, PK_SAMPLE_IDENTIFIER, &next);
    allot(attr, PK_SAMPLE_CPU, &next);
    allot(attr, PK_SAMPLE_STREAM_ID, &next);
    uint8_t id_at = allot(attr, PK_SAMPLE_ID, &next);
    attr->trailing_time_at = allot(attr, PK_SAMPLE_TIME, &next);
    allot(attr, PK_SAMPLE_TID, &next);
    attr->trailing_id_at = identifier_at ? identifier_at : id_at;
    attr->trailer_bytes = next - 8;
}

struct pk_error *pk_attrs_add(struct pk_attrs *attrs, const uint8_t *bytes, size_t size,
                              const uint8_t *ids, size_t id_count)
{
    struct pk_attr *attr = pk_alloc(1, sizeof *attr);
    *attr = (struct pk_attr){.type = pk_load32(bytes),
                             .config = pk_load64(bytes + 8),
                             .sample_type = pk_load64(bytes + 24),
                             .read_format = pk_load64(bytes + 32),
                             .flags = pk_load64(bytes + 40),
                             .branch_sample_type = size >= 80 ? pk_load64(bytes + 72) : 0};
    lay_out_sample(attr);
    if (attr->flags & FLAG_SAMPLE_ID_ALL)
        lay_out_trailer(attr);
    attrs->has_untimed |= !attr->trailing_time_at;
    *pk_vector_add(&attrs->list) = attr;

    for (size_t i = 0; i < id_count; i++) {
        uint64_t id = pk_load64(ids + 8 * i);
        if (!pk_attrs_find(attrs, id))
            (void)pk_table_add(&attrs->ids, ((struct pk_attr_id){id, attr}));
    }
    const struct pk_attr *first = attrs->list.items[0];
    if (attr != first && (!attr->id_at || attr->id_at != first->id_at))
        return pk_fail("there are several events, but no id that tells their samples apart");
    return NULL;
}

struct pk_attr *pk_attrs_find(const struct pk_attrs *attrs, uint64_t id)
{
    uint32_t place = pk_table_find(&attrs->ids, &id);
    return place == PK_NONE ? NULL : attrs->ids.items[place].attr;
}

struct pk_attr *pk_attrs_of_record(const struct pk_attrs *attrs, const uint8_t *record)
{
    if (attrs->list.count <= 1)
        return attrs->list.count ? attrs->list.items[0] : NULL;
    struct pk_attr *first = attrs->list.items[0];
    size_t size = pk_record_size(record);
    if (pk_record_type(record) == PK_RECORD_SAMPLE)
        return size < first->id_at + 8U ? NULL
                                        : pk_attrs_find(attrs, pk_load64(record + first->id_at));
    if (!first->trailing_id_at || size < first->trailing_id_at)
        return first;
    /* The records that perf makes up have id 0, and the first event's fields. */
    struct pk_attr *attr = pk_attrs_find(attrs, pk_load64(record + size - first->trailing_id_at));
    return attr ? attr : first;
}

uint64_t pk_record_time(const struct pk_attrs *attrs, const uint8_t *record)
{
    uint32_t type = pk_record_type(record);
    const struct pk_attr *attr = type < PK_RECORD_ATTR ? pk_attrs_of_record(attrs, record) : NULL;
    size_t size = pk_record_size(record);
    if (!attr || attrs->has_untimed)
        return 0;
    size_t at = type == PK_RECORD_SAMPLE ? attr->time_at : size - attr->trailing_time_at;
    uint64_t time = at < size && size - at >= 8 ? pk_load64(record + at) : 0;
    return time == UINT64_MAX ? 0 : time; /* either means that perf made the record up */
}

void pk_attrs_fini(struct pk_attrs *attrs)
{
    for (size_t i = 0; i < attrs->list.count; i++) {
        free(attrs->list.items[i]->name);
        free(attrs->list.items[i]);
    }
    pk_vector_fini(&attrs->list);
    pk_table_fini(&attrs->ids);
}

void pk_attr_set_name(struct pk_attr *attr, struct pk_text name)
{
    if (!attr || !name.length)
        return;
    free(attr->name);
    attr->name = pk_copy_string(name.start, name.length);
}

static void put_generic_name(struct pk_buffer *buffer, const struct pk_attr *attr)
{
    static const char *const hardware[] = {"cycles",       "instructions", "cache-references",
                                           "cache-misses", "branches",     "branch-misses"};
    static const char *const software[] = {"cpu-clock", "task-clock", "page-faults",
                                           "context-switches"};
    if (attr->type == TYPE_HARDWARE && attr->config < PK_COUNT(hardware))
        pk_put_string(buffer, hardware[attr->config]);
    else if (attr->type == TYPE_SOFTWARE && attr->config < PK_COUNT(software))
        pk_put_string(buffer, software[attr->config]);
    else if (attr->type == TYPE_RAW)
        pk_put_format(buffer, "r%" PRIx64, attr->config);
    else
        pk_put_format(buffer, "type%" PRIu32 "/config=%#" PRIx64 "/", attr->type, attr->config);
}

void pk_put_attr_name(struct pk_buffer *buffer, const struct pk_attr *attr)
{
    if (attr->name) {
        pk_put_string(buffer, attr->name);
        return;
    }
    put_generic_name(buffer, attr);
    const char *mode = attr->flags & FLAG_EXCLUDE_KERNEL ? "u"
                       : attr->flags & FLAG_EXCLUDE_USER ? "k"
                                                         : "";
    int precision = (int)(attr->flags >> FLAG_PRECISE_SHIFT & 3);
    if (*mode || precision)
        pk_put_format(buffer, ":%s%.*s", mode, precision, "ppp");
}

bool pk_attr_filters_branches(const struct pk_attr *attr)
{
    uint64_t kinds = attr->sample_type & PK_SAMPLE_BRANCH_STACK ? attr->branch_sample_type : 0;
    return kinds & PK_BRANCHES_CALL_STACK ||
           (kinds & PK_BRANCHES_SOME && !(kinds & PK_BRANCHES_ANY));
}
