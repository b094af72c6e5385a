/* Kernels that make or follow indices. */
#include "binary.h"
#include "copy.h"
#include "families.h"
#include "fault.h"
#include "walk.h"

static tn_status run_arange(const tn_launch *launch, const void *arguments) {
  (void)launch;
  const tn_arange_args *args = arguments;
  int64_t *output = args->output->data;
  for (int64_t i = 0; i < args->output->shape[0]; i++) {
    /* Unsigned, because the product may overflow where the sum does not. */
    output[i] = (int64_t)((uint64_t)args->start + (uint64_t)i * (uint64_t)args->step);
  }
  return TN_OK;
}

/* The core cannot see an index without waiting for the device, so kernels check each one. */
static bool check_index(const tn_launch *launch, int64_t index, const lane *indexed) {
  if (index >= 0 && index < indexed->length) return true;
  report_fault(launch, TN_FAULT_INDEX, index, indexed->length);
  return false;
}

static tn_status run_gather(const tn_launch *launch, const void *arguments) {
  const tn_gather_args *args = arguments;
  walk lines = WALK_ALONG(args->dim, args->output, args->input, args->index);
  const lane *output = &lines.lanes[0], *input = &lines.lanes[1], *index = &lines.lanes[2];
  do {
    for (int64_t i = 0; i < index->length; i++) {
      int64_t place = load(index, i).integer;
      if (check_index(launch, place, input)) {
        copy_element(output, i, input, place);
      } else {
        store(output, i, (number){0});
      }
    }
  } while (walk_next(&lines));
  return TN_OK;
}

/* It goes in order, so it is deterministic whether or not the launch asks. No `op` replaces. */
static void scatter_lane(const tn_launch *launch, const operation *op, const lane *output,
                         const lane *source, const lane *index) {
  for (int64_t i = 0; i < index->length; i++) {
    int64_t place = load(index, i).integer;
    if (!check_index(launch, place, output)) continue;
    if (op) {
      store(output, place, combine(op, output->dtype, load(output, place), load(source, i)));
    } else {
      copy_element(output, place, source, i);
    }
  }
}

static tn_status run_scatter(const tn_launch *launch, const void *arguments) {
  const tn_scatter_args *args = arguments;
  const operation *op = launch->data;
  walk lines = WALK_ALONG(args->dim, args->output, args->source, args->index);
  const lane *output = &lines.lanes[0], *source = &lines.lanes[1], *index = &lines.lanes[2];

  /* A sum of ones stops growing at 256 in bfloat16, so the half types combine in float32. */
  bool widen = op && (output->dtype == TN_FLOAT16 || output->dtype == TN_BFLOAT16);
  lane wide = {.length = output->length, .step = sizeof(float), .dtype = TN_FLOAT32};
  if (widen) {
    wide.data = launch->scratch(launch, wide.length * sizeof(float));
    if (!wide.data) return TN_ERROR_MEMORY;
  }

  do {
    if (widen) copy_lane(&wide, output);
    scatter_lane(launch, op, widen ? &wide : output, source, index);
    if (widen) copy_lane(output, &wide);
  } while (walk_next(&lines));
  return TN_OK;
}

const tn_kernel indexing_kernels[] = {
    {"arange", run_arange, NULL, 0},
    {"gather", run_gather, NULL, 0},
    {"scatter", run_scatter, NULL, 0},
    {"scatter_add", run_scatter, &addition, 0},
    {"scatter_mul", run_scatter, &multiplication, 0},
    {"scatter_max", run_scatter, &maximum, 0},
    {"scatter_min", run_scatter, &minimum, 0},
    {0},
};
