/* Modules that hold other modules. */
#ifndef TENON_MODULE_CONTAINERS_H
#define TENON_MODULE_CONTAINERS_H

#include <tenon/module.h>

/* Feeds each module's outputs to the next. The children are named "0", "1" and so on. */
TN_API tn_module *tn_nn_sequential(tn_context *cx, tn_module *const *modules,
                                   int64_t modules_count);

/* Adds a module to the end of a Sequential. */
TN_API void tn_nn_sequential_append(tn_context *cx, tn_module *sequential, tn_module *module);

#endif
