/* Kernels that make or follow indices. */
#include "device/indexing.h"

#include "kernel.h"
#include "kernels/sort.h"

static const gpu_program arange = {"indexing.cu", "arange_params", "arange"};
static const gpu_program move_items = {"indexing.cu", "indexing_params", "move_items<%s, %d>"};
static const gpu_program scatter_at_once = {"indexing.cu", "indexing_params",
                                            "scatter_at_once<%s, %t, %t>"};
static const gpu_program scatter_in_order = {"indexing.cu", "indexing_params",
                                             "scatter_in_order<%s, %t>"};

struct indexing {
  const tn_operand *indexed, *walked, *index;
  int64_t dim;
};

static tn_status run_arange(gpu_call *call, const void *arguments) {
  const tn_arange_args *args = arguments;
  arange_params params = {args->output->data, args->output->shape[0], args->start, args->step};
  return gpu_launch(call, &arange, GPU_VARIANT(0), gpu_grid_for(params.count), &params);
}

/* All but the layout. */
static indexing_params describe(const gpu_call *call, struct indexing operands) {
  return (indexing_params){.indexed = operands.indexed->data,
                           .walked = operands.walked->data,
                           .index = operands.index->data,
                           .count = gpu_numel(operands.index),
                           .limit = operands.indexed->shape[operands.dim],
                           .indexed_step = operands.indexed->strides[operands.dim],
                           .faults = gpu_faults_of(call)};
}

static void lay_out(indexing_params *params, struct indexing operands) {
  for (int dim = operands.index->ndim - 1; dim >= 0; dim--) {
    int64_t strides[GPU_LAYOUT_OPERANDS] = {
        [INDEXED] = dim == operands.dim ? 0 : operands.indexed->strides[dim],
        [WALKED] = operands.walked->strides[dim],
        [INDEX] = operands.index->strides[dim]};
    gpu_layout_add(&params->layout, operands.index->shape[dim], strides);
  }
}

/* Where one index moves a whole aligned row, as in an embedding, this makes each `elements`
 * neighbours one item. */
static bool join_neighbours(indexing_params *params, int64_t elements) {
  gpu_dim *dims = params->layout.dims;
  if (params->layout.ndim == 0 || dims[0].strides[INDEXED] != 1 || dims[0].strides[WALKED] != 1 ||
      dims[0].strides[INDEX] != 0) {
    return false;
  }
  int64_t distances = dims[0].extent.value | params->indexed_step;
  for (int dim = 1; dim < params->layout.ndim; dim++) {
    distances |= dims[dim].strides[INDEXED] | dims[dim].strides[WALKED];
  }
  if (distances % elements || !gpu_is_aligned(params->indexed) || !gpu_is_aligned(params->walked)) {
    return false;
  }
  dims[0].extent = gpu_divisor_of(dims[0].extent.value / elements);
  for (int dim = 1; dim < params->layout.ndim; dim++) {
    dims[dim].strides[INDEXED] /= elements;
    dims[dim].strides[WALKED] /= elements;
  }
  params->indexed_step /= elements;
  params->count /= elements;
  return true;
}

static tn_status move(gpu_call *call, struct indexing operands, bool gathers) {
  static const char *const items[] = {[1] = "uint8_t",
                                      [2] = "uint16_t",
                                      [4] = "uint32_t",
                                      [8] = "uint64_t",
                                      [GPU_PACK_BYTES] = "pack<uint32_t, 4>"};
  indexing_params params = describe(call, operands);
  lay_out(&params, operands);
  int64_t bytes = gpu_dtype_size(operands.walked->dtype);
  if (join_neighbours(&params, GPU_PACK_BYTES / bytes)) bytes = GPU_PACK_BYTES;
  return gpu_launch(call, &move_items, GPU_VARIANT(GPU_TEXT(items[bytes]), gathers),
                    gpu_grid_for(params.count), &params);
}

static tn_status run_gather(gpu_call *call, const void *arguments) {
  const tn_gather_args *args = arguments;
  return move(call, (struct indexing){args->input, args->output, args->index, args->dim}, true);
}

/* Sorts the index, once for all the lanes that repeat it, so that no two threads meet. */
static tn_status combine_in_order(gpu_call *call, struct indexing operands, const char *operation) {
  const tn_operand *index = operands.index;
  indexing_params params = describe(call, operands);
  params.length = index->shape[operands.dim];
  params.walked_step = operands.walked->strides[operands.dim];
  gpu_layout lanes = {0};
  int64_t entries = params.length;
  for (int dim = index->ndim - 1; dim >= 0; dim--) {
    int64_t strides[GPU_LAYOUT_OPERANDS] = {0};
    if (dim == operands.dim) {
      strides[INDEX] = strides[RANK] = 1;
    } else {
      strides[INDEXED] = operands.indexed->strides[dim];
      strides[WALKED] = operands.walked->strides[dim];
    }
    if (dim != operands.dim && index->strides[dim] != 0) {
      gpu_layout_add(&lanes, index->shape[dim],
                     (int64_t[GPU_LAYOUT_OPERANDS]){index->strides[dim]});
      strides[INDEX] = entries;
      entries *= index->shape[dim];
    }
    gpu_layout_add(&params.layout, index->shape[dim], strides);
  }
  params.entries =
      gpu_sorted_entries(call, index, &lanes, params.length, index->strides[operands.dim]);
  return gpu_launch(call, &scatter_in_order,
                    GPU_VARIANT(GPU_TEXT(operation), operands.walked->dtype),
                    gpu_grid_for(params.count), &params);
}

static tn_status combine_at_once(gpu_call *call, struct indexing operands) {
  indexing_params params = describe(call, operands);
  lay_out(&params, operands);
  return gpu_launch(
      call, &scatter_at_once,
      GPU_VARIANT(GPU_TEXT(call->data), operands.indexed->dtype, operands.walked->dtype),
      gpu_grid_for(params.count), &params);
}

/* Atomics need four bytes, and half types must be rounded only once. */
static tn_status combine_in_wider_copy(gpu_call *call, struct indexing operands) {
  const tn_operand *output = operands.indexed;
  tn_dtype dtype = gpu_is_half(output->dtype) ? TN_FLOAT32 : TN_INT32;
  void *memory = gpu_scratch(call, gpu_numel(output) * gpu_dtype_size(dtype));
  int64_t strides[TN_MAX_DIMS];
  tn_operand wider = gpu_contiguous_like(output, dtype, memory, strides);
  operands.indexed = &wider;
  gpu_run(call, "copy", &(tn_copy_args){&wider, output});
  combine_at_once(call, operands);
  return gpu_run(call, "copy", &(tn_copy_args){output, &wider});
}

static struct indexing scatter_operands(const tn_scatter_args *args) {
  return (struct indexing){args->output, args->source, args->index, args->dim};
}

static tn_status run_scatter(gpu_call *call, const void *arguments) {
  struct indexing operands = scatter_operands(arguments);
  return gpu_is_deterministic(call) ? combine_in_order(call, operands, "void")
                                    : move(call, operands, false);
}

/* Integers give the same result in any order. */
static tn_status run_combining_scatter(gpu_call *call, const void *arguments) {
  struct indexing operands = scatter_operands(arguments);
  tn_dtype dtype = operands.indexed->dtype;
  if (gpu_is_deterministic(call) && gpu_is_floating(dtype)) {
    return combine_in_order(call, operands, call->data);
  }
  return gpu_dtype_size(dtype) < 4 ? combine_in_wider_copy(call, operands)
                                   : combine_at_once(call, operands);
}

const gpu_kernel gpu_indexing_kernels[] = {
    {"arange", run_arange, NULL},
    {"gather", run_gather, NULL},
    {"scatter", run_scatter, NULL},
    {"scatter_add", run_combining_scatter, "op::add"},
    {"scatter_mul", run_combining_scatter, "op::mul"},
    {"scatter_max", run_combining_scatter, "op::maximum"},
    {"scatter_min", run_combining_scatter, "op::minimum"},
    {0},
};
