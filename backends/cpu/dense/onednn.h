/* Runs a oneDNN primitive on the plugin's threads, from a cache, with the launch's scratch. */
#ifndef TENON_CPU_DENSE_ONEDNN_H
#define TENON_CPU_DENSE_ONEDNN_H

#include <oneapi/dnnl/dnnl.h>
#include <tenon/plugin.h>

enum {
  ONEDNN_MAX_TENSORS = 4, /* an output, two inputs and a bias */
};

typedef struct onednn_tensor {
  int64_t role; /* a DNNL_ARG_ constant, or 0 for a tensor that is absent */
  int64_t dtype;
  int64_t ndim;
  dnnl_dims_t shape;
  dnnl_dims_t strides;
  int64_t may_reorder; /* the primitive may work on a copy in the layout that it prefers */
} onednn_tensor;

/* All that selects a primitive. The cache compares its bytes, so it has no padding, and what is
 * not in use is zero. */
typedef struct onednn_problem {
  /* Makes the primitive's descriptor, given one for each tensor (NULL for an absent one). */
  dnnl_status_t (*describe)(dnnl_primitive_desc_t *descriptor, dnnl_engine_t engine,
                            const struct onednn_problem *problem, const dnnl_memory_desc_t *tensors,
                            const_dnnl_primitive_attr_t attributes);
  onednn_tensor tensors[ONEDNN_MAX_TENSORS]; /* the first is the output */
  struct {
    dnnl_dims_t stride, gap, before, after;
  } window;
} onednn_problem;

/* Describes a dense operand. */
onednn_tensor onednn_tensor_of(int role, const tn_operand *operand, bool may_reorder);

/* Whether the processor multiplies this half type itself, so that widening it would be slower. */
bool onednn_is_native(tn_dtype dtype);

/* Runs the problem on `data`, which has a pointer for each tensor. Gives TN_DECLINED, with nothing
 * written, if oneDNN has no implementation or only its slow reference one. */
tn_status onednn_run(const tn_launch *launch, const onednn_problem *problem, void *const *data);

#endif
