/* Any bytes as an unsymbolized profile of a one-function program, with probes and without. */
#include "generate/unsymbolized.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { START = 0x1000 };

static void read_as(bool uses_probes, const uint8_t *data, size_t size)
{
    /* nop; call START; jne START; ret */
    static const uint8_t bytes[] = {0x90, 0xe8, 0xfa, 0xff, 0xff, 0xff, 0x75, 0xf8, 0xc3};
    struct pk_code code = {START, START + sizeof bytes, .bytes = bytes};
    struct pk_binary binary = {.machine = PK_X86_64, .code = {.items = &code, .count = 1}};
    struct pk_program program = {.binary = &binary, .uses_probes = uses_probes};
    *pk_vector_add(&program.fragments) =
        (struct pk_fragment){code.start, code.end, .is_entry = true, .first = PK_NONE};

    struct pk_input input;
    struct pk_counts traces = {0};
    struct pk_stack_counts stack_counts = {0};
    pk_input_from_memory(&input, "input", data, size);
    pk_error_free(pk_read_unsymbolized(&input, &program, START, &traces, &stack_counts));
    pk_input_close(&input);
    pk_stack_counts_settle(&stack_counts, PK_UNLIMITED, PK_UNLIMITED, 1);
    pk_counts_sort(&traces);
    struct pk_buffer text = {0};
    pk_put_unsymbolized_traces(&text, &binary, &traces, START);

    pk_buffer_fini(&text);
    pk_counts_fini(&traces);
    pk_stack_counts_fini(&stack_counts);
    pk_program_close(&program);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_as(false, data, size);
    read_as(true, data, size);
    return 0;
}
