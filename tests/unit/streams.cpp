/* What the core does with an asynchronous device, beyond what the scenarios ask of a backend. */
#include <set>

#include "models/models.h"
#include "support.hpp"

namespace {

struct Simulated : Context {
  Simulated() {
    tn_set_default_device(cx, "gpusim");
  }

  tn_tensor *below(int64_t high, const Shape &shape) const {
    return tn_randint(cx, 0, high, shape.data(), int64_t(shape.size()), nullptr, TN_INT64, "cpu");
  }

  tn_tensor *floats(const Shape &shape) const {
    return tn_randn(cx, shape.data(), int64_t(shape.size()), nullptr, TN_FLOAT32, "cpu");
  }

  tn_tensor *sent(tn_tensor *input) const {
    return tn_to(cx, input, "gpusim", TN_DTYPE_DEFAULT, true, false, TN_PRESERVE_FORMAT);
  }

  /* Two whole steps, from the batch's copy to the update, and then a look at the loss. */
  void expect_no_waits(tn_module *model, tn_tensor *inputs, tn_tensor *targets, bool sgd) const {
    tn_list *list = tn_module_parameters(cx, model, true);
    tn_tensor *const *parameters = tn_list_tensors(cx, list);
    int64_t count = tn_list_size(cx, list);
    tn_optim_sgd_options options;
    tn_optim_sgd_options_init(&options, sizeof options);
    options.momentum = 0.9;
    tn_optimizer *optimizer = sgd ? tn_optim_sgd(cx, parameters, count, &options)
                                  : tn_optim_adamw(cx, parameters, count, nullptr);
    int64_t waits = tn_synchronizations(cx);
    tn_tensor *loss = nullptr;
    for (int step = 0; step < 2; step++) {
      tn_scope_open(cx);
      tn_optimizer_zero_grad(cx, optimizer, true);
      tn_tensor *logits = tn_module_call1(cx, model, sent(tn_pin_memory(cx, inputs)));
      loss = tn_cross_entropy(cx, logits, sent(targets), nullptr, -100, TN_REDUCTION_MEAN, 0);
      tn_backward(cx, loss);
      tn_clip_grad_norm_(cx, parameters, count, 1, 2, false);
      tn_optimizer_step(cx, optimizer);
      loss = static_cast<tn_tensor *>(tn_scope_close_keep(cx, loss));
    }
    require_no_error();
    CHECK(tn_synchronizations(cx) == waits);
    CHECK(!tn_stream_query(cx, tn_current_stream(cx, nullptr))); /* the simulator's own word */
    CHECK(tn_item_f64(cx, loss) > 0);
    CHECK(tn_synchronizations(cx) == waits + 1);
  }
};

} /* namespace */

TEST_CASE_METHOD(Simulated, "training steps of the six models never wait for the device") {
  expect_no_waits(mlp_new(cx, TN_INTS(3, 4, 2)), floats({2, 3}), below(2, {2}), false);
  expect_no_waits(mlp_new(cx, TN_INTS(3, 4, 4, 2)), floats({2, 3}), below(2, {2}), false);
  expect_no_waits(cnn_new(cx, {8, 2, 4, 2}), floats({2, 1, 8, 8}), below(2, {2}), false);
  expect_no_waits(resnet18_new(cx, 1, 2), floats({2, 3, 8, 8}), below(2, {2}), true);
  expect_no_waits(gpt_new(cx, {5, 4, 8, 2, 1}), below(5, {2, 4}), below(5, {8}), false);
  expect_no_waits(char_lstm_new(cx, 5, 4), below(5, {2, 3}), below(5, {6}), false);
}

TEST_CASE_METHOD(Simulated, "a stream gets a busy block only if it need not wait for it") {
  auto address = [&] {
    tn_scope_open(cx);
    void *data = tn_data_ptr(cx, ones({777}));
    tn_scope_close(cx);
    return data;
  };
  tn_empty_cache(cx, nullptr);
  void *first = address();
  CHECK(address() == first);
  tn_stream *side = tn_stream_new(cx, nullptr);
  tn_set_stream(cx, side);
  CHECK(address() != first);
  tn_stream_synchronize(cx, side);
  CHECK(!tn_stream_query(cx, tn_default_stream(cx, nullptr)));
}

TEST_CASE_METHOD(Simulated, "using one prefetched batch does not wait for the next") {
  tn_stream *usual = tn_current_stream(cx, nullptr), *side = tn_stream_new(cx, nullptr);
  tn_synchronize(cx, nullptr);
  tn_set_stream(cx, side);
  tn_tensor *host = floats({4}), *first = sent(host);
  sent(host);
  tn_set_stream(cx, usual);
  CHECK(values(first) == values(host));
  CHECK(!tn_stream_query(cx, side));
}

TEST_CASE_METHOD(Simulated, "pinned blocks are cached, and large arrays are staged in parts") {
  auto address = [&] {
    tn_scope_open(cx);
    void *data = tn_host_data(cx, tn_pin_memory(cx, floats({555})));
    tn_scope_close(cx);
    return data;
  };
  void *first = address();
  CHECK(first != nullptr);
  CHECK(address() == first);

  tn_tensor *large = tn_arange(cx, nullptr, whole((1 << 20) + 3), nullptr, TN_INT64, "cpu");
  tn_tensor *back = tn_to(cx, sent(large), "cpu", 0, false, false, TN_PRESERVE_FORMAT);
  CHECK(tn_equal(cx, back, large));
}

TEST_CASE_METHOD(Simulated, "a pinned copy passes its gradient back") {
  tn_tensor *x = floats({2});
  tn_requires_grad_(cx, x, true);
  tn_backward(cx, total(tn_mul(cx, sent(tn_pin_memory(cx, x)), real(3))));
  CHECK(gradient(x) == Values{3, 3});
}

TEST_CASE_METHOD(Simulated, "streams are shared only when there are no more") {
  std::set<int64_t> ids;
  for (int i = 0; i < 31; i++) ids.insert(tn_stream_id(cx, tn_stream_new(cx, "gpusim:1")));
  CHECK((ids.size() == 31 && ids.count(0) == 0));
  CHECK(ids.count(tn_stream_id(cx, tn_stream_new(cx, "gpusim:1"))) == 1);
}

TEST_CASE_METHOD(Simulated, "deterministic mode reaches the kernel") {
  /* The last of many writes to one place wins, though the simulator runs some threads backwards. */
  tn_tensor *index = tn_zeros(cx, TN_INTS(512), TN_INT64, nullptr);
  tn_tensor *source = tn_arange(cx, nullptr, real(512), nullptr, TN_FLOAT32, nullptr);
  CHECK(values(tn_scatter(cx, ones({1}), 0, index, source)) != Values{511});
  tn_use_deterministic_algorithms(cx, true);
  CHECK(values(tn_scatter(cx, ones({1}), 0, index, source)) == Values{511});
}

TEST_CASE_METHOD(Context, "a hook can be removed while there is an error") {
  static int destroyed;
  destroyed = 0;
  auto hook = [](tn_context *, tn_hook *, tn_tensor *, void *) -> tn_tensor * { return nullptr; };
  tn_hook *handle = tn_register_hook(cx, leaf({1}), hook, nullptr, [](void *) { destroyed++; });
  tn_error_set(cx, TN_ERROR_USER, "earlier", nullptr, nullptr);
  tn_hook_remove(cx, handle);
  CHECK(destroyed == 1);
  expect_error(TN_ERROR_USER, {"earlier"});
}
