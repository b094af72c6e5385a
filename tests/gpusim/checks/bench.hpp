/* The simulator's vendor table, driven directly so that a test can make a mistake on purpose. */
#ifndef GPUSIM_CHECKS_BENCH_HPP
#define GPUSIM_CHECKS_BENCH_HPP

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <csignal>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

extern "C" {
#include "vendor.h"
}

using Catch::Matchers::ContainsSubstring;
using Words = std::vector<int32_t>;

struct Bench {
  static constexpr int THREADS = 128, POISON = -1;
  static constexpr uint64_t BYTES = THREADS * sizeof(int32_t), MEMORY = 1 << 20;

  char message[TN_MESSAGE_CAPACITY] = "";
  const tn_plugin *plugin = nullptr;
  gpu_device card = {};
  void *stream = nullptr;
  int32_t *data = nullptr; /* a word for each thread */

  explicit Bench(int lanes = 32) {
    static const tn_host host = {sizeof host, TN_PLUGIN_ABI_MAJOR, TN_PLUGIN_ABI_MINOR,
                                 [](const char *warning) { WARN(warning); }};
    plugin = tn_plugin_entry(&host);
    setenv("TENON_GPUSIM_LANES", std::to_string(lanes).c_str(), true);
    setenv("TENON_GPUSIM_MEMORY", std::to_string(MEMORY).c_str(), true);
    unsetenv("TENON_GPUSIM_PROGRAMS");
    require(open());
    require(gpu_vendor.describe(&card, message));
    enter(0);
    stream = new_stream();
    data = allocate(BYTES);
  }

  Bench(const Bench &) = delete;

  ~Bench() {
    for (; !cleanups.empty(); cleanups.pop_back()) cleanups.back()();
  }

  void require(tn_status status) const {
    INFO(message);
    REQUIRE(status == TN_OK);
  }

  /* The message, or nothing if the status is TN_OK. */
  std::string error(tn_status status) const {
    return status == TN_OK ? "" : message;
  }

  tn_status open() {
    int64_t count;
    const char *versions;
    return gpu_vendor.open(&count, &versions, message);
  }

  void enter(int64_t device) {
    void *previous;
    require(gpu_vendor.enter(device, &previous, message));
    cleanups.emplace_back([=] { gpu_vendor.leave(device, previous); });
  }

  int32_t *allocate(uint64_t bytes) {
    void *memory;
    require(gpu_vendor.allocate(bytes, &memory, message));
    cleanups.emplace_back([=] { gpu_vendor.free(memory); });
    return static_cast<int32_t *>(memory);
  }

  void *new_stream() {
    void *created;
    require(gpu_vendor.stream_create(&created, message));
    cleanups.emplace_back([=] { gpu_vendor.stream_destroy(created); });
    return created;
  }

  void *record(void *on) {
    void *event;
    require(gpu_vendor.event_create(&event, message));
    cleanups.emplace_back([=] { gpu_vendor.event_destroy(event); });
    require(gpu_vendor.event_record(event, on, message));
    return event;
  }

  Words read(void *on) {
    Words words(THREADS);
    require(gpu_vendor.copy(on, TN_HOST, words.data(), 0, data, BYTES, message));
    require(gpu_vendor.stream_synchronize(on, message));
    return words;
  }

  /* A kernel whose body sees `data` and its thread's index `t`. The body is line 1 of body.cu. */
  tn_status compile(const std::string &body, void **function) {
    std::string source = "constexpr int LANES = " + std::to_string(card.lanes) +
                         ", THREADS = " + std::to_string(THREADS) +
                         ";\n#include \"prelude.cuh\"\n"
                         "KERNEL void kernel(int32_t *data) {\n  int t = thread_index();\n"
                         "#line 1 \"body.cu\"\n" +
                         body +
                         "\n}\nusing Params = int32_t *;\nGPU_ENTRY(sample, Params, kernel)\n";
    gpu_image image = {};
    tn_status status = gpu_vendor.compile(&card, source.c_str(), &image, message);
    free(image.log);
    if (status == TN_OK) status = gpu_vendor.load(&card, &image, "sample", function, message);
    free(image.data);
    return status;
  }

  tn_status launch(const std::string &body, gpu_grid grid = {1, THREADS, 0, 1, 1}) {
    void *function = nullptr;
    require(compile(body, &function));
    return gpu_vendor.launch(function, &grid, stream, &data, message);
  }

  Words run(const std::string &body, gpu_grid grid = {1, THREADS, 0, 1, 1}) {
    require(launch(body, grid));
    return read(stream);
  }

  std::string error_of_running(const std::string &body) {
    require(launch(body));
    return error(gpu_vendor.stream_synchronize(stream, message));
  }

  static Words for_each_thread(const std::function<int(int)> &value) {
    Words words(THREADS);
    for (int t = 0; t < THREADS; t++) words[t] = value(t);
    return words;
  }

  /* Whether the action is a segmentation fault, in a process of its own. */
  static bool faults(const std::function<void()> &action) {
    pid_t child = fork();
    if (child == 0) {
      prctl(PR_SET_DUMPABLE, 0);
      signal(SIGSEGV, SIG_DFL);
      action();
      _exit(0);
    }
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV;
  }

 private:
  std::vector<std::function<void()>> cleanups;
};

#endif
