/* Losses. */
#include <cmath>

#include "scenarios/scenario.hpp"

namespace {

struct Losses : Scenario {
  tn_tensor *cross_entropy(tn_tensor *logits, tn_tensor *target) const {
    return tn_cross_entropy(cx, logits, target, nullptr, -100, TN_REDUCTION_MEAN, 0);
  }

  tn_tensor *binary_with_logits(tn_tensor *logits, tn_tensor *target) const {
    return tn_binary_cross_entropy_with_logits(cx, logits, target, nullptr, TN_REDUCTION_MEAN,
                                               nullptr);
  }

  tn_tensor *as_float(tn_tensor *input) const {
    return tn_to(cx, input, nullptr, TN_FLOAT32, false, false, TN_PRESERVE_FORMAT);
  }
};

} // namespace

TEST_CASE_METHOD(Losses, "loss/cross-entropy") {
  tn_tensor *logits = tensor({3, 1, 0, 0, 0, 4}, {2, 3}), *classes = integers({0, 2});
  double expected =
      (std::log(1 + std::exp(-2) + std::exp(-3)) + std::log(1 + (2 * std::exp(-4)))) / 2;
  CHECK(close(values(cross_entropy(logits, classes)), {expected}));
  tn_tensor *log_probabilities = tn_log_softmax(cx, logits, 1, TN_DTYPE_DEFAULT);
  CHECK(close(values(tn_nll_loss(cx, log_probabilities, classes, nullptr, -100, TN_REDUCTION_MEAN)),
              {expected}));
  tn_tensor *probabilities = tn_softmax(cx, logits, 1, TN_DTYPE_DEFAULT);
  CHECK(values(cross_entropy(probabilities, classes)).at(0) > 5 * expected);
}

TEST_CASE_METHOD(Losses, "loss/soft-labels") {
  tn_tensor *logits = normal({2, 3}), *classes = integers({1, 2});
  CHECK(close(values(cross_entropy(logits, as_float(tn_one_hot(cx, classes, 3)))),
              values(cross_entropy(logits, classes))));
  double loss = (0.25 * std::log(1 + std::exp(1))) + (0.75 * std::log(1 + std::exp(-1)));
  CHECK(close(values(cross_entropy(tensor({0, 1}, {1, 2}), tensor({0.25, 0.75}, {1, 2}))), {loss}));
  cross_entropy(logits, as_float(classes));
  expect_error(TN_ERROR_DTYPE, {"int64", "float32"});
}

TEST_CASE_METHOD(Losses, "loss/ignore-index") {
  tn_tensor *logits = normal({4, 6});
  tn_tensor *kept = tn_clone(cx, tn_narrow(cx, logits, 0, 0, 2), TN_PRESERVE_FORMAT);
  tn_requires_grad_(cx, logits, true);
  tn_requires_grad_(cx, kept, true);
  tn_tensor *loss = cross_entropy(logits, integers({5, 1, -100, -100}));
  tn_tensor *loss_of_kept = cross_entropy(kept, integers({5, 1}));
  tn_backward(cx, tn_add(cx, loss, loss_of_kept, nullptr));
  CHECK(close(values(loss), values(loss_of_kept)));
  CHECK(close(values(tn_narrow(cx, tn_grad(cx, logits), 0, 0, 2)), gradient(kept)));
  CHECK(values(tn_narrow(cx, tn_grad(cx, logits), 0, 2, 2)) == Values(12, 0));
}

TEST_CASE_METHOD(Losses, "loss/stability") {
  tn_tensor *logit = leaf({-500}), *loss = binary_with_logits(logit, tensor({1}));
  tn_backward(cx, loss);
  CHECK(values(loss) == Values{500});
  CHECK(gradient(logit) == Values{-1});
  CHECK(values(tn_log_softmax(cx, tensor({1000, 0}), 0, TN_DTYPE_DEFAULT)) == Values{0, -1000});
  CHECK(values(tn_softmax(cx, tensor({1e4, 1e4}), 0, TN_DTYPE_DEFAULT)) == Values{0.5, 0.5});
  CHECK(values(cross_entropy(tensor({1000, 0}, {1, 2}), integers({1}))) == Values{1000});
  binary_with_logits(ones({4, 1}), ones({4}));
  expect_error(TN_ERROR_SHAPE, {"[4, 1]", "[4]"});
}

TEST_CASE_METHOD(Losses, "loss/broadcast-warning") {
  CHECK(values(tn_mse_loss(cx, tensor({1, 2}), tensor({1, 2}), TN_REDUCTION_MEAN)) == Values{0});
  CHECK(warnings.empty());
  tn_tensor *column = tensor({1, 2}, {2, 1});
  CHECK(values(tn_mse_loss(cx, column, tensor({1, 2}), TN_REDUCTION_MEAN)) == Values{0.5});
  CHECK(warnings.find("broadcast") != std::string::npos);
}
