/* DLPack, with the test as the other library. tests/formats/check.py uses PyTorch and numpy. */
#include <dlpack/dlpack.h>

#include <thread>

#include "support.hpp"

namespace {

/* Lends six floats as a 2x2 view of the last five. */
struct Lender {
  float data[6] = {0, 1, 2, 3, 4, 5};
  int64_t extents[2] = {2, 2}, steps[2] = {1, 3};
  int returned = 0;
  DLManagedTensorVersioned managed = {
      {1, 99},
      this,
      [](DLManagedTensorVersioned *self) { static_cast<Lender *>(self->manager_ctx)->returned++; },
      0,
      {data, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, extents, steps, sizeof(float)}};
};

struct DLPack : Lender, Context {
  DLManagedTensorVersioned *lend(tn_tensor *input, tn_stream *stream = nullptr) const {
    auto *loan = static_cast<DLManagedTensorVersioned *>(tn_to_dlpack(cx, input, stream));
    require_no_error();
    return loan;
  }

  /* The same loan with another deleter, so that Tenon does not know it for its own. */
  DLManagedTensorVersioned *disguised(const DLManagedTensorVersioned *loan) {
    managed.dl_tensor = loan->dl_tensor;
    return &managed;
  }

  void refuses(tn_status code, const std::vector<std::string> &words) {
    CHECK(!tn_from_dlpack(cx, &managed, nullptr));
    expect_error(code, words);
    CHECK(returned == 0);
  }
};

} // namespace

TEST_CASE_METHOD(DLPack, "borrowed memory is shared, and goes back after its last view") {
  tn_scope_open(cx);
  tn_tensor *borrowed = tn_from_dlpack(cx, &managed, nullptr);
  CHECK(values(borrowed) == Values{1, 4, 2, 5});
  tn_fill_(cx, tn_select(cx, borrowed, 0, 0), real(9));
  CHECK(Values(data, data + 6) == Values{0, 9, 2, 3, 9, 5});
  tn_handle *view = tn_retain(tn_select(cx, borrowed, 0, 1));
  tn_scope_close(cx);
  CHECK(returned == 0);
  tn_release(view);
  CHECK(returned == 1);

  managed.deleter = nullptr;
  managed.dl_tensor.strides = nullptr;
  CHECK(values(tn_from_dlpack(cx, &managed, nullptr)) == Values{9, 2, 3, 9});
}

TEST_CASE_METHOD(DLPack, "a tensor that is refused stays its owner's") {
  DLTensor &given = managed.dl_tensor;
  SECTION("another major version") {
    managed.version.major = 2;
    refuses(TN_ERROR_UNSUPPORTED, {"2.99"});
  }
  SECTION("negative strides, unless they are never stepped by") {
    steps[0] = -1;
    refuses(TN_ERROR_SHAPE, {"[-1, 3]", "negative"});
    extents[0] = 1;
    CHECK(values(tn_from_dlpack(cx, &managed, nullptr)) == Values{1, 4});
  }
  SECTION("a dtype that Tenon lacks") {
    given.dtype = {kDLUInt, 16, 1};
    refuses(TN_ERROR_DTYPE, {"uint16"});
    given.dtype = {kDLFloat, 32, 4};
    refuses(TN_ERROR_DTYPE, {"lanes 4"});
  }
  SECTION("bad memory or shapes") {
    given.byte_offset = 2;
    refuses(TN_ERROR_ARGUMENT, {"aligned"});
    given.data = nullptr;
    refuses(TN_ERROR_ARGUMENT, {"data is NULL"});
    extents[0] = -2;
    refuses(TN_ERROR_SHAPE, {"negative extent"});
  }
  SECTION("a device that no plugin has") {
    given.device = {kDLVulkan, 0};
    refuses(TN_ERROR_DEVICE, {"type 7"});
  }
  SECTION("an earlier error") {
    tn_error_set(cx, TN_ERROR_USER, "earlier", nullptr, nullptr);
    refuses(TN_ERROR_USER, {"earlier"});
  }
}

TEST_CASE_METHOD(DLPack, "read-only memory is never written, and is lent on as read-only") {
  managed.flags = DLPACK_FLAG_BITMASK_READ_ONLY;
  tn_tensor *borrowed = tn_from_dlpack(cx, &managed, nullptr);
  tn_add_(cx, tn_select(cx, borrowed, 0, 0), real(1), nullptr);
  expect_error(TN_ERROR_STATE, {"read-only"});
  tn_copy_(cx, borrowed, tn_ones(cx, TN_INTS(2, 2), TN_FLOAT32, "reference"), false);
  expect_error(TN_ERROR_STATE, {"read-only"});
  tn_nn_init_normal_(cx, borrowed, 0, 1, nullptr);
  expect_error(TN_ERROR_STATE, {"read-only"});
  CHECK(!tn_host_data(cx, borrowed));
  expect_error(TN_ERROR_STATE, {"read-only"});
  DLManagedTensorVersioned *loan = lend(borrowed);
  CHECK(loan->flags == DLPACK_FLAG_BITMASK_READ_ONLY);
  loan->deleter(loan);

  tn_requires_grad_(cx, borrowed, true);
  tn_backward(cx, total(tn_mul(cx, borrowed, borrowed)));
  CHECK(gradient(borrowed) == Values{2, 8, 4, 10});
  tn_optimizer_step(cx, tn_optim_adamw(cx, &borrowed, 1, nullptr));
  expect_error(TN_ERROR_STATE, {"read-only"});
  CHECK(Values(data, data + 6) == Values{0, 1, 2, 3, 4, 5});
}

TEST_CASE_METHOD(DLPack, "lent memory is described as it lies, and outlives its tensor") {
  int64_t allocated = tn_memory_allocated(cx, "cpu");
  tn_scope_open(cx);
  tn_tensor *view = tn_narrow(cx, tn_t(cx, integers({0, 1, 2, 3, 4, 5}, {2, 3})), 0, 1, 2);
  DLManagedTensorVersioned *loan = lend(view);
  const DLTensor &lent = loan->dl_tensor;
  CHECK(static_cast<char *>(lent.data) + lent.byte_offset == tn_data_ptr(cx, view));
  tn_scope_close(cx);
  CHECK(tn_memory_allocated(cx, "cpu") > allocated);
  CHECK(Shape{loan->version.major, lent.device.device_type, lent.dtype.code, lent.dtype.bits} ==
        Shape{1, kDLCPU, kDLInt, 64});
  CHECK(loan->flags == 0);
  CHECK(Shape(lent.shape, lent.shape + lent.ndim) == Shape{2, 2});
  CHECK(Shape(lent.strides, lent.strides + lent.ndim) == Shape{1, 3});
  CHECK(static_cast<int64_t *>(lent.data)[4] == 5);
  std::thread(loan->deleter, loan).join();
  CHECK(tn_memory_allocated(cx, "cpu") == allocated);

  CHECK(!tn_to_dlpack(cx, leaf({1}), nullptr));
  expect_error(TN_ERROR_AUTOGRAD, {"detach"});
  CHECK(!tn_to_dlpack(cx, ones({1}), tn_default_stream(cx, "reference")));
  expect_error(TN_ERROR_DEVICE, {"stream is on reference"});
}

TEST_CASE_METHOD(DLPack, "DLPack orders the work of two streams of an asynchronous device") {
  tn_set_default_device(cx, "gpusim");
  tn_stream *ours = tn_current_stream(cx, nullptr), *theirs = tn_stream_new(cx, nullptr);
  tn_tensor *shared = tensor({0, 0});
  tn_synchronize(cx, nullptr);

  /* A borrowed tensor knows nothing of the lent one, so only the streams order them. */
  tn_fill_(cx, shared, real(1));
  DLManagedTensorVersioned *loan = lend(shared, theirs);
  CHECK(tn_stream_id(cx, tn_current_stream(cx, nullptr)) == tn_stream_id(cx, ours));
  tn_set_stream(cx, theirs);
  tn_tensor *their_view = tn_from_dlpack(cx, loan, nullptr);
  CHECK(values(their_view) == Values{1, 1});

  tn_fill_(cx, their_view, real(2));
  loan = lend(their_view);
  tn_set_stream(cx, ours);
  CHECK(values(tn_from_dlpack(cx, disguised(loan), theirs)) == Values{2, 2});
  returned = 0;
  refuses(TN_ERROR_DEVICE, {"gpusim", "reference", "pass a stream"});
  loan->deleter(loan);
}
