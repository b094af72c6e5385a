/* A checkpoint described as JSON, in the form that docs/checkpoints.md gives. */
#ifndef TENON_TOOLS_DESCRIPTION_H
#define TENON_TOOLS_DESCRIPTION_H

#include <jansson.h>
#include <tenon/tenon.h>

/* A new reference. After an error it is incomplete. */
json_t *describe_file(tn_context *cx, tn_file *file);

#endif
