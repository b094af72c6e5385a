/* What a recording cannot show of the layers and initialisers: structure, chance and refusals. */
#include <catch2/generators/catch_generators.hpp>

#include "recording.hpp"

namespace {

struct Layers : Training {
  tn_tensor *parameter(tn_module *layer, const char *name) const {
    return tn_module_get_parameter(cx, layer, name);
  }

  tn_tensor *call(tn_module *layer, tn_tensor *input) const {
    return tn_module_call1(cx, layer, input);
  }

  /* It is given the result of the call that should have failed. */
  void refused(const void *result, tn_status code, const Words &words) const {
    CHECK(result == nullptr);
    expect_error(code, words);
  }
};

} // namespace

TEST_CASE_METHOD(Layers, "initialisers give the structure that they promise", "[nn]") {
  tn_set_default_device(cx, GENERATE("cpu", "reference"));
  tn_tensor *matrix = leaf(std::vector<float>(6, 7), {2, 3});
  tn_nn_init_eye_(cx, matrix);
  CHECK(values(matrix) == Values{1, 0, 0, 0, 1, 0});
  CHECK(tn_is_leaf(cx, matrix));

  /* Each group has three outputs, of which two have an input to pass on. */
  tn_tensor *kernel = ones({6, 2, 3, 3}), *x = normal({1, 4, 3, 3});
  tn_nn_init_dirac_(cx, kernel, 2);
  tn_tensor *y = tn_conv2d(cx, x, kernel, nullptr, TN_INTS(1), TN_INTS(1), TN_INTS(1), 2);
  CHECK(close(values(tn_index_select(cx, y, 1, Fixture::integers({0, 1, 3, 4}))), values(x)));
  CHECK(values(total(kernel)) == Values{4});

  for (const Shape &size : {Shape{5, 3, 4}, Shape{40, 7}, Shape{65, 65}}) {
    tn_tensor *weight = ones(size);
    tn_nn_init_orthogonal_(cx, weight, 2, nullptr);
    tn_tensor *rows = tn_flatten(cx, weight, 1, -1);
    if (tn_size(cx, rows, 0) > tn_size(cx, rows, 1)) rows = tn_t(cx, rows);
    tn_tensor *identity = tn_eye(cx, tn_size(cx, rows, 0), nullptr, TN_FLOAT32, nullptr);
    CHECK(close(values(tn_linear(cx, rows, rows, nullptr)), values(tn_mul(cx, identity, real(4)))));
  }

  tn_tensor *sparse = ones({10, 50});
  tn_nn_init_sparse_(cx, sparse, 0.25, 1, nullptr);
  tn_tensor *zeros = tn_eq(cx, sparse, whole(0));
  CHECK(values(tn_sum(cx, zeros, TN_INTS(0), false, TN_INT64)) == Values(50, 3));
  CHECK(values(tn_any(cx, zeros, TN_INTS(1), false)) == Values(10, 1));

  /* Far out, the excess over the bound is exponential with a mean of 1 / bound. */
  tn_tensor *tail = ones({4000});
  tn_nn_init_trunc_normal_(cx, tail, 0, 1, 50, INFINITY, nullptr);
  CHECK(values(tn_amin(cx, tail, TN_NONE, false)).at(0) >= 50);
  check_close(values(tn_mean(cx, tail, TN_NONE, false, TN_FLOAT64)), {50.02}, 0, 0.0016);
  CHECK(warnings.find("more than 2 std") != std::string::npos);

  CHECK(tn_nn_init_calculate_gain(cx, TN_NONLINEARITY_TANH, nullptr) == 5.0 / 3);
  CHECK(close({tn_nn_init_calculate_gain(cx, TN_NONLINEARITY_LEAKY_RELU, TN_SOME_FLOAT(2))},
              {std::sqrt(0.4)}));
  check_close({tn_nn_init_calculate_gain(cx, TN_NONLINEARITY_LEAKY_RELU, nullptr)},
              {std::sqrt(2 / 1.0001)}, 1e-12, 0);
}

TEST_CASE_METHOD(Layers, "a pretrained embedding shares its matrix, and may be frozen", "[nn]") {
  bool freeze = GENERATE(true, false);
  const int64_t padding_idx = 0;
  auto options = defaults(tn_nn_embedding_options_init);
  options.padding_idx = &padding_idx;
  tn_tensor *matrix = tensor({1, 2, 3, 4}, {2, 2});
  tn_module *layer = tn_nn_embedding_from_pretrained(cx, matrix, freeze, &options);
  tn_tensor *rows = call(layer, Fixture::integers({1, 0}));
  CHECK(values(rows) == Values{3, 4, 1, 2});
  CHECK(same_memory(parameter(layer, "weight"), matrix));
  CHECK(!tn_requires_grad(cx, matrix));
  REQUIRE(tn_requires_grad(cx, rows) == !freeze);
  if (freeze) return;
  tn_backward(cx, total(rows));
  CHECK(gradient(parameter(layer, "weight")) == Values{0, 0, 1, 1});
}

TEST_CASE_METHOD(Layers, "each random layer is its op, with the same draws", "[nn]") {
  bool inplace = GENERATE(false, true);
  auto same = [&](tn_module *layer, const Shape &size, auto op) {
    tn_tensor *x = normal(size);
    tn_manual_seed(cx, 1);
    Values expected = values(op(x));
    CHECK(expected != values(x));
    tn_manual_seed(cx, 1);
    CHECK(values(call(layer, x)) == expected);
  };
  auto dropping = [&](decltype(tn_dropout) *op) {
    return [this, op](tn_tensor *x) { return op(cx, x, 0.3, true); };
  };
  same(tn_nn_dropout(cx, 0.3, inplace), {4, 8}, dropping(tn_dropout));
  same(tn_nn_dropout1d(cx, 0.3, inplace), {16, 3}, dropping(tn_dropout1d));
  same(tn_nn_dropout2d(cx, 0.3, inplace), {4, 8, 2, 2}, dropping(tn_dropout2d));
  same(tn_nn_dropout3d(cx, 0.3, inplace), {16, 2, 2, 2}, dropping(tn_dropout3d));
  same(tn_nn_alpha_dropout(cx, 0.3, inplace), {4, 8, 2}, dropping(tn_alpha_dropout));
  same(tn_nn_feature_alpha_dropout(cx, 0.3, inplace), {4, 8, 2},
       dropping(tn_feature_alpha_dropout));
  same(tn_nn_rrelu(cx, 0.1, 0.6, inplace), {4, 8},
       [&](tn_tensor *x) { return tn_rrelu(cx, x, 0.1, 0.6, true, nullptr); });
}

TEST_CASE_METHOD(Layers, "a recurrent layer never reads past a sequence's length", "[nn]") {
  auto gru = defaults(tn_nn_gru_options_init);
  auto lstm = defaults(tn_nn_lstm_options_init);
  gru.bidirectional = lstm.bidirectional = true;
  tn_tensor *lengths = Fixture::integers({1, 3}), *clean = tensor({1, 2, 0, 3, 0, 4}, {3, 2, 1});
  tn_tensor *dirty = tensor({1, 2, NAN, 3, INFINITY, 4}, {3, 2, 1});
  for (bool has_c : {false, true}) {
    tn_module *layer = has_c ? tn_nn_lstm(cx, 1, 2, &lstm) : tn_nn_gru(cx, 1, 2, &gru);
    auto outputs_and_gradient = [&](tn_tensor *x) {
      tn_module_zero_grad(cx, layer, true);
      tn_tensor *y =
          item(has_c ? tn_module_call(cx, layer, TN_TENSORS(x, nullptr, nullptr, lengths))
                     : tn_module_call(cx, layer, TN_TENSORS(x, nullptr, lengths)),
               0);
      tn_backward(cx, total(y));
      return std::pair(values(y), gradient(parameter(layer, "weight_ih_l0_reverse")));
    };
    CHECK((outputs_and_gradient(dirty) == outputs_and_gradient(clean)));
  }
}

TEST_CASE_METHOD(Layers, "is_causal stands for the causal mask", "[nn]") {
  tn_tensor *mask =
      tn_nn_transformer_generate_square_subsequent_mask(cx, 3, nullptr, TN_DTYPE_DEFAULT);
  CHECK(tn_dtype_of(cx, mask) == TN_FLOAT32);
  CHECK(values(mask) == Values{0, -INFINITY, -INFINITY, 0, 0, -INFINITY, 0, 0, 0});
  auto options = defaults(tn_nn_multihead_attention_options_init);
  options.add_bias_kv = GENERATE(false, true);
  tn_module *layer = tn_nn_multihead_attention(cx, 4, 2, &options);
  tn_tensor *x = normal({3, 2, 4}), *masked, *flagged;
  for (bool weights : {false, true}) {
    tn_nn_multihead_attention_forward(cx, layer, x, x, x, nullptr, weights, mask, true, false,
                                      &masked, nullptr);
    tn_nn_multihead_attention_forward(cx, layer, x, x, x, nullptr, weights, nullptr, true, true,
                                      &flagged, nullptr);
    CHECK(close(values(flagged), values(masked)));
  }
}

TEST_CASE_METHOD(Layers, "a stack's layers start equal, and share nothing", "[nn]") {
  auto options = defaults(tn_nn_transformer_layer_options_init);
  options.dim_feedforward = 3;
  tn_module *layer = tn_nn_transformer_encoder_layer(cx, 4, 2, &options);
  tn_module *stack = tn_nn_transformer_encoder(cx, layer, 2, nullptr);
  tn_tensor *original = parameter(layer, "linear1.weight");
  Values before = values(original);
  tn_nn_init_zeros_(cx, parameter(stack, "layers.0.linear1.weight"));
  CHECK(values(parameter(stack, "layers.1.linear1.weight")) == before);
  CHECK(values(original) == before);
}

TEST_CASE_METHOD(Layers, "layers and initialisers refuse bad options by name", "[nn]") {
  auto bad = [&](const void *result, const Words &words) {
    refused(result, TN_ERROR_ARGUMENT, words);
  };
  const int64_t zero = 0, two = 2;
  bad(tn_nn_linear(cx, -1, 2, nullptr), {"nn_linear", "in_features", "-1"});
  refused(tn_nn_embedding_from_pretrained(cx, ones({3}), true, nullptr), TN_ERROR_SHAPE,
          {"embeddings"});

  auto conv = defaults(tn_nn_conv_options_init);
  conv.groups = 2;
  bad(tn_nn_conv2d(cx, 3, 4, TN_INTS(3), &conv), {"in_channels", "groups"});
  conv.device = "abacus";
  refused(tn_nn_conv2d(cx, 2, 4, TN_INTS(3), &conv), TN_ERROR_DEVICE, {"nn_conv2d", "abacus"});
  conv.padding_rule = TN_PADDING_RULE_SAME;
  conv.stride = &two;
  bad(tn_nn_conv1d(cx, 2, 4, TN_INTS(3), &conv), {"same", "stride"});
  conv.padding = &two;
  bad(tn_nn_conv1d(cx, 2, 4, TN_INTS(3), &conv), {"padding_rule", "not both"});
  conv.padding_mode = 9;
  bad(tn_nn_conv3d(cx, 2, 4, TN_INTS(3), &conv), {"padding_mode", "9"});
  conv.size = 0;
  bad(tn_nn_conv2d(cx, 2, 4, TN_INTS(3), &conv), {"_init"});
  auto transposed = defaults(tn_nn_conv_transpose_options_init);
  transposed.stride = transposed.output_padding = &two;
  bad(tn_nn_conv_transpose2d(cx, 1, 1, TN_INTS(3), &transposed), {"output_padding"});

  bad(tn_nn_max_pool2d(cx, TN_INTS(2, 2, 2), nullptr), {"kernel_size", "[2, 2, 2]"});
  auto pool = defaults(tn_nn_avg_pool_options_init);
  pool.divisor_override = &zero;
  bad(tn_nn_avg_pool2d(cx, TN_INTS(3), &pool), {"divisor_override"});
  pool.padding = &two;
  bad(tn_nn_avg_pool2d(cx, TN_INTS(3), &pool), {"padding", "half"});
  bad(tn_nn_adaptive_max_pool1d(cx, TN_INTS(-2), false), {"output_size"});
  bad(tn_nn_group_norm(cx, 3, 4, nullptr), {"num_channels", "num_groups"});
  bad(tn_nn_rms_norm(cx, TN_EMPTY, nullptr), {"normalized_shape"});
  bad(tn_nn_dropout2d(cx, 1.5, false), {"p must", "1.5"});
  bad(tn_nn_hardtanh(cx, 1, 1, false), {"nn_hardtanh", "min_val"});
  bad(tn_nn_gelu(cx, 7), {"approximate"});
  bad(tn_nn_upsample(cx, TN_INTS(2), TN_FLOATS(2), nullptr), {"exactly one"});
  bad(tn_nn_upsample(cx, TN_NONE, TN_FLOATS(NAN), nullptr), {"scale_factor", "nan"});

  bad(tn_nn_lstm(cx, 2, 0, nullptr), {"hidden_size"});
  auto lstm = defaults(tn_nn_lstm_options_init);
  lstm.num_layers = INT64_MAX;
  bad(tn_nn_lstm(cx, 2, 2, &lstm), {"num_layers", "4096"});
  lstm.proj_size = 2;
  bad(tn_nn_lstm(cx, 2, 2, &lstm), {"proj_size"});
  auto rnn = defaults(tn_nn_rnn_options_init);
  rnn.nonlinearity = TN_NONLINEARITY_SELU;
  bad(tn_nn_rnn(cx, 2, 2, &rnn), {"tanh or relu"});
  bad(tn_nn_multihead_attention(cx, 5, 2, nullptr), {"embed_dim", "num_heads"});
  bad(tn_nn_transformer_decoder_layer(cx, 4, 0, nullptr), {"nhead"});
  bad(tn_nn_transformer_encoder(cx, tn_nn_identity(cx), INT64_MAX, nullptr), {"num_layers"});
  auto transformer = defaults(tn_nn_transformer_options_init);
  transformer.num_decoder_layers = 0;
  bad(tn_nn_transformer(cx, &transformer), {"nn_transformer", "num_decoder_layers"});

  tn_tensor *weight = ones({3, 2, 1});
  tn_nn_init_eye_(cx, weight);
  expect_error(TN_ERROR_SHAPE, {"nn_init_eye_", "[3, 2, 1]"});
  tn_nn_init_dirac_(cx, weight, 2);
  expect_error(TN_ERROR_SHAPE, {"groups"});
  tn_nn_init_trunc_normal_(cx, weight, 0, 1, 2, 1, nullptr);
  expect_error(TN_ERROR_ARGUMENT, {"b must"});
  tn_nn_init_kaiming_normal_(cx, weight, 0, TN_FAN_IN, 99, nullptr);
  expect_error(TN_ERROR_ARGUMENT, {"nonlinearity"});
  CHECK(values(weight) == Values(6, 1));
  CHECK(tn_is_grad_enabled(cx));
}

TEST_CASE_METHOD(Layers, "layers refuse inputs that do not fit", "[nn]") {
  auto unfit = [&](const void *result, const Words &words) {
    refused(result, TN_ERROR_SHAPE, words);
  };
  tn_tensor *x = ones({3, 2, 4});
  tn_module *norm = tn_nn_batch_norm1d(cx, 3, nullptr);
  unfit(call(norm, x), {"BatchNorm1d", "3 channels", "[3, 2, 4]"});
  CHECK(values(tn_module_get_buffer(cx, norm, "num_batches_tracked")) == Values{0});
  unfit(call(tn_nn_batch_norm2d(cx, 2, nullptr), x), {"BatchNorm2d", "[3, 2, 4]"});
  unfit(call(tn_nn_conv3d(cx, 3, 1, TN_INTS(1), nullptr), x), {"Conv3d", "[3, 2, 4]"});
  tn_module *transposed = tn_nn_conv_transpose1d(cx, 2, 1, TN_INTS(2), nullptr);
  unfit(tn_nn_conv_transpose_forward(cx, transposed, x, TN_INTS(6)),
        {"output_size", "5 to 5", "6"});

  tn_module *gru = tn_nn_gru(cx, 4, 5, nullptr);
  auto recur = [&](tn_tensor *input, tn_tensor *h_0, tn_tensor *lengths) {
    tn_tensor *output = x;
    tn_nn_rnn_forward(cx, gru, input, h_0, lengths, &output, nullptr);
    return output;
  };
  unfit(recur(ones({3, 2, 5}), nullptr, nullptr), {"input_size of 4", "[3, 2, 5]"});
  unfit(recur(x, ones({1, 3, 5}), nullptr), {"[1, 2, 5]", "[1, 3, 5]"});
  unfit(recur(x, nullptr, Fixture::integers({1, 1, 1})), {"lengths", "[2]"});
  refused(recur(x, nullptr, Fixture::integers({1, 4})), TN_ERROR_ARGUMENT, {"lengths[1] is 4"});
  refused(recur(x, nullptr, Fixture::integers({0, 1})), TN_ERROR_ARGUMENT, {"lengths[0] is 0"});
  refused(recur(x, nullptr, ones({2})), TN_ERROR_DTYPE, {"lengths"});
  refused(recur(ones({0, 2, 4}), nullptr, nullptr), TN_ERROR_ARGUMENT, {"steps"});
  refused(call(gru, x), TN_ERROR_ARGUMENT, {"GRU", "tn_module_call"});
  refused(tn_module_call(cx, gru, TN_TENSORS(x, x, x, x)), TN_ERROR_ARGUMENT,
          {"(input, h_0, lengths)", "4"});
  refused(tn_nn_rnn_cell_forward(cx, gru, x, nullptr), TN_ERROR_ARGUMENT, {"GRU returns 2"});
  unfit(tn_nn_rnn_cell_forward(cx, tn_nn_rnn_cell(cx, 4, 5, nullptr), ones({2, 4}), ones({1, 5})),
        {"[2, 5]", "[1, 5]"});

  tn_module *attention = tn_nn_multihead_attention(cx, 4, 2, nullptr);
  auto attend = [&](tn_tensor *key, tn_tensor *padding, tn_tensor *mask) {
    return tn_module_call(cx, attention, TN_TENSORS(x, key, key, padding, nullptr, mask));
  };
  refused(attend(nullptr, nullptr, nullptr), TN_ERROR_ARGUMENT, {"needs key"});
  unfit(attend(ones({3, 2, 5}), nullptr, nullptr), {"key of width 4", "[3, 2, 5]"});
  unfit(attend(ones({3, 1, 4}), nullptr, nullptr), {"batch", "[3, 1, 4]"});
  unfit(attend(x, ones({3, 2}), nullptr), {"key_padding_mask", "[2, 3]"});
  unfit(attend(x, nullptr, ones({2, 3, 3})), {"attn_mask", "[4, 3, 3]"});
  refused(attend(x, Fixture::integers({1}), nullptr), TN_ERROR_DTYPE,
          {"key_padding_mask", "int64"});
}
