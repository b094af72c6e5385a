/* Launches a sample of the GPU programs on a device of the dry-run plugin, and prints any error.
 *
 *     gpu-exercise PLUGIN INDEX PART...     of the parts in `parts`, below
 *
 * The required kernels are called through the plugin's table, which reaches those that the core
 * never asks for. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tenon/kernels.h>

#include "runtime/kernel_table.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static const tn_plugin *plugin;
static tn_launch launch;
static int failures;

/* No program runs, so every operand can be the same memory. */
static _Alignas(TN_MEMORY_ALIGNMENT) char memory[64];

#define OPERAND(type, a, b, c)                                           \
  (&(const tn_operand){.data = memory,                                   \
                       .shape = (int64_t[]){a, b, c},                    \
                       .strides = (int64_t[]){(int64_t)(b) * (c), c, 1}, \
                       .ndim = 3,                                        \
                       .dtype = (type)})

static void *lend(const tn_launch *borrower, uint64_t bytes) {
  (void)borrower, (void)bytes;
  return memory;
}

static void run(const char *name, const void *args) {
  tn_status status = TN_DECLINED;
  snprintf(launch.message, TN_MESSAGE_CAPACITY, "the plugin lacks or declines it");
  for (int64_t i = 0; i < plugin->kernel_count; i++) {
    if (strcmp(plugin->kernels[i].name, name) != 0) continue;
    launch.data = plugin->kernels[i].data;
    status = plugin->kernels[i].run(&launch, args);
  }
  if (status != TN_OK) fprintf(stderr, "%s: %s\n", name, launch.message);
  failures += status != TN_OK;
}

/* The kernel's dtypes take turns, and the two devices take different ones. */
static tn_dtype next_dtype(kernel_id id) {
  static int turn;
  for (;;) {
    tn_dtype dtype = (3 * turn++ + (int)launch.device) % TN_BOOL + 1;
    if (kernel_table[id].dtypes >> dtype & 1) return dtype;
  }
}

static void one_program(void) {
  run("arange", &(tn_arange_args){OPERAND(TN_INT64, 5, 1, 1), 0, 1});
}

/* An element-wise kernel's arguments are its operands, the output first. */
static void map(kernel_id id) {
  const tn_operand *input = OPERAND(next_dtype(id), 2, 3, 5), *flags = OPERAND(TN_BOOL, 2, 3, 5);
  bool compares = id >= KERNEL_EQ && id <= KERNEL_LE;
  run(kernel_table[id].name,
      (const tn_operand *[]){compares ? flags : input, id == KERNEL_WHERE ? flags : input, input,
                             input});
}

static void elementwise(void) {
  for (kernel_id id = KERNEL_COPY; id <= KERNEL_ADD_SCALED; id++) map(id);
  run("check", &(tn_check_args){OPERAND(TN_BOOL, 2, 3, 5), 0});
}

static void reductions(void) {
  const tn_operand *input = OPERAND(TN_BFLOAT16, 4, 3000, 2), *bytes = OPERAND(TN_INT8, 4, 3000, 1);
  run("sum", &(tn_reduce_args){OPERAND(TN_FLOAT32, 4, 1, 2), input});
  run("mean", &(tn_reduce_args){OPERAND(TN_BFLOAT16, 1, 3000, 1), input});
  run("prod", &(tn_reduce_args){OPERAND(TN_INT64, 4, 1, 1), bytes});
  run("amax", &(tn_reduce_args){OPERAND(TN_INT8, 1, 3000, 1), bytes});
  run("amin", &(tn_reduce_args){OPERAND(TN_BFLOAT16, 4, 3000, 1), input});
  run("argmax", &(tn_arg_reduce_args){OPERAND(TN_INT64, 4, 1, 2), input});
  run("argmin", &(tn_arg_reduce_args){OPERAND(TN_INT64, 4, 1, 1), bytes});
  run("cumsum", &(tn_scan_args){input, input});
  run("cumprod", &(tn_scan_args){OPERAND(TN_INT64, 4, 9, 2), OPERAND(TN_INT64, 4, 9, 2)});
  run("sort", &(tn_sort_args){input, OPERAND(TN_INT64, 4, 3000, 2), input, true});
}

static void indexing(void) {
  const tn_operand *index = OPERAND(TN_INT64, 2, 3, 5), *floats = OPERAND(TN_FLOAT32, 2, 3, 5);
  one_program();
  run("gather", &(tn_gather_args){floats, floats, index, 1});
  for (kernel_id id = KERNEL_SCATTER; id <= KERNEL_SCATTER_MIN; id++) {
    const tn_operand *values = OPERAND(next_dtype(id), 2, 3, 5);
    run(kernel_table[id].name, &(tn_scatter_args){values, index, values, 1});
  }
  launch.flags = TN_LAUNCH_DETERMINISTIC;
  run("scatter", &(tn_scatter_args){floats, index, floats, 1});
  run("scatter_add", &(tn_scatter_args){floats, index, floats, 1});
  launch.flags = 0;
}

static void products(void) {
  const tn_operand *small = OPERAND(TN_INT16, 1, 8, 8), *large = OPERAND(TN_FLOAT16, 1, 512, 512);
  run("matmul", &(tn_matmul_args){small, small, small});
  run("addmm", &(tn_addmm_args){large, large, large, large, 1, 1});
}

static void random_numbers(void) {
  const tn_operand *state = OPERAND(TN_INT64, 2, 1, 1);
  run("uniform", &(tn_random_args){OPERAND(TN_FLOAT16, 9, 1, 1), state});
  run("normal", &(tn_random_args){OPERAND(TN_FLOAT64, 9, 1, 1), state});
  run("random_integer", &(tn_random_integer_args){OPERAND(TN_INT64, 9, 1, 1), state, 0, 7});
}

static void normalizations(void) {
  const tn_operand *x = OPERAND(next_dtype(KERNEL_SOFTMAX), 2, 3, 5),
                   *wide = OPERAND(TN_FLOAT32, 3, 1, 1);
  run("softmax", &(tn_softmax_args){x, x});
  run("softmax_backward", &(tn_softmax_backward_args){x, x, x});
  run("cross_entropy", &(tn_cross_entropy_args){wide, wide, wide, .input = x, .target = x});
  run("cross_entropy_backward",
      &(tn_cross_entropy_backward_args){x, wide, wide, wide, .input = x, .target = x});
  run("layer_norm", &(tn_layer_norm_args){x, wide, wide, .input = x});
  run("layer_norm_backward", &(tn_layer_norm_backward_args){x, wide, wide, x, x, wide, wide, wide});
  for (int training = 0; training < 2; training++) {
    run("batch_norm", &(tn_batch_norm_args){x, wide, wide, wide, wide, x, .training = training});
  }
  run("batch_norm_backward",
      &(tn_batch_norm_backward_args){x, wide, wide, x, x, wide, wide, wide, true});
}

static void layers(void) {
  const tn_operand *x = OPERAND(next_dtype(KERNEL_MAX_POOL), 2, 3, 5),
                   *state = OPERAND(TN_INT64, 2, 1, 1);
  const int64_t one[] = {1};
  run("max_pool", &(tn_max_pool_args){x, x, x, one, 1, one, 1, one, 1, one, 1});
  run("max_pool_backward", &(tn_max_pool_backward_args){x, x, x, one, 1, one, 1, one, 1, one, 1});
  run("avg_pool", &(tn_avg_pool_args){x, x, one, 1, one, 1, one, 1, true, 0});
  run("avg_pool_backward", &(tn_avg_pool_backward_args){x, x, one, 1, one, 1, one, 1, true, 0});
  run("dropout", &(tn_dropout_args){x, x, x, state, 0.5});
  run("sgd_step", &(tn_sgd_step_args){&x, 1, &x, 1, .settings = state});
  run("adam_step",
      &(tn_adam_step_args){&x, 1, &x, 1, &x, 1, &x, 1, NULL, 0, &x, 1, .settings = state});
}

static void sequences(void) {
  const tn_operand *h = &(const tn_operand){
      memory, (int64_t[]){2, 2, 64, 32}, (int64_t[]){4096, 2048, 32, 1}, 4, .dtype = TN_BFLOAT16};
  run("attention", &(tn_attention_args){h, h, h, h, h, h, h, 1, true, 0.5});
  run("attention_backward", &(tn_attention_backward_args){h, h, h, h, h, h, h, h, h, .scale = 1});
  const tn_operand *x = OPERAND(TN_FLOAT32, 2, 4, 4);
  run("lstm", &(tn_lstm_args){x, x, x, x, x, x, x, x, x, x, false});
  run("lstm_backward",
      &(tn_lstm_backward_args){x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, false});
}

static const struct {
  const char *name;
  void (*exercise)(void);
} parts[] = {
    {"one", one_program},
    {"elementwise", elementwise},
    {"reductions", reductions},
    {"indexing", indexing},
    {"products", products},
    {"random", random_numbers},
    {"normalizations", normalizations},
    {"layers", layers},
    {"sequences", sequences},
};

static void warn(const char *warning) {
  fprintf(stderr, "warning: %s\n", warning);
}

static bool open_plugin(const char *path) {
  static const tn_host host = {sizeof host, TN_PLUGIN_ABI_MAJOR, TN_PLUGIN_ABI_MINOR, warn};
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  const tn_plugin *(*entry)(const tn_host *) = library ? dlsym(library, "tn_plugin_entry") : NULL;
  if (!entry) {
    snprintf(launch.message, TN_MESSAGE_CAPACITY, "%s", dlerror());
    return false;
  }
  int64_t device_count;
  plugin = entry(&host);
  return plugin->initialize(&device_count, launch.message) == TN_OK &&
         plugin->stream_create(launch.device, &launch.stream, launch.message) == TN_OK;
}

int main(int argc, char **argv) {
  static char message[TN_MESSAGE_CAPACITY] = "usage: gpu-exercise PLUGIN INDEX PART...";
  static tn_fault fault;
  launch = (tn_launch){.size = sizeof launch,
                       .device = argc > 2 ? strtol(argv[2], NULL, 10) : 0,
                       .fault = &fault,
                       .message = message,
                       .scratch = lend};
  if (argc < 4 || !open_plugin(argv[1])) {
    fprintf(stderr, "%s\n", message);
    return EXIT_FAILURE;
  }
  for (int i = 3; i < argc; i++) {
    size_t part = 0;
    while (part < COUNT_OF(parts) && strcmp(parts[part].name, argv[i]) != 0) part++;
    if (part == COUNT_OF(parts)) {
      fprintf(stderr, "there is no part '%s'\n", argv[i]);
      return EXIT_FAILURE;
    }
    parts[part].exercise();
  }
  return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
