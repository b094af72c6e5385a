/* The tensors that a case passes in, and the proof that they come back unharmed. */
#ifndef CONFORMANCE_INPUTS_H
#define CONFORMANCE_INPUTS_H

#include "runner/cases/tensor_spec.h"

struct input {
  struct input *next;
  const char *name;
  struct tensor_spec spec;
  tn_tensor *tensor;  /* a leaf */
  tn_tensor *storage; /* all the memory behind it, gaps included */
  char *image;        /* the bytes that were put there */
  int64_t span;       /* their number in elements */
  bool written;       /* whether the op may change the tensor */
};

/* Makes the tensor on the device under test. */
struct input *make_input(struct trial *trial, const char *name, json_t *json);

/* Whether every input, and every gap between a written one's elements, is as it was made. */
bool inputs_are_intact(struct trial *trial);

#endif
