#include "device/optimizer.h"

#include "kernel.h"

_Static_assert(sizeof(step_params) <= 4096, "the most that every vendor passes to a launch");

typedef const tn_operand *const *operand_list;

#define LIST(args, name) ((args)->name##_count ? (args)->name : NULL)

/* Both kernels' arguments have these fields. */
#define SETTINGS(args)                                                                      \
  .settings = gpu_control_of((args)->settings), .grad_scale = gpu_data((args)->grad_scale), \
  .found_inf = gpu_data((args)->found_inf), .maximize = (int32_t)(args)->maximize

static int64_t blocks_for(const tn_operand *param) {
  return gpu_divide_up(param->shape[0], STEP_CHUNK);
}

/* Takes as many of the tensors from `first` on as one launch can. */
static void gather_tensors(step_params *params, const operand_list lists[STEP_LISTS], int64_t first,
                           int64_t count) {
  int i = 0;
  for (; i < STEP_MOST_TENSORS && first + i < count; i++) {
    const tn_operand *param = lists[STEP_PARAM][first + i];
    int64_t end = params->first_blocks[i] + blocks_for(param);
    if (end > GPU_MOST_BLOCKS) break;
    params->first_blocks[i + 1] = (int32_t)end;
    params->tensors[i].length = param->shape[0];
    for (int list = 0; list < STEP_LISTS; list++) {
      params->tensors[i].lists[list] = lists[list] ? lists[list][first + i]->data : NULL;
    }
  }
  params->tensor_count = i;
}

static tn_status step(gpu_call *call, const gpu_program *program, step_params *params,
                      const operand_list lists[STEP_LISTS], int64_t count) {
  for (int64_t i = 0; i < count; i++) {
    if (blocks_for(lists[STEP_PARAM][i]) > GPU_MOST_BLOCKS) return TN_DECLINED;
  }
  params->tickets = call->tickets;
  for (int64_t first = 0; first < count; first += params->tensor_count) {
    gather_tensors(params, lists, first, count);
    gpu_grid grid = {.blocks = params->first_blocks[params->tensor_count], .threads = GPU_THREADS};
    gpu_launch(call, program, GPU_VARIANT(lists[STEP_PARAM][0]->dtype), grid, params);
  }
  return call->status;
}

static tn_status sgd_step(gpu_call *call, const void *arguments) {
  static const gpu_program program = {"optimizer.cu", "step_params", "sgd_step<%t>"};
  const tn_sgd_step_args *args = arguments;
  step_params params = {SETTINGS(args), .nesterov = (int32_t)args->nesterov,
                        .first_step = (int32_t)args->first_step};
  const operand_list lists[STEP_LISTS] = {args->params, args->grads, LIST(args, velocities)};
  return step(call, &program, &params, lists, args->params_count);
}

static tn_status adam_step(gpu_call *call, const void *arguments) {
  static const gpu_program program = {"optimizer.cu", "step_params", "adam_step<%t>"};
  const tn_adam_step_args *args = arguments;
  step_params params = {SETTINGS(args), .decoupled = (int32_t)args->decoupled};
  const operand_list lists[STEP_LISTS] = {
      args->params, args->grads, args->exp_avgs, args->exp_avg_sqs, LIST(args, max_exp_avg_sqs),
      args->steps};
  return step(call, &program, &params, lists, args->params_count);
}

const gpu_kernel gpu_optimizer_kernels[] = {
    {"sgd_step", sgd_step, NULL},
    {"adam_step", adam_step, NULL},
    {0},
};
