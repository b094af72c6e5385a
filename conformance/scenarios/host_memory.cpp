#include "scenarios/scenario.hpp"

static void count_call(void *calls) {
  ++*static_cast<int *>(calls);
}

TEST_CASE_METHOD(Scenario, "tensor/host-memory") {
  /* Static, so that they outlive the tensors even if an assertion ends the scenario early. */
  static float host[] = {4, 5};
  static int deletions = 0;

  tn_scope_open(cx);
  tn_tensor *wrapped =
      tn_from_blob(cx, host, TN_FLOAT32, TN_INTS(2), TN_NONE, &deletions, count_call);
  tn_tensor *copied = tn_from_data(cx, host, TN_FLOAT32, TN_INTS(2), nullptr);
  tn_tensor *cloned = tn_clone(cx, wrapped, TN_PRESERVE_FORMAT);
  tn_tensor *second = tn_select(cx, wrapped, 0, 1);

  /* Wrapped memory is shared both ways, even when the value comes from the device. */
  host[0] = 7;
  tn_copy_(cx, second, tn_select(cx, tensor({8}), 0, 0), false);
  CHECK(values(wrapped) == Values{7, 8});
  CHECK(host[1] == 8);
  CHECK(values(copied) == Values{4, 5});
  CHECK(values(cloned) == Values{4, 5});

  /* So is exported memory, which only a `cpu` tensor has. */
  auto *exported = static_cast<float *>(tn_host_data(cx, cloned));
  REQUIRE(exported != nullptr);
  exported[0] = 6;
  CHECK(values(cloned) == Values{6, 5});
  tn_neg_(cx, cloned);
  CHECK(exported[1] == -5);
  const char *elsewhere =
      std::string(device_under_test()) == "cpu" ? other_device() : device_under_test();
  CHECK(tn_host_data(cx, tn_zeros(cx, TN_INTS(2), TN_FLOAT32, elsewhere)) == nullptr);
  expect_error(TN_ERROR_DEVICE, {"cpu"});

  /* The deleter runs once, when the last view has gone. */
  tn_retain(second);
  tn_scope_close(cx);
  CHECK(deletions == 0);
  CHECK(values(second) == Values{8});
  tn_release(second);
  CHECK(deletions == 1);
}
