/* Each plugin's own logic: its cards, the thread's state, errors, and what it asks of a BLAS. */
#include <catch2/generators/catch_generators.hpp>
#include <cstdio>
#include <thread>

#include "mocked.hpp"

namespace {

struct Plugin : Mocked {
  std::string description(int card) const {
    char text[256] = "";
    tn_device_description(cx, cards[card].c_str(), text, sizeof text);
    return text;
  }

  std::string versions() const {
    char text[256] = "";
    for (int64_t i = 0; i < tn_plugin_count(cx); i++) {
      tn_plugin_kind(cx, i, text, sizeof text);
      if (text == kind && tn_plugin_description(cx, i, text, sizeof text)) break;
    }
    return text;
  }

  /* The notes of one small kernel. */
  std::string launch_on(int card) const {
    tn_neg(cx, moved(ones({5}), cards[card]));
    return mock_take_notes();
  }
};

} // namespace

TEST_CASE_METHOD(Plugin, "values go to a card, to the other and back", "[cuda][hip]") {
  REQUIRE(tn_device_count(cx, kind.c_str()) == 2);
  for (int round = 0; round < 2; round++) {
    tn_tensor *far = moved(moved(tensor({1, 2, 3}), cards[0]), cards[1]);
    CHECK(values(moved(far, "cpu")) == Values{1, 2, 3});
  }
  CHECK(count(mock_take_notes(), "card 1 reaches card 0") == 1);
  CHECK(mock_thread()->last_error == 0);
}

TEST_CASE_METHOD(Plugin, "a call leaves the thread on the card that it had", "[cuda][hip]") {
  /* A thread is always on some card for HIP. */
  const int before = GENERATE_COPY(0, 1, kind == "hip" ? 0 : MOCK_HOST), card = GENERATE(0, 1);
  std::vector<int> after;
  std::string notes;
  std::thread([&] {
    mock_thread()->card = before;
    notes = launch_on(card);
    after.push_back(mock_thread()->card);
    tn_synchronize(cx, cards[card].c_str());
    after.push_back(mock_thread()->card);
  }).join();
  CHECK(after == std::vector<int>{before, before});
  CHECK(count(notes, "launch 1x1x1 of 256x1x1 with 0 bytes") == 1);
}

TEST_CASE_METHOD(Plugin, "an event that is not reached yet is no error", "[cuda][hip]") {
  tn_stream *stream = tn_stream_new(cx, cards[1].c_str());
  tn_event *start = tn_event_new(cx, true), *end = tn_event_new(cx, true);
  tn_event_record(cx, start, stream);
  tn_event_record(cx, end, stream);
  tn_stream_wait_event(cx, tn_default_stream(cx, cards[0].c_str()), start);
  CHECK_FALSE(tn_event_query(cx, end));
  CHECK(mock_thread()->last_error == 0);
  tn_event_synchronize(cx, end);
  CHECK(tn_event_query(cx, end));
  CHECK(tn_event_elapsed_time(cx, start, end) == 250);
}

TEST_CASE_METHOD(Plugin, "running out of memory leaves nothing on the thread", "[cuda][hip]") {
  const Shape too_large = {MOCK_MEMORY_BYTES + 1};
  mock_thread()->card = 0;
  tn_empty(cx, LIST(too_large), TN_UINT8, cards[1].c_str(), TN_CONTIGUOUS_FORMAT);
  expect_error(TN_ERROR_MEMORY, {cards[1]});
  CHECK(mock_thread()->card == 0);
  CHECK(mock_thread()->last_error == 0);
  CHECK(values(moved(moved(tensor({4}), cards[1]), "cpu")) == Values{4});
}

TEST_CASE_METHOD(Plugin, "BLAS multiplies operands where they lie", "[cuda][hip]") {
  const tn_dtype dtype = GENERATE(as<tn_dtype>{}, TN_FLOAT32, TN_FLOAT64, TN_BFLOAT16);
  Tensors inputs = {sample({2, 6, 7}, dtype), sample({2, 7, 6}, dtype), sample({3, 4}, dtype)};
  std::string notes = compare(cards[0], inputs, [&](const Tensors &in) {
    auto part = [&](tn_tensor *whole, bool turned, int64_t rows, int64_t columns) {
      if (turned) whole = tn_transpose(cx, whole, 1, 2);
      return tn_narrow(cx, tn_narrow(cx, whole, 1, 1, rows), 2, 1, columns);
    };
    Tensors products;
    for (int turns = 0; turns < 4; turns++) {
      products.push_back(tn_bmm(cx, part(in[0], turns & 1, 3, 5), part(in[1], turns & 2, 5, 4)));
    }
    const Shape twice = {2, 3, 4};
    products.push_back(tn_bmm(cx, tn_expand(cx, in[2], LIST(twice)), part(in[1], false, 4, 1)));
    return products;
  });
  CHECK(count(notes, "gemm") == 5);
  CHECK(count(notes, "launch") == 0);
}

TEST_CASE_METHOD(Plugin, "the addend is copied to the output for BLAS to scale", "[cuda][hip]") {
  const tn_dtype dtype = GENERATE(as<tn_dtype>{}, TN_FLOAT32, TN_FLOAT64);
  tn_tensor *square = moved(sample({3, 3}, dtype), cards[0]);
  tn_addmm(cx, square, square, square, real(0.5), real(-2));
  std::string notes = mock_take_notes();
  CHECK(count(notes, "tenon_map") == 1);
  CHECK(count(notes.substr(notes.find("tenon_map")), "gemm with alpha -2 and beta 0.5") == 1);
}

TEST_CASE_METHOD(Plugin, "each version of ROCm describes its cards", "[hip]") {
  CHECK(description(0) == "Mock Instinct");
  CHECK(description(1) == "gfx1100");
  CHECK(count(versions(), std::string("HIP ") + std::getenv("MOCK_ROCM") + ".2.12345") == 1);
  CHECK(count(launch_on(0), "=gfx90a:sramecc+:xnack- constexpr int LANES = 64,") == 1);
  CHECK(count(launch_on(1), "=gfx1100 constexpr int LANES = 32,") == 1);
}

TEST_CASE_METHOD(Plugin, "rocBLAS is not started on a card that it has no files for", "[hip]") {
  tn_tensor *square = moved(ones({4, 4}), cards[1]);
  tn_mm(cx, square, square);
  tn_mm(cx, square, square);
  CHECK(count(mock_take_notes(), "tenon_matmul") == 2);
  CHECK(count(warnings, "rocBLAS has no kernels for gfx1100") == 1);
}

TEST_CASE_METHOD(Plugin, "a compiler's complaint is the error", "[hip]") {
  setenv("MOCK_REFUSES_SOURCE", "1", 1);
  tn_tanh(cx, moved(ones({5}), cards[0]));
  unsetenv("MOCK_REFUSES_SOURCE");
  expect_error(TN_ERROR_BACKEND, {"hipRTC", "could not compile a kernel: no good"});
}

TEST_CASE_METHOD(Plugin, "cuBLASLt adds a bias itself, and is asked once for a plan", "[cuda]") {
  for (int plans : {1, 0}) {
    Tensors inputs = {sample({3, 5}, TN_FLOAT32), sample({8, 5}, TN_FLOAT32),
                      sample({8}, TN_FLOAT32)};
    std::string notes = compare(cards[1], inputs, [&](const Tensors &in) {
      return Tensors{tn_linear(cx, in[0], in[1], in[2])};
    });
    CHECK(count(notes, "heuristic") == plans);
    CHECK(count(notes, "launch") == 0);
  }
}

/* The rest each need a process of their own. */

TEST_CASE_METHOD(Plugin, "a card that NVRTC does not know gets PTX", "[.sm_999]") {
  CHECK(count(launch_on(0), "load PTX") == 1);
  CHECK(count(launch_on(1), "load a cubin") == 1);
}

TEST_CASE_METHOD(Plugin, "a card that is too old for NVRTC is named", "[.sm_35]") {
  launch_on(0);
  expect_error(TN_ERROR_DEVICE, {"Mock Tesla 0 is sm_35", "and later"});
  CHECK(count(launch_on(1), "launch") == 1);
}

TEST_CASE_METHOD(Plugin, "a driver that is too old is refused", "[.cuda_11]") {
  launch_on(0);
  expect_error(TN_ERROR_DEVICE, {"driver is for CUDA 11, and 12 is needed"});
}

TEST_CASE_METHOD(Plugin, "one program, for cache.sh", "[.one]") {
  CHECK(count(launch_on(std::getenv("MOCK_SECOND_CARD") != nullptr), "launch") == 1);
  std::puts(warnings.c_str());
}
