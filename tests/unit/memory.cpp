#include "support.hpp"

static tn_tensor *bytes(tn_context *cx, int64_t count) {
  return tn_empty(cx, TN_INTS(count), TN_UINT8, "reference:1", TN_CONTIGUOUS_FORMAT);
}

TEST_CASE_METHOD(Context, "the allocator counts, caches and gives back") {
  const char *device = "reference:1";
  tn_empty_cache(cx, device);
  tn_reset_peak_memory_stats(cx, device);
  REQUIRE(tn_memory_reserved(cx, device) == 0);
  int64_t taken = tn_memory_device_allocations(cx, device);
  for (int round = 0; round < 3; round++) {
    tn_scope_open(cx);
    bytes(cx, 4096);
    bytes(cx, 1 << 20);
    CHECK(tn_memory_allocated(cx, device) == 4096 + (1 << 20));
    tn_scope_close(cx);
  }
  CHECK(tn_memory_device_allocations(cx, device) == taken + 2);
  CHECK(tn_memory_allocated(cx, device) == 0);
  CHECK(tn_max_memory_allocated(cx, device) == 4096 + (1 << 20));
  CHECK(tn_memory_reserved(cx, device) == 4096 + (1 << 20));
  tn_empty_cache(cx, device);
  CHECK(tn_memory_reserved(cx, device) == 0);
}

TEST_CASE_METHOD(Context, "a block holds what was asked for, and at most an eighth more") {
  for (int64_t size = 1; size < (1 << 22); size += (size / 7) + 1) {
    tn_scope_open(cx);
    bytes(cx, size);
    int64_t block = tn_memory_allocated(cx, "reference:1");
    CHECK((block >= size && block < size + std::max<int64_t>(64, size / 8 + 1)));
    tn_scope_close(cx);
  }
}

TEST_CASE_METHOD(Context,
                 "at the cap the cache goes first, and then it is an error with the sizes") {
  tn_set_memory_limit(cx, "reference:1", 1 << 20);
  tn_scope_open(cx);
  bytes(cx, 768 << 10);
  tn_scope_close(cx);
  CHECK(bytes(cx, 512 << 10) != nullptr);
  CHECK(bytes(cx, 640 << 10) == nullptr);
  expect_error(TN_ERROR_MEMORY, {"reference:1", "655360", "524288", "limit of 1048576"});
  CHECK(bytes(cx, 256 << 10) != nullptr);
  tn_set_memory_limit(cx, "reference:1", -1);
  CHECK(bytes(cx, 640 << 10) != nullptr);
}

TEST_CASE_METHOD(Context, "shapes that keep changing do not grow the cache without bound") {
  int64_t asked = 0;
  for (int64_t size = 1 << 20; size <= (128 << 20); size += size / 8) {
    tn_scope_open(cx);
    bytes(cx, size);
    tn_scope_close(cx);
    asked += size;
  }
  CHECK(tn_memory_reserved(cx, "reference:1") < asked / 2);
  tn_empty_cache(cx, "reference:1");
}
