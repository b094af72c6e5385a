/* The kernels matmul and addmm. */
#include "dense/onednn.h"
#include "dense/product.h"
#include "strided/copy.h"
#include "strided/stand_in.h"

enum {
  PRIMITIVE_WORK = 64 * 64 * 64, /* multiply-adds that are worth calling oneDNN for */
};

/* The first matrix of a batch. A stride that nothing depends on becomes 1, the quickest. */
static matrix matrix_of(const tn_operand *operand) {
  return (matrix){operand->data, .row_stride = operand->shape[1] == 1 ? 1 : operand->strides[1],
                  .column_stride = operand->shape[2] == 1 ? 1 : operand->strides[2]};
}

/* Vectors lie along the output's rows, so a single column is better computed as a single row. */
static void turn_column_into_row(product *whole, product_batch *batch) {
  const product column = *whole;
  whole->rows = 1;
  whole->columns = column.rows;
  whole->left = transposed(column.right);
  whole->right = transposed(column.left);
  const int64_t left_stride = batch->left_stride;
  batch->left_stride = batch->right_stride;
  batch->right_stride = left_stride;
}

static tn_status multiply_by_tiles(const tn_launch *launch, const void *arguments) {
  const tn_addmm_args *args = arguments;
  const tn_operand *output = args->output, *addend = args->addend;
  product whole = {.rows = output->shape[1],
                   .columns = output->shape[2],
                   .depth = args->left->shape[2],
                   .output = row_major(output->data, output->shape[2]),
                   .left = matrix_of(args->left),
                   .right = matrix_of(args->right),
                   .alpha = args->alpha,
                   .beta = args->beta};
  product_batch batch = {.count = output->shape[0],
                         .output_stride = whole.rows * whole.columns,
                         .left_stride = args->left->strides[0],
                         .right_stride = args->right->strides[0]};
  const bool one_column = whole.columns == 1;
  if (addend) {
    whole.addend = matrix_of(addend);
    if ((one_column ? whole.addend.row_stride : whole.addend.column_stride) != 1) {
      cpu_copy(output, addend);
      addend = output;
      whole.addend = whole.output;
    }
    batch.addend_stride = addend->strides[0];
  }
  if (one_column) turn_column_into_row(&whole, &batch);
  return cpu_product(launch, tiles_for(output->dtype), &whole, &batch);
}

static dnnl_status_t describe_matmul(dnnl_primitive_desc_t *descriptor, dnnl_engine_t engine,
                                     const onednn_problem *problem,
                                     const dnnl_memory_desc_t *tensors,
                                     const_dnnl_primitive_attr_t attributes) {
  (void)problem;
  return dnnl_matmul_primitive_desc_create(descriptor, engine, tensors[1], tensors[2], tensors[3],
                                           tensors[0], attributes);
}

/* Whether a batch of matrices is contiguous, or would be if they were transposed. */
static bool is_dense(const tn_operand *operand) {
  const int64_t *shape = operand->shape, *strides = operand->strides;
  tn_operand flipped = *operand;
  flipped.shape = (const int64_t[]){shape[0], shape[2], shape[1]};
  flipped.strides = (const int64_t[]){strides[0], strides[2], strides[1]};
  return cpu_is_contiguous(operand) || cpu_is_contiguous(&flipped);
}

/* Only oneDNN has the instructions that multiply half types. */
static tn_status multiply_by_onednn(const tn_launch *launch, const tn_addmm_args *args) {
  const tn_operand *output = args->output, *addend = args->addend;
  if (!onednn_is_native(output->dtype) || args->alpha != 1 || !is_dense(args->left) ||
      !is_dense(args->right) || (double)cpu_numel(output) * args->left->shape[2] < PRIMITIVE_WORK) {
    return TN_DECLINED;
  }
  onednn_problem problem = {describe_matmul,
                            .tensors = {onednn_tensor_of(DNNL_ARG_DST, output, false),
                                        onednn_tensor_of(DNNL_ARG_SRC, args->left, false),
                                        onednn_tensor_of(DNNL_ARG_WEIGHTS, args->right, false)}};
  if (addend) {
    const bool is_bias = (addend->shape[0] == 1 || addend->strides[0] == 0) &&
                         addend->strides[1] == 0 && addend->strides[2] == 1;
    if (!is_bias || args->beta != 1 || addend->data == output->data) return TN_DECLINED;
    tn_operand bias = *addend;
    bias.shape = (const int64_t[]){1, 1, output->shape[2]};
    problem.tensors[3] = onednn_tensor_of(DNNL_ARG_BIAS, &bias, false);
  }
  return onednn_run(
      launch, &problem,
      (void *[]){output->data, args->left->data, args->right->data, cpu_data(addend)});
}

static tn_status addmm(const tn_launch *launch, const void *arguments) {
  tn_addmm_args args = *(const tn_addmm_args *)arguments;
  if (args.output->dtype == cpu_compute_dtype(args.output->dtype))
    return multiply_by_tiles(launch, &args);
  const tn_status status = multiply_by_onednn(launch, &args);
  if (status != TN_DECLINED) return status;
  return cpu_run_widened(launch, multiply_by_tiles, &args, OPERANDS(&args.output),
                         OPERANDS(&args.left, &args.right, &args.addend));
}

static tn_status matmul(const tn_launch *launch, const void *arguments) {
  const tn_matmul_args *args = arguments;
  return addmm(
      launch, &(tn_addmm_args){args->output, .left = args->left, .right = args->right, .alpha = 1});
}

const tn_kernel cpu_matmul_kernels[] = {
    CPU_KERNEL("matmul", matmul, NULL),
    CPU_KERNEL("addmm", addmm, NULL),
    {0},
};
