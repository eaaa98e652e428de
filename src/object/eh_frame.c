/*
 * The section is a series of records, each a length and then an id. A CIE has the id 0, and says
 * how the pointers of its FDEs are encoded. An FDE's id is the distance back to its CIE.
 *
 *     CIE   version, augmentation such as "zPLR", two alignments, a register, augmentation data
 *     FDE   start, size, ...
 */
#include "object/eh_frame.h"

#include <dwarf.h>

#include "base/cursor.h"
#include "base/sort.h"

enum { FORMAT_MASK = 0x0f, BASE_MASK = 0x70 };

struct cie {
    uint64_t offset;
    uint8_t encoding;
};

typedef PK_VECTOR(struct cie) cie_vector;

static uint64_t read_number(struct pk_cursor *in, uint8_t encoding)
{
    switch (encoding & FORMAT_MASK) {
    case DW_EH_PE_udata4:
        return pk_read_u32(in);
    case DW_EH_PE_sdata4:
        return (uint64_t)(int64_t)(int32_t)pk_read_u32(in);
    case DW_EH_PE_absptr:
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return pk_read_u64(in);
    default:
        pk_cursor_fail(in, "unknown pointer encoding 0x%x", encoding);
        return 0;
    }
}

static uint8_t read_cie_encoding(struct pk_cursor *in)
{
    uint8_t version = pk_read_byte(in);
    struct pk_text augmentation = pk_read_string(in);
    pk_read_uleb(in);
    pk_read_sleb(in);
    if (version == 1)
        pk_read_byte(in);
    else
        pk_read_uleb(in);
    for (size_t i = 0; i < augmentation.length; i++) {
        char letter = augmentation.start[i];
        if (letter == 'R')
            return pk_read_byte(in);
        if (letter == 'z')
            pk_read_uleb(in);
        else if (letter == 'L')
            pk_read_byte(in);
        else if (letter == 'P')
            read_number(in, pk_read_byte(in));
    }
    return DW_EH_PE_absptr;
}

/* IN stands after the id, and SECTION is the address of the section. */
static void read_fde(struct pk_cursor *in, uint8_t encoding, uint64_t section, pk_extents *into)
{
    uint64_t base = (encoding & BASE_MASK) == DW_EH_PE_pcrel ? section + pk_cursor_offset(in) : 0;
    uint64_t start = base + read_number(in, encoding);
    uint64_t end = start + read_number(in, encoding);
    if (start < end)
        *pk_vector_add(into) = (struct pk_extent){start, end};
}

static struct pk_error *read_records(struct pk_cursor *in, uint64_t section, cie_vector *cies,
                                     pk_extents *into)
{
    while (pk_cursor_left(in)) {
        uint64_t offset = pk_cursor_offset(in);
        uint32_t length = pk_read_u32(in);
        struct pk_cursor record = pk_read_part(in, length, in->part);
        PK_TRY(pk_cursor_error(in));
        if (!length)
            break;
        uint32_t id = pk_read_u32(&record);
        uint64_t cie = offset + sizeof length - id;
        size_t count = pk_count_up_to(cies, cie);
        if (!id)
            *pk_vector_add(cies) = (struct cie){offset, read_cie_encoding(&record)};
        else if (count && cies->items[count - 1].offset == cie)
            read_fde(&record, cies->items[count - 1].encoding, section, into);
        else
            pk_cursor_fail(&record, "an FDE points to no CIE");
        PK_TRY(pk_cursor_error(&record));
    }
    return NULL;
}

struct pk_error *pk_read_fdes(struct pk_text section, uint64_t address, const char *path,
                              pk_extents *into)
{
    if (!section.length)
        return NULL;
    struct pk_cursor in = pk_cursor_over(section.start, section.length, path, ".eh_frame");
    cie_vector cies = {0};
    struct pk_error *error = read_records(&in, address, &cies, into);
    pk_vector_fini(&cies);
    return error;
}
