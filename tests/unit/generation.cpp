/* The examples' sampling and beam search, on a model whose probabilities are a table. */
#include "training/generation.h"

#include <algorithm>

#include "support.hpp"

namespace {

/* After token i comes token j with the probability in row i, column j. */
struct Chain : Context {
  tn_module *const model = tn_module_new1(
      cx, "Chain",
      [](tn_context *inner, tn_module *, tn_tensor *tokens, void *table) {
        tn_scope_open(inner);
        tn_tensor *rows = tn_index_select(inner, static_cast<tn_tensor *>(table), 0,
                                          tn_flatten(inner, tokens, 0, 1));
        return static_cast<tn_tensor *>(tn_scope_close_keep(inner, tn_log(inner, rows)));
      },
      tensor({0.1F, 0.5F, 0.4F, 0.4F, 0.25F, 0.35F, 0.04F, 0.06F, 0.9F}, {3, 3}), nullptr);
};

} // namespace

TEST_CASE_METHOD(Chain, "beam search finds what choosing greedily misses") {
  /* 0.5 * 0.4 * 0.5 against 0.4 * 0.9 * 0.9 */
  CHECK(values(beam_search(cx, model, integers({2, 0}), 3, 1)) == Values{1, 0, 1});
  CHECK(values(beam_search(cx, model, integers({2, 0}), 3, 2)) == Values{2, 2, 2});
  CHECK(values(beam_search(cx, model, integers({2, 0}), 3, 100)) == Values{2, 2, 2});
}

TEST_CASE_METHOD(Chain, "top-k sampling draws only the likeliest, in proportion") {
  CHECK(values(sample_tokens(cx, model, integers({0}), 3, 1)) == Values{1, 0, 1});
  std::vector<int> counts(3);
  for (int draw = 0; draw < 2000; draw++)
    counts.at(tn_item_i64(cx, sample_tokens(cx, model, integers({0}), 1, 2)))++;
  CHECK(counts[0] == 0);
  CHECK(std::abs(counts[1] / 2000.0 - 5.0 / 9) < 0.04);
}
