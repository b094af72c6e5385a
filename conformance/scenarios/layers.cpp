/* The built-in layers. */
#include <algorithm>
#include <cmath>

#include "scenarios/scenario.hpp"

namespace {

struct Layers : Scenario {
  tn_tensor *parameter(tn_module *layer, const char *name) const {
    return tn_module_get_parameter(cx, layer, name);
  }

  tn_tensor *call(tn_module *layer, tn_tensor *input) const {
    return tn_module_call1(cx, layer, input);
  }

  tn_tensor *plus(tn_tensor *a, tn_tensor *b) const {
    return tn_add(cx, a, b, nullptr);
  }

  /* x @ weight^T + bias, by hand. */
  tn_tensor *affine(tn_tensor *x, tn_module *layer, const std::string &suffix = "") const {
    tn_tensor *weight = parameter(layer, ("weight" + suffix).c_str());
    return plus(tn_matmul(cx, x, tn_t(cx, weight)), parameter(layer, ("bias" + suffix).c_str()));
  }

  double largest_size(tn_tensor *input) const {
    double largest = 0;
    for (double value : values(input)) largest = std::max(largest, std::abs(value));
    return largest;
  }
};

} // namespace

TEST_CASE_METHOD(Layers, "module/linear") {
  tn_module *layer = tn_nn_linear(cx, 400, 30, nullptr);
  tn_tensor *weight = parameter(layer, "weight"), *x = normal({5, 400}), *by_hand = ones({30, 400});
  CHECK(shape(weight) == Shape{30, 400});
  tn_nn_init_kaiming_uniform_(cx, by_hand, std::sqrt(5), TN_FAN_IN, TN_NONLINEARITY_LEAKY_RELU,
                              nullptr);
  for (tn_tensor *drawn : {weight, by_hand}) {
    double largest = largest_size(drawn);
    CHECK((0.049 < largest && largest <= 0.05F));
  }
  CHECK(close(values(call(layer, x)), values(affine(x, layer))));
  tn_matmul(cx, x, weight);
  expect_error(TN_ERROR_SHAPE, {"5x400", "30x400"});
}

TEST_CASE_METHOD(Layers, "module/train-and-eval") {
  tn_module *dropout = tn_nn_dropout(cx, 0.5, false);
  tn_module *inner = tn_nn_sequential(cx, TN_MODULES(dropout));
  tn_module *model = tn_nn_sequential(cx, TN_MODULES(tn_nn_linear(cx, 2, 2, nullptr), inner));
  CHECK(tn_module_is_training(cx, dropout));
  tn_module_eval(cx, model);
  for (tn_module *each : {model, inner, dropout}) CHECK(!tn_module_is_training(cx, each));
  CHECK(tn_requires_grad(cx, call(model, ones({1, 2}))));

  tn_module_train(cx, model, true);
  tn_set_grad_enabled(cx, false);
  for (tn_module *each : {model, inner, dropout}) CHECK(tn_module_is_training(cx, each));
  Values dropped = values(call(inner, ones({1000})));
  CHECK(std::count(dropped.begin(), dropped.end(), 0) > 0);
}

TEST_CASE_METHOD(Layers, "module/dropout") {
  tn_module *layer = tn_nn_dropout(cx, 0.75, false);
  tn_tensor *x = ones({100000});
  Values out = values(call(layer, x));
  auto kept = std::count(out.begin(), out.end(), 4);
  CHECK(std::abs((4.0 * static_cast<double>(kept) / 100000) - 1) < 0.03);
  CHECK(std::count(out.begin(), out.end(), 0) == 100000 - kept);
  CHECK((values(call(layer, x)) != out));
  tn_module_eval(cx, layer);
  CHECK((values(call(layer, x)) == Values(100000, 1)));
}

TEST_CASE_METHOD(Layers, "module/batch-norm") {
  tn_module *layer = tn_nn_batch_norm1d(cx, 1, nullptr);
  tn_tensor *x = tensor({1, 3}, {2, 1});
  CHECK(close(values(call(layer, x)), {-1, 1}));
  tn_module_eval(cx, layer);
  double deviation = std::sqrt(1.1 + 1e-5);
  CHECK(close(values(call(layer, x)), {0.8 / deviation, 2.8 / deviation}));
  CHECK(close(values(tn_module_get_buffer(cx, layer, "running_mean")), {0.2}));
  CHECK(close(values(tn_module_get_buffer(cx, layer, "running_var")), {1.1}));
  CHECK(values(tn_module_get_buffer(cx, layer, "num_batches_tracked")) == Values{1});
}

TEST_CASE_METHOD(Layers, "module/symmetry") {
  for (bool constant : {true, false}) {
    tn_module *model =
        tn_nn_sequential(cx, TN_MODULES(tn_nn_linear(cx, 3, 2, nullptr), tn_nn_tanh(cx),
                                        tn_nn_linear(cx, 2, 1, nullptr)));
    tn_list *params = tn_module_parameters(cx, model, true);
    for (int64_t i = 0; constant && i < tn_list_size(cx, params); i++) {
      tn_nn_init_constant_(cx, item(params, i), 0.1);
    }
    tn_backward(cx, total(call(model, normal({4, 3}))));
    tn_tensor *grad = tn_grad(cx, parameter(model, "0.weight"));
    CHECK(largest_size(grad) > 0);
    CHECK(close(values(tn_select(cx, grad, 0, 0)), values(tn_select(cx, grad, 0, 1))) == constant);
  }
}

TEST_CASE_METHOD(Layers, "module/convolution-and-cells") {
  tn_module *conv = tn_nn_conv2d(cx, 2, 3, TN_INTS(3), nullptr);
  tn_tensor *image = normal({1, 2, 5, 5});
  tn_tensor *patches = tn_im2col(cx, image, TN_INTS(3), TN_INTS(1), TN_INTS(0), TN_INTS(1));
  tn_tensor *products = tn_matmul(cx, tn_flatten(cx, parameter(conv, "weight"), 1, -1), patches);
  CHECK(close(values(call(conv, image)),
              values(plus(products, tn_unsqueeze(cx, parameter(conv, "bias"), 1)))));

  tn_module *cell = tn_nn_lstm_cell(cx, 2, 3, nullptr);
  tn_tensor *x = normal({1, 2}), *h = normal({1, 3}), *c = normal({1, 3}), *next_h, *next_c;
  tn_list *sums = tn_chunk(cx, plus(affine(x, cell, "_ih"), affine(h, cell, "_hh")), 4, 1);
  auto gated = [&](int64_t gate, tn_tensor *value) {
    return tn_mul(cx, tn_sigmoid(cx, item(sums, gate)), value);
  };
  tn_tensor *memory = plus(gated(1, c), gated(0, tn_tanh(cx, item(sums, 2))));
  tn_nn_lstm_cell_forward(cx, cell, x, h, c, &next_h, &next_c);
  CHECK(close(values(next_h), values(gated(3, tn_tanh(cx, memory)))));
  CHECK(close(values(next_c), values(memory)));
}

TEST_CASE_METHOD(Layers, "module/causal-attention") {
  tn_tensor *x = normal({1, 1, 5, 4}), *changed = plus(x, tensor({0, 0, 0, 0, 1}, {5, 1}));
  tn_module *layer = tn_nn_multihead_attention(cx, 4, 2, nullptr);
  for (bool causal : {true, false}) {
    auto by_op = [&](tn_tensor *t) {
      tn_tensor *y =
          tn_scaled_dot_product_attention(cx, t, t, t, nullptr, 0, causal, nullptr, false);
      return values(tn_narrow(cx, y, 2, 0, 4));
    };
    auto by_layer = [&](tn_tensor *t) {
      tn_tensor *y = nullptr, *one = tn_reshape(cx, t, TN_INTS(5, 4));
      tn_tensor *mask =
          tn_nn_transformer_generate_square_subsequent_mask(cx, 5, nullptr, TN_FLOAT32);
      tn_nn_multihead_attention_forward(cx, layer, one, one, one, nullptr, false,
                                        causal ? mask : nullptr, true, false, &y, nullptr);
      return values(tn_narrow(cx, y, 0, 0, 4));
    };
    CHECK(close(by_op(x), by_op(changed)) == causal);
    CHECK(close(by_layer(x), by_layer(changed)) == causal);
  }
}
