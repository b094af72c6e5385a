/* Which streams have used a piece of memory, so that each use can be put after those that it
 * conflicts with. Claims keep two calls from conflicting; this does the same for the work that
 * outlasts them. Every stream in one usage belongs to one plugin. */
#ifndef TENON_RUNTIME_USAGE_H
#define TENON_RUNTIME_USAGE_H

#include "runtime/stream.h"

enum { WRITE_MARK = 0, USAGE_MARKS = 4 };

/* Zeros are memory that has not been used. */
struct usage {
  struct mark marks[USAGE_MARKS]; /* the last write, and then each stream's last read since */
  bool is_foreign; /* those streams may have gone on using it, in work that has no marks */
};

/* Comes before a use by a stream, or for NULL by the host, and makes that wait if it must. A wait
 * by the host counts as a synchronisation, and raises the context's faults. */
void order_use(tn_context *cx, struct usage *usage, struct stream *stream, bool writes);

/* Comes after a use has been enqueued, and ends at `mark`. */
void note_use(struct usage *usage, struct mark mark, bool writes);

/* Foreign code may read the memory on the mark's stream from now until end_foreign_use. */
void begin_foreign_use(struct usage *usage, struct mark mark);
void end_foreign_use(struct usage *usage);

/* The rest are for memory that nobody else can reach. */

/* Whether order_use would have nothing to wait for; `ask` is as in comes_after. */
bool is_ready_to_write(const struct usage *usage, struct stream *stream, bool ask);

/* The host waits for every use, before the memory goes back to its owner. */
void outwait_usage(const struct usage *usage);

#endif
