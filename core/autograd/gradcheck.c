/* Checking backward against finite differences. */
#include <tenon/autograd.h>

#include "autograd/computation.h"
#include "ops/op.h"

static const tn_gradcheck_options defaults = {sizeof defaults, 1e-6, 1e-5, 1e-3, true};

struct check {
  const struct closure *computation;
  tn_tensor **inputs;
  int64_t input_count;
  tn_gradcheck_options options;
  struct modes modes;
};

void tn_gradcheck_options_init(tn_gradcheck_options *options, uint64_t size) {
  init_options(options, size, &defaults, sizeof defaults);
}

/* Every floating-point output, end to end in one vector. */
static tn_tensor *evaluate(tn_context *cx, const struct check *check, struct device *device) {
  tensor_list outputs = tensors_in(run_computation(
      cx, check->computation, (tensor_list){check->inputs, check->input_count}, check->modes));
  tn_tensor *all = tensor_new(cx, device, TN_FLOAT64, INTS(0));
  for (int64_t i = 0; i < outputs.count; i++) {
    if (!outputs.at[i] || !is_floating(outputs.at[i]->dtype)) continue;
    tn_tensor *flat = tn_reshape(cx, outputs.at[i], TN_INTS(-1));
    all = tn_cat(cx,
                 TN_TENSORS(all, tn_to(cx, flat, device->name, TN_FLOAT64, false, false,
                                       TN_PRESERVE_FORMAT)),
                 0);
  }
  return all;
}

/* [input elements, output elements], by backward. */
static tn_tensor *analytic_jacobian(tn_context *cx, tn_tensor *input, tn_tensor *output) {
  tn_tensor *jacobian = tensor_fill(
      cx, tensor_new(cx, output->device, TN_FLOAT64, INTS(input->numel, output->numel)), 0);
  for (int64_t j = 0; j < output->numel && tracked(cx, output); j++) {
    tn_scope_open(cx);
    tn_list *grads = tn_autograd_grad(cx, TN_TENSORS(tn_select(cx, output, 0, j)), &input, 1,
                                      TN_NONE, true, false, true);
    if (grads && grads->items[0]) {
      tensor_copy(cx, tn_select(cx, jacobian, 1, j), tn_reshape(cx, grads->items[0], TN_INTS(-1)));
    }
    tn_scope_close(cx);
  }
  return jacobian;
}

/* The same by central differences. The input is contiguous, and this check's own. */
static tn_tensor *numeric_jacobian(tn_context *cx, const struct check *check, tn_tensor *input,
                                   const tn_tensor *output) {
  tn_tensor *jacobian =
      tensor_new(cx, output->device, TN_FLOAT64, INTS(input->numel, output->numel));
  for (int64_t i = 0; i < input->numel && !failed(cx); i++) {
    tn_scope_open(cx);
    tn_tensor *place = tensor_alias(cx, input, NO_INTS, NULL, i), *sides[2];
    double value = tn_item_f64(cx, place), eps = check->options.eps;
    for (int side = 0; side < 2; side++) {
      tensor_fill(cx, place, side == 0 ? value + eps : value - eps);
      sides[side] = tensor_detached(cx, evaluate(cx, check, output->device));
    }
    tensor_fill(cx, place, value);
    tn_copy_(cx, tn_select(cx, jacobian, 0, i),
             scaled(cx, minus(cx, sides[0], sides[1]), 0.5 / eps), false);
    tn_scope_close(cx);
  }
  return jacobian;
}

static bool agrees(tn_context *cx, const struct check *check, int64_t index, struct device *cpu) {
  tn_tensor *input = check->inputs[index], *output = evaluate(cx, check, cpu);
  if (failed(cx) || input->numel == 0 || output->numel == 0) return !failed(cx);
  tn_tensor *analytic = tn_flatten(cx, analytic_jacobian(cx, input, output), 0, -1);
  tn_tensor *numeric = tn_flatten(cx, numeric_jacobian(cx, check, input, output), 0, -1);
  tn_tensor *allowed =
      shifted(cx, scaled(cx, tn_abs(cx, numeric), check->options.rtol), check->options.atol);
  tn_tensor *excess = minus(cx, tn_abs(cx, minus(cx, analytic, numeric)), allowed);
  int64_t worst = tn_item_i64(cx, tn_argmax(cx, excess, NULL, false));
  if (tn_item_f64(cx, tn_select(cx, excess, 0, worst)) <= 0) return true;
  if (!check->options.raise_exception) return false;
  return refuse(cx, TN_ERROR_AUTOGRAD,
                "for element %" PRId64 " of input %" PRId64 " and element %" PRId64
                " of the outputs, backward gives %g but finite differences give %g",
                worst / output->numel, index, worst % output->numel,
                tn_item_f64(cx, tn_select(cx, analytic, 0, worst)),
                tn_item_f64(cx, tn_select(cx, numeric, 0, worst)));
}

static bool gradcheck(tn_context *cx, struct check *check, tensor_list given) {
  check->inputs = call_allocate(cx, given.count, sizeof(tn_tensor *));
  int64_t checked = 0;
  for (int64_t i = 0; check->inputs && i < given.count; i++) {
    tn_tensor *input = check->inputs[i] = given.at[i];
    if (!tracked(cx, input)) continue;
    if (input->dtype != TN_FLOAT64)
      warn("gradcheck: input %" PRId64 " is not float64, so the check will likely fail", i);
    check->inputs[i] = tensor_clone(cx, input, input->device, input->dtype, TN_CONTIGUOUS_FORMAT);
    tn_requires_grad_(cx, check->inputs[i], true);
    checked++;
  }
  if (checked == 0) return refuse(cx, TN_ERROR_ARGUMENT, "no input requires a gradient");
  for (int64_t i = 0; i < given.count && !failed(cx); i++) {
    if (check->inputs[i] != given.at[i] && !agrees(cx, check, i, cpu_device(cx))) return false;
  }
  return !failed(cx);
}

bool tn_gradcheck(tn_context *cx, tn_computation computation, tn_tensor *const *inputs,
                  int64_t inputs_count, const tn_gradcheck_options *options, void *user,
                  tn_destructor destroy) {
  call_frame frame;
  if (!call_begin_owning(cx, &frame, "gradcheck", user, destroy)) return false;
  struct modes outer = cx->modes;
  cx->modes.grad_enabled = true;
  cx->modes.inference = false;
  struct check check = {closure_new(cx, (any_function)computation, user, destroy), NULL,
                        inputs_count, defaults, cx->modes};
  tensor_list given = {inputs, inputs_count};
  bool passed = require_pointer(cx, (void *)computation, "computation") && read_inputs(cx, given) &&
                read_options(cx, options, &check.options, sizeof defaults) &&
                require_between(cx, check.options.eps, 1e-300, 1e300, "eps") &&
                gradcheck(cx, &check, given);
  cx->modes = outer;
  call_end(cx, &frame, NULL);
  return passed;
}
