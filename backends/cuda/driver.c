#include "driver.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* CUDA 13 dropped the cards before Turing, though its first drivers still run them. */
enum { OLDEST_CARD_OF_13 = 75 };

struct cuda_driver cuda_driver;

static struct card {
  CUdevice device;
  CUcontext _Atomic context;
  _Atomic uint64_t connected_peers; /* a bit for each */
} *cards;

tn_status cuda_status(CUresult result, const char *function, char *message) {
  if (result == CUDA_SUCCESS) return TN_OK;
  const char *name = NULL, *meaning = NULL;
  cuda_driver.cuGetErrorName(result, &name);
  cuda_driver.cuGetErrorString(result, &meaning);
  return gpu_fail(message, result == CUDA_ERROR_OUT_OF_MEMORY ? TN_ERROR_MEMORY : TN_ERROR_BACKEND,
                  "%s failed: %s (%s, %d)", function, meaning ? meaning : "unknown error",
                  name ? name : "CUresult", (int)result);
}

static tn_status load_driver(char *message) {
#define SYMBOL(name) GPU_SYMBOL(cuda_driver, name)
  static const gpu_symbol symbols[] = {CUDA_DRIVER_FUNCTIONS(SYMBOL){0}};
  char reason[TN_MESSAGE_CAPACITY];
  if (gpu_open_library(&cuda_toolkit, GPU_FILES("libcuda.so.1"), symbols, reason) < 0) {
    return gpu_fail(message, TN_ERROR_DEVICE, "NVIDIA's driver is not installed (%s)", reason);
  }
  CUresult result = cuda_driver.cuInit(0);
  if (result == CUDA_ERROR_NO_DEVICE) {
    return gpu_fail(message, TN_ERROR_DEVICE,
                    "NVIDIA's driver finds no GPU, or CUDA_VISIBLE_DEVICES hides them all");
  }
  if (result == CUDA_ERROR_STUB_LIBRARY) {
    return gpu_fail(message, TN_ERROR_DEVICE,
                    "libcuda.so.1 is the toolkit's stub, not NVIDIA's driver");
  }
  tn_status status = cuda_status(result, "cuInit", message);
  if (status == TN_OK) status = CUDA_CALL(message, cuDriverGetVersion, &cuda_driver.version);
  if (status != TN_OK || cuda_driver.version / 1000 >= CUDA_OLDEST_MAJOR) return status;
  return gpu_fail(message, TN_ERROR_DEVICE, "NVIDIA's driver is for CUDA %d, and %d is needed",
                  cuda_driver.version / 1000, CUDA_OLDEST_MAJOR);
}

tn_status cuda_open_driver(char *message) {
  int count = 0;
  tn_status status = load_driver(message);
  if (status == TN_OK) status = CUDA_CALL(message, cuDeviceGetCount, &count);
  if (status != TN_OK) return status;
  if (count < 1) return gpu_fail(message, TN_ERROR_DEVICE, "NVIDIA's driver finds no GPU");
  cards = calloc(count, sizeof *cards);
  if (!cards) return gpu_fail(message, TN_ERROR_MEMORY, "out of host memory");
  for (int i = 0; i < count && status == TN_OK; i++) {
    status = CUDA_CALL(message, cuDeviceGet, &cards[i].device, i);
  }
  cuda_driver.device_count = count;
  return status;
}

int cuda_newest_usable_major(void) {
  for (int i = 0; i < cuda_driver.device_count; i++) {
    int major = 0, minor = 0;
    cuda_driver.cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                                     cards[i].device);
    cuda_driver.cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
                                     cards[i].device);
    if (10 * major + minor >= OLDEST_CARD_OF_13) return cuda_driver.version / 1000;
  }
  return CUDA_OLDEST_MAJOR;
}

CUdevice cuda_device(int64_t device) {
  return cards[device].device;
}

tn_status cuda_context(int64_t device, CUcontext *context, char *message) {
  *context = cards[device].context;
  if (*context) return TN_OK;
  /* Threads that race here get the same context, and it is never released. */
  tn_status status = CUDA_CALL(message, cuDevicePrimaryCtxRetain, context, cards[device].device);
  if (status == TN_OK) cards[device].context = *context;
  return status;
}

tn_status cuda_enter(int64_t device, void **previous, char *message) {
  CUcontext wanted, current = NULL;
  tn_status status = cuda_context(device, &wanted, message);
  if (status == TN_OK) status = CUDA_CALL(message, cuCtxGetCurrent, &current);
  *previous = current;
  return status != TN_OK || current == wanted ? status
                                              : CUDA_CALL(message, cuCtxSetCurrent, wanted);
}

void cuda_leave(int64_t device, void *previous) {
  if (previous != cards[device].context) cuda_driver.cuCtxSetCurrent(previous);
}

void cuda_connect(int64_t device, int64_t peer, CUcontext peer_context) {
  uint64_t bit = UINT64_C(1) << (peer % 64);
  if (atomic_fetch_or(&cards[device].connected_peers, bit) & bit) return;
  /* If either call fails, the driver copies through the host instead. */
  int reachable = 0;
  cuda_driver.cuDeviceCanAccessPeer(&reachable, cards[device].device, cards[peer].device);
  if (reachable) cuda_driver.cuCtxEnablePeerAccess(peer_context, 0);
}
