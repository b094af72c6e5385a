/* IDX files, the format of MNIST: 0, 0, 8 (for bytes), the number of dimensions, each extent as
 * four big-endian bytes, and then the data. */
#ifndef EXAMPLES_IDX_H
#define EXAMPLES_IDX_H

#include <tenon/tenon.h>

/* Reads FOLDER/NAME or FOLDER/NAME.gz, gzipped or not, as a uint8 tensor on the default device. It
 * must have `dims` dimensions and at most 1 GiB. It fails by setting the context's error. */
tn_tensor *read_idx(tn_context *cx, const char *folder, const char *name, int dims);

#endif
