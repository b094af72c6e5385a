/* Copies, fills and conversions between dtypes. */
#include "copy.h"

#include <math.h>
#include <string.h>

#include "families.h"
#include "walk.h"

static number convert_real(double value, tn_dtype dtype) {
  if (is_floating(dtype)) return (number){.real = value};
  if (dtype == TN_BOOL) return (number){.integer = value != 0};
  /* Any result will do for NaN and beyond int64, but casting them is undefined in C. */
  return (number){.integer = fabs(value) < 0x1p63 ? (int64_t)value : INT64_MIN};
}

static number convert_integer(int64_t value, tn_dtype dtype) {
  if (!is_floating(dtype)) return (number){.integer = value};
  /* Reaching float by way of double would round twice. */
  return (number){.real = dtype == TN_FLOAT64 ? (double)value : (float)value};
}

/* A constant size lets the compiler turn each call into one move. */
static void copy_bits(void *target, const void *source, int64_t size) {
  switch (size) {
    case 8: memmove(target, source, 8); break;
    case 4: memmove(target, source, 4); break;
    case 2: memmove(target, source, 2); break;
    default: memmove(target, source, 1); break;
  }
}

void copy_element(const lane *target, int64_t i, const lane *source, int64_t j) {
  if (target->dtype == source->dtype) {
    copy_bits(address(target, i), address(source, j), element_size(target->dtype));
  } else if (is_floating(source->dtype)) {
    store(target, i, convert_real(load(source, j).real, target->dtype));
  } else {
    store(target, i, convert_integer(load(source, j).integer, target->dtype));
  }
}

void copy_lane(const lane *target, const lane *source) {
  const lane to = *target, from = *source; /* locals, which no store through `data` can change */
  if (to.dtype != from.dtype) {
    for (int64_t i = 0; i < to.length; i++) copy_element(&to, i, &from, i);
    return;
  }
  int64_t size = element_size(to.dtype);
  for (int64_t i = 0; i < to.length; i++) copy_bits(address(&to, i), address(&from, i), size);
}

/* An immediate input needs no care here or in any other kernel of this backend, which can read
 * host memory and is done when it returns. A GPU would pass the element by value. */
static tn_status run_copy(const tn_launch *launch, const void *arguments) {
  (void)launch;
  const tn_copy_args *args = arguments;
  walk rows = WALK_ALONG(last_dim(args->output), args->output, args->input);
  do {
    copy_lane(&rows.lanes[0], &rows.lanes[1]);
  } while (walk_next(&rows));
  return TN_OK;
}

const tn_kernel copy_kernels[] = {
    {"copy", run_copy, NULL, 0},
    {0},
};
