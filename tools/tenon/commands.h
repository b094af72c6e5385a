/* The subcommands of `tenon`. Each gets as many operands as its row in main.c says, and fails by
 * setting the context's error. */
#ifndef TENON_TOOLS_COMMANDS_H
#define TENON_TOOLS_COMMANDS_H

#include <tenon/tenon.h>

void command_info(tn_context *cx, char *const *operands);

#endif
