/* The threads that make a loader's batches ahead of time. Only their loader calls these. */
#ifndef TENON_DATA_WORKERS_H
#define TENON_DATA_WORKERS_H

#include "data/epoch.h"

struct workers;

/* Starts `count` idle threads, which will be at most `ahead` batches ahead; NULL on failure. */
struct workers *workers_start(tn_context *cx, int64_t count, int64_t ahead);

/* Waits for a batch, and has the ones after it made meanwhile. With a `timeout` above 0 it waits
 * that many seconds at most. It says whether `outcome` was filled. */
bool workers_take(struct workers *all, struct epoch *epoch, int64_t batch, double timeout,
                  struct outcome *outcome);

/* Drops the batches that were made ahead, and starts no more until the next is taken. */
void workers_pause(struct workers *all);

/* Whether the calling thread is one of them. */
bool workers_include_caller(const struct workers *all);

/* Ends the threads, waits for them and frees everything. */
void workers_join(struct workers *all);

/* As workers_join, unless a thread may be in the application's code, which could be waiting for
 * the caller. Then it returns at once, and the last thread to end frees everything. */
void workers_abandon(struct workers *all);

#endif
