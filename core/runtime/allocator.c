#include "runtime/allocator.h"

#include <sanitizer/asan_interface.h>
#include <stdlib.h>

#include "runtime/device.h"
#include "runtime/error.h"
#include "runtime/profiler.h"

/* Changing shapes leave blocks in bins that nothing asks for again. The cache is emptied when it
 * exceeds the most that was ever live by more than this. */
static const int64_t cache_allowance = INT64_C(256) << 20;
static const int64_t largest_block = INT64_C(1) << 60;

void allocator_init(struct allocator *allocator) {
  *allocator = (struct allocator){.lock = PTHREAD_MUTEX_INITIALIZER, .limit = INT64_MAX};
}

/* Rounds `*bytes` up to its bin's size. The first eight bins are 64 bytes apart. */
static int bin_for(int64_t *bytes) {
  uint64_t last = (uint64_t)*bytes - 1;
  int shift = last < 512 ? 6 : 60 - __builtin_clzll(last);
  *bytes = (int64_t)(((last >> shift) + 1) << shift);
  return 8 * (shift - 6) + (int)(last >> shift);
}

/* Lets AddressSanitizer see an access past a tensor's end, or to a cached block. */
static void mark_usable(const struct device *device, const struct block *block, int64_t bytes) {
  if (!is_host(device)) return;
  ASAN_POISON_MEMORY_REGION(block->data, (size_t)block->bytes);
  ASAN_UNPOISON_MEMORY_REGION(block->data, (size_t)bytes);
}

static void count_live(struct allocator *allocator, int64_t bytes) {
  allocator->live += bytes;
  if (allocator->live > allocator->peak) allocator->peak = allocator->live;
  if (allocator->live > allocator->most_live) allocator->most_live = allocator->live;
}

static void empty_bins(struct device *device) {
  struct allocator *allocator = &device->allocator;
  for (int bin = 0; bin < BIN_COUNT; bin++) {
    while (allocator->bins[bin]) {
      struct block *block = allocator->bins[bin];
      allocator->bins[bin] = block->next;
      allocator->reserved -= block->bytes;
      mark_usable(device, block, block->bytes);
      device->plugin->table.free(device->index, block->data, (uint64_t)block->bytes);
      free(block);
    }
  }
}

static tn_status ask_device(struct device *device, struct block *block, char *message) {
  if (block->bytes > device->allocator.limit - device->allocator.reserved) return TN_ERROR_MEMORY;
  return device->plugin->table.allocate(device->index, (uint64_t)block->bytes, &block->data,
                                        message);
}

static void report_exhaustion(tn_context *cx, const struct device *device, int64_t bytes) {
  const struct allocator *allocator = &device->allocator;
  bool capped = bytes > allocator->limit - allocator->reserved;
  int64_t total = capped ? allocator->limit : (int64_t)device->info.memory_bytes;
  store_error(cx, TN_ERROR_MEMORY,
              "out of memory on %s: %" PRId64 " bytes are needed and %" PRId64
              " are in use, of %s %" PRId64,
              device->name, bytes, allocator->live, capped ? "a limit of" : "the device's", total);
}

static struct block *new_block(tn_context *cx, struct device *device, int64_t bytes, int bin) {
  struct allocator *allocator = &device->allocator;
  struct block *block = heap_allocate(cx, 1, sizeof *block);
  if (!block) return NULL;
  *block = (struct block){NULL, bytes, bin, NULL};

  if (allocator->reserved - allocator->live > allocator->most_live + cache_allowance) {
    empty_bins(device);
  }
  char message[TN_MESSAGE_CAPACITY] = "";
  tn_status status = ask_device(device, block, message);
  if (status == TN_ERROR_MEMORY) {
    empty_bins(device);
    status = ask_device(device, block, message);
  }
  if (status == TN_ERROR_MEMORY) report_exhaustion(cx, device, bytes);
  if (!slot_succeeded(cx, device, status, message)) {
    free(block);
    return NULL;
  }
  allocator->reserved += bytes;
  allocator->device_allocations++;
  return block;
}

struct block *allocate_block(tn_context *cx, struct device *device, int64_t bytes) {
  if (bytes > largest_block) {
    return fail(cx, TN_ERROR_MEMORY, "out of memory on %s: %" PRId64 " bytes are needed",
                device->name, bytes);
  }
  struct allocator *allocator = &device->allocator;
  int64_t rounded = bytes;
  int bin = bin_for(&rounded);

  pthread_mutex_lock(&allocator->lock);
  struct block *block = allocator->bins[bin];
  if (block) {
    allocator->bins[bin] = block->next;
  } else {
    block = new_block(cx, device, rounded, bin);
  }
  if (block) count_live(allocator, rounded);
  pthread_mutex_unlock(&allocator->lock);

  if (block) mark_usable(device, block, bytes);
  if (block) block->meter = profiling(cx) ? meter_charge(cx->profiler->meter, rounded) : NULL;
  return block;
}

void free_block(struct device *device, struct block *block) {
  struct allocator *allocator = &device->allocator;
  if (block->meter) meter_refund(block->meter, block->bytes);
  mark_usable(device, block, 0);
  pthread_mutex_lock(&allocator->lock);
  allocator->live -= block->bytes;
  block->next = allocator->bins[block->bin];
  allocator->bins[block->bin] = block;
  pthread_mutex_unlock(&allocator->lock);
}

void empty_cache(struct device *device) {
  pthread_mutex_lock(&device->allocator.lock);
  empty_bins(device);
  pthread_mutex_unlock(&device->allocator.lock);
}
