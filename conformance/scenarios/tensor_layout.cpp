/* Shapes, strides, and which results share memory. */
#include "scenarios/scenario.hpp"

TEST_CASE_METHOD(Scenario, "tensor/transpose-strides") {
  tn_tensor *x = ones({4, 5});
  CHECK(strides(x) == Shape{5, 1});
  for (tn_tensor *turned :
       {tn_t(cx, x), tn_transpose(cx, x, 0, 1), tn_permute(cx, x, TN_INTS(1, 0))}) {
    CHECK(strides(turned) == Shape{1, 5});
    CHECK_FALSE(tn_is_contiguous(cx, turned, TN_CONTIGUOUS_FORMAT));
    CHECK(same_memory(turned, x));
  }
}

TEST_CASE_METHOD(Scenario, "tensor/view") {
  tn_tensor *x = ones({4, 6}), *wide = tn_view(cx, x, TN_INTS(-1, 8));
  CHECK(shape(wide) == Shape{3, 8});
  tn_fill_(cx, tn_select(cx, tn_select(cx, wide, 0, 1), 0, 0), whole(3));
  CHECK(values(tn_select(cx, x, 0, 1)) == Values{1, 1, 3, 1, 1, 1});
  CHECK(same_memory(tn_view(cx, tn_t(cx, x), TN_INTS(2, 3, 4)), x));
  tn_view(cx, tn_t(cx, x), TN_INTS(24));
  expect_error(TN_ERROR_SHAPE, {"view", "reshape"});
  tn_view(cx, x, TN_INTS(-1, -1));
  expect_error(TN_ERROR_SHAPE);
}

TEST_CASE_METHOD(Scenario, "tensor/reshape-contiguous") {
  tn_tensor *x = integers({0, 1, 2, 3, 4, 5}, {2, 3}), *turned = tn_t(cx, x);
  CHECK(same_memory(tn_reshape(cx, x, TN_INTS(6)), x));
  CHECK(same_memory(tn_contiguous(cx, x, TN_CONTIGUOUS_FORMAT), x));
  for (tn_tensor *copy :
       {tn_reshape(cx, turned, TN_INTS(6)),
        tn_view(cx, tn_contiguous(cx, turned, TN_CONTIGUOUS_FORMAT), TN_INTS(6))}) {
    CHECK_FALSE(same_memory(copy, x));
    CHECK(values(copy) == Values{0, 3, 1, 4, 2, 5});
  }
}

TEST_CASE_METHOD(Scenario, "tensor/squeeze-unsqueeze") {
  tn_tensor *x = ones({1, 5, 1, 2}), *bare = tn_squeeze(cx, x, TN_NONE);
  CHECK(shape(bare) == Shape{5, 2});
  CHECK(shape(tn_squeeze(cx, x, TN_INTS(2))) == Shape{1, 5, 2});
  CHECK(shape(tn_squeeze(cx, x, TN_INTS(1))) == Shape{1, 5, 1, 2});
  CHECK(shape(tn_unsqueeze(cx, bare, 0)) == Shape{1, 5, 2});
  CHECK(shape(tn_unsqueeze(cx, bare, -1)) == Shape{5, 2, 1});
}

TEST_CASE_METHOD(Scenario, "tensor/broadcasting") {
  auto difference = [&](const Shape &a, const Shape &b) {
    return tn_sub(cx, ones(a), ones(b), nullptr);
  };
  CHECK(shape(difference({5, 1}, {7})) == Shape{5, 7});
  CHECK(shape(difference({6, 20}, {20})) == Shape{6, 20});
  CHECK(shape(difference({2, 5, 9, 9}, {5, 1, 1})) == Shape{2, 5, 9, 9});
  CHECK(shape(difference({6, 1}, {6})) == Shape{6, 6});
  CHECK(values(tn_sub(cx, tensor({10, 20}, {2, 1}), tensor({1, 2}), nullptr)) ==
        Values{9, 8, 19, 18});
  difference({2, 3}, {2, 4});
  expect_error(TN_ERROR_SHAPE, {"3", "4"});
}

TEST_CASE_METHOD(Scenario, "tensor/indexing") {
  tn_tensor *x = integers({0, 1, 2, 3, 4, 5}, {2, 3}), *large = tn_gt(cx, x, whole(3));
  CHECK(same_memory(tn_slice(cx, x, 1, nullptr, nullptr, 2), x));
  CHECK_FALSE(same_memory(tn_index(cx, x, TN_TENSORS(integers({0, 1}))), x));
  CHECK(values(tn_index(cx, x, TN_TENSORS(integers({1, 0}), integers({2, -2})))) == Values{5, 1});
  tn_tensor *chosen = tn_index(cx, x, &large, 1);

  tn_index_put_(cx, x, &large, 1, whole(-1), false);
  tn_fill_(cx, tn_slice(cx, tn_select(cx, x, 0, 0), 0, nullptr, TN_SOME_INT(2), 1), whole(8));
  tn_index_put_(cx, x, TN_TENSORS(integers({1}), integers({0})), whole(7), false);
  CHECK(values(x) == Values{8, 8, 2, 7, -1, -1});
  CHECK(values(chosen) == Values{4, 5});
}

TEST_CASE_METHOD(Scenario, "tensor/in-place") {
  tn_tensor *x = ones({2}), *alias = tn_detach(cx, x);
  tn_mul_(cx, x, whole(3));
  CHECK(same_memory(x, alias));
  CHECK_FALSE(same_memory(tn_mul(cx, x, whole(3)), x));
  CHECK(values(alias) == Values{3, 3});
}
