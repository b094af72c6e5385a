/* Scenarios that the runner must not pass. */
#include <stdexcept>

#include "scenarios/scenario.hpp"

TEST_CASE("wrong/assertion") {
  CHECK(1 + 1 == 3);
}

TEST_CASE("wrong/exception") {
  throw std::runtime_error("out of cheese");
}

TEST_CASE("wrong/leak") {
  tn_context *cx = tn_context_new();
  CHECK(tn_zeros(cx, TN_INTS(3), TN_FLOAT32, device_under_test()) != nullptr);
  tn_context_free(cx);
}

TEST_CASE("wrong/no-assertion") {}

TEST_CASE("wrong/skip") {
  SKIP("no reason to run");
}
