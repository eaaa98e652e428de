#include "object/elf_file.h"

#include <ar.h>
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "base/buffer.h"

/* ELFCOMPRESS_ZSTD, which older headers do not define. */
enum { COMPRESSED_BY_ZSTD = 2 };

#define BITCODE_MAGIC "BC\xc0\xde"

void pk_elf_close(struct pk_elf_file *file)
{
    if (!file->path)
        return;
    elf_end(file->elf);
    if (file->fd >= 0)
        close(file->fd);
    free(file->path);
    for (size_t i = 0; i < file->unpacked.count; i++)
        free(file->unpacked.items[i]);
    pk_vector_fini(&file->unpacked);
    *file = (struct pk_elf_file){0};
}

struct pk_text pk_elf_section_name(const struct pk_elf_file *file, Elf_Scn *section)
{
    size_t names;
    GElf_Shdr header;
    const char *name = gelf_getshdr(section, &header) && elf_getshdrstrndx(file->elf, &names) == 0
                           ? elf_strptr(file->elf, names, header.sh_name)
                           : NULL;
    return pk_text_of(name ? name : "");
}

static bool lies_within(uint64_t offset, uint64_t size, uint64_t file_size)
{
    return offset <= file_size && size <= file_size - offset;
}

static bool starts_with(const struct pk_elf_file *file, const char *magic)
{
    size_t size = 0;
    const char *bytes = elf_rawfile(file->elf, &size);
    return bytes && pk_text_starts_with((struct pk_text){bytes, size}, magic);
}

static const char *describe_other_file(const struct pk_elf_file *file)
{
    return starts_with(file, "MZ") ? "a Windows (COFF) binary, and profkit reads only ELF files"
           : starts_with(file, "!<thin>")
               ? "a thin archive, which only lists its members; give those instead"
           : starts_with(file, BITCODE_MAGIC)
               ? "bitcode, as -flto makes it; give the linked program instead"
               : "not an ELF file";
}

static struct pk_error *check_sections(const struct pk_elf_file *file, uint64_t size)
{
    GElf_Ehdr header;
    if (!file->elf || !gelf_getehdr(file->elf, &header))
        return pk_fail("%s", describe_other_file(file));
    if (!lies_within(header.e_shoff, (uint64_t)header.e_shnum * header.e_shentsize, size))
        return pk_fail("truncated: its section table is missing");
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr place;
        if (!gelf_getshdr(section, &place))
            return pk_fail("damaged section table: %s", elf_errmsg(-1));
        if (place.sh_type != SHT_NOBITS && !lies_within(place.sh_offset, place.sh_size, size))
            return pk_fail("truncated or damaged: the section %s ends past the end of the file",
                           pk_elf_section_name(file, section).start);
    }
    return NULL;
}

/* FILE needs closing, even after a failure. */
static struct pk_error *open_any(struct pk_elf_file *file, const char *path, uint64_t *size)
{
    *file = (struct pk_elf_file){pk_copy_string(path, strlen(path)),
                                 .fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    struct stat status;
    if (file->fd < 0 || fstat(file->fd, &status) != 0)
        return pk_error_system(path, errno);
    if (!S_ISREG(status.st_mode))
        return pk_fail("%s: a binary must be a regular file", path);
    *size = (uint64_t)status.st_size;
    elf_version(EV_CURRENT);
    file->elf = elf_begin(file->fd, ELF_C_READ_MMAP, NULL);
    return NULL;
}

struct pk_error *pk_elf_open(struct pk_elf_file *file, const char *path)
{
    uint64_t size = 0;
    struct pk_error *error = open_any(file, path, &size);
    if (!error)
        error = pk_error_at(check_sections(file, size), "%s", path);
    if (error)
        pk_elf_close(file);
    return error;
}

/* The members whose names start with a slash are the archive's own tables. */
static struct pk_error *open_members(pk_elf_files *files, struct pk_elf_file archive, uint64_t size)
{
    uint64_t end = SARMAG;
    Elf_Cmd command = ELF_C_READ_MMAP;
    for (Elf *elf; (elf = elf_begin(archive.fd, command, archive.elf));) {
        const Elf_Arhdr *header = elf_getarhdr(elf);
        uint64_t member_size = header ? (uint64_t)header->ar_size : 0;
        bool is_table = !header || header->ar_name[0] == '/';
        struct pk_buffer path = {0};
        pk_put_format(&path, "%s(%s)", archive.path, header ? header->ar_name : "");
        struct pk_elf_file member = {pk_buffer_string(&path), -1, .elf = elf};
        end = (uint64_t)elf_getbase(elf) + member_size;
        command = elf_next(elf);
        if (is_table) {
            pk_elf_close(&member);
            continue;
        }
        *pk_vector_add(files) = member;
        if (elf_kind(elf) == ELF_K_ELF || starts_with(&member, BITCODE_MAGIC))
            PK_TRY(pk_error_at(check_sections(&member, member_size), "%s", member.path));
    }
    return end + 1 >= size
               ? NULL
               : pk_fail("%s: offset 0x%" PRIx64 ": the archive is truncated or damaged",
                         archive.path, end);
}

struct pk_error *pk_elf_open_members(pk_elf_files *files, const char *path)
{
    uint64_t size = 0;
    struct pk_elf_file *file = pk_vector_add(files);
    PK_TRY(open_any(file, path, &size));
    return elf_kind(file->elf) == ELF_K_AR ? open_members(files, *file, size)
                                           : pk_error_at(check_sections(file, size), "%s", path);
}

/* Why STREAM does not give exactly SIZE bytes, or NULL. SIZE is not trusted for allocation. */
static const char *decompress_zstd(struct pk_text stream, uint64_t size, struct pk_buffer *into)
{
    ZSTD_DCtx *context = ZSTD_createDCtx();
    ZSTD_inBuffer in = {stream.start, stream.length, 0};
    const char *fault = context ? NULL : "out of memory";
    for (bool is_done = false; !fault && !is_done && into->size <= size;) {
        size_t room = PK_MAX(into->size, ZSTD_DStreamOutSize());
        ZSTD_outBuffer out = {pk_buffer_reserve(into, room), room, 0};
        size_t status = ZSTD_decompressStream(context, &out, &in);
        fault = ZSTD_isError(status) ? ZSTD_getErrorName(status) : NULL;
        into->size += out.pos;
        is_done = in.pos == in.size && out.pos < out.size;
    }
    ZSTD_freeDCtx(context);
    return fault || into->size == size ? fault : "it has another size than its header says";
}

/* libelf learnt zstd only in 0.189, so the section is given its plain contents from outside. */
static const char *unpack_zstd(struct pk_elf_file *file, Elf_Scn *section, GElf_Shdr header,
                               const GElf_Chdr *packing)
{
    Elf_Data *views[] = {elf_rawdata(section, NULL), elf_getdata(section, NULL)};
    if (!views[0] || !views[1])
        return elf_errmsg(-1);
    size_t skipped = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
    struct pk_text stream = {(const char *)views[0]->d_buf + skipped, views[0]->d_size - skipped};
    struct pk_buffer plain = {0};
    const char *fault = decompress_zstd(stream, packing->ch_size, &plain);
    *pk_vector_add(&file->unpacked) = plain.data;
    if (fault)
        return fault;
    for (size_t i = 0; i < PK_COUNT(views); i++) {
        views[i]->d_buf = plain.data;
        views[i]->d_size = plain.size;
        views[i]->d_type = ELF_T_BYTE;
    }
    header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    header.sh_size = plain.size;
    return gelf_update_shdr(section, &header) ? NULL : elf_errmsg(-1);
}

static bool is_zstd(Elf_Scn *section, GElf_Chdr *packing)
{
    return gelf_getchdr(section, packing) && packing->ch_type == COMPRESSED_BY_ZSTD;
}

/* Why the section cannot be unpacked, or NULL. */
static const char *unpack(struct pk_elf_file *file, Elf_Scn *section, struct pk_text name)
{
    GElf_Shdr header;
    GElf_Chdr packing;
    if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS)
        return NULL;
    if (is_zstd(section, &packing))
        return unpack_zstd(file, section, header, &packing);
    if (header.sh_flags & SHF_COMPRESSED)
        return elf_compress(section, 0, 0) < 0 ? elf_errmsg(-1) : NULL;
    bool is_gnu_style = pk_text_starts_with(name, ".zdebug_") &&
                        pk_text_starts_with(pk_elf_contents(section), "ZLIB");
    return is_gnu_style && elf_compress_gnu(section, 0, 0) < 0 ? elf_errmsg(-1) : NULL;
}

struct pk_error *pk_elf_unpack(struct pk_elf_file *file, enum pk_section_group group)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        struct pk_text name = pk_elf_section_name(file, section);
        bool is_dwarf =
            pk_text_starts_with(name, ".debug_") || pk_text_starts_with(name, ".zdebug_");
        const char *fault =
            is_dwarf == (group == PK_DWARF_SECTIONS) ? unpack(file, section, name) : NULL;
        if (fault)
            return pk_fail("%s: cannot decompress the section %s: %s", file->path, name.start,
                           fault);
    }
    return NULL;
}

bool pk_elf_has_zstd(const struct pk_elf_file *file)
{
    GElf_Chdr packing;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (is_zstd(section, &packing))
            return true;
    return false;
}

struct pk_text pk_elf_build_id(const struct pk_elf_file *file)
{
    const void *bytes;
    ssize_t size = file->elf ? dwelf_elf_gnu_build_id(file->elf, &bytes) : 0;
    return size > 0 ? (struct pk_text){bytes, (size_t)size} : pk_text_of("");
}

enum pk_byte_order pk_elf_byte_order(const struct pk_elf_file *file)
{
    const char *ident = elf_getident(file->elf, NULL);
    return ident && ident[EI_DATA] == ELFDATA2MSB ? PK_BIG_ENDIAN : PK_LITTLE_ENDIAN;
}

bool pk_elf_has_dwarf(const struct pk_elf_file *file)
{
    return pk_elf_section(file, ".debug_info") || pk_elf_section(file, ".zdebug_info");
}

Elf_Scn *pk_elf_section(const struct pk_elf_file *file, const char *name)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
            pk_text_equal(pk_elf_section_name(file, section), pk_text_of(name)))
            return section;
    }
    return NULL;
}

struct pk_text pk_elf_contents(Elf_Scn *section)
{
    Elf_Data *data = elf_getdata(section, NULL);
    return data && data->d_buf ? (struct pk_text){data->d_buf, data->d_size} : pk_text_of("");
}
