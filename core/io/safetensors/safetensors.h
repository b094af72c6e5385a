/* safetensors: the header's length in 8 bytes, a JSON header, and dense tensors without gaps.
 *
 * The format has no shared memory. Its library's `save_model` writes a tied tensor once, and notes
 * each other name in the metadata, as "other name": "written name". Tenon reads and writes that. */
#ifndef TENON_IO_SAFETENSORS_SAFETENSORS_H
#define TENON_IO_SAFETENSORS_SAFETENSORS_H

#include "io/format.h"

#define METADATA_KEY "__metadata__"
#define FRAMEWORK_KEY "format" /* in the metadata: whose layouts the tensors have */

enum { LENGTH_BYTES = 8 };

/* The format's name for a dtype. */
const char *safetensors_dtype_name(tn_dtype dtype);

/* What is to be written: the distinct tensors by name, and the ties as metadata. */
struct untied {
  tn_dict *tensors, *ties;
};

/* Checks that a tree and its metadata, which may be NULL, fit the format. */
struct untied untie(tn_context *cx, void *tree, tn_dict *metadata);

/* Writes one file of the tensors, with those of the ties that lead to one of them. */
void write_untied(tn_context *cx, struct sink *sink, struct untied untied, tn_dict *metadata);

#endif
