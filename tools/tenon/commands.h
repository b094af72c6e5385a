/* The subcommands of `tenon`. Each gets the operands and flags that its row in main.c allows, and
 * fails by setting the context's error. */
#ifndef TENON_TOOLS_COMMANDS_H
#define TENON_TOOLS_COMMANDS_H

#include <tenon/tenon.h>

enum { EXIT_USAGE = 2 };

struct request {
  char *const *operands;
  bool json, verify, strip_prefixes;
  const char *entry;       /* or NULL */
  int64_t max_shard_bytes; /* or 0 */
};

void command_info(tn_context *cx, const struct request *request);
void command_inspect(tn_context *cx, const struct request *request);
void command_convert(tn_context *cx, const struct request *request);

#endif
