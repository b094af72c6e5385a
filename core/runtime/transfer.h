/* Moving bytes between storages, and between them and the host's other memory. */
#ifndef TENON_RUNTIME_TRANSFER_H
#define TENON_RUNTIME_TRANSFER_H

#include "runtime/storage.h"

/* Copies bytes, after any work that conflicts with that, and counts a new version of the target.
 * Each address lies in its storage or, if that is NULL, in the caller's host memory, which is free
 * again on return. Two devices that are not the host must belong to one plugin. Only a copy from
 * an asynchronous device to the host waits. */
void transfer(tn_context *cx, struct storage *target_storage, void *target,
              struct storage *source_storage, const void *source, int64_t bytes);

/* As transfer, but a pinned storage may still be in use on return. */
void transfer_non_blocking(tn_context *cx, struct storage *target_storage, void *target,
                           struct storage *source_storage, const void *source, int64_t bytes);

#endif
