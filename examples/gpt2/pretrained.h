/* A model's folder, as Hugging Face lays it out: config.json, and the weights beside it. */
#ifndef EXAMPLES_GPT2_PRETRAINED_H
#define EXAMPLES_GPT2_PRETRAINED_H

#include "gpt2/model.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The folder's model in evaluation mode, on the default device. It fills in `config`. */
tn_module *gpt2_load(tn_context *cx, const char *folder, struct gpt2_config *config);

/* Writes model.safetensors into a folder that exists, with the config.json of `origin`. */
void gpt2_save(tn_context *cx, tn_module *model, const char *origin, const char *folder);

#ifdef __cplusplus
}
#endif

#endif
