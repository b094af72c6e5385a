/* The meaning of cuDNN's operations on tensors of four dimensions, in float64. */
#include <math.h>
#include <stdlib.h>

#include "card.h"
#include "records.h"

typedef struct record record;

static const struct attribute *find(const record *of, cudnnBackendAttributeName_t name) {
  static const struct attribute absent;
  for (int i = 0; i < of->count; i++) {
    if (of->attributes[i].name == name) return &of->attributes[i];
  }
  return &absent;
}

#define NUMBERS(of, name) (find(of, CUDNN_ATTR_##name)->numbers)
#define PART(of, name) ((record *)find(of, CUDNN_ATTR_##name)->pointers[0])
#define SHAPE(tensor) NUMBERS(tensor, TENSOR_DIMENSIONS)

#define FOR_EACH(i, shape)                                \
  for (int64_t i[4] = {0}; (i)[0] < (shape)[0]; (i)[0]++) \
    for ((i)[1] = 0; (i)[1] < (shape)[1]; (i)[1]++)       \
      for ((i)[2] = 0; (i)[2] < (shape)[2]; (i)[2]++)     \
        for ((i)[3] = 0; (i)[3] < (shape)[3]; (i)[3]++)

static const record *pack;

/* A dimension of extent 1 is broadcast, or reduced over. */
static double *at(const record *tensor, int64_t a, int64_t b, int64_t c, int64_t d) {
  const int64_t *n = SHAPE(tensor);
  return &tensor->values[((a % n[0] * n[1] + b % n[1]) * n[2] + c % n[2]) * n[3] + d % n[3]];
}
#define AT(tensor, i) (*at(tensor, (i)[0], (i)[1], (i)[2], (i)[3]))

static void transfer(record *tensor, bool stores) {
  const struct attribute *ids = find(pack, CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS);
  void *data = NULL;
  for (int64_t i = 0; i < ids->count; i++) {
    if (ids->numbers[i] != *NUMBERS(tensor, TENSOR_UNIQUE_ID)) continue;
    data = find(pack, CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS)->pointers[i];
  }
  MOCK_REQUIRE(data);
  if (*NUMBERS(tensor, TENSOR_IS_BY_VALUE)) {
    *tensor->values = *(const float *)data;
    return;
  }
  MOCK_REQUIRE((uintptr_t)data % *NUMBERS(tensor, TENSOR_BYTE_ALIGNMENT) == 0);
  const int64_t type = *NUMBERS(tensor, TENSOR_DATA_TYPE),
                *strides = NUMBERS(tensor, TENSOR_STRIDES);
  tn_dtype dtype = type == CUDNN_DATA_FLOAT ? TN_FLOAT32 : TN_BFLOAT16;
  MOCK_REQUIRE(type == CUDNN_DATA_FLOAT || type == CUDNN_DATA_BFLOAT16);
  FOR_EACH(i, SHAPE(tensor)) {
    int64_t place = i[0] * strides[0] + i[1] * strides[1] + i[2] * strides[2] + i[3] * strides[3];
    if (stores) mock_write(dtype, data, place, AT(tensor, i));
    AT(tensor, i) = mock_read(dtype, data, place);
  }
}

static record *zeroed(record *tensor) {
  const int64_t *n = SHAPE(tensor);
  MOCK_REQUIRE(find(tensor, CUDNN_ATTR_TENSOR_DIMENSIONS)->count == 4);
  free(tensor->values);
  MOCK_REQUIRE(tensor->values = calloc(n[0] * n[1] * n[2] * n[3], sizeof(double)));
  return tensor;
}

static record *input(record *tensor) {
  if (tensor && !*NUMBERS(tensor, TENSOR_IS_VIRTUAL)) transfer(zeroed(tensor), false);
  return tensor;
}

#define IN(name) input(PART(operation, OPERATION_##name))
#define OUT(name) zeroed(PART(operation, OPERATION_##name))

static double apply(int64_t mode, double x, double b, double t, double index) {
  switch (mode) {
    case CUDNN_POINTWISE_IDENTITY: return x;
    case CUDNN_POINTWISE_ADD: return x + b;
    case CUDNN_POINTWISE_SUB: return x - b;
    case CUDNN_POINTWISE_MUL: return x * b;
    case CUDNN_POINTWISE_DIV: return x / b;
    case CUDNN_POINTWISE_EXP: return exp(x);
    case CUDNN_POINTWISE_LOG: return log(x);
    case CUDNN_POINTWISE_CMP_GE: return x >= b;
    case CUDNN_POINTWISE_GEN_INDEX: return index;
    case CUDNN_POINTWISE_BINARY_SELECT: return t ? x : b;
    default: mock_refuse(__func__, "a mode that it knows");
  }
}

static record *pointwise(const record *operation) {
  const record *function = PART(operation, OPERATION_POINTWISE_PW_DESCRIPTOR);
  record *x = IN(POINTWISE_XDESC), *b = IN(POINTWISE_BDESC), *t = IN(POINTWISE_TDESC);
  record *y = OUT(POINTWISE_YDESC);
  FOR_EACH(i, SHAPE(y)) {
    AT(y, i) = apply(*NUMBERS(function, POINTWISE_MODE), AT(x, i), b ? AT(b, i) : NAN,
                     t ? AT(t, i) : NAN, (double)i[*NUMBERS(function, POINTWISE_AXIS)]);
  }
  return y;
}

static record *reduction(const record *operation) {
  record *x = IN(REDUCTION_XDESC), *y = OUT(REDUCTION_YDESC);
  bool adds = *NUMBERS(PART(operation, OPERATION_REDUCTION_DESC), REDUCTION_OPERATOR) ==
              CUDNN_REDUCE_TENSOR_ADD;
  FOR_EACH(i, SHAPE(y)) AT(y, i) = adds ? 0 : -INFINITY;
  FOR_EACH(i, SHAPE(x)) AT(y, i) = adds ? AT(y, i) + AT(x, i) : fmax(AT(y, i), AT(x, i));
  return y;
}

static record *matmul(const record *operation) {
  record *a = IN(MATMUL_ADESC), *b = IN(MATMUL_BDESC), *c = OUT(MATMUL_CDESC);
  FOR_EACH(i, SHAPE(c)) {
    for (int64_t k = 0; k < SHAPE(a)[3]; k++) {
      AT(c, i) += *at(a, i[0], i[1], i[2], k) * *at(b, i[0], i[1], k, i[3]);
    }
  }
  return c;
}

/* A view of the same memory; here, always one with the last two dimensions swapped. */
static record *reshape(const record *operation) {
  record *x = IN(RESHAPE_XDESC), *y = OUT(RESHAPE_YDESC);
  const int64_t *before = NUMBERS(x, TENSOR_STRIDES), *after = NUMBERS(y, TENSOR_STRIDES);
  MOCK_REQUIRE(before[2] == after[3] && before[3] == after[2]);
  FOR_EACH(i, SHAPE(y)) AT(y, i) = *at(x, i[0], i[1], i[3], i[2]);
  return y;
}

/* Adds to `unknown`, which is one of the three, the products of the other two. */
static record *convolve(const record *windows, record *x, record *w, record *y, record *unknown) {
  const int64_t *stride = NUMBERS(windows, CONVOLUTION_FILTER_STRIDES);
  const int64_t *padding = NUMBERS(windows, CONVOLUTION_PRE_PADDINGS);
  const int64_t *dilation = NUMBERS(windows, CONVOLUTION_DILATIONS), *n = SHAPE(w);
  MOCK_REQUIRE(*NUMBERS(windows, CONVOLUTION_CONV_MODE) == CUDNN_CROSS_CORRELATION);
  int64_t outputs_in_group = n[0] / (SHAPE(x)[1] / n[1]);
  FOR_EACH(i, SHAPE(y)) {
    FOR_EACH(j, ((int64_t[]){1, n[1], n[2], n[3]})) {
      int64_t row = i[2] * stride[0] - padding[0] + j[2] * dilation[0];
      int64_t column = i[3] * stride[1] - padding[1] + j[3] * dilation[1];
      if (row < 0 || row >= SHAPE(x)[2] || column < 0 || column >= SHAPE(x)[3]) continue;
      double *pixel = at(x, i[0], i[1] / outputs_in_group * n[1] + j[1], row, column);
      double *weight = at(w, i[1], j[1], j[2], j[3]);
      if (unknown == x) *pixel += *weight * AT(y, i);
      if (unknown == w) *weight += *pixel * AT(y, i);
      if (unknown == y) AT(y, i) += *pixel * *weight;
    }
  }
  return unknown;
}

static record *convolution(const record *operation) {
#define WINDOWS(kind) PART(operation, OPERATION_CONVOLUTION_##kind##_CONV_DESC)
  if (WINDOWS(FORWARD)) {
    record *y = OUT(CONVOLUTION_FORWARD_Y);
    return convolve(WINDOWS(FORWARD), IN(CONVOLUTION_FORWARD_X), IN(CONVOLUTION_FORWARD_W), y, y);
  }
  if (WINDOWS(BWD_DATA)) {
    record *x = OUT(CONVOLUTION_BWD_DATA_DX);
    return convolve(WINDOWS(BWD_DATA), x, IN(CONVOLUTION_BWD_DATA_W), IN(CONVOLUTION_BWD_DATA_DY),
                    x);
  }
  record *w = OUT(CONVOLUTION_BWD_FILTER_DW);
  return convolve(WINDOWS(BWD_FILTER), IN(CONVOLUTION_BWD_FILTER_X), w,
                  IN(CONVOLUTION_BWD_FILTER_DY), w);
}

static record *evaluate(const record *operation) {
  switch (operation->type) {
    case CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR: return pointwise(operation);
    case CUDNN_BACKEND_OPERATION_REDUCTION_DESCRIPTOR: return reduction(operation);
    case CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR: return matmul(operation);
    case CUDNN_BACKEND_OPERATION_RESHAPE_DESCRIPTOR: return reshape(operation);
    default: return convolution(operation);
  }
}

void evaluate_graph(const record *graph, const record *variant_pack) {
  const struct attribute *operations = find(graph, CUDNN_ATTR_OPERATIONGRAPH_OPS);
  mock_note("graph of %d", (int)operations->count);
  pack = variant_pack;
  for (int64_t i = 0; i < operations->count; i++) {
    record *result = evaluate(operations->pointers[i]);
    if (!*NUMBERS(result, TENSOR_IS_VIRTUAL)) transfer(result, true);
  }
}
