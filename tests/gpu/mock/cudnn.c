/* cuDNN with no card. The real library checks every descriptor, picks an engine and compiles it,
 * for a described card in place of a handle's. Only running the plan is done here. */
#include "records.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "card.h"

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

struct cudnnContext {
  cudnnBackendDescriptor_t card;
  cudaStream_t stream;
};

static struct record *newest, *last_graph;
static cudnnHandle_t last_handle;

static struct record *record_of(cudnnBackendDescriptor_t descriptor) {
  struct record *record = newest;
  while (record && record->descriptor != descriptor) record = record->older;
  MOCK_REQUIRE(record);
  return record;
}

cudnnStatus_t cudnnBackendCreateDescriptor(cudnnBackendDescriptorType_t descriptorType,
                                           cudnnBackendDescriptor_t *descriptor) {
  cudnnStatus_t status = REAL(cudnnBackendCreateDescriptor)(descriptorType, descriptor);
  struct record *record = calloc(1, sizeof *record);
  MOCK_REQUIRE(record);
  record->older = newest;
  record->descriptor = *descriptor;
  record->type = descriptorType;
  newest = record;
  if (descriptorType == CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR) last_graph = record;
  return status;
}

static void remember(struct record *record, cudnnBackendAttributeName_t name,
                     cudnnBackendAttributeType_t type, int64_t count, const void *values) {
  MOCK_REQUIRE(record->count < MOST_ATTRIBUTES && count <= MOST_VALUES);
  struct attribute *attribute = &record->attributes[record->count++];
  *attribute = (struct attribute){name, count, {0}, {0}};
  for (int64_t i = 0; i < count; i++) {
    switch (type) {
      case CUDNN_TYPE_BACKEND_DESCRIPTOR:
        attribute->pointers[i] = record_of(((void *const *)values)[i]);
        break;
      case CUDNN_TYPE_VOID_PTR: attribute->pointers[i] = ((void *const *)values)[i]; break;
      case CUDNN_TYPE_INT64: attribute->numbers[i] = ((const int64_t *)values)[i]; break;
      case CUDNN_TYPE_BOOLEAN: attribute->numbers[i] = ((const bool *)values)[i]; break;
      case CUDNN_TYPE_FLOAT: attribute->numbers[i] = (int64_t)((const float *)values)[i]; break;
      case CUDNN_TYPE_DOUBLE: attribute->numbers[i] = (int64_t)((const double *)values)[i]; break;
      default: attribute->numbers[i] = ((const int *)values)[i];
    }
  }
}

static cudnnStatus_t set_card(cudnnBackendDescriptor_t of, cudnnBackendAttributeName_t name) {
  MOCK_REQUIRE(mock_is_here(last_handle));
  return REAL(cudnnBackendSetAttribute)(of, name, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1,
                                        (void *)&last_handle->card);
}

cudnnStatus_t cudnnBackendSetAttribute(cudnnBackendDescriptor_t descriptor,
                                       cudnnBackendAttributeName_t attributeName,
                                       cudnnBackendAttributeType_t attributeType,
                                       int64_t elementCount, const void *arrayOfElements) {
  if (attributeType == CUDNN_TYPE_HANDLE) {
    last_handle = *(const cudnnHandle_t *)arrayOfElements;
    if (attributeName == CUDNN_ATTR_OPERATIONGRAPH_HANDLE) return CUDNN_STATUS_SUCCESS;
    remember(record_of(descriptor), attributeName, CUDNN_TYPE_VOID_PTR, 1, (void *)&last_graph);
    return set_card(descriptor, CUDNN_ATTR_EXECUTION_PLAN_DEVICEPROP);
  }
  if (attributeName == CUDNN_ATTR_ENGINEHEUR_MODE) {
    MOCK_REQUIRE(!set_card(descriptor, CUDNN_ATTR_ENGINEHEUR_DEVICEPROP));
  }
  remember(record_of(descriptor), attributeName, attributeType, elementCount, arrayOfElements);
  return REAL(cudnnBackendSetAttribute)(descriptor, attributeName, attributeType, elementCount,
                                        arrayOfElements);
}

/* An A100 or an H100. */
cudnnStatus_t cudnnCreate(cudnnHandle_t *handle) {
  bool is_hopper = mock_thread()->card == 1;
  char json[1024];
  int length = snprintf(
      json, sizeof json,
      "{\"deviceVer\":%d,\"multiProcessorCount\":%d,\"maxSharedMemoryPerBlockOptin\":%d,"
      "\"warpSize\":32,\"maxSharedMemoryPerBlock\":49152,\"reservedSharedMemoryPerBlock\":1024,"
      "\"maxRegistersPerSM\":65536,\"maxCtasPerSM\":32,\"maxThreadsPerBlock\":1024,"
      "\"maxBlockSize\":[1024,1024,64],\"maxThreadsPerSM\":2048,\"regsPerBlock\":65536,"
      "\"totalGlobalMem\":80000000000,\"smClockRateKHz\":1400000,\"l2CacheSize\":41943040,"
      "\"maxGridSize\":[2147483647,65535,65535],\"memClockRateKHz\":1500000,"
      "\"supportCoopLaunch\":1,\"pciDeviceId\":0,\"isTccDriver\":0,\"cudaDeviceId\":0,"
      "\"driverVer\":%d,\"deviceName\":\"Mock\"}",
      is_hopper ? 900 : 800, is_hopper ? 132 : 108, is_hopper ? 232448 : 166912, CUDART_VERSION);
  cudnnBackendDescriptor_t card;
  MOCK_REQUIRE(!cudnnBackendCreateDescriptor(CUDNN_BACKEND_DEVICEPROP_DESCRIPTOR, &card));
  MOCK_REQUIRE(!REAL(cudnnBackendSetAttribute)(card, CUDNN_ATTR_DEVICEPROP_JSON_REPRESENTATION,
                                               CUDNN_TYPE_CHAR, length, json));
  *handle = mock_allocate(sizeof **handle);
  **handle = (struct cudnnContext){card, NULL};
  return cudnnBackendFinalize(card);
}

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t streamId) {
  handle->stream = streamId;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendExecute(cudnnHandle_t handle, cudnnBackendDescriptor_t executionPlan,
                                  cudnnBackendDescriptor_t variantPack) {
  MOCK_REQUIRE(mock_is_here(handle) && mock_is_here(handle->stream));
  const struct attribute *attribute = record_of(executionPlan)->attributes;
  while (attribute->name != CUDNN_ATTR_EXECUTION_PLAN_HANDLE) attribute++;
  evaluate_graph(attribute->pointers[0], record_of(variantPack));
  return CUDNN_STATUS_SUCCESS;
}
