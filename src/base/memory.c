#include "base/memory.h"

#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/tempfile.h"

enum { LARGE_BYTES = 256 << 10, CACHE_LINE_BYTES = 64 };
enum { HALF_HUGE_PAGE = PK_HUGE_PAGE / 2, MAX_ALIGNED_BYTES = 16 * PK_HUGE_PAGE };

void pk_memory_init(void)
{
#ifdef M_MMAP_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, HALF_HUGE_PAGE);
    mallopt(M_TRIM_THRESHOLD, 4 * PK_HUGE_PAGE);
#endif
}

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
 *
 * Only the aligned huge pages that lie wholly within a block can be mapped as such. So a block of a
 * few huge pages is aligned to one, and rounded up if it uses at least half of its last page.
 */
static void *alloc_large(size_t bytes)
{
    size_t alignment = CACHE_LINE_BYTES, rest = bytes % PK_HUGE_PAGE;
    if (bytes >= HALF_HUGE_PAGE && bytes <= MAX_ALIGNED_BYTES) {
        alignment = PK_HUGE_PAGE;
        bytes += rest >= HALF_HUGE_PAGE ? PK_HUGE_PAGE - rest : 0;
    }
    void *block;
    return prefer_huge_pages(posix_memalign(&block, alignment, bytes) == 0 ? block : NULL, bytes);
}

/* realloc remaps a huge block but copies a mid-sized one to small pages, so we move the latter. */
void *pk_resize(void *block, size_t count, size_t size)
{
    size_t bytes = bytes_for(count, size), room = block ? malloc_usable_size(block) : 0;
    if (!block && bytes >= LARGE_BYTES)
        return alloc_large(bytes);
    if (!block || bytes < HALF_HUGE_PAGE || bytes <= room ||
        room > MAX_ALIGNED_BYTES + PK_HUGE_PAGE)
        return prefer_huge_pages(realloc(block, bytes), bytes);
    void *moved = memcpy(alloc_large(bytes), block, room);
    free(block);
    return moved;
}

void *pk_alloc(size_t count, size_t size)
{
    return pk_resize(NULL, count, size);
}

void *pk_alloc_zeroed(size_t count, size_t size)
{
    size_t bytes = bytes_for(count, size);
    if (size > CACHE_LINE_BYTES && bytes < LARGE_BYTES) /* see PK_CACHE_LINE_GAP */
        return memset(alloc_large(bytes), 0, bytes);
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
