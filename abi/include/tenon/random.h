/* Random number generators. abi/random.md specifies their streams. Wherever a generator may be
 * NULL, that is the context's own. */
#ifndef TENON_RANDOM_H
#define TENON_RANDOM_H

#include <tenon/context.h>

/* A seed and an offset. One generator serves every device. */
typedef struct tn_generator tn_generator;

/* Seeds the context's own generator. */
TN_API void tn_manual_seed(tn_context *cx, uint64_t seed);

/* The context's own generator, to save with a run. */
TN_API tn_generator *tn_default_generator(tn_context *cx);

/* A generator at the start of this seed's stream. */
TN_API tn_generator *tn_generator_new(tn_context *cx, uint64_t seed);

/* Reads the generator's whole state. */
TN_API void tn_generator_get_state(tn_context *cx, TN_NULLABLE tn_generator *generator,
                                   TN_OUT uint64_t *seed, TN_OUT uint64_t *offset);

/* Sets the generator's whole state. */
TN_API void tn_generator_set_state(tn_context *cx, TN_NULLABLE tn_generator *generator,
                                   uint64_t seed, uint64_t offset);

#endif
