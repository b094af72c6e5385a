#include "scenarios/streams.hpp"

static std::string device_of(tn_context *cx, tn_tensor *tensor) {
  char name[64];
  tn_device_of(cx, tensor, name, sizeof name);
  return name;
}

/* Whichever of the two devices is not `cpu`. */
static const char *elsewhere() {
  return std::string(device_under_test()) == "cpu" ? other_device() : device_under_test();
}

TEST_CASE_METHOD(StreamScenario, "device/tensor-to") {
  for (const auto &[home, away] : {std::pair{other_device(), device_under_test()},
                                   std::pair{device_under_test(), other_device()}}) {
    tn_set_default_device(cx, home);
    tn_tensor *x = leaf({1, 2, 3, 4}, {2, 2});
    tn_tensor *moved = to(tn_t(cx, x), away);
    CHECK(device_of(cx, x) == home);
    CHECK(device_of(cx, moved) == away);
    CHECK(tn_requires_grad(cx, moved));
    CHECK(to(x, home) == x);
    CHECK(device_of(cx, tn_ones_like(cx, moved, 0, nullptr, TN_PRESERVE_FORMAT)) == away);
    CHECK(values(moved) == Values{1, 3, 2, 4});
    CHECK(values(to(moved, home)) == Values{1, 3, 2, 4});

    tn_backward(cx, total(tn_mul(cx, moved, moved)));
    CHECK(device_of(cx, tn_grad(cx, x)) == home);
    CHECK(gradient(x) == Values{2, 4, 6, 8});
  }
}

TEST_CASE_METHOD(StreamScenario, "device/host-access") {
  tn_tensor *there = to(tensor({3, 4}), elsewhere());
  CHECK(tn_host_data(cx, there) == nullptr);
  expect_error(TN_ERROR_DEVICE, {elsewhere(), "cpu"});
  const auto *host = static_cast<float *>(tn_host_data(cx, to(there, "cpu")));
  REQUIRE(host != nullptr);
  CHECK(Values{host[0], host[1]} == Values{3, 4});
}

TEST_CASE_METHOD(StreamScenario, "device/mismatch") {
  tn_tensor *there = to(tensor({3, 4}), elsewhere());
  tn_set_default_device(cx, "cpu");
  CHECK(tn_mul(cx, ones({2}), there) == nullptr);
  expect_error(TN_ERROR_DEVICE, {"cpu", elsewhere()});
  tn_tensor *product = tn_mul(cx, total(ones({2})), there);
  CHECK(device_of(cx, product) == elsewhere());
  CHECK(values(product) == Values{6, 8});
}

TEST_CASE_METHOD(StreamScenario, "device/module-to") {
  enum Move { NEVER, BEFORE_THE_OPTIMIZER, AFTER_TWO_STEPS };
  auto losses = [&](Move move) {
    tn_set_default_device(cx, "cpu");
    tn_manual_seed(cx, 0);
    tn_module *model = tn_nn_linear(cx, 3, 2, nullptr);
    tn_module_register_buffer(cx, model, "calls", ones({1}), true);
    tn_tensor *x = normal({4, 3}), *y = normal({4, 2});
    tn_list *parameters = tn_module_parameters(cx, model, true);
    auto leave = [&] {
      tn_module_to(cx, model, elsewhere(), TN_DTYPE_DEFAULT, TN_PRESERVE_FORMAT);
      x = to(x, elsewhere());
      y = to(y, elsewhere());
      CHECK(device_of(cx, item(parameters, 0)) == elsewhere());
      tn_dict *state = tn_module_state_dict(cx, model);
      for (const char *key : {"weight", "bias", "calls"}) {
        CHECK(device_of(cx, static_cast<tn_tensor *>(tn_dict_get(cx, state, key))) == elsewhere());
      }
    };
    if (move == BEFORE_THE_OPTIMIZER) leave();
    tn_optim_sgd_options options;
    tn_optim_sgd_options_init(&options, sizeof options);
    options.lr = 0.1;
    options.momentum = 0.9;
    tn_optimizer *optimizer = tn_optim_sgd(cx, tn_list_tensors(cx, parameters), 2, &options);
    Values seen;
    for (int step = 0; step < 5; step++) {
      if (move == AFTER_TWO_STEPS && step == 2) leave();
      tn_optimizer_zero_grad(cx, optimizer, true);
      tn_tensor *loss = tn_mse_loss(cx, tn_module_call1(cx, model, x), y, TN_REDUCTION_MEAN);
      tn_backward(cx, loss);
      tn_optimizer_step(cx, optimizer);
      seen.push_back(values(loss)[0]);
    }
    return seen;
  };
  Values on_cpu = losses(NEVER);
  CHECK(on_cpu.back() < on_cpu.front());
  CHECK(close(losses(BEFORE_THE_OPTIMIZER), on_cpu));
  CHECK(close(losses(AFTER_TWO_STEPS), on_cpu));
}

TEST_CASE_METHOD(StreamScenario, "device/pinned-copy") {
  tn_tensor *x = normal({100});
  tn_tensor *copy = tn_to(cx, x, "cpu", TN_DTYPE_DEFAULT, true, true, TN_PRESERVE_FORMAT);
  tn_synchronize(cx, nullptr);
  CHECK(values(copy) == values(x));

  /* Each batch is released, and the workers pin more, while its copy is still queued. */
  tn_tensor *numbers = tn_arange(cx, nullptr, real(80), nullptr, TN_FLOAT32, "cpu");
  tn_loader_options options;
  tn_loader_options_init(&options, sizeof options);
  options.batch_size = 2;
  options.num_workers = 2;
  options.pin_memory = true;
  tn_loader *loader =
      tn_loader_new(cx, tn_dataset_from_tensors(cx, &numbers, 1), nullptr, nullptr, &options);
  int64_t waits = tn_synchronizations(cx);
  std::vector<tn_tensor *> arrived;
  for (int batch = 0; batch < 40; batch++) {
    tn_scope_open(cx);
    tn_tensor *pinned = item(static_cast<tn_list *>(tn_loader_next(cx, loader)), 0);
    if (is_asynchronous()) CHECK(tn_is_pinned(cx, pinned));
    arrived.push_back(static_cast<tn_tensor *>(tn_scope_close_keep(cx, sent(pinned))));
  }
  tn_loader_close(cx, loader);
  CHECK(tn_synchronizations(cx) == waits);
  tn_synchronize(cx, nullptr);
  for (int batch = 0; batch < 40; batch++) {
    CHECK(values(arrived[batch]) == Values{2.0 * batch, 2.0 * batch + 1});
  }
}

TEST_CASE_METHOD(StreamScenario, "device/between-devices") {
  std::string name = device_under_test(), kind = name.substr(0, name.find(':'));
  std::vector<std::string> others = {"reference:0", "reference:1"};
  bool has_peer = tn_device_count(cx, kind.c_str()) > 1;
  if (has_peer) others.push_back(kind + (name == kind + ":0" ? ":1" : ":0"));
  for (const std::string &other : others) {
    if (other == name) continue;
    tn_tensor *x = tn_mul(cx, tensor({1, 2, 3}), real(2));
    int64_t waits = tn_synchronizations(cx);
    tn_tensor *there = to(x, other.c_str());
    tn_zero_(cx, x); /* must not overtake the copy */
    tn_tensor *back = sent(tn_mul(cx, there, real(2)));
    if (has_peer && other == others.back()) CHECK(tn_synchronizations(cx) == waits);
    CHECK(values(x) == Values{0, 0, 0});
    CHECK(values(back) == Values{4, 8, 12});
    CHECK(values(there) == Values{2, 4, 6});
  }
}

TEST_CASE_METHOD(StreamScenario, "device/out-of-memory") {
  const int64_t megabyte = 1 << 20;
  auto bytes = [&](int64_t count) {
    return tn_empty(cx, TN_INTS(count), TN_UINT8, nullptr, TN_CONTIGUOUS_FORMAT);
  };
  tn_tensor *x = tn_mul(cx, tensor({1, 2}), real(2));
  CHECK(bytes(megabyte << 38) == nullptr);
  expect_error(TN_ERROR_MEMORY, {device_under_test(), std::to_string(megabyte << 38)});

  /* A cached block that another stream has yet to use is handed on, or else given back. */
  tn_set_memory_limit(cx, nullptr, megabyte);
  for (int64_t next : {640 << 10, 768 << 10}) {
    tn_set_stream(cx, side);
    tn_scope_open(cx);
    tn_tensor *few = tn_narrow(cx, bytes(640 << 10), 0, 0, 2);
    tn_fill_(cx, few, whole(5));
    auto *sum = static_cast<tn_tensor *>(tn_scope_close_keep(cx, tn_add(cx, few, few, nullptr)));
    tn_set_stream(cx, usual);
    tn_scope_open(cx);
    few = tn_narrow(cx, bytes(next), 0, 0, 2);
    tn_fill_(cx, few, whole(7));
    CHECK(values(few) == Values{7, 7});
    CHECK(values(sum) == Values{10, 10});
    CHECK(values(few) == Values{7, 7});
    CHECK(bytes(512 << 10) == nullptr);
    expect_error(TN_ERROR_MEMORY, {"524288", "in use", "1048576"});
    tn_scope_close(cx);
  }
  tn_set_memory_limit(cx, nullptr, -1);
  CHECK(values(tn_mul(cx, x, real(2))) == Values{4, 8});
}

TEST_CASE_METHOD(StreamScenario, "device/faults") {
  tn_tensor *x = tensor({1, 2, 3}), *bad = integers({0, 7}), *two = tensor({8, 9});
  auto expect_bad_index = [&](const char *op) {
    tn_synchronize(cx, nullptr);
    expect_error(TN_ERROR_INDEX, {op, "7", "3"});
    CHECK(values(x) == Values{1, 2, 3});
  };
  tn_index_select(cx, x, 0, bad);
  expect_bad_index("index_select");

  /* A write with one bad index writes nothing. */
  tn_scatter_(cx, x, 0, bad, two);
  expect_bad_index("scatter_");
  tn_index_add_(cx, x, 0, bad, two, nullptr);
  expect_bad_index("index_add_");
  tn_index_fill_(cx, x, 0, bad, real(5));
  expect_bad_index("index_fill_");
  tn_index_put_(cx, x, &bad, 1, two, false);
  expect_bad_index("index_put_");

  /* Whichever way a spoilt value is read, the error comes first. */
  tn_set_stream(cx, side);
  tn_tensor *spoilt = tn_index_select(cx, x, 0, bad);
  tn_set_stream(cx, usual);
  tn_item_f64(cx, total(spoilt));
  expect_error(TN_ERROR_INDEX, {"index_select"});
  tn_host_data(cx, fetched(tn_index_select(cx, x, 0, bad)));
  expect_error(TN_ERROR_INDEX, {"index_select"});

  /* It is the error of the context that caused it, and of no other. */
  tn_context *bystander = tn_context_new();
  tn_index_select(cx, x, 0, bad);
  tn_synchronize(bystander, device_under_test());
  CHECK(!tn_failed(bystander));
  tn_context_free(bystander);
  expect_bad_index("index_select");
}

TEST_CASE_METHOD(StreamScenario, "device/determinism") {
  CHECK(!tn_is_tf32_allowed(cx));
  CHECK(!tn_use_deterministic_algorithms(cx, true));
  CHECK(tn_are_deterministic_algorithms_enabled(cx));
  CHECK(!tn_is_tf32_allowed(cx));

  /* Addends of very different sizes, whose rounded sum depends on their order. */
  const int64_t count = 2000;
  tn_tensor *addends =
      tn_mul(cx, normal({count}), tn_exp(cx, tn_mul(cx, normal({count}), real(3))));
  tn_tensor *index = tn_randint(cx, 0, 3, TN_INTS(count), nullptr, TN_INT64, nullptr);
  auto sums = [&] { return tn_scatter_add(cx, tensor({0, 0, 0}), 0, index, addends); };
  Values first = values(sums());
  tn_set_stream(cx, side);
  for (int run = 0; run < 3; run++) CHECK(values(sums()) == first);

  /* Without TF32, a product keeps the bits past the tenth. */
  const double fine = 1 + 0x1p-15;
  tn_tensor *matrix = tn_mul(cx, ones({32, 32}), real(fine));
  CHECK(values(tn_matmul(cx, matrix, ones({32, 32}))) == Values(size_t{32} * 32, 32 * fine));
  CHECK(!tn_set_allow_tf32(cx, true));
  CHECK(tn_use_deterministic_algorithms(cx, false));
  CHECK(tn_is_tf32_allowed(cx));
}
