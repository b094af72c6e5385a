/* Checks that suit any differentiable call of an op. */
#pragma once

#include "support.hpp"

struct OpSample {
  const char *name;
  std::vector<Shape> shapes; /* of its inputs, which are float64 and normal */
  tn_tensor *(*run)(tn_context *cx, tn_tensor *const *x);

  /* Of the sum of the result's squares, so that even a linear op has a second derivative. */
  tn_list *gradients(tn_context *cx, tn_tensor *const *x, bool create_graph) const {
    tn_tensor *loss = tn_sum(cx, tn_square(cx, run(cx, x)), TN_NONE, false, TN_DTYPE_DEFAULT);
    return tn_autograd_grad(cx, &loss, 1, x, static_cast<int64_t>(shapes.size()), TN_NONE,
                            create_graph, create_graph, false);
  }

  std::vector<tn_tensor *> inputs(tn_context *cx) const {
    std::vector<tn_tensor *> x;
    for (const Shape &shape : shapes) {
      x.push_back(tn_randn(cx, shape.data(), static_cast<int64_t>(shape.size()), nullptr,
                           TN_FLOAT64, nullptr));
      tn_requires_grad_(cx, x.back(), true);
    }
    return x;
  }
};

#define SAMPLE(name, call, ...)                                                   \
  OpSample {                                                                      \
    name, {__VA_ARGS__}, [](tn_context *cx, tn_tensor *const *x) { return call; } \
  }

inline void check_second_derivatives(tn_context *cx, OpSample sample) {
  auto recorded_gradients = [](tn_context *inner, tn_tensor *const *x, int64_t, void *user) {
    tn_set_grad_enabled(inner, true);
    tn_scope_open(inner);
    tn_list *gradients = static_cast<OpSample *>(user)->gradients(inner, x, true);
    return static_cast<tn_list *>(tn_scope_close_keep(inner, gradients));
  };
  std::vector<tn_tensor *> x = sample.inputs(cx);
  bool agrees = tn_gradcheck(cx, recorded_gradients, x.data(), static_cast<int64_t>(x.size()),
                             nullptr, &sample, nullptr);
  INFO(sample.name << ": " << (agrees ? "" : tn_error_message(cx)));
  REQUIRE(agrees);
}

/* Raises the limit on the default device's memory a block at a time, until the sample runs. */
inline void check_running_out_of_memory(tn_context *cx, const char *device,
                                        const OpSample &sample) {
  INFO(sample.name);
  std::vector<tn_tensor *> x = sample.inputs(cx);
  const int64_t live = tn_memory_allocated(cx, device);
  int failures = 0;
  for (bool done = false; !done; failures += done ? 0 : 1) {
    tn_set_memory_limit(cx, device, live + 1 + (int64_t{64} * failures));
    tn_scope_open(cx);
    done = sample.gradients(cx, x.data(), false) != nullptr;
    tn_scope_close(cx);
    if (!done && tn_error_code(cx) != TN_ERROR_MEMORY) FAIL(tn_error_message(cx));
    tn_error_clear(cx);
    tn_set_memory_limit(cx, device, -1);
  }
  CHECK(failures > 0);
  CHECK(tn_memory_allocated(cx, device) == live);
}
