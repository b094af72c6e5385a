#include "support.hpp"

TEST_CASE_METHOD(Context, "a uint8 tensor of 2^31 + 1 elements indexes and reduces rightly",
                 "[large]") {
  constexpr int64_t last = INT64_C(1) << 31;
  tn_scope_open(cx);
  tn_reset_peak_memory_stats(cx, nullptr);
  tn_tensor *x = tn_ones(cx, TN_INTS(last + 1), TN_UINT8, nullptr), *ends = integers({last, -1, 0});
  tn_index_put_(cx, x, TN_TENSORS(integers({last})), whole(7), false);

  CHECK(values(tn_select(cx, x, 0, last)) == Values{7});
  CHECK(values(tn_slice(cx, x, 0, nullptr, nullptr, last)) == Values{1, 7});
  CHECK(values(tn_index(cx, x, &ends, 1)) == Values{7, 7, 1});
  CHECK(tn_item_i64(cx, total(x)) == last + 7);
  CHECK(tn_item_i64(cx, tn_amax(cx, x, TN_NONE, false)) == 7);
  CHECK(tn_item_i64(cx, tn_argmax(cx, x, nullptr, false)) == last);
  tn_tensor *thirds =
      tn_sum(cx, tn_view(cx, x, TN_INTS(3, -1)), TN_INTS(1), false, TN_DTYPE_DEFAULT);
  constexpr int64_t third = (last + 1) / 3;
  CHECK(values(thirds) == Values{third, third, third + 6});
  CHECK(tn_max_memory_allocated(cx, nullptr) < last + (last / 4));
  tn_scope_close(cx);
  tn_empty_cache(cx, nullptr);
}
