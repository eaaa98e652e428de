#include "perf/identity.h"

#define WAY_OUT "record with perf record --buildid-mmap"

struct judge {
    const struct pk_mapped_files *files;
    const char *path;
    pk_exclusions *exclusions;
    struct pk_ledger *ledger;
    const struct pk_mapped_file **best; /* by binary: its best match among the mapped files */
};

static const char *binary_path(const struct pk_mapped_files *files,
                               const struct pk_mapped_file *file)
{
    return files->binaries.items[file->binary].path;
}

static struct pk_error *refuse_other_build(const struct pk_mapped_files *files,
                                           const struct pk_mapped_file *file)
{
    if (!file->build_id.size)
        return pk_fail("recorded %.*s, so the file that is there now may be another build; use the "
                       "binary that was recorded, or --ignore-build-id if its code is the same",
                       PK_TEXT_ARGS(file->path));
    struct pk_recorded_id wanted = pk_id_of_binary(&files->binaries.items[file->binary]);
    return pk_fail("recorded %.*s with build id %s, but %s has build id %s; use the binary that "
                   "was recorded, or --ignore-build-id if its code is the same",
                   PK_TEXT_ARGS(file->path), pk_recorded_id_text(&file->build_id).text,
                   binary_path(files, file), pk_recorded_id_text(&wanted).text);
}

static void exclude(struct judge *judge, const struct pk_mapped_file *file, struct pk_inode spared)
{
    *pk_vector_add(judge->exclusions) =
        (struct pk_exclusion){pk_copy_string(file->path.start, file->path.length), spared};
}

/* Inodes on other devices are other containers' files; perf's build id may be of any of them. */
static void judge_inodes(struct judge *judge, const struct pk_mapped_file *file)
{
    struct pk_inode newest = *pk_vector_last(&file->inodes);
    bool is_replaced = false, is_elsewhere = false;
    for (size_t i = 0; i + 1 < file->inodes.count; i++) {
        is_replaced |= file->inodes.items[i].device == newest.device;
        is_elsewhere |= file->inodes.items[i].device != newest.device &&
                        file->inodes.items[i].number != newest.number;
    }
    if (is_elsewhere) {
        pk_note_loss_of(judge->ledger, (struct pk_loss){.kind = PK_LOSS_OTHER_BUILD},
                        "%s: several files have the path %.*s, as in containers, and all are taken "
                        "for %s though some may be another build; " WAY_OUT,
                        judge->path, PK_TEXT_ARGS(file->path), binary_path(judge->files, file));
    } else if (is_replaced) {
        pk_note_loss_of(judge->ledger, (struct pk_loss){.kind = PK_LOSS_OTHER_BUILD},
                        "%s: %.*s was replaced during the recording, and the earlier file may be "
                        "another build, so only the last counts; " WAY_OUT,
                        judge->path, PK_TEXT_ARGS(file->path));
        exclude(judge, file, newest);
    }
}

static bool are_one_file(const struct pk_mapped_file *a, const struct pk_mapped_file *b)
{
    return a == b || (a->inodes.count && b->inodes.count &&
                      pk_same_inode(*pk_vector_last(&a->inodes), *pk_vector_last(&b->inodes)));
}

static struct pk_error *judge_file(struct judge *judge, const struct pk_mapped_file *file)
{
    const struct pk_mapped_file *best = judge->best[file->binary];
    if (best->match == PK_FILE_OTHER_BUILD)
        return refuse_other_build(judge->files, best);
    if (!pk_file_is_profiled(file) || !file->chosen || judge->files->ignore_build_id)
        return NULL;
    if (file->match > PK_FILE_SAME_NAME || are_one_file(file, best)) {
        if (file->inodes.count > 1)
            judge_inodes(judge, file);
        return NULL;
    }
    if (best->match == PK_FILE_SAME_NAME)
        return pk_fail("both %.*s and %.*s have the name of %s, and no build id tells which it "
                       "is; " WAY_OUT ", choose with --pid, or use --ignore-build-id if their code "
                       "is the same",
                       PK_TEXT_ARGS(best->path), PK_TEXT_ARGS(file->path),
                       binary_path(judge->files, file));
    pk_note_loss_of(judge->ledger, (struct pk_loss){.kind = PK_LOSS_OTHER_BUILD},
                    "%s: leaving out %.*s, which has only the name of %s and no build id",
                    judge->path, PK_TEXT_ARGS(file->path), binary_path(judge->files, file));
    exclude(judge, file, (struct pk_inode){0});
    return NULL;
}

/* Between equal matches the file with more chosen samples wins, so --pid can single one out. */
static bool is_better(const struct pk_mapped_file *a, const struct pk_mapped_file *b)
{
    return !b || a->match > b->match || (a->match == b->match && a->chosen > b->chosen);
}

struct pk_error *pk_judge_identity(const struct pk_mapped_files *files, const char *path,
                                   pk_exclusions *exclusions, struct pk_ledger *ledger)
{
    struct judge judge = {files, path, exclusions, ledger,
                          pk_alloc_zeroed(files->binaries.count, sizeof(struct pk_mapped_file *))};
    for (size_t i = 0; i < files->list.count; i++) {
        const struct pk_mapped_file *file = &files->list.items[i];
        if (file->is_mapped && file->binary != PK_NONE && is_better(file, judge.best[file->binary]))
            judge.best[file->binary] = file;
    }
    struct pk_error *error = NULL;
    for (size_t i = 0; i < files->list.count && !error; i++)
        if (files->list.items[i].is_mapped && files->list.items[i].binary != PK_NONE)
            error = judge_file(&judge, &files->list.items[i]);
    free((void *)judge.best);
    return pk_error_at(error, "%s", path);
}

void pk_note_trust(const struct pk_mapped_files *files, const char *path, bool *noted,
                   struct pk_ledger *ledger)
{
    for (size_t i = 0; i < files->list.count && !files->ignore_build_id; i++) {
        const struct pk_mapped_file *file = &files->list.items[i];
        if (!pk_file_is_profiled(file) || file->match == PK_FILE_SAME_ID || !file->chosen ||
            noted[file->binary])
            continue;
        noted[file->binary] = true;
        bool has_id = files->binaries.items[file->binary].build_id_size;
        pk_note_loss_of(ledger, (struct pk_loss){.kind = PK_LOSS_OTHER_BUILD},
                        "%s: taking %.*s for %s by its name alone, since the %s has no build id to "
                        "compare; %s, or use --ignore-build-id if it is the same build",
                        path, PK_TEXT_ARGS(file->path), binary_path(files, file),
                        has_id ? "recording" : "binary", has_id ? WAY_OUT : "link with --build-id");
    }
}

void pk_exclusions_fini(pk_exclusions *exclusions)
{
    for (size_t i = 0; i < exclusions->count; i++)
        free(exclusions->items[i].path);
    pk_vector_fini(exclusions);
}
