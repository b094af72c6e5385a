#include "rocblas.h"

#include <dlfcn.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "libraries/product.h"
#include "runtime.h"

enum { WORKSPACE_BYTES = 32 << 20 };

/* These are the same in every rocBLAS of ROCm 5, 6 and 7. */
enum { SUCCESS = 0, NOT_IMPLEMENTED = 2, MEMORY_ERROR = 5, SLOWER_THAN_IT_COULD_BE = 7 };
enum { AS_STORED = 111, TRANSPOSED = 112, NO_ATOMICS = 0, STANDARD_ALGORITHM = 0 };
static const unsigned data_types[] = {
    [TN_FLOAT16] = 150, [TN_FLOAT32] = 151, [TN_FLOAT64] = 152, [TN_BFLOAT16] = 168};

static struct {
  unsigned (*rocblas_create_handle)(void **handle);
  unsigned (*rocblas_set_atomics_mode)(void *handle, unsigned mode);
  unsigned (*rocblas_set_stream)(void *handle, hip_stream stream);
  unsigned (*rocblas_set_workspace)(void *handle, void *memory, size_t bytes);
  const char *(*rocblas_status_to_string)(unsigned status);
  /* clang-format off */
  unsigned (*rocblas_gemm_strided_batched_ex)(
      void *handle, unsigned a_operation, unsigned b_operation, int32_t m, int32_t n, int32_t k,
      const void *alpha,
      const void *a, unsigned a_type, int32_t a_leading, int64_t a_stride,
      const void *b, unsigned b_type, int32_t b_leading, int64_t b_stride,
      const void *beta,
      const void *c, unsigned c_type, int32_t c_leading, int64_t c_stride,
      void *d, unsigned d_type, int32_t d_leading, int64_t d_stride,
      int32_t batch, unsigned compute_type, unsigned algorithm, int32_t solution, uint32_t flags);
  /* clang-format on */
} blas;

/* A handle holds its stream and its workspace, so it serves one thread at a time. */
static struct card {
  pthread_mutex_t lock;
  void *handle;
  bool is_unserved;
} *cards; /* NULL if the library is absent */

static void open_library(void) {
#define SYMBOL(name) GPU_SYMBOL(blas, rocblas_##name)
  const gpu_symbol symbols[] = {SYMBOL(create_handle) SYMBOL(set_atomics_mode) SYMBOL(set_stream)
                                    SYMBOL(set_workspace) SYMBOL(status_to_string)
                                        SYMBOL(gemm_strided_batched_ex){0}};
  char message[TN_MESSAGE_CAPACITY];
  if (gpu_open_library(&hip_toolkit, hip.release->blas, symbols, message) < 0) {
    gpu_warn("matrix products will be slower without rocBLAS: %s", message);
    return;
  }
  cards = calloc(hip.device_count, sizeof *cards);
  for (int i = 0; cards && i < hip.device_count; i++) pthread_mutex_init(&cards[i].lock, NULL);
}

/* rocBLAS aborts the process at the first product on a card that it has no files for. It keeps them
 * in a folder beside itself, which distributions name for its version. */
static bool has_files_for(const char *architecture) {
  char library[PATH_MAX], pattern[PATH_MAX + 256];
  const char *folder = secure_getenv("ROCBLAS_TENSILE_LIBPATH"), *below = "";
  if (!folder) {
    Dl_info found;
    if (!dladdr((void *)blas.rocblas_create_handle, &found) ||
        !realpath(found.dli_fname, library)) {
      return false;
    }
    folder = dirname(library);
    below = "/{rocblas/,rocblas/*/,}library";
  }
  snprintf(pattern, sizeof pattern, "%s%s/{*,*/*}%.*s[-._]*", folder, below,
           (int)strcspn(architecture, ":"), architecture);
  glob_t files;
  bool has = glob(pattern, GLOB_BRACE | GLOB_NOSORT, NULL, &files) == 0;
  globfree(&files);
  return has;
}

static void start(struct card *card, const gpu_device *device) {
  const char *architecture = hip_architecture(device->index);
  if (!has_files_for(architecture)) {
    gpu_warn("matrix products will be slower: rocBLAS has no kernels for %s", architecture);
    card->is_unserved = true;
    return;
  }
  unsigned result = blas.rocblas_create_handle(&card->handle);
  /* Atomics would let the same product round differently from run to run. */
  if (result == SUCCESS) result = blas.rocblas_set_atomics_mode(card->handle, NO_ATOMICS);
  if (result == SUCCESS) return;
  card->handle = NULL;
  card->is_unserved = result != MEMORY_ERROR;
  if (card->is_unserved) {
    gpu_warn("matrix products will be slower: rocBLAS did not start (%s)",
             blas.rocblas_status_to_string(result));
  }
}

static unsigned run_gemm(void *handle, const tn_addmm_args *args, const gpu_blas_product *product,
                         void *const *data) {
  tn_dtype dtype = args->output->dtype;
  gpu_blas_scalar alpha = gpu_blas_scalar_of(args->alpha, dtype);
  gpu_blas_scalar beta = gpu_blas_scalar_of(args->beta, dtype);
  const gpu_blas_matrix *matrices = product->matrices;
#define OPERATION(which) (matrices[GPU_BLAS_##which].transposed ? TRANSPOSED : AS_STORED)
#define MATRIX(which)                                                                     \
  data[GPU_BLAS_##which], data_types[dtype], (int32_t)matrices[GPU_BLAS_##which].leading, \
      matrices[GPU_BLAS_##which].batch_stride
  return blas.rocblas_gemm_strided_batched_ex(
      handle, OPERATION(A), OPERATION(B), (int32_t)product->m, (int32_t)product->n,
      (int32_t)product->k, &alpha, MATRIX(A), MATRIX(B), &beta, MATRIX(C), MATRIX(C),
      (int32_t)product->batch, data_types[gpu_wide_dtype(dtype)], STANDARD_ALGORITHM, 0, 0);
}

static tn_status multiply(gpu_call *call, void *handle, const tn_addmm_args *args) {
  gpu_blas_product product;
  void *data[GPU_BLAS_MATRICES];
  /* The handle's own workspace would be shared by streams that run side by side. */
  void *workspace = gpu_scratch(call, WORKSPACE_BYTES);
  gpu_product_describe(call, args, &product, data);
  if (gpu_product_place_addend(call, args) != TN_OK) return call->status;

  unsigned result = blas.rocblas_set_stream(handle, call->stream);
  if (result == SUCCESS) result = blas.rocblas_set_workspace(handle, workspace, WORKSPACE_BYTES);
  if (result == SUCCESS) result = run_gemm(handle, args, &product, data);
  if (result == SUCCESS || result == SLOWER_THAN_IT_COULD_BE) return TN_OK;
  /* The portable kernel, which never declines, finds the addend as it was. */
  if (result == NOT_IMPLEMENTED) return TN_DECLINED;
  return gpu_fail(call->launch->message,
                  result == MEMORY_ERROR ? TN_ERROR_MEMORY : TN_ERROR_BACKEND,
                  "rocBLAS's product failed: %s", blas.rocblas_status_to_string(result));
}

static tn_status addmm(gpu_call *call, const void *arguments) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (!gpu_product_suits_blas(arguments)) return TN_DECLINED;
  pthread_once(&once, open_library);
  if (!cards) return TN_DECLINED;
  struct card *card = &cards[call->device->index];
  pthread_mutex_lock(&card->lock);
  if (!card->handle && !card->is_unserved) start(card, call->device);
  tn_status status = card->handle ? multiply(call, card->handle, arguments) : TN_DECLINED;
  pthread_mutex_unlock(&card->lock);
  return status;
}

static tn_status matmul(gpu_call *call, const void *arguments) {
  tn_addmm_args args = gpu_product_of(arguments);
  return addmm(call, &args);
}

const gpu_kernel hip_matmul_kernels[] = {{"matmul", matmul, NULL}, {"addmm", addmm, NULL}, {0}};
