/* Where a running module is in its model. Each result lasts for the current call. */
#ifndef TENON_NN_PATH_H
#define TENON_NN_PATH_H

#include "nn/module.h"
#include "runtime/module_frame.h"

/* Its path from the outermost running module, whose own is empty; NULL on failure. */
const char *running_path(tn_context *cx, const struct module_frame *frame);

/* "blocks.2.qkv: Linear", or the type alone for the outermost; NULL on failure. */
struct bytes *running_label(tn_context *cx, const struct module_frame *frame);

/* Adds the module's label to the context's error, unless one inside it has added its own. */
__attribute__((cold)) void blame_module(tn_context *cx, const struct module_frame *frame);

#endif
