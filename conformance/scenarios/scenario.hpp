/* What every scenario starts from. A scenario is a TEST_CASE whose name is its id:
 *
 *     TEST_CASE_METHOD(Scenario, "tensor/host-memory") { ... }
 *
 * It has a process to itself. It fails if it asserts nothing, or leaves objects or device memory
 * behind. SKIP("reason") skips it. */
#pragma once

#include "scenarios/fixture.hpp"

/* The full name of the device under test, such as "cuda:0". */
const char *device_under_test();

/* The full name of a second device: "cpu", or "reference:0" when "cpu" is under test. */
const char *other_device();

/* A fixture whose default device is the one under test. */
struct Scenario : Fixture {
  Scenario();
  ~Scenario();

  /* Skips the rest of the scenario if the device declares one of these absent. */
  void require_dtypes(const std::vector<tn_dtype> &dtypes) const;
};
