#include "runtime/storage.h"

#include <stdlib.h>

/* Contexts take ids in batches, which keeps a locked instruction out of every allocation. */
enum { ID_BATCH = 1 << 20 };

static uint64_t next_id(tn_context *cx) {
  static _Atomic uint64_t next_batch = 1;
  if (cx->next_storage_id % ID_BATCH == 0) {
    cx->next_storage_id = atomic_fetch_add(&next_batch, 1) * ID_BATCH;
  }
  return cx->next_storage_id++;
}

static void leave_claim_home(struct storage *home) {
  if (home->claim_users <= 1 || atomic_fetch_sub(&home->claim_users, 1) == 1) free(home);
}

static void dispose_storage(void *object, struct graveyard *dead) {
  struct storage *storage = object;
  if (storage->block) free_block(storage->device, storage->block);
  release_into(dead, storage->owner);
  if (storage->claim_home && storage->claim_home != storage) leave_claim_home(storage->claim_home);
  leave_claim_home(storage);
}

static const struct object_class storage_class = {TN_KIND_STORAGE, dispose_storage};

static struct storage *bare_storage(tn_context *cx, struct device *device, int64_t bytes) {
  struct storage *storage = object_new(cx, &storage_class, sizeof *storage);
  if (!storage) return NULL;
  storage->device = device;
  storage->bytes = bytes;
  storage->id = next_id(cx);
  storage->claim_home = storage;
  atomic_init(&storage->claim_users, 1);
  return storage;
}

struct storage *storage_new(tn_context *cx, struct device *device, int64_t bytes) {
  struct storage *storage = bare_storage(cx, device, bytes);
  if (!storage || bytes == 0) return storage;
  storage->block = allocate_block(cx, device, bytes);
  if (!storage->block) return NULL;
  storage->data = storage->block->data;
  return storage;
}

struct storage *storage_wrap(tn_context *cx, struct device *device, void *data, int64_t bytes,
                             struct closure *owner) {
  struct storage *storage = bare_storage(cx, device, bytes);
  if (!storage) return NULL;
  storage->data = data;
  storage->owner = tn_retain(owner);
  storage->exposed = true;
  return storage;
}

void storage_succeed(struct storage *storage, struct storage *predecessor) {
  storage->claim_home = predecessor->claim_home;
  atomic_fetch_add(&storage->claim_home->claim_users, 1);
}
