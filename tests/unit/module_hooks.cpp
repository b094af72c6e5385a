/* Hooks around a module's forward and backward. */
#include "module_support.hpp"

namespace {

/* A hook of any role. It gets one list or two, and returns an empty one to change nothing. */
using Hook = std::function<Tensors(const Tensors &first, const Tensors &second)>;

tn_list *of_two(tn_context *cx, tn_module *, tn_tensor *const *first, int64_t first_count,
                tn_tensor *const *second, int64_t second_count, void *user) {
  tn_scope_open(cx);
  Tensors result =
      (*static_cast<Hook *>(user))({first, first + first_count}, {second, second + second_count});
  auto count = static_cast<int64_t>(result.size());
  tn_list *list = count > 0 ? tn_list_of_tensors(cx, result.data(), count) : nullptr;
  return static_cast<tn_list *>(tn_scope_close_keep(cx, list));
}

tn_list *of_one(tn_context *cx, tn_module *module, tn_tensor *const *values, int64_t count,
                void *user) {
  return of_two(cx, module, values, count, nullptr, 0, user);
}

/* (a, b) -> (a * b, a + b) */
tn_list *product_and_sum(tn_context *cx, tn_module *, tn_tensor *const *in, int64_t, void *) {
  tn_scope_open(cx);
  tn_list *outputs = tn_list_of_tensors(
      cx, TN_TENSORS(tn_mul(cx, in[0], in[1]), tn_add(cx, in[0], in[1], nullptr)));
  return static_cast<tn_list *>(tn_scope_close_keep(cx, outputs));
}

struct Hooks : ModuleTest {
  tn_module *square = own("Square", [&](tn_module *, tn_tensor *x) { return tn_mul(cx, x, x); });

  tn_hook *before(tn_module *module, const Hook &hook, bool prepend = false) const {
    return tn_module_register_forward_pre_hook(cx, module, of_one, prepend, new Hook(hook),
                                               destroy<Hook>);
  }
  tn_hook *after(tn_module *module, const Hook &hook, bool prepend = false,
                 bool always = false) const {
    return tn_module_register_forward_hook(cx, module, of_two, prepend, always, new Hook(hook),
                                           destroy<Hook>);
  }
  tn_hook *before_backward(tn_module *module, const Hook &hook) const {
    return tn_module_register_full_backward_pre_hook(cx, module, of_one, false, new Hook(hook),
                                                     destroy<Hook>);
  }
  tn_hook *after_backward(tn_module *module, const Hook &hook) const {
    return tn_module_register_full_backward_hook(cx, module, of_two, false, new Hook(hook),
                                                 destroy<Hook>);
  }

  Hook times(int64_t factor) const {
    return [this, factor](const Tensors &first, const Tensors &) {
      return Tensors{tn_mul(cx, first.at(0), whole(factor))};
    };
  }

  /* The one element of each, and -1 for None. */
  Values numbers(const Tensors &tensors) const {
    Values all;
    for (tn_tensor *each : tensors) all.push_back(each ? tn_item_f64(cx, each) : -1);
    return all;
  }
};

} // namespace

TEST_CASE_METHOD(Hooks, "forward hooks replace values, in order, until removed", "[nn]") {
  tn_hook *doubling = before(square, times(2));
  before(
      square, [&](auto &in, auto &) { return Tensors{tn_add(cx, in[0], whole(1), nullptr)}; },
      true);
  after(square, [&](auto &in, auto &out) { return Tensors{tn_sub(cx, out[0], in[0], nullptr)}; });
  after(square, [&](auto &, auto &out) { return Tensors{tn_neg(cx, out[0])}; }, true);
  tn_module *model = tn_nn_sequential(cx, TN_MODULES(square));
  CHECK(values(tn_module_call1(cx, model, tensor({2}))) == Values{-36 - 6});

  tn_module *copy = tn_module_deepcopy(cx, model);
  tn_hook_remove(cx, doubling);
  CHECK(values(tn_module_call1(cx, model, tensor({2}))) == Values{-9 - 3});
  CHECK(values(tn_module_call1(cx, copy, tensor({2}))) == Values{-36 - 6});

  tn_hook *once = before(square, [&](auto &in, auto &none) {
    tn_hook_remove(cx, once);
    return times(0)(in, none);
  });
  CHECK(values(tn_module_call1(cx, model, tensor({2}))) == Values{0});
  CHECK(values(tn_module_call1(cx, model, tensor({2}))) == Values{-9 - 3});
}

TEST_CASE_METHOD(Hooks, "after a failure only the hooks that always run do", "[nn]") {
  tn_module *layer = linear(2, 2);
  Words seen;
  after(layer, [&](auto &, auto &) { return seen.emplace_back("plain"), Tensors{}; });
  Hook always = [&](auto &in, auto &out) {
    seen.push_back(std::to_string(tn_numel(cx, in.at(0))) + " to " + std::to_string(out.size()));
    if (out.empty()) tn_error_set(cx, TN_ERROR_USER, "a second error", nullptr, nullptr);
    return Tensors{};
  };
  after(layer, always, false, true);
  tn_module_call1(cx, layer, ones({2}));
  tn_module_call1(cx, layer, ones({3}));
  expect_error(TN_ERROR_SHAPE, {"linear"});
  CHECK(seen == Words{"plain", "2 to 1", "3 to 0"});

  before(layer, [&](auto &, auto &) { return Tensors{reinterpret_cast<tn_tensor *>(square)}; });
  tn_module_call1(cx, layer, ones({2}));
  expect_error(TN_ERROR_ARGUMENT, {"a module"});
}

TEST_CASE_METHOD(Hooks, "a backward hook sees one call's gradients together", "[nn]") {
  tn_module *pair = tn_module_new(cx, "Pair", product_and_sum, nullptr, nullptr);
  std::vector<Values> seen;
  after_backward(pair, [&](auto &in, auto &out) {
    seen.insert(seen.end(), {numbers(in), numbers(out)});
    return Tensors{};
  });
  tn_tensor *a = leaf({2}), *b = leaf({3});
  tn_list *both = tn_module_call(cx, pair, TN_TENSORS(a, b));
  tn_list *one = tn_module_call(cx, pair, TN_TENSORS(a, whole(7)));
  tn_backward(cx, tn_add(cx, item(both, 0), item(both, 1), whole(10)));
  tn_backward(cx, item(one, 0));
  CHECK(seen == std::vector<Values>{{13, 12}, {1, 10}, {7, -1}, {1, -1}});
  CHECK(gradient(a) == Values{20});

  tn_module *first_layer = linear(1, 1);
  seen.clear();
  after_backward(first_layer, [&](auto &in, auto &out) {
    seen = {numbers(in), numbers(out)};
    return Tensors{};
  });
  tn_backward(cx, tn_mul(cx, tn_module_call1(cx, first_layer, tensor({4})), whole(5)));
  CHECK(seen == std::vector<Values>{{-1}, {5}});
  CHECK(gradient(param(first_layer, "weight")) == Values{20});
}

TEST_CASE_METHOD(Hooks, "backward hooks replace gradients, which stay differentiable", "[nn]") {
  before_backward(square, times(5));
  tn_hook *tripling = after_backward(square, times(3));
  tn_tensor *x = leaf({4}), *y = tn_add(cx, tn_module_call1(cx, square, x), x, nullptr);
  tn_list *slope = tn_autograd_grad(cx, &y, 1, &x, 1, TN_NONE, true, true, false);
  CHECK(values(item(slope, 0)) == Values{5 * 3 * 8 + 1});
  tn_hook_remove(cx, tripling);
  tn_backward(cx, item(slope, 0));
  CHECK(gradient(x) == Values{5 * 3 * 2});
}

TEST_CASE_METHOD(Hooks, "backward hooks refuse what would give a wrong gradient", "[nn]") {
  Tensors result;
  tn_hook *hook = after_backward(square, [&](auto &, auto &) { return result; });
  auto run = [&] { return tn_module_call1(cx, square, leaf({1})); };
  result = {ones({2})};
  tn_backward(cx, run());
  expect_error(TN_ERROR_SHAPE, {"hook", "[2]"});
  result = {ones({1}), ones({1})};
  tn_backward(cx, run());
  expect_error(TN_ERROR_AUTOGRAD, {"2 gradients for 1"});
  tn_relu_(cx, run());
  expect_error(TN_ERROR_AUTOGRAD, {"backward hook", "in place"});
  tn_hook_remove(cx, hook);
  tn_relu_(cx, run());
  require_no_error();
}

TEST_CASE_METHOD(Hooks, "a pass that stops short of a module's inputs leaves nothing", "[nn]") {
  tn_tensor *weight = leaf({3}), *inner = nullptr;
  tn_module *module = own("Scale", [&](tn_module *, tn_tensor *x) {
    inner = static_cast<tn_tensor *>(tn_retain(tn_neg(cx, x)));
    return tn_mul(cx, x, weight);
  });
  Values seen;
  after_backward(module, [&](auto &, auto &grad_outputs) {
    seen = numbers(grad_outputs);
    return Tensors{};
  });
  int64_t nodes = tn_live_objects(TN_KIND_NODE);
  tn_scope_open(cx);
  tn_tensor *y = tn_module_call1(cx, module, leaf({2})), *loss = total(tn_mul(cx, y, y));
  /* With create_graph, the output's gradient, 2y, leads back to the output. */
  tn_list *grads = tn_autograd_grad(cx, &loss, 1, &weight, 1, TN_NONE, true, true, false);
  CHECK(values(item(grads, 0)) == Values{24});
  SECTION("for a later pass to see") {
    tn_backward(cx, total(inner));
    CHECK(seen == Values{-1});
  }
  SECTION("that keeps the graph alive") {
    CHECK(seen.empty());
  }
  tn_release(inner);
  tn_scope_close(cx);
  CHECK(tn_live_objects(TN_KIND_NODE) == nodes);
}
