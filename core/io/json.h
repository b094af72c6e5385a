/* JSON, through Jansson. */
#ifndef TENON_IO_JSON_H
#define TENON_IO_JSON_H

#include <jansson.h>

#include "io/source.h"
#include "runtime/bytes.h"

/* The most that safetensors' own library reads. */
enum { MOST_JSON_BYTES = 100000000 };

/* Hands a new value to the current call, and returns it. NULL is Jansson's word for no memory. */
json_t *own_json(tn_context *cx, json_t *value);

/* The object in a range of a source, owned by the current call. `what` names it for messages. */
json_t *read_json_object(tn_context *cx, const struct source *source, int64_t offset, int64_t bytes,
                         const char *what);

/* Sets a member, takes over `value`, which may be NULL as above, and returns it. */
json_t *put_member(tn_context *cx, json_t *object, const char *key, json_t *value);

/* The text of a value, owned by the current call. It fails if it is too long to read back. */
struct bytes *json_text(tn_context *cx, const json_t *value, size_t flags);

#endif
