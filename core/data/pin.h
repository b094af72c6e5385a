/* Pinning a batch. */
#ifndef TENON_DATA_PIN_H
#define TENON_DATA_PIN_H

#include "runtime/device.h"

/* The batch with each `cpu` tensor in its lists and dicts pinned, as tn_pin_memory would on a
 * context whose default is `device`. */
void *pinned_batch(tn_context *cx, void *batch, const struct device *device);

#endif
