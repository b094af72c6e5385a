/* What every scenario starts from. A scenario is a TEST_CASE whose name is its id:
 *
 *     TEST_CASE_METHOD(Scenario, "tensor/host-memory") { ... }
 *
 * It has a process to itself. It fails if it asserts nothing, or leaves objects or device memory
 * behind. SKIP("reason") skips it. */
#pragma once

#include <tenon/tenon.h>

#include <catch2/catch_test_macros.hpp>
#include <string>
#include <vector>

/* The full name of the device under test, such as "cuda:0". */
const char *device_under_test();

/* The full name of a second device: "cpu", or "reference:0" when "cpu" is under test. */
const char *other_device();

using Values = std::vector<double>;
using Shape = std::vector<int64_t>;

/* A seeded context with a scope open, whose default device is the one under test. The scenario
 * fails if it leaves an error there. */
struct Scenario {
  tn_context *const cx = tn_context_new();

  Scenario();
  Scenario(const Scenario &) = delete;
  Scenario &operator=(const Scenario &) = delete;
  ~Scenario();

  /* A float32 tensor on the default device; by default a vector. */
  tn_tensor *tensor(const std::vector<float> &data, Shape shape = {}) const;

  /* The elements in row-major order. An error in the context ends the scenario here. */
  Values values(tn_tensor *input) const;

  /* Checks that there is an error with this code and all of these words, and clears it. */
  void expect_error(tn_status code, const std::vector<std::string> &words = {}) const;
};
