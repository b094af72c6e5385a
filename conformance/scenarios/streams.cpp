/* A value that is read from one stream alone shows a missing wait for any other. */
#include "scenarios/streams.hpp"

#include <array>
#include <cmath>
#include <thread>

static int64_t current_id(tn_context *cx) {
  return tn_stream_id(cx, tn_current_stream(cx, device_under_test()));
}

TEST_CASE_METHOD(StreamScenario, "stream/current") {
  char device[64];
  tn_stream_device(cx, side, device, sizeof device);
  CHECK(std::string(device) == device_under_test());
  CHECK(current_id(cx) == 0);
  tn_set_stream(cx, side);
  CHECK(current_id(cx) == tn_stream_id(cx, side));
  if (is_asynchronous()) {
    CHECK(tn_stream_id(cx, tn_stream_new(cx, nullptr)) != tn_stream_id(cx, side));
    CHECK(tn_stream_native(cx, side) != tn_stream_native(cx, usual));
  }

  tn_context *another = tn_context_new();
  tn_scope_open(another);
  CHECK(current_id(another) == 0);
  tn_context_free(another);

  /* A callback's choice ends with it. */
  auto forward = [](tn_context *inner, tn_module *, tn_tensor *x, void *stream) {
    tn_set_stream(inner, static_cast<tn_stream *>(stream));
    return tn_neg(inner, x);
  };
  tn_module *module = tn_module_new1(cx, "Elsewhere", forward, usual, nullptr);
  CHECK(values(tn_module_call1(cx, module, tensor({1}))) == Values{-1});
  CHECK(current_id(cx) == tn_stream_id(cx, side));

  /* A guard can put the stream back after an error. */
  tn_set_stream(cx, nullptr);
  tn_set_stream(cx, usual);
  expect_error(TN_ERROR_ARGUMENT, {"set_stream", "NULL"});
  CHECK(current_id(cx) == 0);
}

TEST_CASE_METHOD(StreamScenario, "stream/ordering") {
  tn_tensor *x = tensor({1, 2});
  int64_t waits = tn_synchronizations(cx);
  tn_set_stream(cx, side);
  tn_mul_(cx, x, real(10)); /* a write after a write */

  /* Reads after that write, on more streams than a tensor could list. */
  std::vector<tn_tensor *> seen;
  std::vector<tn_stream *> readers;
  for (int i = 0; i < 8; i++) {
    readers.push_back(tn_stream_new(cx, nullptr));
    tn_set_stream(cx, readers.back());
    seen.push_back(tn_add(cx, x, real(i), nullptr));
  }
  tn_set_stream(cx, usual);
  tn_neg_(cx, x); /* a write after those reads */
  CHECK(tn_synchronizations(cx) == waits);
  CHECK(values(x) == Values{-10, -20});
  for (int i = 0; i < 8; i++) {
    tn_set_stream(cx, readers[i]);
    CHECK(values(seen[i]) == Values{10.0 + i, 20.0 + i});
  }
}

TEST_CASE_METHOD(StreamScenario, "stream/reuse") {
  /* A tensor is freed while the other stream has yet to read it, and its size is asked for. */
  std::vector<tn_tensor *> seen;
  for (int round = 0; round < 40; round++) {
    tn_scope_open(cx);
    tn_set_stream(cx, usual);
    tn_tensor *x = tn_full(cx, TN_INTS(300), real(round), TN_FLOAT32, nullptr);
    tn_set_stream(cx, side);
    seen.push_back(static_cast<tn_tensor *>(tn_scope_close_keep(cx, total(x))));
  }
  tn_stream_synchronize(cx, usual);
  for (int round = 0; round < 40; round++) CHECK(values(seen[round]) == Values{300.0 * round});

  /* Once both have passed them, the blocks serve any stream. */
  int64_t taken = tn_memory_device_allocations(cx, nullptr);
  tn_set_stream(cx, tn_stream_new(cx, nullptr));
  ones({300});
  CHECK(tn_memory_device_allocations(cx, nullptr) == taken);
}

TEST_CASE_METHOD(StreamScenario, "stream/backward") {
  tn_tensor *w = leaf({1, 2});
  tn_set_stream(cx, side);
  tn_tensor *square = tn_mul(cx, w, w);
  tn_set_stream(cx, tn_stream_new(cx, nullptr));
  tn_tensor *loss = total(tn_mul(cx, square, w));
  tn_set_stream(cx, usual);
  tn_backward(cx, loss);
  tn_set_stream(cx, side);
  tn_backward(cx, total(tn_mul(cx, w, w)));
  tn_set_stream(cx, usual);
  CHECK(gradient(w) == Values{3 + 2, 12 + 4});
}

TEST_CASE_METHOD(StreamScenario, "stream/threads") {
  tn_tensor *shared = tn_mul(cx, tensor({1, 2}), real(3));
  std::array<tn_tensor *, 4> results = {};
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (tn_tensor *&result : results) {
    threads.emplace_back([&result, shared] {
      tn_context *own = tn_context_new();
      tn_set_default_device(own, device_under_test());
      tn_scope_open(own);
      tn_set_stream(own, tn_stream_new(own, nullptr));
      tn_tensor *sum = tn_clone(own, shared, TN_PRESERVE_FORMAT);
      for (int i = 0; i < 50; i++) {
        tn_scope_open(own);
        tn_tensor *batch = tn_pin_memory(own, tn_ones(own, TN_INTS(2), TN_FLOAT32, "cpu"));
        batch = tn_to(own, batch, device_under_test(), 0, true, false, TN_PRESERVE_FORMAT);
        tn_add_(own, sum, tn_mul(own, batch, shared), nullptr);
        tn_scope_close(own);
      }
      result = static_cast<tn_tensor *>(tn_retain(sum));
      tn_context_free(own);
    });
  }
  for (std::thread &thread : threads) thread.join();
  for (tn_tensor *result : results) {
    CHECK(values(result) == Values{51 * 3, 51 * 6});
    tn_release(result);
  }
}

TEST_CASE_METHOD(StreamScenario, "stream/events") {
  tn_event *start = tn_event_new(cx, true), *end = tn_event_new(cx, true);
  CHECK(tn_event_query(cx, start));
  tn_stream_wait_event(cx, usual, start);
  tn_event_elapsed_time(cx, start, end);
  expect_error(TN_ERROR_STATE, {"not been recorded"});

  tn_set_stream(cx, side);
  tn_event_record(cx, start, nullptr);
  tn_exp(cx, ones({1000}));
  tn_event_record(cx, end, side);
  tn_event_synchronize(cx, end);
  CHECK((tn_event_query(cx, start) && tn_event_query(cx, end) && tn_stream_query(cx, side)));
  double milliseconds = tn_event_elapsed_time(cx, start, end);
  CHECK((milliseconds >= 0 && std::isfinite(milliseconds)));

  /* Each kind of wait makes the one stream's end imply the other's. */
  tn_event *plain = tn_event_new(cx, false);
  tn_exp(cx, ones({1000}));
  tn_event_record(cx, plain, side);
  tn_stream_wait_event(cx, usual, plain);
  tn_stream_synchronize(cx, usual);
  CHECK(tn_event_query(cx, plain));
  tn_exp(cx, ones({1000}));
  tn_stream_wait_stream(cx, usual, side);
  tn_stream_synchronize(cx, usual);
  CHECK(tn_stream_query(cx, side));

  /* Polling ends. */
  tn_exp(cx, ones({1000}));
  while (!tn_stream_query(cx, side)) require_no_error();

  tn_event_elapsed_time(cx, start, plain);
  expect_error(TN_ERROR_STATE, {"end_event", "enable_timing"});
  tn_event_record(cx, plain, tn_default_stream(cx, other_device()));
  expect_error(TN_ERROR_DEVICE, {device_under_test(), other_device()});
}

TEST_CASE_METHOD(StreamScenario, "stream/pinned-memory") {
  tn_tensor *pinned = pinned_on_host({1, 2}), *plain = on_host({1, 2});
  CHECK(tn_is_pinned(cx, pinned) == is_asynchronous());
  CHECK(!tn_is_pinned(cx, plain));
  CHECK(tn_pin_memory_for(cx, pinned, device_under_test()) == pinned);
  CHECK(tn_pin_memory_for(cx, plain, "cpu") == plain);
  tn_pin_memory(cx, to(plain, "reference:1"));
  expect_error(TN_ERROR_DEVICE, {"cpu", "reference:1"});

  /* The source is overwritten with its copy in flight: by an op, and through a pointer. */
  int64_t waits = tn_synchronizations(cx);
  tn_tensor *first = sent(pinned), *staged = sent(plain);
  CHECK(tn_synchronizations(cx) == waits);
  tn_zero_(cx, plain);
  tn_neg_(cx, pinned);
  tn_tensor *second = sent(pinned);
  auto *pointer = static_cast<float *>(tn_host_data(cx, pinned));
  REQUIRE(pointer != nullptr);
  pointer[0] = 5;
  tn_tensor *third = tn_to(cx, pinned, device_under_test(), 0, false, true, TN_PRESERVE_FORMAT);
  pointer[0] = 6;
  CHECK(values(first) == Values{1, 2});
  CHECK(values(staged) == Values{1, 2});
  CHECK(values(second) == Values{-1, -2});
  CHECK(values(third) == Values{5, -2});

  /* The target is read with its copy in flight, in each way that the host can read. */
  auto in_flight = [&](double value) {
    int64_t before = tn_synchronizations(cx);
    tn_tensor *result = fetched(tn_full(cx, nullptr, 0, real(value), TN_FLOAT32, nullptr));
    CHECK(tn_synchronizations(cx) == before);
    return result;
  };
  CHECK(tn_item_f64(cx, in_flight(11)) == 11);
  CHECK(values(tn_neg(cx, in_flight(12))) == Values{-12});
  CHECK(values(tn_mul(cx, ones({1}), in_flight(13))) == Values{13});
  CHECK(*static_cast<float *>(tn_host_data(cx, in_flight(14))) == 14);
  CHECK(values(to(in_flight(15), "reference:1")) == Values{15});
  CHECK(values(sent(in_flight(16))) == Values{16});

  waits = tn_synchronizations(cx);
  tn_copy_(cx, pinned, integers({21}), true); /* converted and broadcast */
  CHECK(tn_synchronizations(cx) == waits);
  CHECK(values(pinned) == Values{21, 21});
}

TEST_CASE_METHOD(StreamScenario, "stream/native") {
  tn_stream *wrapped = tn_stream_from_native(cx, tn_stream_native(cx, side), nullptr);
  if (tn_error_code(cx) == TN_ERROR_UNSUPPORTED) {
    expect_error(TN_ERROR_UNSUPPORTED, {device_under_test(), "native stream"});
    return;
  }
  CHECK(tn_stream_native(cx, wrapped) == tn_stream_native(cx, side));
  CHECK(tn_stream_id(cx, tn_stream_from_native(cx, tn_stream_native(cx, side), nullptr)) ==
        tn_stream_id(cx, wrapped));
  tn_tensor *x = tensor({1, 2});
  tn_set_stream(cx, wrapped);
  for (int i = 0; i < 100; i++) tn_add_(cx, x, real(1), nullptr);
  tn_set_stream(cx, usual);
  CHECK(values(x) == Values{101, 102});

  tn_set_stream(cx, wrapped);
  tn_neg_(cx, x);
  tn_synchronize(cx, nullptr);
  CHECK(tn_stream_query(cx, wrapped));
}

TEST_CASE_METHOD(StreamScenario, "stream/waits") {
  /* Numbers, host arrays and index checks all go to the device without a wait. */
  tn_tensor *table = leaf({1, 2, 3, 4, 5, 6}, {3, 2});
  int64_t waits = tn_synchronizations(cx);
  tn_tensor *rows = tn_index_select(cx, table, 0, integers({2, 0}));
  rows = tn_mul(cx, rows, total(on_host({1, 1})));
  tn_tensor *negative = integers({-1});
  rows = tn_index_put(cx, rows, &negative, 1, tn_mul(cx, ones({2}), real(2)), true);
  tn_tensor *loss =
      tn_cross_entropy(cx, rows, integers({0, 1}), nullptr, -100, TN_REDUCTION_SUM, 0);
  tn_backward(cx, loss);
  CHECK(tn_synchronizations(cx) == waits);

  /* The logits are (10, 12) and (4, 6). */
  CHECK(close({tn_item_f64(cx, loss)}, {std::log1p(std::exp(2)) + std::log1p(std::exp(-2))}));
  CHECK(tn_synchronizations(cx) == waits + is_asynchronous());
}
