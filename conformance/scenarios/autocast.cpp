/* Autocast, and the half types. */
#include <cmath>

#include "scenarios/scenario.hpp"

namespace {

struct Autocast : Scenario {
  tn_tensor *as(tn_tensor *input, tn_dtype dtype) const {
    return tn_to(cx, input, nullptr, dtype, false, false, TN_PRESERVE_FORMAT);
  }
};

} // namespace

TEST_CASE_METHOD(Autocast, "amp/autocast") {
  require_dtypes({TN_BFLOAT16, TN_FLOAT16});
  for (tn_dtype half : {TN_BFLOAT16, TN_FLOAT16}) {
    tn_module *model = tn_nn_linear(cx, 6, 3, nullptr);
    tn_tensor *weight = tn_module_get_parameter(cx, model, "weight"), *input = normal({2, 6});
    tn_tensor *exact = tn_module_call1(cx, model, input);
    tn_set_autocast(cx, half);
    tn_tensor *logits = tn_module_call1(cx, model, input);
    tn_tensor *loss =
        tn_cross_entropy(cx, logits, integers({0, 1}), nullptr, -100, TN_REDUCTION_MEAN, 0);
    CHECK(tn_set_autocast(cx, TN_DTYPE_DEFAULT) == half);
    tn_backward(cx, loss);
    CHECK(tn_dtype_of(cx, logits) == half);
    CHECK(tn_allclose(cx, as(logits, TN_FLOAT32), exact, 2e-2, 2e-2, false));
    CHECK(tn_dtype_of(cx, loss) == TN_FLOAT32);
    CHECK(tn_dtype_of(cx, weight) == TN_FLOAT32);
    CHECK(tn_dtype_of(cx, tn_grad(cx, weight)) == TN_FLOAT32);
    CHECK(tn_dtype_of(cx, tn_module_call1(cx, model, input)) == TN_FLOAT32);
  }
}

TEST_CASE_METHOD(Autocast, "amp/half-ranges") {
  require_dtypes({TN_BFLOAT16, TN_FLOAT16});
  tn_tensor *x = tensor({1e-9F, 1e6F});
  CHECK(values(as(x, TN_FLOAT16)) == Values{0, INFINITY});
  CHECK(tn_allclose(cx, as(as(x, TN_BFLOAT16), TN_FLOAT32), x, 1e-2, 0, false));
}

/* Both kinds of device keep the list that PyTorch has for them. */
TEST_CASE_METHOD(Autocast, "amp/op-lists") {
  require_dtypes({TN_BFLOAT16});
  tn_tensor *wide = ones({2, 2}), *half = as(wide, TN_BFLOAT16);
  tn_set_autocast(cx, TN_BFLOAT16);
  CHECK(tn_dtype_of(cx, tn_matmul(cx, wide, half)) == TN_BFLOAT16);
  CHECK(tn_dtype_of(cx, tn_mse_loss(cx, half, half, TN_REDUCTION_MEAN)) == TN_FLOAT32);
  CHECK(tn_dtype_of(cx, tn_cat(cx, TN_TENSORS(half, wide), 0)) == TN_FLOAT32);
  CHECK(tn_dtype_of(cx, tn_cat(cx, TN_TENSORS(half, half), 0)) == TN_BFLOAT16);
  CHECK(tn_dtype_of(cx, tn_relu(cx, wide)) == TN_FLOAT32);
  CHECK(tn_dtype_of(cx, tn_relu(cx, half)) == TN_BFLOAT16);

  const bool cuda_list = tn_dtype_of(cx, tn_exp(cx, half)) == TN_FLOAT32;
  const tn_dtype delicate = cuda_list ? TN_FLOAT32 : TN_BFLOAT16;
  CHECK(tn_dtype_of(cx, tn_softmax(cx, half, 0, TN_DTYPE_DEFAULT)) == delicate);
  CHECK(tn_dtype_of(cx, tn_layer_norm(cx, half, TN_INTS(2), ones({2}), nullptr, 1e-5)) == delicate);
  CHECK(tn_dtype_of(cx, tn_mv(cx, wide, ones({2}))) == (cuda_list ? TN_BFLOAT16 : TN_FLOAT32));
  tn_set_autocast(cx, TN_DTYPE_DEFAULT);
}
