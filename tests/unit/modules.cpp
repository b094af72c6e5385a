/* Modules as trees: registering, calling, saving, loading and moving. */
#include <thread>

#include "models/models.h"
#include "recording.hpp"

namespace {

tn_list *sum_and_difference(tn_context *cx, tn_module *, tn_tensor *const *in, int64_t, void *) {
  tn_set_grad_enabled(cx, false); /* the core must undo this, and close the scope */
  tn_scope_open(cx);
  tn_tensor *sum = tn_add(cx, in[0], in[1], nullptr),
            *difference = tn_sub(cx, in[0], in[1], nullptr);
  return (tn_list *)tn_retain(tn_list_of_tensors(cx, TN_TENSORS(sum, difference)));
}

tn_tensor *complain(tn_context *cx, tn_module *, tn_tensor *, void *message) {
  if (message) tn_error_set(cx, TN_ERROR_USER, (const char *)message, nullptr, nullptr);
  return nullptr;
}

void count_call(void *count) {
  ++*static_cast<int *>(count);
}

struct Modules : Training {
  tn_module *holder() const {
    return tn_module_new(cx, "Holder", nullptr, nullptr, nullptr);
  }
};

} // namespace

TEST_CASE_METHOD(Modules, "members are listed in PyTorch's order, and tied ones once", "[nn]") {
  tn_module *model = holder(), *layer = tn_nn_linear(cx, 2, 2, nullptr);
  tn_module_add_module(cx, model, "a", layer);
  tn_module_add_module(cx, model, "b", layer);
  tn_module_register_buffer(cx, model, "calls", tensor({0}), true);
  tn_module_register_buffer(cx, model, "cache", tensor({0}), false);
  tn_tensor *weight = tn_module_get_parameter(cx, model, "b.weight");
  tn_module_register_parameter(cx, model, "tied", weight, true);
  tn_module_register_parameter(cx, model, "absent", nullptr, true);

  CHECK(keys_of(tn_module_state_dict(cx, model)) ==
        Words{"tied", "calls", "a.weight", "a.bias", "b.weight", "b.bias"});
  CHECK(keys_of(tn_module_named_parameters(cx, model, "m", true, true)) ==
        Words{"m.tied", "m.a.bias"});
  CHECK(tn_dict_size(cx, tn_module_named_parameters(cx, model, "", true, false)) == 5);
  CHECK(tn_list_size(cx, tn_module_parameters(cx, model, false)) == 1);
  CHECK(keys_of(tn_module_named_buffers(cx, model, "", true, true)) == Words{"calls", "cache"});
  CHECK(keys_of(tn_module_named_children(cx, model)) == Words{"a"});
  CHECK(keys_of(tn_module_named_modules(cx, model, "", false)) == Words{"", "a", "b"});
  CHECK(tn_module_get_parameter(cx, model, "absent") == nullptr);

  tn_module_eval(cx, model);
  CHECK_FALSE(tn_module_is_training(cx, layer));
  tn_module_train(cx, model, true);
  CHECK(tn_module_is_training(cx, layer));

  tn_backward(cx, total(tn_module_call1(cx, layer, tensor({1, 2}))));
  CHECK(values(tn_grad(cx, weight)) == Values{1, 2, 1, 2});
  tn_module_zero_grad(cx, model, false);
  CHECK(values(tn_grad(cx, weight)) == Values{0, 0, 0, 0});
  tn_module_zero_grad(cx, model, true);
  CHECK(tn_grad(cx, weight) == nullptr);
}

TEST_CASE_METHOD(Modules, "registering and looking up refuse mistakes", "[nn]") {
  tn_module *model = holder(), *child = holder();
  tn_module_add_module(cx, model, "child", child);
  tn_module_add_module(cx, child, "parent", model);
  expect_error(TN_ERROR_ARGUMENT, {"parent", "inside itself"});
  tn_module_register_buffer(cx, model, "child", tensor({1}), true);
  expect_error(TN_ERROR_ARGUMENT, {"already has a submodule", "child"});
  tn_module_register_buffer(cx, model, "a.b", tensor({1}), true);
  expect_error(TN_ERROR_ARGUMENT, {"dot", "a.b"});
  tn_module_register_parameter(cx, model, "w", tn_exp(cx, leaf({1})), true);
  expect_error(TN_ERROR_AUTOGRAD, {"leaf"});
  tn_module_get_parameter(cx, model, "child.w");
  expect_error(TN_ERROR_INDEX, {"Holder", "no parameter", "'w'"});
  tn_module_call1(cx, model, tensor({1}));
  expect_error(TN_ERROR_STATE, {"Holder", "no forward"});
  tn_module_call1(cx, nullptr, tensor({1}));
  expect_error(TN_ERROR_ARGUMENT, {"module", "NULL"});
  CHECK(keys_of(tn_module_named_modules(cx, model, "", true)) == Words{"", "child"});

  for (int i = 0; i < TN_MAX_MODULE_DEPTH; i++) model = tn_nn_sequential(cx, TN_MODULES(model));
  expect_error(TN_ERROR_UNSUPPORTED, {"nested"});
}

TEST_CASE_METHOD(Modules, "a user's module runs, fails and is destroyed once", "[nn]") {
  int destroyed = 0;
  tn_scope_open(cx);
  tn_module *pair = tn_module_new(cx, "Pair", sum_and_difference, &destroyed, count_call);
  tn_module *twice = tn_nn_sequential(cx, TN_MODULES(pair, pair));
  tn_list *outputs = tn_module_call(cx, twice, TN_TENSORS(tensor({5}), tensor({3})));
  CHECK(values(tn_cat(cx, tn_list_tensors(cx, outputs), 2, 0)) == Values{10, 6});
  CHECK(tn_is_grad_enabled(cx));
  CHECK(destroyed == 0);
  tn_scope_close(cx);
  CHECK(destroyed == 1);
  tn_module_new(cx, nullptr, sum_and_difference, &destroyed, count_call);
  expect_error(TN_ERROR_ARGUMENT, {"type_name"});
  CHECK(destroyed == 2);

  char message[] = "not today";
  tn_module_call1(cx, tn_module_new1(cx, "Grumpy", complain, message, nullptr), tensor({1}));
  expect_error(TN_ERROR_USER, {message});
  tn_module_call1(cx, tn_module_new1(cx, "Mute", complain, nullptr, nullptr), tensor({1}));
  expect_error(TN_ERROR_ARGUMENT, {"result of forward", "NULL"});
}

TEST_CASE_METHOD(Modules, "loading reports keys, and a failed load changes nothing", "[nn]") {
  tn_module *layer = tn_nn_linear(cx, 2, 1, nullptr);
  tn_tensor *weight = tn_module_get_parameter(cx, layer, "weight"), *given = tensor({3, 4}, {1, 2});
  Values before = values(weight);
  tn_dict *state = tn_dict_new(cx), *wrong = tn_dict_new(cx), *missing, *unexpected;
  tn_dict_set(cx, state, "weight", given);
  tn_dict_set(cx, state, "extra", tensor({1}));
  tn_dict_set(cx, wrong, "weight", given);
  tn_dict_set(cx, wrong, "bias", tensor({1, 2, 3}));

  tn_module_load_state_dict(cx, layer, state, true, false, &missing, &unexpected);
  expect_error(TN_ERROR_ARGUMENT, {"Missing: 'bias'", "Unexpected: 'extra'"});
  CHECK(missing == nullptr);
  tn_module_load_state_dict(cx, layer, wrong, false, false, nullptr, nullptr);
  expect_error(TN_ERROR_SHAPE, {"bias", "[3]", "[1]"});
  CHECK(values(weight) == before);

  tn_module_load_state_dict(cx, layer, state, false, false, &missing, &unexpected);
  CHECK(keys_of(missing) == Words{"bias"});
  CHECK(keys_of(unexpected) == Words{"extra"});
  CHECK(values(weight) == Values{3, 4});

  tn_module_load_state_dict(cx, layer, state, false, true, nullptr, nullptr);
  weight = tn_module_get_parameter(cx, layer, "weight");
  CHECK(tn_data_ptr(cx, weight) == tn_data_ptr(cx, given));
  CHECK(tn_requires_grad(cx, weight));
}

TEST_CASE_METHOD(Modules, "a move converts floats and images, or changes nothing", "[nn]") {
  tn_module *model = tn_nn_sequential(
      cx, TN_MODULES(tn_nn_conv2d(cx, 2, 2, TN_INTS(3), nullptr),
                     tn_nn_batch_norm2d(cx, 2, nullptr), tn_nn_linear(cx, 1000, 1000, nullptr)));
  tn_tensor *weight = tn_module_get_parameter(cx, model, "0.weight");
  tn_backward(cx, total(weight));
  Values before = values(weight);

  tn_empty_cache(cx, "cpu");
  tn_set_memory_limit(cx, "cpu", tn_memory_reserved(cx, "cpu") + (1 << 20));
  tn_module_to(cx, model, nullptr, TN_FLOAT64, TN_PRESERVE_FORMAT);
  expect_error(TN_ERROR_MEMORY, {"module_to"});
  tn_set_memory_limit(cx, "cpu", -1);
  tn_module_to(cx, model, nullptr, TN_INT32, TN_PRESERVE_FORMAT);
  expect_error(TN_ERROR_DTYPE, {"int32"});
  CHECK(tn_dtype_of(cx, weight) == TN_FLOAT32);

  tn_module_to(cx, model, "reference", TN_FLOAT64, TN_CHANNELS_LAST);
  char device[32];
  tn_device_of(cx, tn_grad(cx, weight), device, sizeof device);
  CHECK(std::string(device) == "reference:0");
  CHECK(tn_dtype_of(cx, weight) == TN_FLOAT64);
  CHECK(tn_is_contiguous(cx, weight, TN_CHANNELS_LAST));
  CHECK(values(weight) == before);
  CHECK(values(total(tn_grad(cx, weight))) == Values{36});
  CHECK(tn_dtype_of(cx, tn_module_get_buffer(cx, model, "1.num_batches_tracked")) == TN_INT64);
}

TEST_CASE_METHOD(Modules, "threads share one module for inference", "[nn]") {
  tn_module *model = cnn_new(cx, {8, 2, 4, 3});
  tn_tensor *images = seeded(0, {2, 1, 8, 8});
  tn_module_eval(cx, model);
  double expected = tn_item_f64(cx, total(tn_module_call1(cx, model, images)));
  std::vector<int> right(4);
  std::vector<std::thread> threads;
  threads.reserve(right.size());
  for (int &count : right) {
    threads.emplace_back([&, count = &count] {
      tn_context *own = tn_context_new();
      tn_set_inference_mode(own, true);
      for (int i = 0; i < 100; i++) {
        tn_scope_open(own);
        tn_tensor *scores = tn_module_call1(own, model, images);
        *count += tn_item_f64(own, tn_sum(own, scores, TN_NONE, false, TN_FLOAT32)) == expected;
        tn_scope_close(own);
      }
      tn_context_free(own);
    });
  }
  for (std::thread &thread : threads) thread.join();
  CHECK(right == std::vector<int>(4, 100));
}

TEST_CASE_METHOD(Context, "a call through too many containers is refused", "[nn]") {
  /* Built from the root down, no module ever sees how deep it is. */
  tn_module *root = tn_nn_sequential(cx, TN_EMPTY), *innermost = root;
  for (int depth = 2; depth <= TN_MAX_MODULE_DEPTH; depth++) {
    tn_module *child = tn_nn_sequential(cx, TN_EMPTY);
    tn_nn_sequential_append(cx, innermost, child);
    innermost = child;
  }
  CHECK(values(tn_module_call1(cx, root, tensor({1}))) == Values{1});
  tn_nn_sequential_append(cx, innermost, tn_nn_relu(cx, false));
  tn_module_call1(cx, root, tensor({1}));
  expect_error(TN_ERROR_UNSUPPORTED, {"nested"});
}

TEST_CASE_METHOD(Context, "a buffer that was computed keeps its gradient through a move", "[nn]") {
  tn_tensor *x = leaf({0, 0}), *buffer = tn_softmax(cx, x, 0, TN_DTYPE_DEFAULT);
  tn_module *module = tn_module_new(cx, "Holder", nullptr, nullptr, nullptr);
  tn_module_register_buffer(cx, module, "buffer", buffer, true);
  tn_module_to(cx, module, "reference", TN_FLOAT64, TN_PRESERVE_FORMAT);
  tn_backward(cx, tn_select(cx, buffer, 0, 0));
  CHECK(gradient(x) == Values{0.25, -0.25});
}

TEST_CASE_METHOD(Context, "a view that a move leaves behind has views of its own", "[nn]") {
  tn_tensor *x = leaf({1, 2}), *buffer = ones({3, 2}), *row = tn_select(cx, buffer, 0, 0);
  tn_module *module = tn_module_new(cx, "Holder", nullptr, nullptr, nullptr);
  tn_module_register_buffer(cx, module, "buffer", buffer, true);
  tn_module_to(cx, module, nullptr, TN_FLOAT64, TN_PRESERVE_FORMAT);
  tn_tensor *last = tn_select(cx, row, 0, 1);
  tn_add_(cx, row, x, nullptr);
  tn_backward(cx, last);
  CHECK(gradient(x) == Values{0, 1});
}
