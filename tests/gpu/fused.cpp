/* The fused kernels and the vendor's libraries, at sizes that take many tiles, blocks and launches,
 * against float64 on `cpu`. DEVICE names the GPU (default: gpu). */
#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <cstdlib>
#include <functional>

#include "scenarios/fixture.hpp"

namespace {

using Tensors = std::vector<tn_tensor *>;
using Function = std::function<Tensors(const Tensors &)>;

#define LIST(items) (items).data(), static_cast<int64_t>((items).size())

struct Fused : Fixture {
  const char *gpu = std::getenv("DEVICE") ? std::getenv("DEVICE") : "gpu";
  const tn_dtype dtype = GENERATE(as<tn_dtype>{}, TN_FLOAT32, TN_FLOAT64, TN_FLOAT16, TN_BFLOAT16);

  Fused() {
    tn_set_default_device(cx, gpu);
    if (tn_failed(cx)) {
      std::string reason = tn_error_message(cx);
      tn_error_clear(cx);
      SKIP(reason);
    }
    tn_set_default_device(cx, "cpu");
  }

  tn_tensor *moved(tn_tensor *input, const char *where, tn_dtype to = TN_DTYPE_DEFAULT) const {
    return tn_to(cx, input, where, to, false, true, TN_PRESERVE_FORMAT);
  }

  /* Normal numbers that the dtype holds exactly. */
  tn_tensor *sample(const Shape &shape, double scale = 1, double mean = 0) const {
    return moved(tn_add(cx, tn_mul(cx, normal(shape), real(scale)), real(mean), nullptr), "cpu",
                 dtype);
  }

  tn_tensor *images(const Shape &shape, bool channels_last, double mean = 0) const {
    return tn_contiguous(cx, sample(shape, 1, mean),
                         channels_last ? TN_CHANNELS_LAST : TN_CONTIGUOUS_FORMAT);
  }

  /* Where `evaluate` is working, for the tensors that a function makes itself. */
  const char *device = nullptr;
  tn_dtype precision = TN_DTYPE_DEFAULT;

  /* The outputs, and then the inputs' gradients. */
  Tensors evaluate(const Function &function, Tensors inputs, bool differentiates) {
    tn_manual_seed(cx, 7);
    for (tn_tensor *&input : inputs) {
      input = moved(input, device, precision);
      tn_requires_grad_(cx, input, differentiates);
    }
    Tensors results = function(inputs);
    if (!differentiates) return results;
    tn_tensor *loss = real(0);
    for (tn_tensor *output : results) {
      tn_tensor *weighted = tn_mul(cx, output, moved(sample(shape(output)), device, precision));
      loss = tn_add(cx, total(weighted), loss, nullptr);
    }
    tn_backward(cx, loss);
    for (tn_tensor *input : inputs) results.push_back(tn_grad(cx, input));
    return results;
  }

  double largest(tn_tensor *input) const {
    return values(tn_amax(cx, tn_abs(cx, input), nullptr, -1, false))[0];
  }

  /* The conformance suite's relative tolerances, as shares of each result's largest element. */
  void check(const Tensors &inputs, const Function &function, bool differentiates = true) {
    double tolerance = dtype == TN_FLOAT32   ? 1e-4
                       : dtype == TN_FLOAT64 ? 1e-7
                       : dtype == TN_FLOAT16 ? 2e-3
                                             : 2e-2;
    device = "cpu", precision = TN_FLOAT64;
    Tensors expected = evaluate(function, inputs, differentiates);
    device = gpu, precision = dtype;
    Tensors actual = evaluate(function, inputs, differentiates);
    for (size_t result = 0; result < expected.size(); result++) {
      Shape of_first_input = shape(inputs[0]);
      CAPTURE(dtype, of_first_input, result);
      tn_tensor *found = moved(tn_detach(cx, actual[result]), "cpu", TN_FLOAT64);
      double error = largest(tn_sub(cx, found, expected[result], nullptr));
      CHECK(error <= tolerance * largest(expected[result]));
    }
  }
};

} // namespace

TEST_CASE_METHOD(Fused, "large products", "[fused]") {
  for (int64_t width : {65, 256}) {
    check({sample({300, 1000}), sample({width, 1000}), sample({width})},
          [&](auto &x) { return Tensors{tn_linear(cx, x[0], x[1], x[2])}; });
  }
  check({sample({5, 131, 70}), sample({70, 96})}, [&](auto &x) {
    return Tensors{tn_matmul(cx, tn_narrow(cx, x[0], 2, 1, 64), tn_narrow(cx, x[1], 0, 3, 64))};
  });
}

TEST_CASE_METHOD(Fused, "large convolutions", "[fused]") {
  for (bool channels_last : {false, true}) {
    for (int64_t groups : {1, 2}) {
      const Shape stride = {groups}, one = {1};
      check({images({8, 32, 16, 16}, channels_last), sample({64, 32 / groups, 3, 3}), sample({64})},
            [&](auto &x) {
              return Tensors{
                  tn_conv2d(cx, x[0], x[1], x[2], LIST(stride), LIST(one), LIST(one), groups)};
            });
    }
  }
}

TEST_CASE_METHOD(Fused, "long softmax and cross-entropy", "[fused]") {
  for (const Shape &size : {Shape{3, 20011}, {5000, 65}, {4, 700, 33}}) {
    check({sample(size, 2)}, [&](auto &x) {
      return Tensors{tn_softmax(cx, x[0], 1, TN_DTYPE_DEFAULT),
                     tn_log_softmax(cx, x[0], 1, TN_DTYPE_DEFAULT)};
    });
    if (size.size() > 2) continue;
    tn_tensor *target = tn_randint(cx, 0, size[1], size.data(), 1, nullptr, TN_INT64, "cpu");
    tn_tensor *weight = tn_abs(cx, sample({size[1]}));
    check({sample(size, 2)}, [&](auto &x) {
      tn_tensor *loss =
          tn_cross_entropy(cx, x[0], moved(target, device), moved(weight, device, precision), 3,
                           TN_REDUCTION_MEAN, 0.1);
      /* Unscaled, the gradient of a mean over so many rows is subnormal in float16. */
      return Tensors{tn_mul(cx, loss, real(1024))};
    });
  }
}

TEST_CASE_METHOD(Fused, "large layer and RMS norms", "[fused]") {
  for (const Shape &size : {Shape{4100, 128}, {70, 3001}, {9000, 7}}) {
    check({sample(size, 1, 3), sample({size[1]}), sample({size[1]})},
          [&](auto &x) { return Tensors{tn_layer_norm(cx, x[0], &size[1], 1, x[1], x[2], 1e-5)}; });
    check({sample(size, 1, 3), sample({size[1]})},
          [&](auto &x) { return Tensors{tn_rms_norm(cx, x[0], &size[1], 1, x[1], nullptr)}; });
  }
}

TEST_CASE_METHOD(Fused, "large batch norms", "[fused]") {
  for (bool channels_last : {false, true}) {
    for (const Shape &size : {Shape{16, 64, 24, 24}, {40, 37, 11, 13}, {64, 3, 30, 30}}) {
      const Shape channels = {size[1]};
      check({images(size, channels_last, 3), sample(channels), sample(channels)}, [&](auto &x) {
        tn_tensor *mean = moved(ones(channels), device, precision), *variance = moved(mean, device);
        tn_tensor *output = tn_batch_norm(cx, x[0], mean, variance, x[1], x[2], true, 0.5, 1e-5);
        return Tensors{output, mean, variance};
      });
    }
  }
}

TEST_CASE_METHOD(Fused, "large pools and dropout", "[fused]") {
  const Shape one = {1}, two = {2}, three = {3};
  for (bool channels_last : {false, true}) {
    check({images({6, 20, 31, 28}, channels_last)}, [&](auto &x) {
      return Tensors{
          tn_max_pool2d(cx, x[0], LIST(three), LIST(two), LIST(one), LIST(one), true),
          tn_avg_pool2d(cx, x[0], LIST(three), LIST(two), LIST(one), true, false, nullptr)};
    });
  }
  check({sample({100003})}, [&](auto &x) { return Tensors{tn_dropout(cx, x[0], 0.3, true)}; });
}

TEST_CASE_METHOD(Fused, "attention over many tiles", "[fused]") {
  struct Problem {
    int64_t heads, queries, keys, width, value_width;
    bool causal, masked;
    double dropout;
  };
  for (Problem p : {Problem{32, 130, 130, 32, 32, true, false, 0},
                    {20, 70, 201, 64, 50, false, true, 0},
                    {2, 150, 90, 100, 128, true, false, 0.25},
                    {18, 100, 100, 128, 128, true, false, 0},
                    {1, 40, 75, 256, 200, false, false, 0}}) {
    tn_tensor *mask = sample({p.queries, p.keys});
    check({sample({2, p.heads, p.queries, p.width}), sample({2, p.heads, p.keys, p.width}),
           sample({2, p.heads, p.keys, p.value_width})},
          [&](auto &x) {
            return Tensors{tn_scaled_dot_product_attention(
                cx, x[0], x[1], x[2], p.masked ? moved(mask, device, precision) : nullptr,
                p.dropout, p.causal, nullptr, false)};
          });
  }
}

TEST_CASE_METHOD(Fused, "wide LSTMs", "[fused]") {
  for (const Shape &size : {Shape{9, 33, 150}, {3, 70, 384}}) {
    const int64_t batch = size[1], hidden = size[2], features = 20;
    Tensors inputs = {sample({size[0], batch, features}), sample({2, batch, hidden}),
                      sample({2, batch, hidden})};
    for (int direction = 0; direction < 2; direction++) {
      for (const Shape &part :
           {Shape{4 * hidden, features}, {4 * hidden, hidden}, {4 * hidden}, {4 * hidden}}) {
        inputs.push_back(sample(part, 0.05));
      }
    }
    check(inputs, [&](auto &x) {
      Tensors results(3);
      tn_lstm(cx, x[0], &x[1], 2, &x[3], 8, true, 1, 0, true, true, false, &results[0], &results[1],
              &results[2]);
      return results;
    });
  }
}

TEST_CASE_METHOD(Fused, "optimizer steps over more tensors than one launch takes", "[fused]") {
  Tensors start;
  for (int64_t i = 0; i < 70; i++) start.push_back(sample({1 + i * i * 3}, 1, 3));
  for (int variant = 0; variant < 4; variant++) {
    CAPTURE(variant);
    bool unusual = variant % 2;
    tn_optim_sgd_options sgd = {sizeof sgd, 0.25, 0.8, unusual ? 0 : 0.3, 0.2, unusual, unusual};
    tn_optim_adam_options adam = {sizeof adam, 0.25,    0.7,     0.5,      0.1,
                                  0.2,         unusual, unusual, !unusual, 0};
    auto train = [&](const Tensors &params) {
      for (tn_tensor *param : params) tn_requires_grad_(cx, param, true);
      tn_optimizer *optimizer = variant < 2 ? tn_optim_sgd(cx, LIST(params), &sgd)
                                            : tn_optim_adam(cx, LIST(params), &adam);
      for (int step = 0; step < 3; step++) {
        for (tn_tensor *param : params) {
          tn_set_grad(cx, param, moved(sample(shape(param)), device, precision));
        }
        tn_optimizer_step(cx, optimizer);
      }
      return Tensors{tn_cat(cx, LIST(params), 0)};
    };
    check(start, train, false);
  }
}
