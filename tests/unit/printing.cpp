/* Each expected text is PyTorch's, with "tenon." for "torch." and no number after "Backward". */
#include <cmath>

#include "support.hpp"

static std::string text_of(tn_context *cx, tn_tensor *tensor) {
  std::string text(tn_to_string(cx, tensor, nullptr, nullptr, 0), '?');
  tn_to_string(cx, tensor, nullptr, text.data(), static_cast<int64_t>(text.size()) + 1);
  return text;
}

static tn_tensor *range(tn_context *cx, int64_t count, tn_dtype dtype) {
  return tn_arange(cx, nullptr, tn_scalar_i64(cx, count), nullptr, dtype, nullptr);
}

TEST_CASE_METHOD(Context, "numbers print as PyTorch prints them") {
  CHECK(text_of(cx, tensor({1, -20, 0})) == "tensor([  1., -20.,   0.])");
  CHECK(text_of(cx, tensor({0.5, -1.25, 100})) == "tensor([  0.5000,  -1.2500, 100.0000])");
  CHECK(text_of(cx, tensor({1e-5F, 0, 1})) == "tensor([1.0000e-05, 0.0000e+00, 1.0000e+00])");
  CHECK(text_of(cx, tensor({1, 2000})) == "tensor([1.0000e+00, 2.0000e+03])");
  CHECK(text_of(cx, tensor({3e9F})) == "tensor([3.0000e+09])");
  CHECK(text_of(cx, tensor({-NAN, -INFINITY, 2})) == "tensor([nan, -inf, 2.])");
  CHECK(text_of(cx, tensor({NAN, 0.25, 0})) == "tensor([   nan, 0.2500, 0.0000])");
  CHECK(text_of(cx, tensor({0, 0})) == "tensor([0., 0.])");
  CHECK(text_of(cx, tn_gt(cx, tensor({1, 0}), tn_scalar_i64(cx, 0))) == "tensor([ True, False])");
  CHECK(text_of(cx, total(tensor({1.5}))) == "tensor(1.5000)");
  CHECK(text_of(cx, tn_full(cx, TN_INTS(1), tn_scalar_i64(cx, INT64_MAX), TN_INT64, nullptr)) ==
        "tensor([9223372036854775807])");
}

TEST_CASE_METHOD(Context, "shapes print as PyTorch prints them") {
  CHECK(text_of(cx, tn_view(cx, range(cx, 12, TN_INT64), TN_INTS(2, 2, 3))) ==
        "tensor([[[ 0,  1,  2],\n"
        "         [ 3,  4,  5]],\n"
        "\n"
        "        [[ 6,  7,  8],\n"
        "         [ 9, 10, 11]]])");
  CHECK(text_of(cx, range(cx, 30, TN_FLOAT64)) ==
        "tensor([ 0.,  1.,  2.,  3.,  4.,  5.,  6.,  7.,  8.,  9., 10., 11., 12., 13.,\n"
        "        14., 15., 16., 17., 18., 19., 20., 21., 22., 23., 24., 25., 26., 27.,\n"
        "        28., 29.], dtype=tenon.float64)");
  CHECK(text_of(cx, range(cx, 1001, TN_INT16)) ==
        "tensor([   0,    1,    2,  ...,  998,  999, 1000], dtype=tenon.int16)");
  CHECK(text_of(cx, tn_view(cx, range(cx, 1400, TN_INT64), TN_INTS(7, 2, 100))) ==
        "tensor([[[   0,    1,    2,  ...,   97,   98,   99],\n"
        "         [ 100,  101,  102,  ...,  197,  198,  199]],\n"
        "\n"
        "        [[ 200,  201,  202,  ...,  297,  298,  299],\n"
        "         [ 300,  301,  302,  ...,  397,  398,  399]],\n"
        "\n"
        "        [[ 400,  401,  402,  ...,  497,  498,  499],\n"
        "         [ 500,  501,  502,  ...,  597,  598,  599]],\n"
        "\n"
        "        ...,\n"
        "\n"
        "        [[ 800,  801,  802,  ...,  897,  898,  899],\n"
        "         [ 900,  901,  902,  ...,  997,  998,  999]],\n"
        "\n"
        "        [[1000, 1001, 1002,  ..., 1097, 1098, 1099],\n"
        "         [1100, 1101, 1102,  ..., 1197, 1198, 1199]],\n"
        "\n"
        "        [[1200, 1201, 1202,  ..., 1297, 1298, 1299],\n"
        "         [1300, 1301, 1302,  ..., 1397, 1398, 1399]]])");
  CHECK(text_of(cx, tn_zeros(cx, TN_INTS(0, 3), TN_INT64, nullptr)) ==
        "tensor([], size=(0, 3), dtype=tenon.int64)");
  CHECK(text_of(cx, range(cx, 0, TN_FLOAT32)) == "tensor([])");
}

TEST_CASE_METHOD(Context, "autograd's state prints as PyTorch prints it") {
  CHECK(text_of(cx, leaf({1, 2})) == "tensor([1., 2.], requires_grad=True)");
  CHECK(text_of(cx, tn_neg(cx, leaf({1.5, 2, 3, 4, 5, 6, 700}))) ==
        "tensor([  -1.5000,   -2.0000,   -3.0000,   -4.0000,   -5.0000,   -6.0000,\n"
        "        -700.0000], grad_fn=<NegBackward>)");
}
