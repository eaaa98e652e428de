#include "bisect/verdicts.h"

#include <unistd.h>

#include "base/hex.h"
#include "base/lines.h"
#include "base/output.h"

#define HEADER "profkit-bisect 1"

const char *const pk_verdict_names[] = {
    [PK_GOOD] = "good", [PK_BAD] = "bad", [PK_UNTESTABLE] = "untestable"};

bool pk_verdicts_find(const struct pk_verdicts *verdicts, uint64_t hash, enum pk_verdict *verdict)
{
    uint32_t id = pk_table_find(&verdicts->known, &hash);
    if (id != PK_NONE)
        *verdict = pk_vector_at(&verdicts->known, id)->verdict;
    return id != PK_NONE;
}

static void remember(struct pk_verdicts *verdicts, uint64_t hash, enum pk_verdict verdict)
{
    if (pk_table_find(&verdicts->known, &hash) == PK_NONE)
        (void)pk_table_add(&verdicts->known, ((struct pk_known_verdict){hash, verdict}));
}

static struct pk_error *save(const struct pk_verdicts *verdicts)
{
    if (!verdicts->path)
        return NULL;
    struct pk_output output;
    PK_TRY(pk_output_open(&output, verdicts->path));
    pk_put_format(&output.buffer, HEADER "\ncommand %016" PRIx64 "\n", verdicts->command_hash);
    for (size_t i = 0; i < verdicts->known.count; i++)
        pk_put_format(&output.buffer, "%s %016" PRIx64 "\n",
                      pk_verdict_names[verdicts->known.items[i].verdict],
                      verdicts->known.items[i].key);
    return pk_output_close(&output, NULL);
}

struct pk_error *pk_verdicts_add(struct pk_verdicts *verdicts, uint64_t hash,
                                 enum pk_verdict verdict)
{
    remember(verdicts, hash, verdict);
    return save(verdicts);
}

struct reading {
    struct pk_verdicts *verdicts;
    bool has_header, has_other_command;
};

static struct pk_error *read_entry(void *context, struct pk_text entry)
{
    struct reading *reading = context;
    if (!reading->has_header) {
        reading->has_header = pk_text_equal(entry, pk_text_of(HEADER));
        return reading->has_header
                   ? NULL
                   : pk_fail("not a state file of this profkit, which starts with '" HEADER "'");
    }
    struct pk_text word;
    uint64_t hash;
    if (pk_next_word(&entry, &word) && pk_text_to_hex(pk_text_trim(entry), &hash)) {
        if (pk_text_equal(word, pk_text_of("command"))) {
            reading->has_other_command = hash != reading->verdicts->command_hash;
            return NULL;
        }
        for (enum pk_verdict verdict = PK_GOOD; verdict <= PK_UNTESTABLE; verdict++) {
            if (pk_text_equal(word, pk_text_of(pk_verdict_names[verdict]))) {
                remember(reading->verdicts, hash, verdict);
                return NULL;
            }
        }
    }
    return pk_fail("expected good, bad or untestable, and then a hash");
}

struct pk_error *pk_verdicts_open(struct pk_verdicts *verdicts, const char *path,
                                  const pk_strings *command, struct pk_log *log)
{
    *verdicts = (struct pk_verdicts){.path = path};
    for (size_t i = 0; i < command->count; i++)
        verdicts->command_hash = pk_hash_pair(
            pk_hash_bytes(command->items[i], strlen(command->items[i])), verdicts->command_hash);
    if (path && pk_is_standard_output(path))
        return pk_usage_error("--state needs a file, which is read and written");
    struct reading reading = {.verdicts = verdicts};
    if (path && access(path, F_OK) == 0)
        PK_TRY(pk_read_list_file(path, read_entry, &reading));
    if (reading.has_other_command && verdicts->known.count)
        pk_log_warning(log,
                       "%s: its verdicts are those of another command; if that tested something "
                       "else, remove the file and start again",
                       path);
    return save(verdicts);
}

void pk_verdicts_fini(struct pk_verdicts *verdicts)
{
    pk_table_fini(&verdicts->known);
}
