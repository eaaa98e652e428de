#include "object/compiler.h"

#include "object/binary.h"

/*
 * The first rustc 1.N on each release of LLVM from 10 on. A distribution's rustc may use an older
 * LLVM than its own, and none has a use for what came after 19, so the list ends there.
 */
enum { FIRST_RUST_RELEASE = 10 };
static const uint8_t RUST_VERSIONS[] = {45, 47, 52, 56, 60, 65, 70, 73, 78, 82};

static uint64_t release_of_rustc(uint64_t minor)
{
    size_t count = 0;
    while (count < PK_COUNT(RUST_VERSIONS) && RUST_VERSIONS[count] <= minor)
        count++;
    return count ? FIRST_RUST_RELEASE + count - 1 : 0;
}

/* The highest number after LABEL: a build's compiler is newer than its prebuilt libraries'. */
static uint64_t highest_after(struct pk_text comments, const char *label)
{
    const char *end = pk_text_end(comments);
    uint64_t highest = 0, number;
    for (const char *at = comments.start;
         at < end && (at = pk_text_find(pk_text_between(at, end), label));) {
        at += strlen(label);
        if (pk_scan_decimal(&at, end, &number))
            highest = PK_MAX(highest, number);
    }
    return highest;
}

uint64_t pk_llvm_release_of(const struct pk_binary *binary)
{
    struct pk_text comments = pk_binary_section(binary, ".comment");
    return pk_least_known(highest_after(comments, "clang version "),
                          release_of_rustc(highest_after(comments, "rustc version 1.")));
}

struct pk_error *pk_read_llvm_release(const char *path, uint64_t *release)
{
    struct pk_binary binary;
    PK_TRY(pk_binary_peek(&binary, path));
    *release = pk_llvm_release_of(&binary);
    pk_binary_close(&binary);
    return NULL;
}
