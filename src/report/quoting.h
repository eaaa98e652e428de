/* Any bytes as a string of JSON or YAML, quotes included. */
#ifndef PK_REPORT_QUOTING_H
#define PK_REPORT_QUOTING_H

#include "base/buffer.h"

/* A byte of malformed UTF-8 becomes \udcNN. */
void pk_put_json_string(struct pk_buffer *out, struct pk_text text);
/* Always quoted, since a plain scalar could be read as a number. Malformed UTF-8 is !!binary. */
void pk_put_yaml_string(struct pk_buffer *out, struct pk_text text);

#endif
