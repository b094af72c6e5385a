#include "workloads.h"

#include "models/models.h"

static tn_optimizer *adamw(tn_context *cx, tn_module *model) {
  tn_list *params = tn_module_parameters(cx, model, true);
  return tn_optim_adamw(cx, tn_list_tensors(cx, params), tn_list_size(cx, params), NULL);
}

static tn_optimizer *sgd(tn_context *cx, tn_module *model) {
  tn_optim_sgd_options options;
  tn_optim_sgd_options_init(&options, sizeof options);
  options.lr = 1e-2;
  options.momentum = 0.9;
  tn_list *params = tn_module_parameters(cx, model, true);
  return tn_optim_sgd(cx, tn_list_tensors(cx, params), tn_list_size(cx, params), &options);
}

static tn_tensor *normal(tn_context *cx, const int64_t *shape, int64_t shape_count) {
  return tn_randn(cx, shape, shape_count, NULL, TN_FLOAT32, NULL);
}

static tn_tensor *images(tn_context *cx, const int64_t *shape, int64_t shape_count) {
  return tn_contiguous(cx, normal(cx, shape, shape_count), TN_CHANNELS_LAST);
}

static tn_tensor *below(tn_context *cx, int64_t high, const int64_t *shape, int64_t shape_count) {
  return tn_randint(cx, 0, high, shape, shape_count, NULL, TN_INT64, NULL);
}

static struct job tiny(tn_context *cx) {
  tn_module *model = mlp_new(cx, TN_INTS(12, 24, 4));
  return (struct job){model, adamw(cx, model), normal(cx, TN_INTS(32, 12)),
                      below(cx, 4, TN_INTS(32))};
}

static struct job mlp(tn_context *cx) {
  tn_module *model = mlp_new(cx, TN_INTS(784, 512, 512, 10));
  return (struct job){model, adamw(cx, model), normal(cx, TN_INTS(128, 784)),
                      below(cx, 10, TN_INTS(128))};
}

static struct job cnn(tn_context *cx) {
  tn_module *model =
      cnn_new(cx, (struct cnn_sizes){.side = 28, .channels = 32, .hidden = 128, .classes = 10});
  return (struct job){model, adamw(cx, model), images(cx, TN_INTS(128, 1, 28, 28)),
                      below(cx, 10, TN_INTS(128))};
}

static struct job resnet18(tn_context *cx) {
  tn_module *model = resnet18_new(cx, 64, 10);
  return (struct job){model, sgd(cx, model), images(cx, TN_INTS(32, 3, 32, 32)),
                      below(cx, 10, TN_INTS(32))};
}

static struct job gpt(tn_context *cx) {
  tn_module *model = gpt_new(
      cx, (struct gpt_sizes){.vocab = 65, .length = 128, .width = 128, .heads = 4, .layers = 4});
  return (struct job){model, adamw(cx, model), below(cx, 65, TN_INTS(16, 128)),
                      below(cx, 65, TN_INTS(2048))};
}

static struct job lstm(tn_context *cx) {
  tn_module *model = char_lstm_new(cx, 65, 256);
  return (struct job){model, adamw(cx, model), below(cx, 65, TN_INTS(32, 64)),
                      below(cx, 65, TN_INTS(2048))};
}

const struct workload workloads[WORKLOAD_COUNT] = {
    {"tiny", tiny},         {"mlp", mlp}, {"cnn", cnn},
    {"resnet18", resnet18}, {"gpt", gpt}, {"lstm", lstm},
};
