/* One step: claim the parameters that have a gradient, bring their state to where they are, and
 * then update them, as many to a launch as the kernel allows. */
#include "autograd/collector.h"
#include "autograd/zero_grad.h"
#include "ops/entry.h"
#include "ops/op.h"
#include "optim/optimizer.h"

/* A parameter that this step changes. */
struct update {
  const struct group *group;
  struct slot *slot; /* NULL once it has joined a batch */
  tn_tensor *grad;
};

/* The tensor, or a copy of it, with the device, dtype and layout of a parameter. */
static tn_tensor *laid_out_like(tn_context *cx, tn_tensor *tensor, const tn_tensor *param) {
  if (tensor->device == param->device && tensor->dtype == param->dtype) {
    if (tensor->is_contiguous && param->is_contiguous) return tensor;
    if (has_strides(tensor, strides_like(param).at)) return tensor;
  }
  return tensor_copy(cx, tensor_new_like(cx, param, param->dtype), tensor);
}

static void keep(tn_tensor **place, tn_tensor *tensor) {
  if (tensor && tensor != *place) REPLACE(place, tensor);
}

/* Makes the state that is missing, and moves the rest if the parameter has moved. */
static void prepare_state(tn_context *cx, const struct algorithm *algorithm, int moment_count,
                          struct slot *slot) {
  const tn_tensor *param = slot->param;
  for (int m = 0; m < moment_count; m++) {
    tn_tensor *moment = slot->moments[m];
    keep(&slot->moments[m], moment ? laid_out_like(cx, moment, param)
                                   : tensor_fill(cx, tensor_new_like(cx, param, param->dtype), 0));
  }
  if (!algorithm->counts_steps) return;
  keep(&slot->step,
       slot->step ? tensor_converted(cx, slot->step, param->device, TN_FLOAT32, TN_PRESERVE_FORMAT)
                  : tensor_fill(cx, tensor_new(cx, param->device, TN_FLOAT32, NO_INTS), 0));
}

/* The gradient to step by, with the parameter claimed for writing; NULL if there is none. One that
 * has none is left unclaimed, since other threads may be using a frozen parameter. */
static tn_tensor *claim_for_update(tn_context *cx, tn_tensor *param) {
  int64_t claims = cx->claims.count;
  tn_tensor *grad = claim_tensor(cx, param, "a parameter") ? gradient_of(cx, param) : NULL;
  release_claims(cx, claims);
  if (!grad || param->numel == 0 || !claim_tensor_to_write(cx, param, "a parameter")) return NULL;
  if (!require_writable(cx, param->storage)) return NULL;
  if (!param->is_contiguous && !begin_write(cx, param)) return NULL;
  return claim_tensor(cx, grad, "a gradient") ? laid_out_like(cx, grad, param) : NULL;
}

/* Fills `updates` and returns how many there are. */
static int64_t plan(tn_context *cx, const tn_optimizer *optimizer, struct update *updates) {
  int64_t count = 0;
  for (int64_t g = 0; g < optimizer->groups.count; g++) {
    const struct group *group = &optimizer->groups.at[g];
    int moment_count = optimizer->algorithm->moment_count(group->options);
    for (int64_t i = 0; i < group->count; i++) {
      tn_tensor *grad = claim_for_update(cx, group->slots[i].param);
      if (!grad) continue;
      prepare_state(cx, optimizer->algorithm, moment_count, &group->slots[i]);
      updates[count++] = (struct update){group, &group->slots[i], grad};
    }
  }
  return count;
}

/* Whether a kernel can walk the parameter as one row. */
static bool is_row(const tn_tensor *param) {
  return param->is_contiguous || is_dense(param);
}

static bool can_share_launch(const struct update *a, const struct update *b) {
  const tn_tensor *first = a->slot->param, *second = b->slot->param;
  return a->slot->has_history == b->slot->has_history && first->device == second->device &&
         first->dtype == second->dtype && is_row(first) == is_row(second);
}

/* Memory for the largest batch that a step could have. */
enum { MOST_LISTS = MOST_MOMENTS + 3 };
struct room {
  struct update *members;
  struct operand *operands;
  const tn_operand **pointers;
};

/* Makes a dense tensor the item at `index` of one of a batch's lists, as one row. */
static void put_row(const struct room *room, const tn_operand **list, int64_t index,
                    const tn_tensor *tensor) {
  static const int64_t unit_stride = 1;
  if (!list) return;
  struct operand *operand = &room->operands[list - room->pointers + index];
  list[index] = describe_operand(operand, tensor);
  operand->seen.ndim = 1;
  operand->seen.shape = &tensor->numel;
  operand->seen.strides = &unit_stride;
}

/* Updates the room's first `count` members in one launch, and says whether the device did. */
static bool update_fused(tn_context *cx, const struct algorithm *algorithm, const struct room *room,
                         int64_t count) {
  const struct slot *first = room->members[0].slot;
  const double *options = room->members[0].group->options;
  if (!is_row(first->param) ||
      !offers(cx, first->param->device, algorithm->kernel, first->param->dtype)) {
    return false;
  }
  struct batch batch = {count, room->pointers, room->pointers + count,
                        .steps = algorithm->counts_steps ? room->pointers + 2 * count : NULL,
                        .has_history = first->has_history};
  for (int m = algorithm->moment_count(options) - 1; m >= 0; m--) {
    batch.moments[m] = room->pointers + (3 + m) * count;
  }
  for (int64_t i = 0; i < count; i++) {
    const struct slot *slot = room->members[i].slot;
    put_row(room, batch.params, i, slot->param);
    put_row(room, batch.grads, i, room->members[i].grad);
    put_row(room, batch.steps, i, slot->step);
    for (int m = 0; m < MOST_MOMENTS; m++) put_row(room, batch.moments[m], i, slot->moments[m]);
  }
  return algorithm->fused(cx, options, &batch);
}

static void update_batch(tn_context *cx, const struct algorithm *algorithm, const struct room *room,
                         int64_t count) {
  const double *options = room->members[0].group->options;
  bool fused = update_fused(cx, algorithm, room, count);
  bool has_moments = algorithm->moment_count(options) > 0;
  for (int64_t i = 0; i < count && !failed(cx); i++) {
    const struct update *update = &room->members[i];
    if (!fused) {
      tn_scope_open(cx);
      algorithm->composed(cx, options, update->slot, update->grad);
      tn_scope_close(cx);
    }
    if (has_moments && !failed(cx)) update->slot->has_history = true;
  }
}

static void step(tn_context *cx, const tn_optimizer *optimizer) {
  int64_t most = 0;
  for (int64_t g = 0; g < optimizer->groups.count; g++) most += optimizer->groups.at[g].count;
  struct update *updates = call_allocate(cx, 2 * most, sizeof *updates);
  if (!updates) return;
  int64_t count = plan(cx, optimizer, updates);
  struct room room = {updates + most, call_allocate(cx, MOST_LISTS * count, sizeof(struct operand)),
                      call_allocate(cx, MOST_LISTS * count, sizeof(tn_operand *))};

  for (int64_t first = 0; first < count && !failed(cx); first++) {
    struct update leader = updates[first];
    if (!leader.slot) continue;
    int64_t members = 0;
    for (int64_t i = first; i < count && updates[i].group == leader.group; i++) {
      if (!updates[i].slot || !can_share_launch(&leader, &updates[i])) continue;
      room.members[members++] = updates[i];
      updates[i].slot = NULL;
    }
    update_batch(cx, optimizer->algorithm, &room, members);
  }
}

void tn_optimizer_step(tn_context *cx, tn_optimizer *optimizer) {
  call_frame frame;
  if (!op_begin(cx, &frame, "optimizer_step")) return;
  if (profiling(cx)) profile_call(cx, SPAN_OPTIMIZER, "optimizer_step", "");
  struct modes modes = cx->modes;
  cx->modes.grad_enabled = false;
  cx->modes.inference = false; /* the state must be writable in any later step */
  if (write_optimizer(cx, optimizer)) step(cx, optimizer);
  cx->modes = modes;
  call_end(cx, &frame, NULL);
}

void tn_optimizer_zero_grad(tn_context *cx, tn_optimizer *optimizer, bool set_to_none) {
  call_frame frame;
  if (!call_begin(cx, &frame, "optimizer_zero_grad")) return;
  int64_t groups = read_optimizer(cx, optimizer) ? optimizer->groups.count : 0;
  for (int64_t g = 0; g < groups; g++) {
    const struct group *group = &optimizer->groups.at[g];
    for (int64_t i = 0; i < group->count; i++) zero_grad(cx, group->slots[i].param, set_to_none);
  }
  call_end(cx, &frame, NULL);
}
