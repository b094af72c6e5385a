/* Changing, copying, printing and restoring trees of modules. */
#include <fstream>
#include <iterator>

#include "module_support.hpp"

TEST_CASE_METHOD(ModuleTest, "a tree prints as PyTorch's does", "[nn]") {
  auto with_text = [&](const char *text) {
    tn_module *module = own("Own");
    tn_module_set_extra_repr(cx, module, text);
    return module;
  };
  auto block = [&] { return tn_nn_sequential(cx, TN_MODULES(linear(2, 2))); };
  tn_dict *named = tn_dict_new(cx), *heads = tn_dict_new(cx), *shift = tn_dict_new(cx);
  tn_dict_set(cx, named, "up", linear(2, 3));
  tn_dict_set(cx, named, "same", linear(2, 3));
  tn_dict_set(cx, heads, "z", linear(1, 1));
  tn_dict_set(cx, shift, "x", tn_ones(cx, TN_INTS(4), TN_FLOAT64, nullptr));
  const std::pair<const char *, tn_module *> children[] = {
      {"plain", own("Own")},
      {"one_line", with_text("p=0.5")},
      {"two_lines", with_text("a=1\nb=2")},
      {"absent", nullptr},
      {"empty", tn_nn_sequential(cx, TN_EMPTY)},
      {"named", tn_nn_sequential_named(cx, named)},
      {"blocks", tn_nn_module_list(cx, TN_MODULES(block(), block(), block(), linear(2, 1),
                                                  own("Own"), own("Own")))},
      {"no_blocks", tn_nn_module_list(cx, TN_EMPTY)},
      {"heads", tn_nn_module_dict(cx, heads)},
      {"scales", tn_nn_parameter_list(cx, TN_TENSORS(ones({2, 3}), ones({})), true)},
      {"shift", tn_nn_parameter_dict(cx, shift, true)},
  };
  tn_module *root = with_text("heads=4");
  for (auto [name, child] : children) tn_module_add_module(cx, root, name, child);

  std::ifstream file(TENON_MODULE_TEXT);
  std::string expected(std::istreambuf_iterator<char>(file), {});
  CHECK(printed(root) + "\n" == expected);
  CHECK(printed(tn_module_deepcopy(cx, root)) + "\n" == expected);
}

TEST_CASE_METHOD(ModuleTest, "a container renumbers its children, or refuses", "[nn]") {
  tn_module *a = own("A"), *b = own("B"), *c = own("C");
  tn_module *chain = tn_nn_sequential(cx, TN_MODULES(b));
  tn_module_register_buffer(cx, chain, "count", ones({}), true);
  tn_nn_sequential_insert(cx, chain, 1, c);
  tn_nn_sequential_insert(cx, chain, -2, a);
  const std::string all = "Sequential(\n  (0): A()\n  (1): B()\n  (2): C()\n)";
  CHECK(printed(chain) == all);

  tn_nn_sequential_insert(cx, chain, 4, a);
  expect_error(TN_ERROR_INDEX, {"4"});
  tn_nn_sequential_insert(cx, chain, 0, tn_nn_module_list(cx, TN_MODULES(chain)));
  expect_error(TN_ERROR_ARGUMENT, {"inside itself"});
  tn_nn_module_list_append(cx, chain, a);
  expect_error(TN_ERROR_ARGUMENT, {"not a ModuleList"});
  tn_module_child_at(cx, chain, -4);
  expect_error(TN_ERROR_INDEX, {"-4"});
  CHECK(printed(chain) == all);

  CHECK(tn_nn_sequential_pop(cx, chain, -2) == b);
  CHECK(printed(chain) == "Sequential(\n  (0): A()\n  (1): C()\n)");
  CHECK(tn_module_has(cx, chain, "count"));
  tn_module_add_module(cx, chain, "head", a);
  CHECK(tn_module_child_count(cx, chain) == 3);
  CHECK(tn_list_size(cx, tn_module_children(cx, chain)) == 2);
  char name[8];
  tn_module_child_name_at(cx, chain, -1, name, sizeof name);
  CHECK(std::string(name) == "head");
  tn_nn_sequential_insert(cx, chain, 0, b);
  expect_error(TN_ERROR_STATE, {"'head'"});

  tn_module *list = tn_nn_module_list(cx, TN_EMPTY);
  tn_nn_module_list_append(cx, list, a);
  tn_nn_module_list_insert(cx, list, 0, b);
  CHECK(tn_nn_module_list_pop(cx, list, 0) == b);
  CHECK(tn_module_get_submodule(cx, list, "0") == a);
  tn_module *scales = tn_nn_parameter_list(cx, TN_TENSORS(ones({1})), true);
  tn_nn_parameter_list_append(cx, scales, ones({2}), false);
  CHECK(tn_requires_grad(cx, param(scales, "0")));
  CHECK_FALSE(tn_requires_grad(cx, param(scales, "1")));
}

TEST_CASE_METHOD(ModuleTest, "members are removed, and descendants replaced by path", "[nn]") {
  tn_module *layer = linear(2, 2), *model = own("Model");
  tn_module_add_module(cx, model, "body", tn_nn_sequential(cx, TN_MODULES(linear(1, 1))));
  tn_module_set_submodule(cx, model, "body.0", layer, true);
  tn_module_set_submodule(cx, model, "body.9", layer, true);
  expect_error(TN_ERROR_INDEX, {"'9'"});
  tn_module_set_submodule(cx, model, "body.extra", own("Extra"), false);
  CHECK(tn_list_size(cx, tn_module_modules(cx, model)) == 4);

  tn_module_remove(cx, layer, "weight");
  CHECK_FALSE(tn_module_has(cx, layer, "weight"));
  tn_module_remove(cx, layer, "weight");
  expect_error(TN_ERROR_INDEX, {"Linear", "'weight'"});
  tn_module_call1(cx, layer, ones({2}));
  expect_error(TN_ERROR_ARGUMENT, {"weight"});
  tn_module_register_buffer(cx, layer, "weight", ones({2, 2}), true);
  CHECK(keys_of(tn_module_named_parameters(cx, model, "", true, true)) == Words{"body.0.bias"});
  CHECK(keys_of(tn_module_named_buffers(cx, model, "", true, true)) == Words{"body.0.weight"});
}

TEST_CASE_METHOD(ModuleTest, "apply visits children first, and stops at an error", "[nn]") {
  tn_module *inner = tn_nn_module_list(cx, TN_MODULES(own("A"), own("B")));
  tn_module *model = tn_nn_sequential(cx, TN_MODULES(inner, own("C")));
  auto visit = [](tn_context *context, tn_module *module, void *log) {
    char name[16];
    tn_module_type_name(context, module, name, sizeof name);
    static_cast<Words *>(log)->emplace_back(name);
    if (tn_module_has(context, module, "trap")) {
      tn_error_set(context, TN_ERROR_USER, "caught", nullptr, nullptr);
    }
  };
  Words seen;
  tn_module_apply(cx, model, visit, &seen, nullptr);
  CHECK(seen == Words{"A", "B", "ModuleList", "C", "Sequential"});
  seen.clear();
  tn_module_register_buffer(cx, inner, "trap", nullptr, true);
  tn_module_apply(cx, model, visit, &seen, nullptr);
  expect_error(TN_ERROR_USER, {"caught"});
  CHECK(seen == Words{"A", "B", "ModuleList"});
}

TEST_CASE_METHOD(ModuleTest, "freezing takes every parameter or none", "[nn]") {
  tn_module *body = linear(2, 2), *model = tn_nn_sequential(cx, TN_MODULES(body, linear(2, 1)));
  tn_module_requires_grad_(cx, body, false);
  tn_backward(cx, tn_module_call1(cx, model, ones({2})));
  CHECK(tn_grad(cx, param(body, "weight")) == nullptr);
  CHECK(gradient(param(model, "1.bias")) == Values{1});

  tn_module_register_parameter(cx, body, "steps", integers({1}), false);
  tn_module_requires_grad_(cx, model, true);
  expect_error(TN_ERROR_DTYPE, {"'0.steps'", "int64"});
  CHECK_FALSE(tn_requires_grad(cx, param(body, "weight")));
  tn_module_remove(cx, body, "steps");
  tn_module_requires_grad_(cx, model, true);
  CHECK(tn_requires_grad(cx, param(body, "weight")));
}

TEST_CASE_METHOD(ModuleTest, "a deep copy is independent, and tied within itself", "[nn]") {
  tn_module *shared = linear(2, 2), *head = linear(2, 2);
  tn_module *model = tn_nn_sequential(cx, TN_MODULES(shared, shared, head));
  tn_module_register_parameter(cx, head, "weight", param(shared, "weight"), true);
  tn_requires_grad_(cx, param(head, "bias"), false);
  tn_module_register_buffer(cx, model, "cache", tensor({7}), false);
  tn_module_eval(cx, head);
  tn_tensor *x = normal({2}), *y = tn_module_call1(cx, model, x);
  tn_backward(cx, total(y));

  tn_set_inference_mode(cx, true);
  tn_module *copy = tn_module_deepcopy(cx, model);
  tn_set_inference_mode(cx, false);
  CHECK(tn_module_child_at(cx, copy, 0) == tn_module_child_at(cx, copy, 1));
  CHECK(param(copy, "0.weight") == param(copy, "2.weight"));
  CHECK(tn_grad(cx, param(copy, "0.weight")) == nullptr);
  CHECK_FALSE(tn_requires_grad(cx, param(copy, "2.bias")));
  CHECK(tn_module_is_training(cx, copy));
  CHECK_FALSE(tn_module_is_training(cx, tn_module_child_at(cx, copy, 2)));
  CHECK(keys_of(tn_state_dict(cx, copy)) == keys_of(tn_state_dict(cx, model)));
  CHECK(values(tn_module_get_buffer(cx, copy, "cache")) == Values{7});

  Values original_gradient = gradient(param(shared, "weight"));
  tn_nn_init_constant_(cx, param(shared, "weight"), 0);
  tn_tensor *again = tn_module_call1(cx, copy, x);
  tn_backward(cx, total(again));
  CHECK(values(again) == values(y));
  CHECK(gradient(param(copy, "0.weight")) == original_gradient);
}

TEST_CASE_METHOD(ModuleTest, "a deep copy shares a user pointer, or has it copied", "[nn]") {
  struct Fields {
    tn_module *child;
    int *destroyed;
  };
  auto release = [](void *user) {
    ++*static_cast<Fields *>(user)->destroyed;
    destroy<Fields>(user);
  };
  auto copier = [](tn_context *context, tn_module *copy, void *user) -> void * {
    tn_scope_open(context);
    tn_module *child = tn_module_get_submodule(context, copy, "child");
    return child ? new Fields{child, static_cast<Fields *>(user)->destroyed} : nullptr;
  };
  int destroyed = 0;
  tn_scope_open(cx);
  auto *fields = new Fields{linear(1, 1), &destroyed};
  tn_module *model = tn_module_new(cx, "Model", nullptr, fields, release);
  tn_module_add_module(cx, model, "child", fields->child);
  CHECK(tn_module_user(cx, model, release) == fields);
  CHECK(tn_module_user(cx, model, tn_release) == nullptr);
  CHECK(tn_module_user(cx, fields->child, nullptr) == nullptr);
  CHECK(tn_module_user(cx, tn_module_deepcopy(cx, model), release) == fields);

  tn_module_set_copier(cx, fields->child, copier);
  expect_error(TN_ERROR_ARGUMENT, {"Linear is built in"});
  tn_module_set_copier(cx, model, copier);
  tn_module *copy = tn_module_deepcopy(cx, tn_module_deepcopy(cx, model));
  auto *copied = static_cast<Fields *>(tn_module_user(cx, copy, release));
  CHECK(copied->child == tn_module_get_submodule(cx, copy, "child"));
  CHECK(copied->child != fields->child);
  tn_module_remove(cx, model, "child");
  CHECK(tn_module_deepcopy(cx, model) == nullptr);
  expect_error(TN_ERROR_INDEX, {"'child'"});
  CHECK(destroyed == 0);
  tn_scope_close(cx);
  CHECK(destroyed == 3);
}

TEST_CASE_METHOD(ModuleTest, "tied weights share memory in a state, and stay tied", "[nn]") {
  tn_module *head = linear(1, 1), *model = tn_nn_sequential(cx, TN_MODULES(linear(1, 1), head));
  tn_module_register_parameter(cx, head, "weight", param(model, "0.weight"), true);
  tn_dict *state = tn_state_dict(cx, model);
  CHECK(same_memory(static_cast<tn_tensor *>(tn_dict_get(cx, state, "0.weight")),
                    static_cast<tn_tensor *>(tn_dict_get(cx, state, "1.weight"))));

  for (bool assign : {false, true}) {
    tn_dict_set(cx, state, "0.weight", tensor({2}, {1, 1}));
    tn_dict_set(cx, state, "1.weight", tensor({3}, {1, 1}));
    tn_module_load_state_dict(cx, model, state, true, assign, nullptr, nullptr);
    CHECK(param(model, "0.weight") == param(model, "1.weight"));
    CHECK(values(param(model, "0.weight")) == Values{3});
    tn_dict_remove(cx, state, "1.weight");
    tn_module_load_state_dict(cx, model, state, false, assign, nullptr, nullptr);
    CHECK(param(model, "0.weight") == param(model, "1.weight"));
    CHECK(values(param(model, "1.weight")) == Values{2});
  }
}

TEST_CASE_METHOD(ModuleTest, "of several modules, all are restored or none", "[nn]") {
  tn_dict *run = tn_dict_new(cx), *saved = tn_dict_new(cx);
  tn_module *first = linear(2, 2), *donor = linear(2, 2);
  tn_dict_set(cx, run, "first", first);
  tn_dict_set(cx, run, "second", tn_nn_parameter_list(cx, TN_TENSORS(ones({1})), true));
  tn_dict *second = tn_dict_new(cx);
  tn_dict_set(cx, second, "0", ones({1}));
  tn_dict_set_int(cx, second, 0, ones({1}));
  tn_dict_set(cx, saved, "first", tn_state_dict(cx, donor));
  tn_dict_set(cx, saved, "second", second);
  Values before = values(param(first, "weight"));

  tn_restore_from_tree(cx, run, saved);
  expect_error(TN_ERROR_ARGUMENT, {"Unexpected: '0'"});
  CHECK(values(param(first, "weight")) == before);
  tn_dict_remove_int(cx, second, 0);
  tn_restore_from_tree(cx, run, saved);
  CHECK(values(param(first, "weight")) == values(param(donor, "weight")));
}
