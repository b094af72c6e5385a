/* Attention in half types, on the matrix units. cuDNN knows it by the shape of its graph, so each
 * graph has the operations that NVIDIA's own front end would give it, even a product by one.
 *
 * What forward saves is the natural logarithm of the sum of the scaled scores' exponentials, as the
 * portable kernel's is, so either's backward may follow either's forward. */
#include <math.h>

#include "cudnn/engines.h"
#include "families.h"

enum { OLDEST_CARD = 80, WIDEST = 128, HALVES_IN_PACK = GPU_PACK_BYTES / 2 };

/* NVIDIA's front end refuses 9.10.0 and 9.10.1, and works around the backward kernels of 9.15 and
 * before unless the keys fill their tiles. */
enum { OLDEST_VERSION = 91002, LAST_NEEDING_WHOLE_TILES = 91500, KEYS_IN_TILE = 128 };

/* cuDNN takes a second or two to compile for each new shape, and text that is generated or not
 * padded has a new length at every step. So lengths that are not multiples of this are rationed. */
enum { ROUND_LENGTH = 64 };

enum { IS_CAUSAL };

/* clang-format off */
enum {
  QUERY, KEY, VALUE, OUTPUT, LOGSUMEXP, SCALE, MINUS_INFINITY,
  GRAD_OUTPUT, GRAD_QUERY, GRAD_KEY, GRAD_VALUE, OVERLAP, WIDE_GRAD_QUERY, ONE
};
/* clang-format on */

#define GIVEN(which) dnn_given(graph, which)
#define APPLY(mode, x, b) dnn_apply(graph, CUDNN_POINTWISE_##mode, x, b)

/* A float32 tensor with this many items for each query. */
static dnn_tensor for_each_query(const dnn_problem *problem, int64_t count) {
  const int64_t *shape = problem->tensors[QUERY].shape;
  return dnn_dense(CUDNN_DATA_FLOAT, shape[0], shape[1], shape[2], count);
}

static dnn_value new_rows(dnn_graph *graph, int64_t count) {
  return dnn_virtual(graph, for_each_query(graph->problem, count));
}

/* The key is given transposed. */
static dnn_value new_scores(dnn_graph *graph) {
  return new_rows(graph, graph->problem->tensors[KEY].shape[3]);
}

static dnn_value scaled_scores(dnn_graph *graph) {
  dnn_value products = dnn_matmul(graph, new_scores(graph), GIVEN(QUERY), GIVEN(KEY));
  return APPLY(MUL, products, GIVEN(SCALE));
}

static dnn_value masked(dnn_graph *graph, dnn_value scores) {
  if (!graph->problem->settings[IS_CAUSAL]) return scores;
  return dnn_lower_triangle(graph, scores, GIVEN(MINUS_INFINITY));
}

static void describe_forward(dnn_graph *graph) {
  dnn_value scores = masked(graph, scaled_scores(graph));
  dnn_value largest = dnn_reduce(graph, new_rows(graph, 1), CUDNN_REDUCE_TENSOR_MAX, scores);
  dnn_value weights = APPLY(EXP, APPLY(SUB, scores, largest), DNN_NONE);
  dnn_value sum = dnn_reduce(graph, new_rows(graph, 1), CUDNN_REDUCE_TENSOR_ADD, weights);
  dnn_pointwise(graph, GIVEN(LOGSUMEXP), CUDNN_POINTWISE_ADD, largest, APPLY(LOG, sum, DNN_NONE));
  dnn_value probabilities = dnn_virtual_like(graph, weights, GIVEN(QUERY).tensor.type);
  dnn_pointwise(graph, probabilities, CUDNN_POINTWISE_DIV, weights, sum);
  dnn_matmul(graph, GIVEN(OUTPUT), probabilities, GIVEN(VALUE));
}

/* attention.cu derives these. Here the value is given transposed too. */
static void describe_backward(dnn_graph *graph) {
  cudnnDataType_t half = GIVEN(QUERY).tensor.type;
  dnn_value terms = dnn_pointwise(graph, new_rows(graph, GIVEN(OUTPUT).tensor.shape[3]),
                                  CUDNN_POINTWISE_MUL, GIVEN(GRAD_OUTPUT), GIVEN(OUTPUT));
  dnn_value overlap = dnn_reduce(graph, new_rows(graph, 1), CUDNN_REDUCE_TENSOR_ADD, terms);
  dnn_pointwise(graph, GIVEN(OVERLAP), CUDNN_POINTWISE_MUL, overlap, GIVEN(ONE));

  dnn_value logarithms = masked(graph, APPLY(SUB, scaled_scores(graph), GIVEN(LOGSUMEXP)));
  dnn_value probabilities = APPLY(EXP, logarithms, DNN_NONE);
  dnn_matmul(graph, GIVEN(GRAD_VALUE), dnn_transpose(graph, probabilities, half),
             GIVEN(GRAD_OUTPUT));

  dnn_value grad = dnn_matmul(graph, new_scores(graph), GIVEN(GRAD_OUTPUT), GIVEN(VALUE));
  grad = APPLY(MUL, APPLY(MUL, APPLY(SUB, grad, GIVEN(OVERLAP)), probabilities), GIVEN(SCALE));
  dnn_matmul(graph, GIVEN(GRAD_KEY), dnn_transpose(graph, grad, half), GIVEN(QUERY));
  dnn_matmul(graph, GIVEN(WIDE_GRAD_QUERY), grad,
             dnn_transpose(graph, GIVEN(KEY), CUDNN_DATA_FLOAT));
  dnn_pointwise(graph, GIVEN(GRAD_QUERY), CUDNN_POINTWISE_IDENTITY, GIVEN(WIDE_GRAD_QUERY),
                DNN_NONE);
}

struct statement {
  dnn_problem problem;
  void *data[DNN_MOST_TENSORS];
  float scale;
  bool suits;
};

/* There must be several rows, of whole packs at aligned addresses, and none may be repeated. */
static void give_heads(struct statement *statement, int which, const tn_operand *heads) {
  const int64_t *shape = heads->shape;
  dnn_tensor tensor = dnn_dense(dnn_type(heads->dtype), shape[0], shape[1], shape[2], shape[3]);
  for (int dim = 0; dim < 3; dim++) {
    if (shape[dim] > 1) tensor.strides[dim] = heads->strides[dim];
    statement->suits &= tensor.strides[dim] > 0 && tensor.strides[dim] % HALVES_IN_PACK == 0;
  }
  statement->suits &= gpu_is_aligned(heads->data) && shape[2] > 1 && shape[3] <= WIDEST &&
                      shape[3] % HALVES_IN_PACK == 0;
  statement->problem.tensors[which] = tensor;
  statement->data[which] = heads->data;
}

static void give_rows(struct statement *statement, int which, int64_t count, void *memory) {
  statement->suits &= gpu_is_aligned(memory);
  statement->problem.tensors[which] = for_each_query(&statement->problem, count);
  statement->data[which] = memory;
}

static void give_number(struct statement *statement, int which, const float *number) {
  statement->problem.tensors[which] = dnn_dense(CUDNN_DATA_FLOAT, 1, 1, 1, 1);
  statement->problem.tensors[which].is_on_host = true;
  statement->data[which] = (void *)number;
}

static void turn(struct statement *statement, int which) {
  statement->problem.tensors[which] = dnn_transposed(statement->problem.tensors[which]);
}

/* States what both directions have, or gives false. cuDNN's dropout has other random numbers, a
 * mask can hide all of a query's keys, and the largest score is found before the scale's sign is
 * seen. */
static bool state(const gpu_call *call, const tn_attention_args *args,
                  struct statement *statement) {
  static const float minus_infinity = -INFINITY;
  *statement = (struct statement){.problem = {.ndim = 4, .settings = {[IS_CAUSAL] = args->causal}},
                                  .scale = (float)args->scale,
                                  .suits = true};
  if (!gpu_is_half(args->query->dtype) || args->mask || args->dropout_p > 0 ||
      !(statement->scale > 0) || call->device->architecture < OLDEST_CARD) {
    return false;
  }
  statement->problem.is_rationed =
      (args->query->shape[2] | args->key->shape[2]) % ROUND_LENGTH != 0;
  give_heads(statement, QUERY, args->query);
  give_heads(statement, KEY, args->key);
  turn(statement, KEY);
  give_heads(statement, VALUE, args->value);
  give_heads(statement, OUTPUT, args->output);
  give_rows(statement, LOGSUMEXP, 1, args->logsumexp->data);
  give_number(statement, SCALE, &statement->scale);
  if (args->causal) give_number(statement, MINUS_INFINITY, &minus_infinity);
  return statement->suits && dnn_is_present() && dnn.cudnnGetVersion() >= OLDEST_VERSION;
}

static tn_status forward(gpu_call *call, const void *arguments) {
  struct statement statement;
  if (!state(call, arguments, &statement)) return TN_DECLINED;
  statement.problem.describe = describe_forward;
  return dnn_solve(call, &statement.problem, statement.data);
}

static tn_status backward(gpu_call *call, const void *arguments) {
  static const float one = 1;
  const tn_attention_backward_args *args = arguments;
  tn_attention_args shared = {args->output, args->logsumexp, args->query, args->key,
                              args->value,  args->mask,      args->state, args->scale,
                              args->causal, args->dropout_p};
  struct statement statement;
  /* It adds up the queries' gradients with atomics. */
  if (gpu_is_deterministic(call) || !state(call, &shared, &statement)) return TN_DECLINED;
  statement.problem.describe = describe_backward;
  turn(&statement, VALUE);
  give_heads(&statement, GRAD_OUTPUT, args->grad_output);
  give_heads(&statement, GRAD_QUERY, args->grad_query);
  give_heads(&statement, GRAD_KEY, args->grad_key);
  give_heads(&statement, GRAD_VALUE, args->grad_value);
  give_number(&statement, ONE, &one);
  if (!statement.suits ||
      (args->key->shape[2] % KEYS_IN_TILE && dnn.cudnnGetVersion() <= LAST_NEEDING_WHOLE_TILES)) {
    return TN_DECLINED;
  }
  int64_t bytes = gpu_numel(args->logsumexp) * (int64_t)sizeof(float),
          width = args->query->shape[3];
  give_rows(&statement, OVERLAP, 1, gpu_scratch(call, bytes));
  give_rows(&statement, WIDE_GRAD_QUERY, width, gpu_scratch(call, bytes * width));
  return call->status == TN_OK ? dnn_solve(call, &statement.problem, statement.data) : call->status;
}

const gpu_kernel cuda_attention_kernels[] = {
    {"attention", forward, NULL},
    {"attention_backward", backward, NULL},
    {0},
};
