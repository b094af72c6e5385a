#include "runtime/launch.h"

#include <string.h>
#include <tenon/device.h>

#include "runtime/fault.h"
#include "runtime/profiler.h"

struct running_kernel {
  tn_launch seen;
  tn_context *cx;
  struct device *device;
  struct block *scratch;
};

struct operand_span {
  const struct operand *const *at;
  int64_t count;
};

static struct operand_span operands_at(const void *args, const kernel_operand *field) {
  const char *place = (const char *)args + field->offset;
  struct operand_span span = {(const struct operand *const *)place, 1};
  if (field->is_list) memcpy(&span, place, sizeof span);
  return span;
}

static bool is_empty(const tn_operand *operand) {
  for (int d = 0; d < operand->ndim; d++) {
    if (operand->shape[d] == 0) return true;
  }
  return false;
}

/* The device of the operands; NULL if there is nothing to do, or on failure. */
static struct device *common_device(tn_context *cx, const kernel_spec *spec, const void *args) {
  struct device *device = NULL;
  bool empty = false;
  for (int field = 0; field < spec->operand_count; field++) {
    struct operand_span span = operands_at(args, &spec->operands[field]);
    for (int64_t i = 0; i < span.count; i++) {
      const struct operand *operand = span.at[i];
      if (!operand || !operand->storage) continue;
      if (spec->operands[field].written && !require_writable(cx, operand->storage)) return NULL;
      if (device && operand->storage->device != device) {
        return fail(cx, TN_ERROR_DEVICE, "the tensors are on both %s and %s; move them with `to`",
                    device->name, operand->storage->device->name);
      }
      device = operand->storage->device;
      empty = empty || is_empty(&operand->seen);
    }
  }
  return empty ? NULL : device;
}

static void count_writes(const kernel_spec *spec, const void *args) {
  for (int field = 0; field < spec->operand_count; field++) {
    if (!spec->operands[field].written) continue;
    struct operand_span span = operands_at(args, &spec->operands[field]);
    for (int64_t i = 0; i < span.count; i++) {
      if (span.at[i]) span.at[i]->storage->version++;
    }
  }
}

static void *lend_scratch(const tn_launch *seen, uint64_t bytes) {
  struct running_kernel *running = (struct running_kernel *)seen;
  int64_t wanted = bytes > INT64_MAX ? INT64_MAX : (int64_t)bytes;
  struct block *block = allocate_block(running->cx, running->device, wanted > 0 ? wanted : 1);
  if (!block) return NULL;
  block->next = running->scratch;
  running->scratch = block;
  return block->data;
}

static tn_status run(tn_context *cx, struct device *device, const tn_kernel *kernel,
                     const void *args) {
  tn_fault *fault = fault_record(cx, device);
  if (!fault) return TN_ERROR_MEMORY;
  char message[TN_MESSAGE_CAPACITY];
  message[0] = '\0';
  struct running_kernel running = {
      .seen = {.size = sizeof(tn_launch),
               .device = device->index,
               .stream = device->stream,
               .data = kernel->data,
               .fault = fault,
               .origin = fault_text(cx->position.name),
               .message = message,
               .scratch = lend_scratch},
      .cx = cx,
      .device = device,
  };
  tn_status status = kernel->run(&running.seen, args);
  while (running.scratch) {
    struct block *block = running.scratch;
    running.scratch = block->next;
    free_block(device, block);
  }
  if (status != TN_OK && status != TN_DECLINED) slot_succeeded(cx, device, status, message);
  if (!device->stream) raise_fault(cx, device, fault);
  if (device->stream && profiling(cx)) profile_queued_kernel(cx, device);
  return status;
}

bool offers(tn_context *cx, const struct device *device, kernel_id id, tn_dtype dtype) {
  bool offered = device->plugin->kernels[id] && ((kernel_table[id].dtypes >> dtype) & 1);
  cx->compositions += !offered;
  return offered;
}

bool launch(tn_context *cx, kernel_id id, const void *args) {
  const kernel_spec *spec = &kernel_table[id];
  struct device *device = failed(cx) ? NULL : common_device(cx, spec, args);
  if (!device) return failed(cx);

  const tn_kernel *kernel = device->plugin->kernels[id];
  if (kernel && run(cx, device, kernel, args) != TN_DECLINED) {
    count_writes(spec, args);
    cx->launches++;
    return true;
  }
  if (spec->required) {
    store_error(cx, TN_ERROR_BACKEND, "the plugin of %s %s the required kernel '%s'", device->name,
                kernel ? "declined" : "lacks", spec->name);
  }
  cx->compositions++;
  return failed(cx);
}

int64_t tn_kernel_launches(tn_context *cx) {
  return tn_failed(cx) ? 0 : cx->launches;
}

int64_t tn_kernel_compositions(tn_context *cx) {
  return tn_failed(cx) ? 0 : cx->compositions;
}
