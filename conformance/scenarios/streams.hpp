/* What the scenarios of devices, streams and kernels share. */
#pragma once

#include "scenarios/scenario.hpp"

struct StreamScenario : Scenario {
  tn_stream *const usual = tn_default_stream(cx, nullptr);
  tn_stream *const side = tn_stream_new(cx, nullptr);

  bool is_asynchronous() const {
    return tn_stream_id(cx, side) != 0;
  }

  tn_tensor *to(tn_tensor *input, const char *device, bool non_blocking = false) const {
    return tn_to(cx, input, device, TN_DTYPE_DEFAULT, non_blocking, false, TN_PRESERVE_FORMAT);
  }

  /* Non-blocking copies to the device under test, and from it. */
  tn_tensor *sent(tn_tensor *input) const {
    return tn_to(cx, input, device_under_test(), TN_DTYPE_DEFAULT, true, true, TN_PRESERVE_FORMAT);
  }

  tn_tensor *fetched(tn_tensor *input) const {
    return tn_to(cx, input, "cpu", TN_DTYPE_DEFAULT, true, true, TN_PRESERVE_FORMAT);
  }

  tn_tensor *on_host(const std::vector<float> &data) const {
    return tn_from_data(cx, data.data(), TN_FLOAT32, TN_INTS(int64_t(data.size())), "cpu");
  }

  tn_tensor *pinned_on_host(const std::vector<float> &data) const {
    return tn_pin_memory_for(cx, on_host(data), device_under_test());
  }
};
