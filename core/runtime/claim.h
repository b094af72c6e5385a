/* Claims: how a call keeps other threads from changing what it uses.
 *
 * Readers share, a writer is alone, and a conflict is an error, never a wait. A context does not
 * conflict with itself. A claim lasts until the innermost call or scope ends, and its object must
 * too. */
#ifndef TENON_RUNTIME_CLAIM_H
#define TENON_RUNTIME_CLAIM_H

#include "runtime/context.h"

/* Each says whether the claim is held. `what` names the object for the message. */
bool claim_read(tn_context *cx, claim *word, const char *what);
bool claim_write(tn_context *cx, claim *word, const char *what);

/* Gives up the context's claims down to a count. */
void release_claims(tn_context *cx, int64_t count);

#endif
