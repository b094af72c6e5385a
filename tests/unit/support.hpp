/* What every unit test starts from. */
#pragma once

#include <tenon/tenon.h>

#include <catch2/catch_test_macros.hpp>
#include <string>
#include <vector>

/* A seeded context with a scope open. The test fails if it leaves an error or a live object. */
struct Context {
  const int64_t objects_before = tn_live_objects(TN_KIND_NONE);
  tn_context *const cx = tn_context_new();

  Context() {
    tn_manual_seed(cx, 0);
    tn_scope_open(cx);
  }
  Context(const Context &) = delete;
  Context &operator=(const Context &) = delete;
  ~Context() {
    if (tn_failed(cx)) FAIL_CHECK(tn_error_message(cx));
    tn_context_free(cx);
    CHECK(tn_live_objects(TN_KIND_NONE) == objects_before);
  }

  /* A float32 tensor on the default device; by default a vector. */
  tn_tensor *tensor(const std::vector<float> &data, std::vector<int64_t> shape = {}) const {
    if (shape.empty()) shape = {static_cast<int64_t>(data.size())};
    return tn_from_data(cx, data.data(), TN_FLOAT32, shape.data(),
                        static_cast<int64_t>(shape.size()), nullptr);
  }

  tn_tensor *leaf(const std::vector<float> &data, const std::vector<int64_t> &shape = {}) const {
    tn_tensor *result = tensor(data, shape);
    tn_requires_grad_(cx, result, true);
    return result;
  }

  tn_tensor *total(tn_tensor *input) const {
    return tn_sum(cx, input, TN_NONE, false, TN_DTYPE_DEFAULT);
  }

  std::vector<double> values(tn_tensor *input) const {
    std::vector<double> result(tn_numel(cx, input));
    tn_to_data(cx, input, TN_FLOAT64, result.data(), static_cast<int64_t>(result.size()));
    if (tn_failed(cx)) FAIL(tn_error_message(cx));
    return result;
  }

  /* Checks that there is an error with this code and all of these words, and clears it. */
  void expect_error(tn_status code, const std::vector<std::string> &words) const {
    std::string message = tn_error_message(cx);
    INFO("the message is: " << message);
    CHECK(tn_error_code(cx) == code);
    for (const std::string &word : words) {
      INFO("it should hold: " << word);
      CHECK(message.find(word) != std::string::npos);
    }
    tn_error_clear(cx);
  }
};

using Values = std::vector<double>;
