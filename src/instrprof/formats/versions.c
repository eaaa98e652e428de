#include "instrprof/formats/versions.h"

#include "instrprof/formats/indexed.h"

/* The first release of LLVM that wrote each version. */
static const uint8_t RELEASES[PK_INDEXED_NEWEST + 1] = {
    [5] = 6, [6] = 11, [7] = 12, [8] = 15, [9] = 16, [10] = 17, [11] = 18, [12] = 19, [13] = 22};

/* The versions in which the front end changed its hashes or its counters. */
static const uint8_t FRONT_END_CHANGES[] = {5, 6, 7, PK_INDEXED_SHORT_HASHES};

uint32_t pk_version_of_llvm(uint64_t release)
{
    uint32_t version = PK_INDEXED_NEWEST;
    while (RELEASES[version] > release)
        version--;
    return version;
}

bool pk_front_ends_agree(uint32_t a, uint32_t b)
{
    for (size_t i = 0; i < PK_COUNT(FRONT_END_CHANGES); i++)
        if ((a < FRONT_END_CHANGES[i]) != (b < FRONT_END_CHANGES[i]))
            return false;
    return true;
}

/* That of the oldest release that writes the raw version, unless a later one needs more. */
static uint32_t version_for_raw(const struct pk_instr_file_info *info)
{
    switch (info->version) {
    case 5:
        return pk_version_of_llvm(info->flags & PK_IR_LEVEL ? 10 : 12);
    case 7:
    case 8:
        return pk_version_of_llvm(info->flags & PK_TEMPORAL ? 17 : 13);
    case 9:
        return pk_version_of_llvm(18);
    default:
        return pk_version_of_llvm(19);
    }
}

void pk_note_input_version(struct pk_version_evidence *evidence,
                           const struct pk_instr_file_info *info)
{
    if (info->needed_version) {
        evidence->least = PK_MAX(evidence->least, info->needed_version);
        return;
    }
    uint32_t version = info->format == PK_INSTR_INDEXED ? info->version
                       : info->format == PK_INSTR_RAW   ? version_for_raw(info)
                                                        : PK_INDEXED_VTABLES;
    evidence->least = PK_MAX(evidence->least, version);
    evidence->has_text |= info->format == PK_INSTR_TEXT;
    evidence->has_newest_raw |= info->format == PK_INSTR_RAW && version == PK_INDEXED_VTABLES;
}

/*
 * The hash of a function with up to ten statements that count is just their codes, six bits each.
 * Such a hash is the same in versions 12 and 13, and so says nothing about the compiler.
 */
static bool is_list_of_codes(uint64_t hash)
{
    enum { CODE_BITS = 6, LAST_CODE = 32 };
    for (; hash; hash >>= CODE_BITS)
        if (hash % (1 << CODE_BITS) == 0 || hash % (1 << CODE_BITS) > LAST_CODE)
            return false;
    return true;
}

uint32_t pk_version_for_inputs(struct pk_version_evidence evidence,
                               const struct pk_instr_profile *profile)
{
    uint32_t version =
        evidence.least ? PK_MAX(evidence.least, PK_INDEXED_SUMMARY) : PK_INDEXED_VTABLES;
    if (profile->flags & PK_IR_LEVEL || !(evidence.has_text || evidence.has_newest_raw))
        return version;
    bool tells = evidence.has_text;
    for (size_t i = 0; i < profile->records.count; i++) {
        if (profile->records.items[i].hash >> 60)
            return version;
        tells = tells || !is_list_of_codes(profile->records.items[i].hash);
    }
    return tells ? PK_INDEXED_SHORT_HASHES : version;
}
