/* Turning stored tensors into tensors, in any format. */
#ifndef TENON_IO_LOAD_H
#define TENON_IO_LOAD_H

#include "runtime/device.h"

/* The body of tn_load_stored. */
void *load_stored(tn_context *cx, void *tree, struct device *device);

#endif
