/* Continuing a sequence with a model from [batch, length] to [batch * length, vocab]. */
#ifndef EXAMPLES_GENERATION_H
#define EXAMPLES_GENERATION_H

#include <tenon/tenon.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each takes an int64 vector as long as the model can see, and returns `count` more tokens. */

/* Draws each token with the probability that the model gives it: with `top_k` above 0, from only
 * that many of the likeliest. */
tn_tensor *sample_tokens(tn_context *cx, tn_module *model, tn_tensor *prompt, int64_t count,
                         int64_t top_k);

/* Keeps the `width` likeliest continuations at each step, and returns the likeliest at the end. */
tn_tensor *beam_search(tn_context *cx, tn_module *model, tn_tensor *prompt, int64_t count,
                       int64_t width);

#ifdef __cplusplus
}
#endif

#endif
