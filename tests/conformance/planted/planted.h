/* A plugin that is `reference` with one fault planted in it, to prove that the conformance suite
 * notices. TENON_PLANTED_FAULT names the fault; without it, the plugin is sound. */
#ifndef PLANTED_H
#define PLANTED_H

#include <tenon/kernels.h>

typedef tn_status kernel_function(const tn_launch *launch, const void *args);

struct planted_fault {
  const char *name;
  const char *kernel;
  kernel_function *run; /* replaces or adds the kernel; NULL removes it */
};

/* It ends in an entry with no name. */
extern const struct planted_fault planted_faults[];

/* Runs one of reference's kernels. */
tn_status run_reference(const char *kernel, const tn_launch *launch, const void *args);

/* Gives the table a stream on which copies happen as late as they may, so that a caller who does
 * not wait for one reads stale bytes. */
void make_copies_late(tn_plugin *plugin);

/* Carries out the copies that are waiting. */
void finish_copies(void);

#endif
