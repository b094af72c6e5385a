#include "scenarios/scenario.hpp"

Scenario::Scenario() {
  tn_set_default_device(cx, device_under_test());
  tn_manual_seed(cx, 0);
  tn_scope_open(cx);
}

Scenario::~Scenario() {
  tn_synchronize(cx, device_under_test());
  if (tn_failed(cx)) FAIL_CHECK("the scenario left an error: " << tn_error_message(cx));
  tn_context_free(cx);
}

tn_tensor *Scenario::tensor(const std::vector<float> &data, Shape shape) const {
  if (shape.empty()) shape = {static_cast<int64_t>(data.size())};
  return tn_from_data(cx, data.data(), TN_FLOAT32, shape.data(), static_cast<int64_t>(shape.size()),
                      nullptr);
}

Values Scenario::values(tn_tensor *input) const {
  Values result(tn_numel(cx, input));
  tn_to_data(cx, input, TN_FLOAT64, result.data(), static_cast<int64_t>(result.size()));
  if (tn_failed(cx)) {
    std::string message = tn_error_message(cx);
    tn_error_clear(cx);
    FAIL(message);
  }
  return result;
}

void Scenario::expect_error(tn_status code, const std::vector<std::string> &words) const {
  std::string message = tn_error_message(cx);
  INFO("the message is: " << message);
  CHECK(tn_error_code(cx) == code);
  for (const std::string &word : words) {
    INFO("it should hold: " << word);
    CHECK(message.find(word) != std::string::npos);
  }
  tn_error_clear(cx);
}
