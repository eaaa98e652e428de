#include "job/loss_report.h"

#include "report/document.h"

static void document_input(struct pk_document *document, const struct pk_input_entry *input)
{
    static const char *const statuses[] = {[PK_INPUT_USED] = "used",
                                           [PK_INPUT_EMPTY] = "empty",
                                           [PK_INPUT_SKIPPED] = "skipped",
                                           [PK_INPUT_BAD] = "bad"};
    pk_document_map(document, NULL);
    pk_document_string(document, "file", input->file);
    pk_document_string(document, "status", statuses[input->status]);
    pk_document_string(document, "cause", input->cause ? input->cause : "");
    pk_document_end(document);
}

static void document_loss(struct pk_document *document, const struct pk_loss_entry *entry,
                          const struct pk_loss_rule *rule)
{
    const struct pk_loss *loss = &entry->loss;
    pk_document_map(document, NULL);
    pk_document_string(document, "kind", rule->name);
    pk_document_bool(document, "asked", loss->is_asked || entry->verdict == PK_ALLOWED);
    pk_document_bool(document, "refused", pk_is_refusal(entry->verdict));
    pk_document_number(document, "records", loss->records);
    pk_document_string(document, "unit", loss->unit ? loss->unit : "record");
    pk_document_number(document, "total", loss->total);
    pk_document_number(document, "added", loss->added);
    pk_document_real(document, "percent", loss->percent);
    pk_document_text(document, "example", loss->example.length ? loss->example : pk_text_of(""));
    struct pk_buffer message = {0};
    pk_put_loss(&message, rule->wording, loss);
    pk_document_text(document, "message", pk_buffer_text(&message));
    pk_buffer_fini(&message);
    pk_document_end(document);
}

void pk_put_loss_report(struct pk_output *output, const struct pk_ledger *ledger,
                        const struct pk_error *error)
{
    struct pk_document *document = pk_document_new(output, PK_REPORT_JSON);
    pk_document_map(document, NULL);
    pk_document_number(document, "status", error ? error->status : 0);
    pk_document_string(document, "error", error ? error->message : "");
    pk_document_list(document, "inputs");
    for (size_t i = 0; i < ledger->inputs.count; i++)
        document_input(document, &ledger->inputs.items[i]);
    pk_document_end(document);
    pk_document_list(document, "losses");
    for (size_t i = 0; i < ledger->losses.count; i++) {
        struct pk_loss_rule rule = ledger->policy.rule_of(ledger->losses.items[i].loss.kind);
        document_loss(document, &ledger->losses.items[i], &rule);
    }
    pk_document_end(document);
    pk_document_end(document);
    pk_document_free(document);
}
