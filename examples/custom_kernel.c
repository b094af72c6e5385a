/* A GPU op of one's own: the snake activation, x + sin(a x)^2 / a, as two kernels and a custom
 * backward. The program compares it with the same formula in Tenon's ops.
 *
 *     custom_kernel [DEVICE]
 *
 * DEVICE is `auto` by default, and must be one that compiles kernels. */
#include <stdio.h>
#include <tenon/tenon.h>

#include "program/outcome.h"

static const char source[] =
    "__device__ int64_t item() {\n"
    "  return int64_t(blockIdx.x) * blockDim.x + threadIdx.x;\n"
    "}\n"
    "\n"
    "__global__ void snake(float *y, const float *x, float a, int64_t count) {\n"
    "  int64_t i = item();\n"
    "  if (i >= count) return;\n"
    "  float wave = sinf(a * x[i]);\n"
    "  y[i] = x[i] + wave * wave / a;\n"
    "}\n"
    "\n"
    "__global__ void snake_backward(float *grad_x, const float *grad_y, const float *x, float a,\n"
    "                               int64_t count) {\n"
    "  int64_t i = item();\n"
    "  if (i < count) grad_x[i] = grad_y[i] * (1 + sinf(2 * a * x[i]));\n"
    "}\n";

enum { BLOCK = 256 };

struct snake {
  tn_user_kernel *forward, *backward;
  double frequency;
};

static int64_t blocks_for(int64_t count) {
  return (count + BLOCK - 1) / BLOCK;
}

static tn_list *snake_forward(tn_context *cx, tn_function *function, tn_tensor *const *inputs,
                              int64_t inputs_count, void *user) {
  const struct snake *snake = user;
  tn_scope_open(cx);
  tn_function_save_for_backward(cx, function, inputs, inputs_count);
  tn_tensor *x = tn_contiguous(cx, inputs[0], TN_CONTIGUOUS_FORMAT);
  tn_tensor *y = tn_empty_like(cx, x, TN_DTYPE_DEFAULT, NULL, TN_CONTIGUOUS_FORMAT);
  int64_t count = tn_numel(cx, x);
  tn_user_kernel_launch(
      cx, snake->forward, TN_INTS(blocks_for(count)),
      TN_TENSORS(y, x, tn_scalar_f64(cx, snake->frequency), tn_scalar_i64(cx, count)), 0);
  return tn_scope_close_keep(cx, tn_list_new(cx, (tn_handle *[]){y}, 1));
}

static tn_list *snake_backward(tn_context *cx, tn_function *function, tn_tensor *const *grads,
                               int64_t grads_count, void *user) {
  (void)grads_count;
  const struct snake *snake = user;
  tn_scope_open(cx);
  tn_tensor *saved = tn_list_get(cx, tn_function_saved_tensors(cx, function), 0);
  tn_tensor *x = tn_contiguous(cx, saved, TN_CONTIGUOUS_FORMAT);
  tn_tensor *grad_y = tn_contiguous(cx, grads[0], TN_CONTIGUOUS_FORMAT);
  tn_tensor *grad_x = tn_empty_like(cx, x, TN_DTYPE_DEFAULT, NULL, TN_CONTIGUOUS_FORMAT);
  int64_t count = tn_numel(cx, x);
  tn_user_kernel_launch(
      cx, snake->backward, TN_INTS(blocks_for(count)),
      TN_TENSORS(grad_x, grad_y, x, tn_scalar_f64(cx, snake->frequency), tn_scalar_i64(cx, count)),
      0);
  return tn_scope_close_keep(cx, tn_list_new(cx, (tn_handle *[]){grad_x}, 1));
}

/* `snake` must outlive the graph. */
static tn_tensor *snake_by_kernel(tn_context *cx, struct snake *snake, tn_tensor *x) {
  tn_list *outputs =
      tn_function_apply(cx, "snake", snake_forward, snake_backward, TN_TENSORS(x), snake, NULL);
  return tn_list_get(cx, outputs, 0);
}

static tn_tensor *snake_by_ops(tn_context *cx, const struct snake *snake, tn_tensor *x) {
  tn_tensor *wave = tn_sin(cx, tn_mul(cx, x, tn_scalar_f64(cx, snake->frequency)));
  return tn_add(cx, x, tn_mul(cx, wave, wave), tn_scalar_f64(cx, 1 / snake->frequency));
}

static tn_tensor *gradient(tn_context *cx, tn_tensor *y, tn_tensor *x, tn_tensor *grad_y) {
  tn_list *grads =
      tn_autograd_grad(cx, TN_TENSORS(y), TN_TENSORS(x), TN_TENSORS(grad_y), false, false, false);
  return tn_list_get(cx, grads, 0);
}

static void compare(tn_context *cx, const char *what, tn_tensor *ours, tn_tensor *expected) {
  double error = tn_item_f64(cx, tn_max(cx, tn_abs(cx, tn_sub(cx, ours, expected, NULL))));
  if (!tn_failed(cx)) printf("%s: the largest difference is %.1e\n", what, error);
  if (!(error < 1e-5)) set_error(cx, TN_ERROR_USER, "the kernel's %s are wrong", what);
}

int main(int argc, char **argv) {
  tn_context *cx = tn_context_new();
  tn_scope_open(cx);
  if (argc > 2) set_error(cx, TN_ERROR_ARGUMENT, "usage: custom_kernel [DEVICE]");
  tn_set_default_device(cx, argc > 1 ? argv[1] : "auto");
  tn_manual_seed(cx, 0);
  struct snake snake = {
      .forward = tn_user_kernel_compile(cx, source, "snake", TN_INTS(BLOCK), NULL),
      .backward = tn_user_kernel_compile(cx, source, "snake_backward", TN_INTS(BLOCK), NULL),
      .frequency = 2,
  };

  tn_tensor *x = tn_randn(cx, TN_INTS(10, 100), NULL, TN_FLOAT32, NULL);
  tn_tensor *grad_y = tn_randn(cx, TN_INTS(10, 100), NULL, TN_FLOAT32, NULL);
  tn_requires_grad_(cx, x, true);
  tn_tensor *ours = snake_by_kernel(cx, &snake, x), *expected = snake_by_ops(cx, &snake, x);
  compare(cx, "values", ours, expected);
  compare(cx, "gradients", gradient(cx, ours, x, grad_y), gradient(cx, expected, x, grad_y));
  return finish(cx);
}
