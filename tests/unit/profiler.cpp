/* What a profile counts, and the files that it writes. */
#include <jansson.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <map>
#include <memory>

#include "module_support.hpp"

namespace {

struct Profiling : ModuleTest {
  tn_profiler_options options{};
  const std::string path = std::filesystem::temp_directory_path() /
                           ("tenon-trace-" + std::to_string(getpid()) + ".json");

  Profiling() {
    tn_profiler_options_init(&options, sizeof options);
  }
  ~Profiling() {
    unlink(path.c_str());
  }

  tn_profiler *profile(const std::function<void()> &work) const {
    tn_profiler *profiler = tn_profiler_start(cx, &options);
    work();
    tn_profiler_stop(cx);
    return profiler;
  }

  /* By kind, name and shapes, as in "op add [2], [2]". */
  std::map<std::string, tn_dict *> rows_of(tn_profiler *profiler) const {
    std::map<std::string, tn_dict *> rows;
    tn_list *list = tn_profiler_key_averages(cx, profiler, TN_PROFILE_BY_CALLS);
    for (int64_t i = 0; i < tn_list_size(cx, list); i++) {
      auto *row = static_cast<tn_dict *>(tn_list_get(cx, list, i));
      std::string shapes = words(row, "shapes");
      rows[words(row, "kind") + " " + words(row, "name") + (shapes.empty() ? "" : " ") + shapes] =
          row;
    }
    return rows;
  }

  std::string table(tn_profiler *profiler, tn_profile_order order, int64_t limit) const {
    return text_from([&](char *text, int64_t room) {
      return tn_profiler_table(cx, profiler, order, limit, text, room);
    });
  }

  std::shared_ptr<json_t> trace(tn_profiler *profiler) const {
    tn_profiler_export_chrome_trace(cx, profiler, path.c_str());
    require_no_error();
    std::shared_ptr<json_t> root(json_load_file(path.c_str(), 0, nullptr), json_delete);
    REQUIRE(root);
    return root;
  }
};

} // namespace

TEST_CASE_METHOD(Profiling, "a profile counts every part of a training step", "[debug]") {
  tn_module *model = tn_nn_sequential(cx, TN_MODULES(linear(8, 16), tn_nn_relu(cx, false)));
  tn_list *params = tn_module_parameters(cx, model, true);
  tn_optimizer *optimizer = tn_optim_sgd(cx, tn_list_tensors(cx, params), 2, nullptr);
  tn_tensor *x = normal({4, 8});
  tn_profiler *profiler = profile([&] {
    for (int step = 0; step < 3; step++) {
      tn_profiler_range_push(cx, "step");
      tn_backward(cx, total(tn_module_call1(cx, model, x)));
      tn_optimizer_step(cx, optimizer);
      tn_profiler_range_pop(cx);
    }
  });
  tn_relu(cx, x);

  auto rows = rows_of(profiler);
  for (const char *name : {"range step", "module Sequential", "module 0: Linear", "op linear",
                           "op relu", "backward relu", "optimizer optimizer_step"}) {
    CAPTURE(name);
    REQUIRE(rows.count(name) == 1);
    CHECK(number(rows[name], "calls") == 3);
  }
  CHECK(number(rows["backward accumulate_grad"], "calls") == 6);
  CHECK(number(rows["op relu"], "bytes") == 3 * 4 * 16 * 4);
  CHECK(number(rows["module 1: ReLU"], "bytes") == 3 * 4 * 16 * 4);
  double self_seconds = 0;
  for (auto &[name, row] : rows) self_seconds += number(row, "self_seconds");
  CHECK(self_seconds > 0);
  CHECK(std::abs(self_seconds - number(rows["range step"], "total_seconds")) < 1e-12);

  std::string text = table(profiler, TN_PROFILE_BY_TOTAL_TIME, 1);
  CHECK(text.find("\nstep  range      3") != std::string::npos);
  CHECK(text.find("1 of " + std::to_string(rows.size()) + " rows") != std::string::npos);
  CHECK(text.find("waited") == std::string::npos);
}

TEST_CASE_METHOD(Profiling, "shapes tell rows apart", "[debug]") {
  options.record_shapes = true;
  tn_tensor *a = ones({2, 3}), *b = ones({3});
  auto rows = rows_of(profile([&] {
    for (tn_tensor *other : {a, b, b, whole(1)}) tn_mul(cx, a, other);
    tn_cat(cx, TN_TENSORS(b, b, b, b, b, b, b, b, b, b), 0);
  }));
  CHECK(number(rows["op mul [2, 3], [2, 3]"], "calls") == 1);
  CHECK(number(rows["op mul [2, 3], [3]"], "calls") == 2);
  CHECK(number(rows["op mul [2, 3]"], "calls") == 1);
  CHECK(rows.count("op cat [3], [3], [3], [3], [3], [3], [3], [3], ...") == 1);
}

TEST_CASE_METHOD(Profiling, "a trace is JSON whatever the names hold", "[debug]") {
  const Words names = {"\"quoted\" \\ and\nsplit\x01", "größe </script> %s", "bad \xFF\xC3 bytes"};
  tn_profiler *profiler = profile([&] {
    for (const std::string &name : names) tn_profiler_range_push(cx, name.c_str());
  });
  auto root = trace(profiler);
  json_t *events = json_object_get(root.get(), "traceEvents");
  REQUIRE(json_array_size(events) == 3);
  Words read;
  double inner_start = INFINITY, inner_end = 0;
  for (size_t i = 0; i < 3; i++) {
    const char *name = nullptr, *phase = nullptr;
    double start = 0, duration = 0;
    REQUIRE(json_unpack(json_array_get(events, i), "{s:s, s:s, s:F, s:F}", "name", &name, "ph",
                        &phase, "ts", &start, "dur", &duration) == 0);
    read.insert(read.begin(), name);
    CHECK(std::string(phase) == "X");
    CHECK(start <= inner_start);
    CHECK(start + duration + 1e-6 >= inner_end);
    inner_start = start;
    inner_end = start + duration;
  }
  CHECK(read == Words{names[0], names[1], "bad ?? bytes"});
  CHECK(table(profiler, TN_PROFILE_BY_CALLS, -1).find("and split ") != std::string::npos);

  tn_profiler_export_chrome_trace(cx, profiler, (path + "/inside-a-file.json").c_str());
  expect_error(TN_ERROR_IO, {"inside-a-file.json"});
}

TEST_CASE_METHOD(Profiling, "a full trace drops events, and the table does not", "[debug]") {
  options.max_events = 2;
  tn_tensor *x = ones({1});
  tn_profiler *profiler = profile([&] {
    for (int i = 0; i < 5; i++) tn_exp(cx, x);
  });
  CHECK(number(rows_of(profiler)["op exp"], "calls") == 5);
  auto root = trace(profiler);
  CHECK(json_array_size(json_object_get(root.get(), "traceEvents")) == 2);
  json_t *notes = json_object_get(root.get(), "otherData");
  CHECK(json_integer_value(json_object_get(notes, "dropped_events")) == 3);
}

TEST_CASE_METHOD(Profiling, "a profile outlasts errors and unbalanced ranges", "[debug]") {
  tn_module *untidy = own("Untidy", [&](tn_module *, tn_tensor *x) {
    tn_profiler_range_pop(cx);
    tn_profiler_range_push(cx, "left open");
    return x;
  });
  tn_tensor *x = ones({16});
  tn_profiler_range_push(cx, "too early");
  tn_profiler *profiler = tn_profiler_start(cx, nullptr);
  tn_profiler_range_pop(cx);
  tn_profiler_start(cx, nullptr);
  expect_error(TN_ERROR_STATE, {"stop it first"});
  tn_profiler_key_averages(cx, profiler, TN_PROFILE_BY_BYTES);
  expect_error(TN_ERROR_STATE, {"still running"});

  tn_profiler_range_push(cx, "outer");
  tn_module_call1(cx, untidy, x);
  tn_matmul(cx, x, whole(1));
  tn_profiler_range_push(cx, "after the error");
  tn_profiler_range_pop(cx);
  expect_error(TN_ERROR_ARGUMENT);
  tn_exp(cx, x);
  tn_profiler_range_pop(cx);
  tn_exp(cx, x);
  tn_module_call1(cx,
                  own("Stopper",
                      [&](tn_module *, tn_tensor *y) {
                        tn_profiler_stop(cx);
                        return tn_exp(cx, y);
                      }),
                  x);

  auto rows = rows_of(profiler);
  CHECK(number(rows["range outer"], "bytes") == 64);
  CHECK(number(rows["range left open"], "bytes") == 0);
  CHECK(number(rows["op exp"], "calls") == 2);
  CHECK(rows.count("range too early") + rows.count("range after the error") == 0);

  tn_context *other = tn_context_new();
  tn_profiler *abandoned = tn_profiler_start(other, nullptr);
  tn_profiler_range_push(other, "abandoned");
  tn_context_free(other);
  CHECK(rows_of(abandoned).count("range abandoned") == 1);
  tn_release(abandoned);
}

TEST_CASE_METHOD(Profiling, "a profile says whether it waited for a device", "[debug]") {
  tn_tensor *x = tn_ones(cx, TN_INTS(4), TN_FLOAT32, "gpusim");
  auto footnote = [&] { return table(profile([&] { tn_neg(cx, x); }), TN_PROFILE_BY_CALLS, 0); };
  CHECK(footnote().find("Each kernel was waited for") != std::string::npos);
  options.synchronize = false;
  CHECK(footnote().find("Kernels were not waited for") != std::string::npos);
}

TEST_CASE_METHOD(Profiling, "only a profile that synchronizes waits for a kernel", "[debug]") {
  /* A kernel's complaint about its data is heard at the first wait. */
  tn_set_default_device(cx, "gpusim");
  tn_tensor *x = ones({4}), *beyond = integers({9});
  for (bool waits : {true, false}) {
    options.synchronize = waits;
    profile([&] { tn_gather(cx, x, 0, beyond); });
    CHECK(tn_failed(cx) == waits);
    tn_synchronize(cx, nullptr);
    expect_error(TN_ERROR_INDEX);
  }
}
