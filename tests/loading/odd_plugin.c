/* A plugin with one device and no kernels. TENON_TEST_ODDITY names what is wrong with it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tenon/plugin.h>

static bool has_oddity(const char *name) {
  const char *oddity = getenv("TENON_TEST_ODDITY");
  return oddity && strcmp(oddity, name) == 0;
}

static tn_status initialize(int64_t *device_count, char *message) {
  *device_count = 1;
  snprintf(message, TN_MESSAGE_CAPACITY, "the odd driver is not installed");
  return has_oddity("no-driver") ? TN_ERROR_DEVICE : TN_OK;
}

static tn_status describe_device(int64_t device, tn_device_info *info, char *message) {
  (void)device, (void)message;
  info->description = "an odd device";
  info->flags = TN_DEVICE_HOST_MEMORY | TN_DEVICE_GPU;
  info->dtypes = UINT64_MAX;
  return TN_OK;
}

static tn_status allocate(int64_t device, uint64_t bytes, void **memory, char *message) {
  (void)device, (void)message;
  return posix_memalign(memory, TN_MEMORY_ALIGNMENT, bytes) == 0 ? TN_OK : TN_ERROR_MEMORY;
}

static void release(int64_t device, void *memory, uint64_t bytes) {
  (void)device, (void)bytes;
  free(memory);
}

const tn_plugin *tn_plugin_entry(const tn_host *host) {
  (void)host;
  static struct {
    tn_plugin known;
    void *future[4];
  } odd;
  tn_plugin *table = &odd.known;
  *table = (tn_plugin){.size = sizeof *table,
                       .abi_major = TN_PLUGIN_ABI_MAJOR + has_oddity("later-major"),
                       .kind = has_oddity("rival") ? "reference" : "odd",
                       .initialize = initialize,
                       .describe_device = describe_device,
                       .allocate = has_oddity("no-allocate") ? NULL : allocate,
                       .free = release};
  if (has_oddity("longer")) table->size = sizeof odd;
  if (has_oddity("too-short")) table->size = offsetof(tn_plugin, allocate);
  if (has_oddity("shorter")) {
    table->size = offsetof(tn_plugin, copy);
    memset(&table->copy, 0xFF, sizeof *table - table->size); /* which the core must not read */
  }
  return table;
}
