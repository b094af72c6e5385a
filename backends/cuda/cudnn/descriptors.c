#include "cudnn/descriptors.h"

#include <pthread.h>
#include <stdlib.h>

#include "driver.h"
#include "operand.h"

struct dnn dnn;

static struct card {
  cudnnHandle_t handle;
  bool is_unserved;
} *cards; /* NULL if the library is absent */

#define SLOWER "convolutions and attention will be slower"

static void open_library(void) {
#define SYMBOL(name) GPU_SYMBOL(dnn, name)
  const gpu_symbol symbols[] = {CUDNN_FUNCTIONS(SYMBOL){0}};
  char message[TN_MESSAGE_CAPACITY];
  if (gpu_open_library(&cuda_toolkit, GPU_FILES("libcudnn.so.9"), symbols, message) < 0) {
    gpu_warn(SLOWER " without cuDNN 9: %s", message);
  } else {
    cards = calloc(cuda_driver.device_count, sizeof *cards);
  }
}

bool dnn_is_present(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, open_library);
  return cards;
}

/* One cuDNN 9 is for CUDA 12 and another for 13, under the same name, so it may well not start.
 * Only a lack of memory is worth another try. */
cudnnHandle_t dnn_handle(int64_t device) {
  struct card *card = &cards[device];
  if (card->handle || card->is_unserved) return card->handle;
  cudnnStatus_t result = dnn.cudnnCreate(&card->handle);
  if (result == CUDNN_STATUS_SUCCESS) return card->handle;
  card->is_unserved = result != CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED;
  if (card->is_unserved)
    gpu_warn(SLOWER ": cuDNN did not start (%s)", dnn.cudnnGetErrorString(result));
  return card->handle = NULL;
}

descriptor dnn_create(struct builder *builder, cudnnBackendDescriptorType_t type) {
  descriptor made = NULL;
  if (builder->count == DNN_MOST_DESCRIPTORS) builder->status = CUDNN_STATUS_NOT_SUPPORTED;
  if (!builder->status) builder->status = dnn.cudnnBackendCreateDescriptor(type, &made);
  return builder->status ? NULL : (builder->made[builder->count++] = made);
}

descriptor dnn_build(struct builder *builder, cudnnBackendDescriptorType_t type,
                     const struct attribute *attributes) {
  descriptor made = dnn_create(builder, type);
  for (const struct attribute *a = attributes; a->values && !builder->status; a++) {
    if (a->count == 0) continue;
    builder->status = dnn.cudnnBackendSetAttribute(made, a->name, a->type, a->count, a->values);
  }
  if (!builder->status) builder->status = dnn.cudnnBackendFinalize(made);
  return builder->status ? NULL : made;
}

int64_t dnn_query(struct builder *builder, descriptor of, cudnnBackendAttributeName_t name,
                  cudnnBackendAttributeType_t type, int64_t most, void *values) {
  int64_t count = 0;
  if (!builder->status) {
    builder->status = dnn.cudnnBackendGetAttribute(of, name, type, most, &count, values);
  }
  return builder->status ? 0 : gpu_min(count, most);
}

descriptor dnn_keep(struct builder *builder, descriptor made) {
  for (int i = 0; i < builder->count; i++) {
    if (builder->made[i] == made) builder->made[i] = builder->made[--builder->count];
  }
  return made;
}

void dnn_destroy_all(struct builder *builder) {
  while (builder->count) dnn.cudnnBackendDestroyDescriptor(builder->made[--builder->count]);
}
