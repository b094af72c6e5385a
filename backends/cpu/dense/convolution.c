/* The convolution kernels: each call goes to the quickest method that takes it. Patches come last,
 * since they take every call, and oneDNN's thread-pool build has no quick general method. */
#include "dense/convolution.h"

#include "dense/onednn.h"
#include "strided/stand_in.h"

enum {
  FEW_CHANNELS = 4,    /* too few to fill the vectors with which oneDNN writes the input */
  MANY_CHANNELS = 128, /* enough to hide the cost of gathering patches */
  WINOGRAD_LEAST_CHANNELS = 32,
  WINOGRAD_LEAST_TILES = 64,     /* to pay for transforming the weight */
  WINOGRAD_MOST_TILES = 1 << 28, /* so that 32 bits number them, the partial ones too */
};

static bool suits_patches(const convolution *self) {
  if (self->groups > 1) return false;
  if (self->pass == WRITE_INPUT && self->input_channels <= FEW_CHANNELS) return true;
  return cpu_min(self->input_channels, self->output_channels) >= MANY_CHANNELS;
}

static bool suits_winograd(const convolution *self) {
  int64_t tiles = self->batch;
  for (const axis *each = &self->axes[HEIGHT]; each < self->axes + AXES; each++) {
    if (each->window != 3 || each->stride != 1 || each->dilation != 1 || each->output < 2)
      return false;
    tiles *= each->output / 2;
  }
  return self->input->ndim == 4 && self->groups == 1 && tiles >= WINOGRAD_LEAST_TILES &&
         tiles <= WINOGRAD_MOST_TILES && self->input_channels % WINOGRAD_CHANNELS == 0 &&
         self->output_channels % WINOGRAD_CHANNELS == 0 &&
         cpu_min(self->input_channels, self->output_channels) >= WINOGRAD_LEAST_CHANNELS;
}

typedef tn_status adapter(const tn_launch *launch, cpu_kernel *kernel, void *arguments,
                          operand_list outputs, operand_list inputs);

static tn_status run_through(const tn_launch *launch, adapter *run, cpu_kernel *method,
                             convolution *self) {
  const tn_operand **places[] = {
      [WRITE_OUTPUT] = &self->output, [WRITE_INPUT] = &self->input, [WRITE_WEIGHT] = &self->weight};
  return run(launch, method, self, OPERANDS(places[self->pass]),
             OPERANDS(places[(self->pass + 1) % 3], places[(self->pass + 2) % 3], &self->bias));
}

static tn_status choose_method(const tn_launch *launch, convolution *self) {
  const tn_dtype dtype = self->input->dtype;
  tn_status status = onednn_is_native(dtype) ? cpu_convolve_by_onednn(launch, self) : TN_DECLINED;
  if (status == TN_DECLINED && dtype != TN_FLOAT64) {
    if (suits_winograd(self)) {
      status = run_through(launch, cpu_run_channels_last,
                           self->pass == WRITE_WEIGHT ? CPU_CHOOSE(cpu_winograd_weight_gradient)
                                                      : CPU_CHOOSE(cpu_convolve_by_winograd),
                           self);
    } else if (!suits_patches(self)) {
      status = run_through(launch, cpu_run_widened, cpu_convolve_by_onednn, self);
    }
  }
  if (status != TN_DECLINED) return status;
  return run_through(launch, cpu_run_channels_last, CPU_CHOOSE_REAL(cpu_convolve_by_patches, dtype),
                     self);
}

static tn_status convolve(const tn_launch *launch, convolution self, const int64_t *stride,
                          const int64_t *padding, const int64_t *dilation) {
  self.batch = self.input->shape[0];
  self.input_channels = self.input->shape[1];
  self.output_channels = self.output->shape[1];
  for (int a = 0, i = self.input->ndim - 2 - AXES; a < AXES; a++, i++) {
    self.axes[a] = i < 0 ? (axis){1, 1, 1, .stride = 1, .dilation = 1}
                         : (axis){self.input->shape[2 + i],
                                  self.output->shape[2 + i],
                                  self.weight->shape[2 + i],
                                  stride[i],
                                  padding[i],
                                  dilation[i]};
  }
  return choose_method(launch, &self);
}

static tn_status forward(const tn_launch *launch, const void *arguments) {
  const tn_convolution_args *args = arguments;
  const convolution self = {WRITE_OUTPUT, args->output, args->input,
                            args->weight, args->bias,   .groups = args->groups};
  return convolve(launch, self, args->stride, args->padding, args->dilation);
}

static tn_status backward_input(const tn_launch *launch, const void *arguments) {
  const tn_convolution_backward_input_args *args = arguments;
  const convolution self = {WRITE_INPUT, args->grad_output, args->grad_input, args->weight,
                            .groups = args->groups};
  return convolve(launch, self, args->stride, args->padding, args->dilation);
}

static tn_status backward_weight(const tn_launch *launch, const void *arguments) {
  const tn_convolution_backward_weight_args *args = arguments;
  const convolution self = {WRITE_WEIGHT, args->grad_output, args->input, args->grad_weight,
                            .groups = args->groups};
  return convolve(launch, self, args->stride, args->padding, args->dilation);
}

const tn_kernel cpu_convolution_kernels[] = {
    CPU_KERNEL("convolution", forward, NULL),
    CPU_KERNEL("convolution_backward_input", backward_input, NULL),
    CPU_KERNEL("convolution_backward_weight", backward_weight, NULL),
    {0},
};
