#include "generate/ranges.h"

#include "address/sample.h"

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
    if (pk_is_unread_at(&program->debug, start))
        return PK_RANGE_UNREAD;
    const struct pk_code *code = pk_binary_code_at(program->binary, start);
    return code && code->is_stubs ? PK_RANGE_ELSEWHERE : PK_RANGE_WITHOUT_SOURCE;
}

void pk_range_account_add(struct pk_range_account *account, enum pk_range_verdict verdict,
                          uint64_t count)
{
    pk_add_to(&account->ranges[verdict], count);
}

static uint64_t without_source(const struct pk_range_account *account)
{
    return pk_saturating_add(account->ranges[PK_RANGE_WITHOUT_SOURCE],
                             account->ranges[PK_RANGE_UNREAD]);
}

static uint64_t with_source(const struct pk_range_account *account)
{
    return pk_saturating_add(account->ranges[PK_RANGE_USED], account->ranges[PK_RANGE_IMPOSSIBLE]);
}

void pk_range_account_note(const struct pk_range_account *account, const char *binary,
                           struct pk_ledger *ledger)
{
    uint64_t used = account->ranges[PK_RANGE_USED], bare = without_source(account),
             impossible = account->ranges[PK_RANGE_IMPOSSIBLE];
    uint64_t all = pk_saturating_add(with_source(account), bare);
    if (!all)
        return;
    pk_note_loss_of(
        ledger,
        (struct pk_loss){PK_LOSS_SAMPLES, .unit = "range", .records = all - used,
                         .percent = pk_percent(all - used, all)},
        "%s: %s range%s between branches, %s used, %s (%.1f%%) in code without debug information, "
        "%s (%.1f%%) impossible in this binary",
        binary, pk_grouped(all).text, pk_plural(all), pk_grouped(used).text, pk_grouped(bare).text,
        pk_percent(bare, all), pk_grouped(impossible).text, pk_percent(impossible, all));
    if (bare)
        pk_note_loss(ledger,
                     (struct pk_loss){PK_LOSS_UNUSABLE_SAMPLES, .unit = "range", .records = bare,
                                      .all_records = all, .percent = pk_percent(bare, all),
                                      .file = binary, .cause = "in code without debug information",
                                      .remedy = "build all of it with -g"});
}

void pk_range_account_note_fit(const struct pk_range_account *account,
                               const struct pk_program *program, const char *unit,
                               struct pk_ledger *ledger)
{
    pk_note_misfits(ledger, program->binary->file.path, account->ranges[PK_RANGE_IMPOSSIBLE],
                    with_source(account), unit);
    const char *why = pk_why_unread(&program->debug);
    uint64_t unread = account->ranges[PK_RANGE_UNREAD],
             all = pk_saturating_add(with_source(account), without_source(account));
    if (why)
        pk_note_loss(ledger, (struct pk_loss){PK_LOSS_DEBUG_INFO, .unit = unit, .records = unread,
                                              .percent = pk_percent(unread, all), .cause = why});
}
