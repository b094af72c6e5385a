/* The built-in layers and the initialisers. */
#include <algorithm>
#include <catch2/generators/catch_generators.hpp>

#include "recording.hpp"

namespace {

struct Layers : Training {
  void append(Values &all, tn_tensor *part) const {
    for (double value : values(part)) all.push_back(value);
  }

  void check_layer(const std::string &name, tn_module *layer,
                   const std::vector<tn_tensor *> &inputs) const {
    INFO(name);
    auto call = [&] { return tn_module_call(cx, layer, inputs.data(), int64_t(inputs.size())); };
    auto item = [&](tn_list *list, int64_t i) { return (tn_tensor *)tn_list_get(cx, list, i); };
    CHECK(keys_and_shapes(layer) == recorded<std::string>(name + "/keys"));
    set_weights(layer);

    tn_list *outputs = call();
    Values all, grads;
    Shape shapes;
    for (int64_t i = 0; i < tn_list_size(cx, outputs); i++) {
      append(all, item(outputs, i));
      for (int64_t extent : shape_of(item(outputs, i))) shapes.push_back(extent);
    }
    CHECK(shapes == recorded<int64_t>(name + "/shapes"));
    check_close(all, recorded(name + "/train"), 1e-4, 1e-5);

    tn_tensor *first = item(outputs, 0);
    if (tn_requires_grad(cx, first)) {
      tn_backward(cx, total(tn_mul(cx, first, seeded(200, shape_of(first)))));
    }
    tn_list *params = tn_module_parameters(cx, layer, true);
    for (int64_t i = 0; i < tn_list_size(cx, params); i++)
      append(grads, tn_grad(cx, item(params, i)));
    check_close(grads, recorded(name + "/grads"), 1e-4, 1e-5);

    tn_module_eval(cx, layer);
    check_close(values(item(call(), 0)), recorded(name + "/eval"), 1e-4, 1e-5);
  }

  Values parameter(tn_module *layer, const char *name) const {
    return values(tn_module_get_parameter(cx, layer, name));
  }

  /* With 400 draws, missing the outer twentieth at one end has a chance of 1e-9. */
  static void check_uniform(const Values &draws, double bound) {
    REQUIRE(draws.size() >= 400);
    auto [lowest, highest] = std::minmax_element(draws.begin(), draws.end());
    CHECK((-1.000001 * bound <= *lowest && *lowest < -0.9 * bound));
    CHECK((0.9 * bound < *highest && *highest <= 1.000001 * bound));
  }
};

} // namespace

TEST_CASE_METHOD(Layers, "layers have PyTorch's keys, outputs and gradients", "[nn]") {
  tn_set_default_device(cx, GENERATE("cpu", "reference"));
  tn_tensor *images = seeded(100, {2, 2, 4, 3}), *sequences = seeded(100, {2, 3, 2});
  const int64_t one = 1, two_one[] = {2, 1}, one_two[] = {1, 2}, three_two[] = {3, 2};

  check_layer("linear", tn_nn_linear(cx, 2, 3, nullptr), {sequences});
  auto linear = defaults(tn_nn_linear_options_init);
  linear.bias = false;
  check_layer("linear-no-bias", tn_nn_linear(cx, 2, 3, &linear), {sequences});

  check_layer("embedding", tn_nn_embedding(cx, 4, 2, nullptr), {integers(100, {2, 3}, 4)});
  const int64_t padding_idx = -2;
  const double max_norm = 0.5;
  auto embedding = defaults(tn_nn_embedding_options_init);
  embedding.padding_idx = &padding_idx;
  embedding.max_norm = &max_norm;
  embedding.norm_type = 1;
  embedding.scale_grad_by_freq = true;
  check_layer("embedding-options", tn_nn_embedding(cx, 4, 2, &embedding),
              {integers(100, {2, 3}, 4)});

  check_layer("conv", tn_nn_conv2d(cx, 2, 3, TN_INTS(3, 2), nullptr), {images});
  auto conv = defaults(tn_nn_conv_options_init);
  conv.stride = two_one;
  conv.padding = &one;
  conv.dilation = one_two;
  conv.stride_count = conv.dilation_count = conv.groups = 2;
  conv.bias = false;
  check_layer("conv-options", tn_nn_conv2d(cx, 2, 4, TN_INTS(2), &conv), {images});

  check_layer("batch-norm", tn_nn_batch_norm2d(cx, 2, nullptr), {images});
  auto cumulative = defaults(tn_nn_batch_norm_options_init), bare = cumulative;
  cumulative.eps = 0.1;
  cumulative.momentum = nullptr;
  cumulative.bias = bare.affine = bare.track_running_stats = false;
  check_layer("batch-norm-cumulative", tn_nn_batch_norm2d(cx, 2, &cumulative), {images});
  check_layer("batch-norm-bare", tn_nn_batch_norm2d(cx, 2, &bare), {images});

  check_layer("layer-norm", tn_nn_layer_norm(cx, TN_INTS(3, 2), nullptr), {sequences});
  auto norm = defaults(tn_nn_layer_norm_options_init);
  norm.eps = 0.1;
  norm.bias = false;
  check_layer("layer-norm-options", tn_nn_layer_norm(cx, TN_INTS(2), &norm), {sequences});

  check_layer("relu", tn_nn_relu(cx, false), {sequences});
  check_layer("gelu-tanh", tn_nn_gelu(cx, TN_APPROXIMATION_TANH), {sequences});
  check_layer("flatten", tn_nn_flatten(cx, 1, 2), {images});

  check_layer("max-pool", tn_nn_max_pool2d(cx, TN_INTS(2), nullptr), {images});
  auto pool = defaults(tn_nn_max_pool_options_init);
  pool.stride = three_two;
  pool.padding = &one;
  pool.dilation = two_one;
  pool.stride_count = pool.dilation_count = 2;
  pool.return_indices = pool.ceil_mode = true;
  check_layer("max-pool-options", tn_nn_max_pool2d(cx, TN_INTS(2), &pool), {images});
  check_layer("adaptive-avg-pool", tn_nn_adaptive_avg_pool2d(cx, TN_INTS(3, 2)), {images});

  check_layer("lstm", tn_nn_lstm(cx, 2, 3, nullptr), {sequences});
  auto lstm = defaults(tn_nn_lstm_options_init);
  lstm.num_layers = 2;
  lstm.bias = false;
  lstm.batch_first = lstm.bidirectional = true;
  check_layer("lstm-options", tn_nn_lstm(cx, 2, 2, &lstm), {sequences});
  check_layer("lstm-unbatched", tn_nn_lstm(cx, 2, 3, nullptr),
              {tn_select(cx, sequences, 0, 0), seeded(101, {1, 3}), seeded(102, {1, 3})});
}

TEST_CASE_METHOD(Layers, "layers start from PyTorch's distributions", "[nn]") {
  tn_module *linear = tn_nn_linear(cx, 25, 400, nullptr);
  check_uniform(parameter(linear, "weight"), 0.2);
  check_uniform(parameter(linear, "bias"), 0.2);
  check_uniform(parameter(tn_nn_conv2d(cx, 4, 400, TN_INTS(2), nullptr), "bias"), 0.25);
  check_uniform(parameter(tn_nn_lstm(cx, 1, 100, nullptr), "weight_ih_l0"), 0.1);
  CHECK(parameter(tn_nn_batch_norm2d(cx, 2, nullptr), "weight") == Values{1, 1});
  CHECK(parameter(tn_nn_layer_norm(cx, TN_INTS(2), nullptr), "bias") == Values{0, 0});

  const int64_t padding_idx = 1;
  auto options = defaults(tn_nn_embedding_options_init);
  options.padding_idx = &padding_idx;
  tn_tensor *table = tn_module_get_parameter(cx, tn_nn_embedding(cx, 2, 10000, &options), "weight");
  check_close(values(tn_var(cx, table, TN_INTS(1), 1, false)), {1, 0}, 0.07, 0);

  tn_tensor *weight = tn_zeros(cx, TN_INTS(8, 50, 3), TN_FLOAT32, nullptr);
  tn_requires_grad_(cx, weight, true);
  tn_nn_init_kaiming_uniform_(cx, weight, 0, TN_FAN_OUT, TN_NONLINEARITY_RELU, nullptr);
  check_uniform(values(weight), std::sqrt(6.0 / 24));
  tn_nn_init_kaiming_uniform_(cx, weight, std::sqrt(5), TN_FAN_IN, TN_NONLINEARITY_LEAKY_RELU,
                              nullptr);
  check_uniform(values(weight), std::sqrt(1.0 / 150));
  tn_nn_init_constant_(cx, weight, 2);
  CHECK(values(total(weight)) == Values{2400});
}

TEST_CASE_METHOD(Layers, "dropout acts only in training, and ReLU can work in place", "[nn]") {
  tn_module *dropout = tn_nn_dropout(cx, 0.75, GENERATE(false, true));
  auto ones = [&] { return tn_ones(cx, TN_INTS(10000), TN_FLOAT32, nullptr); };
  Values dropped = values(tn_module_call1(cx, dropout, ones()));
  auto kept = std::count(dropped.begin(), dropped.end(), 4);
  CHECK(std::abs(kept - 2500) < 220); /* five standard deviations */
  CHECK(std::count(dropped.begin(), dropped.end(), 0) == 10000 - kept);
  tn_module_eval(cx, dropout);
  CHECK(values(tn_module_call1(cx, dropout, ones())) == values(ones()));

  tn_tensor *x = tensor({-1, 2});
  tn_module_call1(cx, tn_nn_relu(cx, true), x);
  CHECK(values(x) == Values{0, 2});
}

TEST_CASE_METHOD(Layers, "layers refuse bad arguments by name", "[nn]") {
  CHECK(tn_nn_linear(cx, -1, 2, nullptr) == nullptr);
  expect_error(TN_ERROR_ARGUMENT, {"nn_linear", "in_features", "-1"});
  auto conv = defaults(tn_nn_conv_options_init);
  conv.groups = 2;
  tn_nn_conv2d(cx, 3, 4, TN_INTS(3), &conv);
  expect_error(TN_ERROR_ARGUMENT, {"in_channels", "groups"});
  conv.device = "abacus";
  tn_nn_conv2d(cx, 2, 4, TN_INTS(3), &conv);
  expect_error(TN_ERROR_DEVICE, {"nn_conv2d", "abacus"});
  conv.size = 0;
  tn_nn_conv2d(cx, 2, 4, TN_INTS(3), &conv);
  expect_error(TN_ERROR_ARGUMENT, {"_init"});
  tn_nn_max_pool2d(cx, TN_INTS(2, 2, 2), nullptr);
  expect_error(TN_ERROR_ARGUMENT, {"kernel_size", "3"});
  tn_nn_dropout(cx, 1.5, false);
  expect_error(TN_ERROR_ARGUMENT, {"p must", "1.5"});
  tn_nn_lstm(cx, 2, 0, nullptr);
  expect_error(TN_ERROR_ARGUMENT, {"hidden_size"});
  tn_module_call1(cx, tn_nn_batch_norm2d(cx, 2, nullptr), seeded(0, {3, 2}));
  expect_error(TN_ERROR_SHAPE, {"BatchNorm2d", "[3, 2]"});
  tn_module_call1(cx, tn_nn_lstm(cx, 2, 2, nullptr), seeded(0, {3, 2}));
  expect_error(TN_ERROR_ARGUMENT, {"LSTM", "tn_module_call"});
}
