#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>

#include "support.hpp"

static void count_call(void *counter) {
  ++*static_cast<int *>(counter);
}

TEST_CASE_METHOD(Context, "bad input names its cause, and the context works afterwards") {
  tn_tensor *matrix = tn_ones(cx, TN_INTS(2, 3), TN_DTYPE_DEFAULT, nullptr);
  tn_tensor *result = matrix;
  SECTION("a shape") {
    result = tn_add(cx, matrix, tn_ones(cx, TN_INTS(2, 4), TN_DTYPE_DEFAULT, nullptr), nullptr);
    expect_error(TN_ERROR_SHAPE, {"add: ", "[2, 3]", "[2, 4]"});
  }
  SECTION("a dtype") {
    result = tn_linear(cx, tn_ones(cx, TN_INTS(1, 3), TN_FLOAT64, nullptr), matrix, nullptr);
    expect_error(TN_ERROR_DTYPE, {"linear: ", "input is float64", "weight is float32"});
  }
  SECTION("an index") {
    result = tn_index_select(cx, matrix, 1,
                             tn_full(cx, TN_INTS(1), tn_scalar_i64(cx, 7), TN_INT64, nullptr));
    expect_error(TN_ERROR_INDEX, {"index_select: ", "index 7", "size 3"});
  }
  SECTION("a NULL handle") {
    result = tn_mul(cx, matrix, nullptr);
    expect_error(TN_ERROR_ARGUMENT, {"mul: ", "other", "NULL"});
  }
  SECTION("a handle of another kind") {
    result = tn_exp(cx, reinterpret_cast<tn_tensor *>(tn_dict_new(cx)));
    expect_error(TN_ERROR_ARGUMENT, {"exp: ", "input must be a tensor, but is a dict"});
  }
  SECTION("an unknown constant") {
    result = tn_zeros(cx, TN_INTS(1), 99, nullptr);
    expect_error(TN_ERROR_ARGUMENT, {"zeros: ", "dtype is 99"});
  }
  SECTION("a shape that overflows") {
    result = tn_empty(cx, TN_INTS(0, INT64_C(1) << 40, INT64_C(1) << 40), 0, nullptr, 0);
    expect_error(TN_ERROR_SHAPE, {"empty: ", "2^59"});
  }
  SECTION("two devices") {
    result = tn_mul(cx, matrix, tn_ones(cx, TN_INTS(3), TN_DTYPE_DEFAULT, "reference"));
    expect_error(TN_ERROR_DEVICE, {"mul: ", "cpu", "reference:0"});
  }
  CHECK(result == nullptr);
  CHECK(tn_item_f64(cx, total(matrix)) == 6);
}

TEST_CASE_METHOD(Context, "the first error sticks, and later calls do nothing") {
  tn_tensor *x = tensor({1, 2}), *values_out = x;
  int destroyed = 0;
  float host = 0;
  tn_view(cx, x, TN_INTS(3));
  tn_zero_(cx, x);
  tn_max_dim(cx, x, 0, false, &values_out, nullptr);
  CHECK(values_out == nullptr);
  CHECK(std::isnan(tn_item_f64(cx, x)));
  CHECK(tn_numel(cx, x) == 0);
  CHECK(tn_from_blob(cx, &host, TN_FLOAT32, TN_EMPTY, TN_NONE, &destroyed, count_call) == nullptr);
  CHECK(destroyed == 1);
  CHECK(tn_set_grad_enabled(cx, true));
  expect_error(TN_ERROR_SHAPE, {"view: "});
  CHECK(values(x) == Values{1, 2});
}

TEST_CASE_METHOD(Context, "an error carries a payload until it is cleared") {
  int first = 0, second = 0;
  tn_error_set(cx, TN_ERROR_USER, "100% mine", &first, count_call);
  tn_error_set(cx, TN_ERROR_IO, "too late", &second, count_call);
  CHECK(tn_error_payload(cx, count_call) == &first);
  CHECK(tn_error_payload(cx, tn_release) == nullptr);
  CHECK((first == 0 && second == 1));
  expect_error(TN_ERROR_USER, {"100% mine"});
  CHECK(first == 1);
}

TEST_CASE_METHOD(Context, "a message is UTF-8, whatever it quotes and wherever that is cut") {
  std::string snowmen;
  for (int i = 0; i < 100; i++) snowmen += "☃";
  tn_module *identity = tn_nn_identity(cx);
  for (const std::string &key : {snowmen, "a" + snowmen, "ab" + snowmen}) {
    tn_dict *state = tn_dict_new(cx);
    tn_dict_set(cx, state, key.c_str(), tensor({1}));
    tn_module_load_state_dict(cx, identity, state, true, false, nullptr, nullptr);
    expect_error(TN_ERROR_ARGUMENT, {"Unexpected: '" + key.substr(0, 150), "☃...'"});
    tn_restore_from_tree(cx, state, tn_dict_new(cx));
    expect_error(TN_ERROR_ARGUMENT, {"has no '" + key.substr(0, 150), "☃...'"});
  }
  tn_load(cx, "caf\xe9 ☃.tenon", nullptr);
  expect_error(TN_ERROR_IO, {"'caf? ☃.tenon'"});
}

TEST_CASE_METHOD(Context, "a name is not kept when its call is refused") {
  constexpr size_t count = 200, length = 250;
  size_t before = mallinfo2().uordblks;
  for (size_t i = 0; i < count; i++) {
    std::string name = std::string(length, 'a') + std::to_string(i);
    tn_user_kernel_compile(cx, "", (name + "!").c_str(), TN_INTS(64), "cpu");
    expect_error(TN_ERROR_ARGUMENT, {"not a function's name"});
    tn_function_apply(cx, name.c_str(), nullptr, nullptr, nullptr, 0, nullptr, nullptr);
    expect_error(TN_ERROR_ARGUMENT, {"forward"});
  }
  CHECK(mallinfo2().uordblks < before + count * length / 2);
}

TEST_CASE("a NULL context acts as a failed one") {
  CHECK(tn_failed(nullptr));
  CHECK(tn_zeros(nullptr, TN_INTS(1), TN_DTYPE_DEFAULT, nullptr) == nullptr);
  CHECK(std::string(tn_error_message(nullptr)) == "the context is NULL");
}

TEST_CASE_METHOD(Context, "an error that nobody read becomes a warning") {
  for (bool read : {true, false}) {
    tn_context *other = tn_context_new();
    tn_exp(other, nullptr);
    if (read) tn_error_message(other);
    tn_context_free(other);
    CHECK((warnings.find("never read: exp: input") == std::string::npos) == read);
  }
}

TEST_CASE_METHOD(Context, "in a forked child, calls fail and do not hang") {
  tn_tensor *large = tn_ones(cx, TN_INTS(1 << 20), TN_DTYPE_DEFAULT, nullptr);
  pid_t child = fork();
  if (child == 0) _exit(!tn_exp(cx, large) && tn_error_code(cx) == TN_ERROR_STATE ? 0 : 1);
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK(status == 0);
}
