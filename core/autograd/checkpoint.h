/* Activation checkpointing.
 *
 * A checkpointed computation is recorded as usual, but its nodes keep a ticket in place of each
 * tensor that they would save: the tensor's position in the order of saving. When backward presents
 * one, the computation runs again, and this time the tensors are kept under those positions. */
#ifndef TENON_AUTOGRAD_CHECKPOINT_H
#define TENON_AUTOGRAD_CHECKPOINT_H

#include "tensor/tensor.h"

struct ticket {
  struct checkpoint *checkpoint; /* owned; NULL if there is no ticket */
  int64_t position;
};

/* What a node keeps of a tensor while the context's modes name a checkpoint. */
struct ticket issue_ticket(tn_context *cx, const tn_tensor *tensor);

/* The tensor again, which lasts until `discard_redeemed`. */
tn_tensor *redeem_ticket(tn_context *cx, struct ticket ticket);

/* Lets the recomputed tensor go, once its node has run. The ticket stays good. */
void discard_redeemed(tn_context *cx, struct ticket ticket);

#endif
