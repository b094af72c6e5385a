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

/* How tn_conv2d_padding and its kin pad. */
typedef int32_t tn_conv_padding;
enum {
  TN_CONV_PADDING_VALID = 0, /* not at all */
  TN_CONV_PADDING_SAME = 1,  /* so that the output has the input's size */
};

#endif
