/* What one formula leaves for a later one of the same backward pass. A node is no place for that,
 * since a gradient may lead back to the node, and several passes may share a graph. */
#ifndef TENON_AUTOGRAD_PASS_NOTES_H
#define TENON_AUTOGRAD_PASS_NOTES_H

#include "autograd/node.h"
#include "runtime/dict.h"

/* A dict that lasts as long as the pass, borrowed; NULL on failure. `call` is the very one that the
 * engine gave. */
tn_dict *notes_of_pass(tn_context *cx, const grad_call *call);

#endif
