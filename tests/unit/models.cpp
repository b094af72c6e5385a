/* Whole training runs of the six models, scaled down. */
#include "models/models.h"

#include <catch2/generators/catch_generators.hpp>

#include "recording.hpp"

namespace {

struct Models : Training {
  /* Repeats record_model in record.py, and calls `halfway` after the fifth step. */
  void check_losses(const std::string &name, tn_module *model, tn_optimizer *optimizer,
                    const Shape &shape, int64_t vocab, int64_t classes,
                    void (*halfway)(tn_context *, tn_module *) = nullptr) const {
    INFO(name);
    CHECK(keys_and_shapes(model) == recorded<std::string>("model/" + name + "/keys"));
    set_weights(model);
    Values losses;
    for (int i = 0; i < 10; i++) {
      if (i == 5 && halfway) halfway(cx, model);
      tn_tensor *inputs =
          vocab ? integers(1000 + i % 2, shape, vocab) : seeded(1000 + i % 2, shape);
      int64_t predictions = vocab ? shape[0] * shape[1] : shape[0];
      losses.push_back(
          step(model, optimizer, inputs, integers(2000 + i % 2, {predictions}, classes)));
    }
    INFO(tn_error_message(cx));
    check_close(losses, recorded("model/" + name + "/losses"), 1e-4, 0);
  }
};

} // namespace

TEST_CASE_METHOD(Models, "ten steps of each model give PyTorch's losses", "[models]") {
  const char *device = GENERATE("cpu", "reference");
  INFO(device);
  tn_set_default_device(cx, device);
  tn_module *tiny = mlp_new(cx, TN_INTS(12, 24, 4)), *mlp = mlp_new(cx, TN_INTS(49, 32, 32, 10));
  check_losses("tiny", tiny, adamw(tiny), {32, 12}, 0, 4);
  check_losses("mlp", mlp, adamw(mlp), {16, 49}, 0, 10);

  tn_module *cnn = cnn_new(cx, {12, 4, 16, 10}), *resnet = resnet18_new(cx, 2, 10);
  check_losses("cnn", cnn, adamw(cnn), {8, 1, 12, 12}, 0, 10);
  auto options = defaults(tn_optim_sgd_options_init);
  options.lr = 1e-2;
  options.momentum = 0.9;
  tn_list *params = tn_module_parameters(cx, resnet, true);
  tn_optimizer *sgd =
      tn_optim_sgd(cx, tn_list_tensors(cx, params), tn_list_size(cx, params), &options);
  check_losses("resnet18", resnet, sgd, {8, 3, 16, 16}, 0, 10);

  tn_module *gpt = gpt_new(cx, {17, 12, 16, 2, 2}), *lstm = char_lstm_new(cx, 17, 16);
  check_losses("gpt", gpt, adamw(gpt), {4, 12}, 17, 17);
  check_losses("lstm", lstm, adamw(lstm), {4, 9}, 17, 17);
}

TEST_CASE_METHOD(Models, "an optimizer follows its module, with its state", "[models]") {
  tn_module *cnn = cnn_new(cx, {12, 4, 16, 10});
  check_losses("cnn", cnn, adamw(cnn), {8, 1, 12, 12}, 0, 10,
               [](tn_context *own, tn_module *model) {
                 tn_module_to(own, model, "reference", TN_DTYPE_DEFAULT, TN_CONTIGUOUS_FORMAT);
                 tn_set_default_device(own, "reference");
               });
}

TEST_CASE_METHOD(Models, "memory and handles are flat over 10,000 steps", "[models]") {
  tn_module *model = mlp_new(cx, TN_INTS(12, 24, 4));
  tn_optimizer *optimizer = adamw(model);
  tn_tensor *inputs = seeded(0, {32, 12}), *targets = integers(1, {32}, 4);
  auto counters = [&] {
    return std::vector<int64_t>{tn_memory_allocated(cx, "cpu"), tn_live_objects(TN_KIND_NONE),
                                tn_memory_device_allocations(cx, "cpu")};
  };
  double first = step(model, optimizer, inputs, targets);
  double last = step(model, optimizer, inputs, targets);
  auto before = counters();
  for (int i = 0; i < 10000; i++) last = step(model, optimizer, inputs, targets);
  CHECK(counters() == before);
  CHECK(last < first / 100);
}
