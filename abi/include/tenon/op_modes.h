/* The constants that stand where PyTorch's ops take a string. */
#ifndef TENON_OP_MODES_H
#define TENON_OP_MODES_H

#include <tenon/base.h>

/* How tn_div rounds. */
typedef int32_t tn_rounding;
enum {
  TN_ROUNDING_NONE = 0, /* true division */
  TN_ROUNDING_TRUNC = 1,
  TN_ROUNDING_FLOOR = 2,
};

/* Which formula tn_gelu uses. */
typedef int32_t tn_approximation;
enum {
  TN_APPROXIMATION_NONE = 0,
  TN_APPROXIMATION_TANH = 1,
};

#endif
