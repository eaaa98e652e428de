#include "generate/recursion.h"

#include <string.h>

/* A run of CYCLE calls that each equal the one CYCLE places before is a second round. */
static void drop_repetitions(pk_calls *calls, size_t cycle)
{
    uint32_t *items = calls->items;
    size_t kept = cycle, run = 0;
    for (size_t i = cycle; i < calls->count; i++) {
        run = items[i] == items[kept - cycle] ? run + 1 : 0;
        items[kept++] = items[i];
        if (run == cycle) {
            kept -= cycle;
            run = 0;
        }
    }
    calls->count = kept;
}

/* A second round covers an index that is a multiple of CYCLE, so only those indices are tested. */
static bool may_repeat(const pk_calls *calls, size_t cycle)
{
    for (size_t i = cycle; i < calls->count; i += cycle)
        if (calls->items[i] == calls->items[i - cycle])
            return true;
    return false;
}

void pk_shorten_calls(pk_calls *calls, uint64_t max_cycle, uint64_t max_depth)
{
    for (size_t cycle = 1; cycle <= max_cycle && 2 * cycle <= calls->count; cycle++)
        if (may_repeat(calls, cycle))
            drop_repetitions(calls, cycle);
    if (calls->count <= max_depth)
        return;
    memmove(calls->items, calls->items + (calls->count - max_depth),
            (size_t)max_depth * sizeof *calls->items);
    calls->count = (size_t)max_depth;
}
