/* The input is a .debug_line section. */
#include "object/line_table.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char path[] = "input";
    struct pk_code code = {.start = 0x1000, .end = 0x10000000};
    struct pk_binary binary = {.file.path = path, .code = {&code, 1, 1}};
    pk_line_table table = {0};
    pk_error_free(
        pk_line_table_read(&table, &binary, (struct pk_text){(const char *)data, size}, 0));
    for (size_t i = 1; i < table.count; i++)
        if (table.items[i - 1].address > table.items[i].address)
            abort();
    pk_vector_fini(&table);
    return 0;
}
