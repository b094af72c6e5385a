/* What the CUDA plugin asks of cuDNN: the real library must have an engine for each graph, and the
 * graph must mean the right thing. */
#include <catch2/generators/catch_generators.hpp>

#include "mocked.hpp"

namespace {

struct Graphs : Mocked {
  /* The output, and the gradients of the first `count` inputs. The last input is the output's. */
  Tensors differentiate(const Tensors &inputs, int count,
                        const std::function<tn_tensor *()> &function) const {
    for (int i = 0; i < count; i++) tn_requires_grad_(cx, inputs[i], true);
    tn_tensor *output = function();
    tn_list *gradients = tn_autograd_grad(cx, &output, 1, inputs.data(), count, &inputs.back(), 1,
                                          false, false, false);
    Tensors results = {output};
    for (int i = 0; i < count; i++) results.push_back(item(gradients, i));
    return results;
  }

  /* [batch, heads, length, width], as a model splits it out of [batch, length, heads * width]. */
  tn_tensor *heads(int64_t length, int64_t width, tn_dtype dtype = TN_BFLOAT16) const {
    return tn_transpose(cx, sample({2, length, 2, width}, dtype), 1, 2);
  }

  tn_tensor *images(const Shape &shape, tn_dtype dtype) const {
    return tn_contiguous(cx, sample(shape, dtype), TN_CHANNELS_LAST);
  }
};

} // namespace

TEST_CASE_METHOD(Graphs, "cuDNN does attention, but not for endless odd lengths", "[cudnn]") {
  for (int card = 0; card < MOCK_CARDS; card++) {
    Tensors inputs = {heads(5, 16), heads(7, 16), heads(7, 8), heads(5, 8)};
    std::string notes = compare(cards[card], inputs, [&](const Tensors &in) {
      return differentiate(in, 3, [&] {
        return tn_scaled_dot_product_attention(cx, in[0], in[1], in[2], nullptr, 0, card == 1,
                                               nullptr, false);
      });
    });
    CHECK(count(notes, "flash_fprop") == 1);
    CHECK(count(notes, "flash_bprop") == 1);
    CHECK(count(notes, "launch") == 0);
  }
  /* That was four of the eight problems with such lengths that a process may have. */
  std::string served;
  for (int64_t length : {2, 3, 4, 5, 6, 2, 6, 64}) {
    tn_tensor *all = moved(tn_narrow(cx, heads(length, 8), 0, 0, 1), cards[1]);
    tn_scaled_dot_product_attention(cx, all, all, all, nullptr, 0, false, nullptr, false);
    served += count(mock_take_notes(), "graph") ? 'y' : 'n';
  }
  CHECK(served == "yyyynyny");
}

TEST_CASE_METHOD(Graphs, "the portable attention serves what cuDNN cannot", "[cudnn]") {
  auto is_portable = [&](tn_tensor *all, tn_tensor *mask, double scale) {
    tn_scaled_dot_product_attention(cx, all, all, all, mask, 0, false, &scale, false);
    return count(mock_take_notes(), "tenon_attention,") == 1;
  };
  tn_tensor *wide = moved(heads(4, 24), cards[1]);
  CHECK(is_portable(tn_narrow(cx, wide, 3, 0, 12), nullptr, 1));
  CHECK(is_portable(tn_narrow(cx, wide, 3, 1, 16), nullptr, 1));
  CHECK(is_portable(tn_narrow(cx, wide, 2, 0, 1), nullptr, 1));
  CHECK(is_portable(wide, moved(sample({4, 4}, TN_BFLOAT16), cards[1]), 1));
  CHECK(is_portable(wide, nullptr, -1));
}

TEST_CASE_METHOD(Graphs, "cuDNN does a convolution with its bias, and its gradients", "[cudnn]") {
  const int card = GENERATE(0, 1);
  const Shape stride = {2, 1}, padding = {1, 2}, dilation = {1, 2};
  Tensors inputs = {images({2, 8, 5, 4}, TN_BFLOAT16), images({16, 8, 3, 2}, TN_BFLOAT16),
                    sample({16}, TN_BFLOAT16), images({2, 16, 3, 6}, TN_BFLOAT16)};
  std::string notes = compare(cards[card], inputs, [&](const Tensors &in) {
    return differentiate(in, 2, [&] {
      return tn_conv2d(cx, in[0], in[1], in[2], LIST(stride), LIST(padding), LIST(dilation), 1);
    });
  });
  CHECK(notes == "graph of 2\ngraph of 1\ngraph of 1\n");
}
