#include "base/memory.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/tempfile.h"

enum { LARGE_BYTES = 256 << 10, CACHE_LINE_BYTES = 64 };

void pk_out_of_memory(void)
{
    pk_tempfile_remove_all();
    fputs("profkit: out of memory\n", stderr);
    _exit(1);
}

/* Small pages would make page faults a third of a conversion's time. */
static void *prefer_huge_pages(void *block, size_t bytes)
{
    if (!block)
        pk_out_of_memory();
#ifdef MADV_HUGEPAGE
    if (bytes >= PK_HUGE_PAGE) {
        size_t into_page = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
        madvise((char *)block - into_page, bytes + into_page, MADV_HUGEPAGE);
    }
#endif
    return block;
}

static size_t bytes_for(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        pk_out_of_memory();
    return bytes ? bytes : 1;
}

/*
 * malloc starts a large block 16 bytes into a page. On AMD's Zen 3, the kernel copies a file to
 * just such an address five times slower than to the start of a cache line.
 */
static void *alloc_large(size_t bytes)
{
    void *block;
    return posix_memalign(&block, CACHE_LINE_BYTES, bytes) == 0 ? block : NULL;
}

void *pk_resize(void *block, size_t count, size_t size)
{
    size_t bytes = bytes_for(count, size);
    if (!block && bytes >= LARGE_BYTES)
        return prefer_huge_pages(alloc_large(bytes), bytes);
    return prefer_huge_pages(realloc(block, bytes), bytes);
}

void *pk_alloc(size_t count, size_t size)
{
    return pk_resize(NULL, count, size);
}

void *pk_alloc_zeroed(size_t count, size_t size)
{
    size_t bytes = bytes_for(count, size);
    return prefer_huge_pages(calloc(1, bytes), bytes);
}

void *pk_alloc_cleared(size_t count, size_t size)
{
    return memset(pk_alloc(count, size), 0, count * size);
}

void *pk_alloc_huge_page(void)
{
    return prefer_huge_pages(aligned_alloc(PK_HUGE_PAGE, PK_HUGE_PAGE), PK_HUGE_PAGE);
}

char *pk_copy_string(const char *text, size_t length)
{
    char *copy = pk_alloc(length + 1, 1);
    if (length)
        memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}
