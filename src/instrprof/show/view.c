#include "instrprof/show/view.h"

struct pk_ranking pk_fetch_piece(const struct pk_instr_view *view, struct pk_ranking rows,
                                 size_t piece)
{
    enum { AHEAD = 8 };
    rows.items += piece * PK_PIECE_RECORDS;
    rows.count = PK_MIN(rows.count - piece * PK_PIECE_RECORDS, (size_t)PK_PIECE_RECORDS);
    for (size_t i = 0; i < rows.count; i++)
        pk_instr_prefetch_fields(pk_ranked_record(view, rows.items[i]));
    pk_hashes mentions = {0};
    for (size_t i = 0; i < rows.count + AHEAD; i++) {
        if (i < rows.count)
            pk_instr_prefetch(pk_ranked_record(view, rows.items[i]));
        if (i >= AHEAD && view->directory.profile)
            pk_list_mentioned(&mentions, pk_ranked_record(view, rows.items[i - AHEAD]));
    }
    pk_directory_prefetch(&view->directory, &mentions);
    pk_vector_fini(&mentions);
    return rows;
}
