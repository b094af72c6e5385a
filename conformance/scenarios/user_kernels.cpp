#include <cmath>

#include "scenarios/streams.hpp"

namespace {

struct KernelScenario : StreamScenario {
  tn_user_kernel *compile(const std::string &source, const char *name,
                          const Shape &block = {64}) const {
    return tn_user_kernel_compile(cx, source.c_str(), name, block.data(), int64_t(block.size()),
                                  nullptr);
  }

  void launch(tn_user_kernel *kernel, const Shape &grid, const std::vector<tn_tensor *> &arguments,
              int64_t shared_bytes = 0) const {
    tn_user_kernel_launch(cx, kernel, grid.data(), int64_t(grid.size()), arguments.data(),
                          int64_t(arguments.size()), shared_bytes);
  }

  /* A device with no compiler passes by saying so. */
  bool was_refused() const {
    if (tn_error_code(cx) != TN_ERROR_UNSUPPORTED) return false;
    expect_error(TN_ERROR_UNSUPPORTED, {device_under_test(), "no compiler"});
    return true;
  }
};

/* With a byte order mark and Windows line ends, and a comment with no line end at all. */
const char *const scale_source =
    "\xEF\xBB\xBF"
    "extern \"C\" __global__ void scale(float *y, const float *__restrict__ x, float a, int n) "
    "{\r\n"
    "  int i = blockIdx.x * blockDim.x + threadIdx.x;\r\n"
    "  if (i < n) y[i] = a * (x ? x[i] : y[i]);\r\n"
    "} // the end \\";

} /* namespace */

TEST_CASE_METHOD(KernelScenario, "user-kernel/launch") {
  tn_user_kernel *scale = compile(scale_source, "scale");
  if (was_refused()) return;

  /* It is ordered against other streams, both ways. */
  tn_tensor *x = tn_arange(cx, nullptr, real(101), nullptr, TN_FLOAT32, nullptr), *y = ones({100});
  int64_t waits = tn_synchronizations(cx), launches = tn_kernel_launches(cx);
  tn_set_stream(cx, side);
  launch(scale, {2}, {y, tn_narrow(cx, x, 0, 1, 100), whole(3), whole(100)});
  launch(scale, {2}, {y, nullptr, real(0.5), whole(100)});
  launch(scale, {0}, {y, nullptr, real(0), whole(100)});
  CHECK(tn_kernel_launches(cx) == launches + 2);
  tn_set_stream(cx, usual);
  tn_zero_(cx, x);
  CHECK(tn_synchronizations(cx) == waits);
  CHECK(values(total(x)) == Values{0});
  CHECK(values(total(y)) == Values{1.5 * 5050});

  /* Only a pointer that is not to const counts as a write. */
  tn_tensor *w = leaf({2}), *factor = tensor({3}), *out = ones({1});
  tn_tensor *product = tn_mul(cx, w, factor);
  launch(scale, {1}, {out, factor, real(1), whole(1)});
  tn_backward(cx, product);
  CHECK(gradient(w) == Values{3});
  product = tn_mul(cx, w, factor);
  launch(scale, {1}, {factor, out, real(2), whole(1)});
  tn_backward(cx, product);
  expect_error(TN_ERROR_AUTOGRAD, {"mul"});
  launch(scale, {1}, {product, out, real(2), whole(1)});
  expect_error(TN_ERROR_AUTOGRAD, {"scale", "argument 0", "requires a gradient"});
}

TEST_CASE_METHOD(KernelScenario, "user-kernel/arguments") {
  tn_user_kernel *scale = compile(scale_source, "scale");
  if (was_refused()) return;
  tn_tensor *y = tensor({1, 2}), *a = real(2), *n = whole(2);
  launch(scale, {1}, {y, y, a});
  expect_error(TN_ERROR_ARGUMENT, {"scale", "takes 4", "got 3"});
  launch(scale, {1}, {y, integers({1, 2}), a, n});
  expect_error(TN_ERROR_DTYPE, {"argument 1", "int64", "float32"});
  launch(scale, {1}, {y, tn_t(cx, ones({2, 2})), a, n});
  expect_error(TN_ERROR_SHAPE, {"argument 1", "contiguous"});
  launch(scale, {1}, {y, to(y, other_device()), a, n});
  expect_error(TN_ERROR_DEVICE, {"argument 1", other_device(), device_under_test()});
  launch(scale, {1}, {y, a, a, n});
  expect_error(TN_ERROR_ARGUMENT, {"argument 1", "tensor"});
  launch(scale, {1}, {y, y, y, n});
  expect_error(TN_ERROR_ARGUMENT, {"argument 2", "scalar"});
  launch(scale, {1}, {y, y, a, real(2)});
  expect_error(TN_ERROR_ARGUMENT, {"argument 3", "float", "int32"});
  launch(scale, {1}, {y, y, a, whole(int64_t{1} << 31)});
  expect_error(TN_ERROR_ARGUMENT, {"argument 3", "2147483648", "int32"});
  launch(scale, {1, 65536}, {y, y, a, n});
  expect_error(TN_ERROR_ARGUMENT, {"grid", "65535"});
  launch(scale, {1}, {y, y, a, n}, 1 << 30);
  expect_error(TN_ERROR_ARGUMENT, {"shared_bytes"});
  CHECK(values(y) == Values{1, 2});
}

TEST_CASE_METHOD(KernelScenario, "user-kernel/compile-errors") {
  compile("", "f>(p); } g<h");
  expect_error(TN_ERROR_ARGUMENT, {"not a function's name"});
  compile("", "f", {10, 10});
  expect_error(TN_ERROR_ARGUMENT, {"100 threads", "multiple of 64"});
  compile(std::string((1 << 20) + 1, ' '), "f");
  expect_error(TN_ERROR_ARGUMENT, {"longer than"});

  /* The whole log comes back, with the source's own line numbers. */
  std::string source = std::string(40, '\n') + "__global__ void f(float *y) {\n";
  for (int i = 0; i < 12; i++) source += "  y[0] = undeclared_" + std::to_string(i) + ";\n";
  compile(source + "}", "f");
  if (was_refused()) return;
  std::string log = tn_error_message(cx);
  CHECK(
      (log.find("source:42") != std::string::npos || log.find("source(42)") != std::string::npos));
  expect_error(TN_ERROR_ARGUMENT, {"does not compile", "undeclared_0", "undeclared_11"});

  compile(scale_source, "absent");
  expect_error(TN_ERROR_ARGUMENT, {"does not compile", "absent"});
}

TEST_CASE_METHOD(KernelScenario, "user-kernel/language") {
  /* Its own names are those of things that a backend is likely to have too. */
  const char *source = R"(
    #define THREADS 128
    #define KERNEL __global__
    struct pack { int unused; };
    __device__ __forceinline__ int divide(int a, int b) { return a / b; }

    template <class Half, int OFFSET>
    KERNEL void __launch_bounds__(THREADS)
    tour(int64_t *counts, float *sums, Half *halves, const int64_t *index, unsigned big, bool flag) {
      __shared__ int slots[blockDim.x * blockDim.y * blockDim.z];
      int *mirror = (int *)tn_dynamic_shared();
      int thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
      int block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
      slots[thread] = block * THREADS + thread;
      __syncthreads();
      mirror[thread] = slots[THREADS - 1 - thread];
      atomicAdd(&counts[0], mirror[thread]);

      float down = thread;
      double across = thread;
      for (int step = divide(warpSize, 2); step > 0; step /= 2) {
        down += __shfl_down_sync(~0u, down, step);
        across += __shfl_xor_sync(~0u, across, step);
      }
      down = __shfl_sync(~0u, down, 0);
      if (thread % warpSize == 1) {
        atomicAdd(&sums[0], down);
        atomicAdd(&sums[1], across);
      }
      if (atomicCAS(&counts[1], 0, -1) == 0) atomicAdd(&counts[2], gridDim.z + big + flag);
      __threadfence();

      if (block == 0 && thread < 2 && tn_check_index(index[thread], 2)) {
        Half &half = halves[index[thread]];
        half = max(min(half * rsqrtf(4), 100), 0) + OFFSET + floorf(logf(fabsf(-8)));
      }
    })";
  require_dtypes({TN_BFLOAT16});
  tn_user_kernel *tour = compile(source, "tour<bfloat16, -1>", {16, 4, 2});
  if (was_refused()) return;
  tn_tensor *counts = integers({0, 0, 0}), *sums = tensor({0, 0});
  tn_tensor *halves =
      tn_to(cx, tensor({6, 400}), nullptr, TN_BFLOAT16, false, false, TN_PRESERVE_FORMAT);
  auto run = [&](tn_tensor *index, int64_t big) {
    launch(tour, {2, 3, 2}, {counts, sums, halves, index, whole(big), whole(1)}, 128 * sizeof(int));
  };
  run(integers({1, 0}), 3000000000);
  CHECK(values(counts) == Values{1536.0 * 1535 / 2, -1, 3000000003});
  CHECK(values(sums) == Values(2, 12.0 * 128 * 127 / 2));
  CHECK(values(halves) == Values{4, 101});

  run(integers({0, 9}), 0);
  tn_synchronize(cx, nullptr);
  expect_error(TN_ERROR_INDEX, {"tour", "index 9", "size 2"});
  run(integers({0, 1}), -1);
  expect_error(TN_ERROR_ARGUMENT, {"argument 4", "unsigned"});
}

TEST_CASE_METHOD(KernelScenario, "user-kernel/mathematics") {
  const char *source = R"(
    #define BOTH(name, ...) (name(__VA_ARGS__) + name##f(__VA_ARGS__)) / 2
    __global__ void evaluate(float *out, float x, float y) {
      float results[] = {
          BOTH(exp, x),   BOTH(expm1, x), BOTH(log, x),     BOTH(log2, x),    BOTH(log1p, x),
          BOTH(pow, x, y), BOTH(sqrt, x), BOTH(sin, x),     BOTH(cos, x),     BOTH(tan, x),
          BOTH(atan2, x, y), BOTH(tanh, x), BOTH(erf, x),   BOTH(fabs, y),    BOTH(floor, y),
          BOTH(ceil, y),  BOTH(trunc, y), BOTH(round, y),   BOTH(fmod, y, x), BOTH(fmin, x, y),
          BOTH(fmax, x, y), BOTH(fma, x, y, x), float16(y) * 2, float(isnan(sqrtf(y))),
          float(isinf(expf(1000 * x)) != 0)};
      if (threadIdx.x < sizeof results / sizeof *results) out[threadIdx.x] = results[threadIdx.x];
    })";
  tn_user_kernel *evaluate = compile(source, "evaluate");
  if (was_refused()) return;
  const double x = 0.75, y = -2.5;
  Values expected = {exp(x), expm1(x), log(x),      log2(x), log1p(x), pow(x, y), sqrt(x), sin(x),
                     cos(x), tan(x),   atan2(x, y), tanh(x), erf(x),   2.5,       -3,      -2,
                     -2,     -3,       -0.25,       y,       x,        -1.125,    -5,      1,
                     1};
  tn_tensor *out = ones({int64_t(expected.size())});
  launch(evaluate, {1}, {out, real(x), real(y)});
  CHECK(close(values(out), expected));
}

TEST_CASE_METHOD(KernelScenario, "user-kernel/foreign-code") {
  tn_tensor *w = leaf({2}), *factor = tensor({3});
  tn_tensor *product = tn_mul(cx, w, factor);
  tn_mark_written(cx, factor);
  tn_backward(cx, product);
  expect_error(TN_ERROR_AUTOGRAD, {"mul"});

  /* Whatever is enqueued after asking for the pointer comes after the tensor's earlier uses. */
  tn_set_stream(cx, side);
  tn_neg_(cx, factor);
  tn_set_stream(cx, usual);
  CHECK(tn_data_ptr(cx, factor) != nullptr);
  tn_stream_synchronize(cx, usual);
  CHECK(tn_stream_query(cx, side));

  /* The op stands for a foreign write, of which Tenon knows only by the mark. */
  tn_set_stream(cx, side);
  tn_exp(cx, w);
  tn_mark_written(cx, factor);
  tn_set_stream(cx, usual);
  CHECK(values(factor) == Values{-3});
  CHECK(tn_stream_query(cx, side));
}
