/* How a kernel reports bad data. */
#ifndef REFERENCE_FAULT_H
#define REFERENCE_FAULT_H

#include <tenon/plugin.h>

/* Records the fault unless an earlier one is waiting. The kernel still returns TN_OK, as it would
 * on a device that meets the data long after the launch. */
static inline void report_fault(const tn_launch *launch, tn_fault_code code, int64_t value,
                                int64_t limit) {
  if (launch->fault->code != TN_FAULT_NONE) return;
  *launch->fault =
      (tn_fault){.code = code, .value = value, .limit = limit, .origin = launch->origin};
}

#endif
