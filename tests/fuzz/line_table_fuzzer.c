/* The input is a .debug_line section. */
#include "object/line_table.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char path[] = "input";
    struct pk_code code = {.start = 0x1000, .end = 0x10000000};
    struct pk_binary binary = {.file.path = path, .code = {&code, 1, 1}};
    struct pk_line_table table = {0};
    pk_error_free(
        pk_line_table_read(&table, &binary, (struct pk_text){(const char *)data, size}, 0));
    for (size_t i = 0; i < table.rows.count; i += 1 + table.rows.count / 16) {
        struct pk_line_sequence sequence =
            pk_line_sequence_at(&table, table.rows.items[i].address, 1);
        for (size_t row = 1; row < sequence.count; row++)
            if (sequence.items[row - 1].address > sequence.items[row].address)
                abort();
        pk_line_of_view(sequence, table.rows.items[i].address, i % 3);
    }
    pk_line_table_fini(&table);
    return 0;
}
