/* One case while it runs. A function that takes a trial and returns false or NULL has failed it. */
#ifndef CONFORMANCE_TRIAL_H
#define CONFORMANCE_TRIAL_H

#include <jansson.h>
#include <tenon/tenon.h>

#include "runner/elements.h"
#include "runner/outcome.h"
#include "runner/target.h"

struct trial {
  tn_context *cx; /* its open scope owns every handle */
  const struct target *target;
  struct outcome *outcome;
  json_t *record; /* the case */
  json_t *op;     /* the manifest's entry */
  struct input *inputs;
  struct block *blocks;
};

/* Zeroed memory, and formatted text, that last as long as the trial. */
void *trial_allocate(struct trial *trial, size_t count, size_t size);
PRINTS(2) const char *trial_text(struct trial *trial, const char *format, ...);

/* Frees all that memory. */
void trial_free(struct trial *trial);

#endif
