#include "debug/trial.h"

#include <stdlib.h>
#include <tenon/autograd.h>

#include "nn/path.h"
#include "nn/tree.h"
#include "ops/op.h"
#include "runtime/generator.h"

static void dispose_trial(void *object, struct graveyard *dead) {
  struct trial *trial = object;
  for (int64_t i = 0; i < trial->calls.count; i++) {
    release_into(dead, trial->calls.at[i].module);
    free(trial->calls.at[i].path);
    free(trial->calls.at[i].outputs);
  }
  release_into(dead, trial->profile);
  free(trial->calls.at);
  free(trial);
}

static const struct object_class trial_class = {TN_KIND_NONE, dispose_trial};

static struct trial *trial_of(struct module_watcher *watcher) {
  return (struct trial *)((char *)watcher - offsetof(struct trial, watcher));
}

static int64_t note_call(tn_context *cx, struct module_watcher *watcher,
                         const struct module_frame *frame) {
  struct trial *trial = trial_of(watcher);
  const char *path = running_path(cx, frame);
  if (failed(cx) || !RESERVE(cx, &trial->calls, 1)) return 0;
  struct layer_call call = {tn_retain(frame->module), heap_format(cx, "%s", path)};
  while ((frame = frame->outer)->module) call.depth++;
  trial->calls.at[trial->calls.count] = call;
  return trial->calls.count++;
}

static void note_outputs(tn_context *cx, struct module_watcher *watcher, int64_t ticket,
                         tensor_list outputs) {
  struct layer_call *call = &trial_of(watcher)->calls.at[ticket];
  call->outputs = heap_allocate(cx, outputs.count, sizeof *call->outputs);
  if (!call->outputs) return;
  call->output_count = outputs.count;
  for (int64_t i = 0; i < outputs.count; i++) {
    const tn_tensor *output = outputs.at[i];
    call->outputs[i] =
        (struct output_shape){output && !is_scalar(output), copy_dims(cx, shape_of(output))};
  }
}

/* The trial runs on the module itself, since an application's may reach its parts by handles that
 * a copy would share. So all that forward could change is kept, the values in host memory. */
struct kept_tensor {
  tn_tensor *tensor, *value;
  uint64_t version;
};

struct snapshot {
  const tn_dict *modules;
  tn_module **members; /* for each module, a spare that holds them */
  struct kept_tensor *tensors;
  int64_t tensor_count;
  struct random_state random;
};

static struct snapshot take_snapshot(tn_context *cx, tn_module *root) {
  struct snapshot snapshot = {modules_in(cx, root, (struct walk){0})};
  int64_t count = snapshot.modules ? snapshot.modules->entries.count : 0;
  snapshot.members = call_allocate(cx, count, sizeof(tn_module *));
  for (int64_t i = 0; snapshot.members && i < count; i++) {
    tn_module *module = snapshot.modules->entries.at[i].value;
    if (claim_module_to_write(cx, module)) snapshot.members[i] = duplicate_members(cx, module);
  }
  place_list places = members_in(cx, root, ROLE_PARAMETER | ROLE_BUFFER, (struct walk){0});
  snapshot.tensors = call_allocate(cx, places.count, sizeof *snapshot.tensors);
  for (int64_t i = 0; snapshot.tensors && i < places.count; i++) {
    tn_tensor *tensor = places.at[i].value;
    if (!claim_tensor(cx, tensor, places.at[i].path)) break;
    snapshot.tensors[snapshot.tensor_count++] = (struct kept_tensor){
        tensor, tensor_clone(cx, tensor, cpu_device(cx), tensor->dtype, TN_PRESERVE_FORMAT),
        tensor->storage->version};
  }
  tn_generator_get_state(cx, NULL, &snapshot.random.seed, &snapshot.random.offset);
  return snapshot;
}

static void go_back_to(tn_context *cx, const struct snapshot *snapshot) {
  struct error error = set_error_aside(cx);
  tn_generator_set_state(cx, NULL, snapshot->random.seed, snapshot->random.offset);
  for (int64_t i = 0; i < snapshot->modules->entries.count; i++) {
    swap_members(snapshot->modules->entries.at[i].value, snapshot->members[i]);
  }
  for (int64_t i = 0; i < snapshot->tensor_count; i++) {
    const struct kept_tensor *kept = &snapshot->tensors[i];
    if (kept->tensor->storage->version != kept->version &&
        claim_tensor_to_write(cx, kept->tensor, "a tensor of the module")) {
      tensor_copy(cx, kept->tensor, kept->value);
    }
  }
  reinstate_error(cx, error);
}

/* Copies, because a module may write to its inputs, and backward must stop at them. */
static tensor_list own_inputs(tn_context *cx, tensor_list inputs) {
  tn_list *own = list_new(cx, inputs.count);
  for (int64_t i = 0; i < inputs.count; i++) {
    tn_tensor *input = inputs.at[i];
    if (input && !is_scalar(input)) {
      input = tensor_clone(cx, input, input->device, input->dtype, TN_PRESERVE_FORMAT);
    }
    list_set(own, i, input);
  }
  return tensors_in(own);
}

/* Stands for the application's loss, which can need as much memory as the scores that it takes. */
static tn_tensor *loss_of(tn_context *cx, tn_tensor *output) {
  if (output->numel <= 1) return tn_sum(cx, output, TN_NONE, false, TN_DTYPE_DEFAULT);
  int64_t classes = output->shape[output->ndim - 1], rows = output->numel / classes;
  return tn_cross_entropy(cx, tn_reshape(cx, output, TN_INTS(rows, classes)),
                          tn_zeros(cx, TN_INTS(rows), TN_INT64, output->device->name), NULL, -100,
                          TN_REDUCTION_MEAN, 0);
}

/* The gradients are returned rather than accumulated, so no `.grad` changes. */
static void differentiate(tn_context *cx, tn_module *module, tensor_list outputs) {
  tensor_list params = tensors_in(tn_module_parameters(cx, module, true));
  tn_tensor **losses = call_allocate(cx, outputs.count, sizeof(tn_tensor *));
  tn_tensor **targets = call_allocate(cx, params.count, sizeof(tn_tensor *));
  if (!losses || !targets) return;
  int64_t loss_count = 0, target_count = 0;
  for (int64_t i = 0; i < outputs.count; i++) {
    tn_tensor *output = outputs.at[i];
    if (output && tn_requires_grad(cx, output)) losses[loss_count++] = loss_of(cx, output);
  }
  for (int64_t i = 0; i < params.count; i++) {
    if (tn_requires_grad(cx, params.at[i])) targets[target_count++] = params.at[i];
  }
  if (loss_count == 0 || target_count == 0) return;
  tn_autograd_grad(cx, losses, loss_count, targets, target_count, TN_NONE, false, false, true);
}

static void watch_pass(tn_context *cx, struct trial *trial, tn_module *module, tensor_list inputs) {
  struct modes modes = cx->modes;
  struct profiler *profiler = cx->profiler;
  struct module_frame *running = cx->running_module;
  cx->modes.grad_enabled = true;
  cx->modes.inference = false;
  cx->modes.checkpoint = NULL;
  cx->modes.autocast.cache_enabled = false; /* every trial must pay for its casts */
  tn_scope_open(cx);
  inputs = own_inputs(cx, inputs);
  cx->profiler = tn_retain(trial->profile);
  cx->running_module = &(struct module_frame){.watcher = &trial->watcher};
  tensor_list outputs = tensors_in(tn_module_call(cx, module, ITEMS(inputs)));
  cx->running_module = running;
  differentiate(cx, module, outputs);
  tn_release(cx->profiler);
  cx->profiler = profiler;
  tn_scope_close(cx);
  cx->modes = modes;
}

struct trial *run_trial(tn_context *cx, tn_module *module, tensor_list inputs) {
  struct profiler *profile = profiler_new(cx);
  struct trial *trial = object_new(cx, &trial_class, sizeof *trial);
  if (!trial) return NULL;
  trial->watcher = (struct module_watcher){note_call, note_outputs};
  trial->profile = tn_retain(profile);
  profile->max_spans = INT64_MAX;
  tn_scope_open(cx);
  struct snapshot snapshot = take_snapshot(cx, module);
  if (!failed(cx)) {
    watch_pass(cx, trial, module, inputs);
    go_back_to(cx, &snapshot);
  }
  tn_scope_close(cx);
  return failed(cx) ? NULL : trial;
}
