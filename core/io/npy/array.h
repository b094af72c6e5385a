/* numpy's arrays, as they lie in a .npy file or in a pickle. */
#ifndef TENON_IO_NPY_ARRAY_H
#define TENON_IO_NPY_ARRAY_H

#include "io/stored.h"

struct numpy_type {
  char kind; /* such as 'f' */
  int64_t size;
  bool is_big_endian;
};

/* Reads a code such as "<f4" or "i8". */
struct numpy_type numpy_type_of(const char *code, int64_t length);

/* The type that holds a dtype; its size is 0 if numpy has none. */
struct numpy_type numpy_type_for(tn_dtype dtype);

/* The dtype that holds a type. If there is none, it fails with the type's name. */
tn_dtype dtype_for_numpy(tn_context *cx, const struct source *source, struct numpy_type type);

/* The dense array that starts at an offset of a source. */
tn_stored_tensor *numpy_array(tn_context *cx, struct source *source, int64_t offset,
                              struct numpy_type type, int_list shape, bool is_fortran);

#endif
