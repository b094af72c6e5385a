/* Continuing a text. */
#ifndef EXAMPLES_GPT2_GENERATE_H
#define EXAMPLES_GPT2_GENERATE_H

#include "gpt2/model.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Appends tokens to the `count` in `tokens`, until there are `capacity` or the text has ended, and
 * returns how many there are then. Each is drawn from the `top_k` likeliest. */
int64_t gpt2_generate(tn_context *cx, tn_module *model, const struct gpt2_config *config,
                      int64_t *tokens, int64_t count, int64_t capacity, int64_t top_k);

#ifdef __cplusplus
}
#endif

#endif
