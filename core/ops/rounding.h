/* Division that rounds, which div shares with floor_divide. */
#ifndef TENON_OPS_ROUNDING_H
#define TENON_OPS_ROUNDING_H

#include <tenon/op_modes.h>

#include "tensor/tensor.h"

/* input / other in their promoted dtype, unrecorded. Either may be a scalar. */
tn_tensor *rounded_quotient(tn_context *cx, tn_tensor *input, tn_tensor *other,
                            tn_rounding rounding);

#endif
