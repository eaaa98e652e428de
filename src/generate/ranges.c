#include "generate/ranges.h"

#include "address/sample.h"
#include "base/buffer.h"

enum { NOTABLE_PERCENT = 5 };

enum pk_range_verdict pk_range_find(struct pk_program *program, uint64_t start, uint64_t end,
                                    struct pk_range *range)
{
    if (!pk_is_internal(start) || !pk_is_internal(end))
        return PK_RANGE_ELSEWHERE;
    *range = (struct pk_range){pk_insn_at(program, start), pk_insn_at(program, end)};
    if (range->first != PK_NONE && range->first <= range->last &&
        range->last <= program->insns.items[range->first].range_end)
        return PK_RANGE_USED;
    if (pk_fragment_at(program, start) != PK_NONE || pk_fragment_at(program, end) != PK_NONE)
        return PK_RANGE_IMPOSSIBLE;
    const struct pk_code *code = pk_binary_code_at(program->binary, start);
    return code && code->is_stubs ? PK_RANGE_ELSEWHERE : PK_RANGE_WITHOUT_SOURCE;
}

void pk_range_account_add(struct pk_range_account *account, enum pk_range_verdict verdict,
                          uint64_t count)
{
    account->ranges[verdict] = pk_saturating_add(account->ranges[verdict], count);
}

void pk_range_account_report(const struct pk_range_account *account, const char *binary,
                             struct pk_log *log)
{
    uint64_t used = account->ranges[PK_RANGE_USED], bare = account->ranges[PK_RANGE_WITHOUT_SOURCE];
    uint64_t impossible = account->ranges[PK_RANGE_IMPOSSIBLE];
    uint64_t dropped = pk_saturating_add(bare, impossible), all = pk_saturating_add(used, dropped);
    if (!all)
        return;
    (pk_percent(dropped, all) >= NOTABLE_PERCENT ? pk_log_warning : pk_log_verbose)(
        log,
        "%s: %s range%s between branches, %s used, %s (%.1f%%) in code without debug information, "
        "%s (%.1f%%) impossible in this binary",
        binary, pk_grouped(all).text, pk_plural(all), pk_grouped(used).text, pk_grouped(bare).text,
        pk_percent(bare, all), pk_grouped(impossible).text, pk_percent(impossible, all));
}
