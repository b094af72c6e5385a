/* What the containers of modules and of parameters share. */
#ifndef TENON_NN_CONTAINERS_H
#define TENON_NN_CONTAINERS_H

#include <stdio.h>

#include "nn/module.h"

typedef struct {
  char text[24];
} position_name;

static inline position_name name_of_position(int64_t position) {
  position_name name;
  snprintf(name.text, sizeof name.text, "%" PRId64, position);
  return name;
}

/* The name of the next member in this role. It fails if that is taken. */
position_name next_name(tn_context *cx, const tn_module *container, enum role role);

/* Checks that the application's handle is a container of this type, and claims it for writing. */
bool write_container(tn_context *cx, tn_module *container, const struct module_type *type);

#endif
