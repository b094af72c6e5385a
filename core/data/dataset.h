/* What a dataset is. */
#ifndef TENON_DATA_DATASET_H
#define TENON_DATA_DATASET_H

#include <tenon/data.h>

#include "runtime/closure.h"
#include "runtime/list.h"

struct dataset_type {
  /* The example at an index that is in range. */
  void *(*get)(tn_context *cx, tn_dataset *dataset, int64_t index);
  /* What tn_default_collate would make of several examples, without making each. It may be NULL,
   * or return NULL with no error, if there is no such short cut. */
  void *(*gather)(tn_context *cx, tn_dataset *dataset, const int64_t *indices, int64_t count);
};

struct tn_dataset {
  struct object object;
  const struct dataset_type *type;
  int64_t length;
  int64_t depth;   /* of the datasets that it is built on */
  bool calls_back; /* reading it runs the application's code */
  struct closure *closure;
  tn_list *parts;    /* the tensors or datasets that it is built on */
  int64_t numbers[]; /* a subset's indices, or where each part of a concatenation ends */
};

void *dataset_get(tn_context *cx, tn_dataset *dataset, int64_t index);
void *dataset_gather(tn_context *cx, tn_dataset *dataset, const int64_t *indices, int64_t count);

/* Fails if a callback returned None without an error. `who` names the callback. */
void *require_returned(tn_context *cx, void *returned, const char *who);

#endif
