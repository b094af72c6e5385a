/* Child processes, which may crash or hang without ending the run. The main process never makes a
 * context, because Tenon does not work in a child that was forked after one. */
#ifndef CONFORMANCE_WORKER_H
#define CONFORMANCE_WORKER_H

#include <sys/types.h>

#include "runner/outcome.h"

struct worker {
  pid_t pid;
  int socket;
  int64_t timeout; /* seconds for each message, and for exiting */
};

/* Forks, and returns true in the child, whose stdout is then stderr. */
bool worker_fork(struct worker *worker, int64_t timeout);

/* In the child: sends one message. */
void worker_send(const struct worker *worker, const void *message, size_t size);

/* Waits for one message. If the child dies or hangs instead, `outcome` fails with the cause, and
 * the child is gone. */
bool worker_receive(struct worker *worker, void *message, size_t size, struct outcome *outcome);

/* Waits for the child to exit, and fails `outcome` unless it does so cleanly. */
void worker_join(struct worker *worker, struct outcome *outcome);

#endif
