/* Names that the application gives its own ops. Nodes and faults point to them, so none may die. */
#ifndef TENON_RUNTIME_NAMES_H
#define TENON_RUNTIME_NAMES_H

#include <tenon/context.h>

/* The process's one copy of a name of at most 255 bytes; NULL on failure. */
const char *lasting_name(tn_context *cx, const char *name);

#endif
