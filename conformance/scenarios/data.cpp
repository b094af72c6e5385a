/* Datasets and loaders. */
#include <algorithm>
#include <numeric>

#include "scenarios/scenario.hpp"

namespace {

struct Data : Scenario {
  tn_loader *loader_of(tn_dataset *dataset, int64_t batch_size,
                       void (*change)(tn_loader_options &) = nullptr,
                       tn_generator *generator = nullptr) const {
    tn_loader_options options;
    tn_loader_options_init(&options, sizeof options);
    options.batch_size = batch_size;
    if (change) change(options);
    return tn_loader_new(cx, dataset, nullptr, generator, &options);
  }

  tn_tensor *counting(int64_t count) const {
    return tn_arange(cx, nullptr, whole(count), nullptr, TN_INT64, nullptr);
  }

  std::vector<tn_list *> epoch(tn_loader *loader) const {
    std::vector<tn_list *> batches;
    while (tn_handle *batch = tn_loader_next(cx, loader))
      batches.push_back(static_cast<tn_list *>(batch));
    require_no_error();
    return batches;
  }

  /* The first tensor of each batch of an epoch, end to end. */
  Values order(tn_loader *loader) const {
    Values all;
    for (tn_list *batch : epoch(loader)) {
      Values some = values(item(batch, 0));
      all.insert(all.end(), some.begin(), some.end());
    }
    return all;
  }
};

tn_handle *item_of_list(tn_context *cx, tn_dataset *, int64_t index, void *list) {
  return tn_list_get(cx, static_cast<tn_list *>(list), index);
}

tn_handle *pad(tn_context *cx, tn_dataset *, tn_list *rows, void *) {
  return tn_pad_sequence(cx, tn_list_tensors(cx, rows), tn_list_size(cx, rows), true, 0,
                         TN_PADDING_SIDE_RIGHT);
}

} // namespace

TEST_CASE_METHOD(Data, "data/batches") {
  tn_dataset *dataset = tn_dataset_from_tensors(cx, TN_TENSORS(counting(10), ones({10, 3})));
  std::vector<tn_list *> batches = epoch(loader_of(dataset, 4));
  REQUIRE(batches.size() == 3);
  CHECK(values(item(batches[0], 0)) == Values{0, 1, 2, 3});
  CHECK(values(item(batches[2], 0)) == Values{8, 9});
  CHECK(shape(item(batches[0], 1)) == Shape{4, 3});

  tn_loader *even = loader_of(dataset, 4, [](auto &options) { options.drop_last = true; });
  CHECK(tn_loader_size(cx, even) == 2);
  CHECK(epoch(even).size() == 2);
}

TEST_CASE_METHOD(Data, "data/shuffle-and-workers") {
  tn_dataset *dataset = tn_dataset_from_tensors(cx, TN_TENSORS(counting(50)));
  tn_loader *plain =
      loader_of(dataset, 7, [](auto &options) { options.shuffle = true; }, tn_generator_new(cx, 3));
  tn_loader *threaded = loader_of(
      dataset, 7,
      [](auto &options) {
        options.shuffle = true;
        options.num_workers = 2;
      },
      tn_generator_new(cx, 3));
  Values first = order(plain), second = order(plain), each(50);
  std::iota(each.begin(), each.end(), 0);
  CHECK(std::is_permutation(first.begin(), first.end(), each.begin(), each.end()));
  CHECK(std::is_permutation(second.begin(), second.end(), each.begin(), each.end()));
  CHECK(first != each);
  CHECK(first != second);
  CHECK(order(threaded) == first);
  CHECK(order(threaded) == second);
}

TEST_CASE_METHOD(Data, "data/collate") {
  tn_list *ragged = tn_list_of_tensors(cx, TN_TENSORS(integers({4, 4, 4}), integers({9})));
  tn_loader *loader = loader_of(tn_dataset_new(cx, 2, item_of_list, ragged, nullptr), 2);
  tn_loader_next(cx, loader);
  expect_error(TN_ERROR_SHAPE, {"equal size", "[3]", "[1]", "examples [0, 1]"});

  tn_loader_set_collate(cx, loader, pad, nullptr, nullptr);
  tn_loader_begin(cx, loader);
  auto *padded = static_cast<tn_tensor *>(tn_loader_next(cx, loader));
  CHECK(shape(padded) == Shape{2, 3});
  CHECK(values(padded) == Values{4, 4, 4, 9, 0, 0});
}

TEST_CASE_METHOD(Data, "data/balanced-sampling") {
  std::vector<int64_t> classes(100);
  std::fill(classes.begin() + 90, classes.end(), 1);
  tn_tensor *labels = integers(classes);
  tn_tensor *sizes = tn_index_select(cx, tn_bincount(cx, labels, nullptr, 0), 0, labels);
  tn_sampler *sampler = tn_sampler_weighted(cx, tn_reciprocal(cx, sizes), 20000, true);
  tn_loader_options options;
  tn_loader_options_init(&options, sizeof options);
  options.batch_size = 20000;
  Values drawn =
      order(tn_loader_new(cx, tn_dataset_from_tensors(cx, &labels, 1), sampler, nullptr, &options));
  REQUIRE(drawn.size() == 20000);
  CHECK(std::abs(std::accumulate(drawn.begin(), drawn.end(), 0.0) / 20000 - 0.5) < 0.02);
}

TEST_CASE_METHOD(Data, "data/fault-in-a-worker") {
  auto pick = [](tn_context *inner, tn_dataset *, int64_t index, void *rows) {
    tn_scope_open(inner);
    tn_tensor *place = tn_from_data(inner, &index, TN_INT64, TN_INTS(1), device_under_test());
    return tn_scope_close_keep(inner,
                               tn_index_select(inner, static_cast<tn_tensor *>(rows), 0, place));
  };
  tn_dataset *too_long = tn_dataset_new(cx, 3, pick, tensor({5, 6}), nullptr);
  tn_loader *loader = loader_of(too_long, 1, [](auto &options) { options.num_workers = 1; });
  CHECK(values(static_cast<tn_tensor *>(tn_loader_next(cx, loader))) == Values{5});
  CHECK(values(static_cast<tn_tensor *>(tn_loader_next(cx, loader))) == Values{6});
  tn_loader_next(cx, loader);
  tn_loader_close(cx, loader);
  expect_error(TN_ERROR_INDEX, {"example", "index 2 is out of range"});
}

TEST_CASE_METHOD(Data, "data/pinned-batches") {
  tn_tensor *rows = tn_arange(cx, nullptr, whole(12), nullptr, TN_FLOAT32, "cpu");
  tn_loader *loader = loader_of(tn_dataset_from_tensors(cx, &rows, 1), 4, [](auto &options) {
    options.pin_memory = true;
    options.num_workers = 2;
  });
  const bool device_pins = tn_is_pinned(cx, tn_pin_memory(cx, rows));
  tn_tensor *sum = tn_zeros(cx, TN_INTS(4), TN_FLOAT32, nullptr);
  for (bool more = true; more;) { /* each batch is freed while its copy may be under way */
    tn_scope_open(cx);
    auto *batch = static_cast<tn_list *>(tn_loader_next(cx, loader));
    more = batch != nullptr;
    if (more) {
      CHECK(tn_is_pinned(cx, item(batch, 0)) == device_pins);
      tn_tensor *moved = tn_to(cx, item(batch, 0), device_under_test(), TN_DTYPE_DEFAULT, true,
                               false, TN_PRESERVE_FORMAT);
      tn_add_(cx, sum, moved, nullptr);
    }
    tn_scope_close(cx);
  }
  CHECK(values(sum) == Values{12, 15, 18, 21});
}

TEST_CASE_METHOD(Data, "loop/epoch-loss") {
  tn_module *model = tn_nn_linear(cx, 5, 3, nullptr);
  tn_tensor *inputs = normal({10, 5});
  tn_tensor *classes = tn_randint(cx, 0, 3, TN_INTS(10), nullptr, TN_INT64, nullptr);
  auto loss_on = [&](tn_tensor *x, tn_tensor *y) {
    tn_tensor *scores = tn_module_call1(cx, model, x);
    return tn_item_f64(cx, tn_cross_entropy(cx, scores, y, nullptr, -100, TN_REDUCTION_MEAN, 0));
  };
  tn_dataset *dataset = tn_dataset_from_tensors(cx, TN_TENSORS(inputs, classes));
  double sum = 0;
  for (tn_list *batch : epoch(loader_of(dataset, 4, [](auto &options) { options.shuffle = true; })))
    sum += loss_on(item(batch, 0), item(batch, 1)) * double(shape(item(batch, 0))[0]);
  CHECK(close({sum / 10}, {loss_on(inputs, classes)}));
}
