/* Datasets, samplers, collation and the loader's position and threads. */
#include <algorithm>
#include <atomic>
#include <catch2/generators/catch_generators.hpp>
#include <chrono>
#include <functional>
#include <future>
#include <set>
#include <thread>

#include "support.hpp"

namespace {

using Source = std::function<tn_handle *(tn_context *, int64_t)>;

void wait_until(const std::function<bool()> &done) {
  for (int tries = 0; tries < 30000 && !done(); tries++)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  REQUIRE(done());
}

tn_handle *add_noise(tn_context *cx, tn_dataset *, tn_handle *example, void *) {
  tn_scope_open(cx);
  tn_tensor *noise = tn_rand(cx, TN_EMPTY, nullptr, TN_FLOAT64, nullptr);
  return tn_scope_close_keep(cx, tn_add(cx, noise, static_cast<tn_tensor *>(example), nullptr));
}

struct Data : Context {
  tn_loader_options options;

  Data() {
    tn_loader_options_init(&options, sizeof options);
  }

  tn_dataset *dataset(int64_t length, const Source &source) const {
    return tn_dataset_new(
        cx, length,
        [](tn_context *inner, tn_dataset *, int64_t index, void *user) {
          return (*static_cast<Source *>(user))(inner, index);
        },
        new Source(source), [](void *user) { delete static_cast<Source *>(user); });
  }

  tn_dataset *numbers(int64_t length, int64_t first = 0) const {
    return dataset(length,
                   [=](tn_context *inner, int64_t i) { return tn_scalar_i64(inner, first + i); });
  }

  tn_loader *loader(tn_dataset *source, tn_sampler *sampler = nullptr) const {
    return tn_loader_new(cx, source, sampler, tn_generator_new(cx, 1), &options);
  }

  Values next(tn_loader *from) const {
    return values(static_cast<tn_tensor *>(tn_loader_next(cx, from)));
  }

  /* The rest of the epoch, end to end. */
  Values rest(tn_loader *from) const {
    Values all;
    while (tn_handle *batch = tn_loader_next(cx, from)) {
      if (tn_kind_of(batch) == TN_KIND_LIST) batch = item(static_cast<tn_list *>(batch), 0);
      Values some = values(static_cast<tn_tensor *>(batch));
      all.insert(all.end(), some.begin(), some.end());
    }
    tn_loader_close(cx, from);
    require_no_error();
    return all;
  }

  Values all_of(tn_handle *source) const {
    return rest(loader(static_cast<tn_dataset *>(source)));
  }

  Values drawn(tn_sampler *sampler) const {
    return values(static_cast<tn_tensor *>(tn_sampler_indices(cx, sampler, 0)));
  }
};

} // namespace

TEST_CASE_METHOD(Data, "subsets and concatenations reach the right examples") {
  options.batch_size = 2;
  tn_dataset *rows = tn_dataset_from_tensors(cx, TN_TENSORS(tensor({5, 6, 7})));
  tn_dataset *subset =
      tn_dataset_subset(cx, tn_dataset_subset(cx, rows, TN_INTS(2, 0, -2)), TN_INTS(2, 0, 0));
  CHECK(all_of(subset) == Values{6, 7, 7});
  CHECK(values(item(static_cast<tn_list *>(tn_dataset_get(cx, subset, -3)), 0)) == Values{6});
  std::vector<tn_dataset *> parts = {numbers(0), numbers(2, 10), numbers(0), numbers(3, 20)};
  CHECK(all_of(tn_dataset_concat(cx, parts.data(), 4)) == Values{10, 11, 20, 21, 22});
  CHECK(all_of(numbers(0)).empty());
}

TEST_CASE_METHOD(Data, "a random split shares out every example, with PyTorch's lengths") {
  tn_list *subsets = tn_random_split_fractions(cx, numbers(11), TN_FLOATS(0.3, 0.3, 0.4), nullptr);
  std::vector<size_t> lengths;
  Values all;
  for (int64_t i = 0; i < 3; i++) {
    Values some = all_of(tn_list_get(cx, subsets, i));
    lengths.push_back(some.size());
    all.insert(all.end(), some.begin(), some.end());
  }
  CHECK(lengths == std::vector<size_t>{4, 3, 4});
  CHECK(std::set(all.begin(), all.end()).size() == 11);
  CHECK_FALSE(std::is_sorted(all.begin(), all.end()));
}

TEST_CASE_METHOD(Data, "bad datasets, samplers and options are refused at once") {
  tn_dataset_from_tensors(cx, TN_TENSORS(ones({3, 2}), ones({4})));
  expect_error(TN_ERROR_SHAPE, {"[3, 2]", "[4]"});
  tn_dataset_subset(cx, numbers(3), TN_INTS(3));
  expect_error(TN_ERROR_INDEX, {"index 3", "size 3"});
  tn_random_split(cx, numbers(5), TN_INTS(2, 2), nullptr);
  expect_error(TN_ERROR_ARGUMENT, {"add up", "5"});
  tn_random_split_fractions(cx, numbers(5), TN_FLOATS(0.5, 0.4), nullptr);
  expect_error(TN_ERROR_ARGUMENT, {"add up to 1", "0.9"});
  tn_sampler_weighted(cx, tensor({1, -1}), 1, true);
  expect_error(TN_ERROR_ARGUMENT, {"weight 1 is -1"});
  tn_sampler_weighted(cx, tensor({1, 0}), 2, false);
  expect_error(TN_ERROR_ARGUMENT, {"weights above 0"});
  tn_loader_next(cx, loader(numbers(2), tn_sampler_sequential(cx, 3)));
  expect_error(TN_ERROR_INDEX, {"sampler's index 2"});
  tn_dataset *deep = numbers(1);
  for (int i = 0; i <= TN_MAX_DATA_DEPTH; i++) deep = tn_dataset_subset(cx, deep, TN_INTS(0));
  expect_error(TN_ERROR_ARGUMENT, {"at most 64"});
  options.shuffle = true;
  loader(numbers(2), tn_sampler_sequential(cx, 2));
  expect_error(TN_ERROR_ARGUMENT, {"shuffle"});
  options.batch_size = 0;
  loader(numbers(2));
  expect_error(TN_ERROR_ARGUMENT, {"batch_size"});
}

TEST_CASE_METHOD(Data, "without replacement no index comes again until all have come") {
  Values order = drawn(tn_sampler_random(cx, 6, false, TN_SOME_INT(15)));
  REQUIRE(order.size() == 15);
  CHECK(std::set(order.begin(), order.begin() + 6).size() == 6);
  CHECK(std::set(order.begin() + 6, order.begin() + 12).size() == 6);
  CHECK(std::set(order.begin() + 12, order.end()).size() == 3);
  Values chosen = drawn(tn_sampler_weighted(cx, tensor({1, 0, 100, 1}), 3, false));
  CHECK(std::set(chosen.begin(), chosen.end()) == std::set<double>{0, 2, 3});
}

TEST_CASE_METHOD(Data, "a sampler of the application's can choose each epoch's batches") {
  auto buckets = [](tn_context *inner, tn_sampler *, int64_t epoch, void *) {
    const int64_t indices[] = {3, 1, epoch};
    tn_scope_open(inner);
    tn_tensor *all = tn_from_data(inner, indices, TN_INT64, TN_INTS(3), nullptr);
    return tn_scope_close_keep(inner, tn_split(inner, all, 2, 0));
  };
  tn_loader *batches = loader(numbers(4), tn_sampler_new(cx, buckets, nullptr, nullptr));
  tn_loader_set_epoch(cx, batches, 2);
  CHECK(tn_loader_size(cx, batches) == 2);
  CHECK(next(batches) == Values{3, 1});
  CHECK(next(batches) == Values{2});
}

TEST_CASE_METHOD(Data, "default collation follows the structure of the examples") {
  auto example = [&](int64_t number, const char *name) {
    tn_dict *fields = tn_dict_new(cx);
    tn_dict_set(cx, fields, "pair", tn_list_of_tensors(cx, TN_TENSORS(ones({3}), whole(number))));
    tn_dict_set_int(cx, fields, 0, real(0.5));
    tn_dict_set(cx, fields, "name", tn_string_new(cx, name));
    return fields;
  };
  std::vector<tn_handle *> examples = {example(7, "a"), example(8, "b")};
  auto *batch = static_cast<tn_dict *>(tn_default_collate(cx, tn_list_new(cx, examples.data(), 2)));
  auto *pair = static_cast<tn_list *>(tn_dict_get(cx, batch, "pair"));
  CHECK(shape(item(pair, 0)) == Shape{2, 3});
  CHECK(values(item(pair, 1)) == Values{7, 8});
  CHECK(tn_dtype_of(cx, item(pair, 1)) == TN_INT64);
  CHECK(tn_dtype_of(cx, static_cast<tn_tensor *>(tn_dict_get_int(cx, batch, 0))) == TN_FLOAT64);
  CHECK(tn_list_size(cx, static_cast<tn_list *>(tn_dict_get(cx, batch, "name"))) == 2);

  tn_dict_set(cx, static_cast<tn_dict *>(examples[1]), "name", whole(1));
  tn_default_collate(cx, tn_list_new(cx, examples.data(), 2));
  expect_error(TN_ERROR_ARGUMENT, {"a string", "a scalar"});
}

TEST_CASE_METHOD(Data, "augmentation is new for each draw, and the same with any workers",
                 "[threads]") {
  options.batch_size = 4;
  tn_dataset *noisy = tn_dataset_map(cx, numbers(5), add_noise, nullptr, nullptr);
  tn_sampler *repeating = tn_sampler_random(cx, 5, true, TN_SOME_INT(30));
  tn_loader *alone = loader(noisy, repeating);
  options.num_workers = GENERATE(1, 3, 8);
  tn_loader *helped = loader(noisy, repeating);
  std::set<double> distinct;
  for (int epoch = 0; epoch < 3; epoch++) {
    Values expected = rest(alone);
    CHECK(rest(helped) == expected);
    distinct.insert(expected.begin(), expected.end());
  }
  CHECK(distinct.size() == 90);
}

TEST_CASE_METHOD(Data, "a loader saved within an epoch goes on with the same batches",
                 "[threads]") {
  options.batch_size = 3;
  options.shuffle = true;
  options.num_workers = 2;
  tn_dataset *noisy = tn_dataset_map(cx, numbers(20), add_noise, nullptr, nullptr);
  tn_loader *original = loader(noisy);
  rest(original);
  next(original);
  next(original);
  tn_dict *state = tn_state_dict(cx, original);

  options.num_workers = GENERATE(0, 4);
  tn_loader *resumed = tn_loader_new(cx, noisy, nullptr, nullptr, &options);
  next(resumed); /* whatever it has made ahead is dropped */
  tn_load_state_dict(cx, resumed, state);
  tn_loader_begin(cx, resumed);
  CHECK(tn_loader_epoch(cx, resumed) == 1);
  CHECK(tn_loader_position(cx, resumed) == 2);
  Values remainder = rest(original);
  CHECK(remainder.size() == 14);
  CHECK(rest(resumed) == remainder);
  CHECK(rest(resumed) == rest(original));

  options.batch_size = 4;
  tn_load_state_dict(cx, loader(noisy), state);
  expect_error(TN_ERROR_ARGUMENT, {"batch_size was 3", "4"});
}

TEST_CASE_METHOD(Data, "a loop that was left early starts again on a new epoch") {
  tn_loader *batches = loader(numbers(3));
  next(batches);
  tn_loader_begin(cx, batches);
  tn_loader_begin(cx, batches);
  CHECK(tn_loader_epoch(cx, batches) == 1);
  CHECK(rest(batches) == Values{0, 1, 2});
}

TEST_CASE_METHOD(Data, "a worker's failure reaches the caller in turn, with its index",
                 "[threads]") {
  static const tn_destructor drop = [](void *payload) { delete static_cast<int64_t *>(payload); };
  options.batch_size = 2;
  options.num_workers = GENERATE(0, 3);
  tn_loader *batches = loader(dataset(20, [](tn_context *inner, int64_t i) {
    if (i % 4 == 3) tn_error_set(inner, TN_ERROR_IO, "torn page", new int64_t(i), drop);
    return tn_scalar_i64(inner, i);
  }));
  CHECK(next(batches) == Values{0, 1});
  CHECK(tn_loader_next(cx, batches) == nullptr);
  tn_loader_close(cx, batches); /* with other failures waiting, and one in the context */
  REQUIRE(tn_error_payload(cx, drop) != nullptr);
  CHECK(*static_cast<int64_t *>(tn_error_payload(cx, drop)) == 3);
  expect_error(TN_ERROR_IO, {"loader_next: example 3: torn page"});
  CHECK(next(batches) == Values{4, 5});
  tn_loader_close(cx, batches);
}

TEST_CASE_METHOD(Data, "workers stay within the prefetch bound", "[threads]") {
  std::atomic<int> made = 0;
  options.num_workers = 2;
  options.prefetch_factor = 3;
  tn_loader *batches = loader(dataset(1000, [&](tn_context *inner, int64_t i) {
    made++;
    return tn_scalar_i64(inner, i);
  }));
  next(batches);
  wait_until([&] { return made >= 7; });
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  tn_loader_close(cx, batches);
  CHECK(made == 7);
}

TEST_CASE_METHOD(Data, "a stuck worker times out, and does not hold up a release", "[threads]") {
  std::promise<void> go_on;
  std::atomic<bool> entered = false;
  options.num_workers = 2;
  options.timeout = 0.01;
  const int64_t before = tn_live_objects(TN_KIND_NONE);
  tn_scope_open(cx);
  tn_loader *batches =
      loader(dataset(9, [&, gate = go_on.get_future().share()](tn_context *inner, int64_t i) {
        entered = true;
        std::shared_future<void>(gate).wait();
        return tn_scalar_i64(inner, i);
      }));
  tn_loader_next(cx, batches);
  expect_error(TN_ERROR_STATE, {"batch 0", "timeout"});
  CHECK(tn_loader_position(cx, batches) == 0);
  wait_until([&] { return entered.load(); });
  tn_scope_close(cx);
  go_on.set_value();
  wait_until([&] { return tn_live_objects(TN_KIND_NONE) == before; });
}

TEST_CASE_METHOD(Data, "a loader of tensors can be dropped at any moment", "[threads]") {
  options.num_workers = 3;
  tn_dataset *rows = tn_dataset_from_tensors(cx, TN_TENSORS(ones({50, 4})));
  const int64_t before = tn_live_objects(TN_KIND_NONE);
  for (int round = 0; round < 100; round++) {
    tn_scope_open(cx);
    tn_loader *batches = loader(rows);
    for (int taken = 0; taken < round % 5; taken++) tn_loader_next(cx, batches);
    if (round % 2) tn_loader_begin(cx, batches);
    tn_scope_close(cx);
    REQUIRE(tn_live_objects(TN_KIND_NONE) == before);
  }
}

TEST_CASE_METHOD(Data, "a callback that uses its own loader fails", "[threads]") {
  options.num_workers = GENERATE(0, 1);
  tn_loader *batches = nullptr;
  batches = loader(dataset(1, [&](tn_context *inner, int64_t i) {
    tn_loader_close(inner, batches);
    return tn_scalar_i64(inner, i);
  }));
  tn_loader_next(cx, batches);
  tn_loader_close(cx, batches);
  expect_error(TN_ERROR_CONFLICT, {"example 0", "the loader"});
}
