#include "convolution/descriptors.h"

#include <pthread.h>
#include <stdlib.h>

#include "driver.h"
#include "operand.h"

struct dnn dnn;

static void open_library(void) {
#define SYMBOL(name) GPU_SYMBOL(dnn, name)
  const gpu_symbol symbols[] = {CUDNN_FUNCTIONS(SYMBOL){0}};
  char message[TN_MESSAGE_CAPACITY];
  int devices = 0;
  if (gpu_open_library(&cuda_toolkit, GPU_FILES("libcudnn.so.9"), symbols, message) < 0) {
    gpu_warn("convolutions will be slower without cuDNN 9: %s", message);
  } else if (cuda_driver.cuDeviceGetCount(&devices) == CUDA_SUCCESS) {
    dnn.handles = calloc(devices, sizeof(cudnnHandle_t));
  }
}

bool dnn_is_present(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, open_library);
  return dnn.handles;
}

descriptor dnn_create(struct builder *builder, cudnnBackendDescriptorType_t type) {
  descriptor made = NULL;
  if (!builder->status) builder->status = dnn.cudnnBackendCreateDescriptor(type, &made);
  return builder->status ? NULL : (builder->made[builder->count++] = made);
}

descriptor dnn_build(struct builder *builder, cudnnBackendDescriptorType_t type,
                     const struct attribute *attributes) {
  descriptor made = dnn_create(builder, type);
  for (const struct attribute *a = attributes; a->values && !builder->status; a++) {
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

void dnn_destroy_all(struct builder *builder) {
  while (builder->count) dnn.cudnnBackendDestroyDescriptor(builder->made[--builder->count]);
}
