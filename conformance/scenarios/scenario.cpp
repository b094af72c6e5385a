#include "scenarios/scenario.hpp"

Scenario::Scenario() {
  tn_set_default_device(cx, device_under_test());
}

Scenario::~Scenario() {
  tn_synchronize(cx, device_under_test());
}

void Scenario::require_dtypes(const std::vector<tn_dtype> &dtypes) const {
  for (tn_dtype dtype : dtypes) {
    bool present = tn_device_has_dtype(cx, nullptr, dtype);
    require_no_error();
    if (!present) SKIP("the device has no " << tn_dtype_name(dtype));
  }
}
