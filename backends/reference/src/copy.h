/* Moving elements, for the kernels that rearrange values without computing. */
#ifndef REFERENCE_COPY_H
#define REFERENCE_COPY_H

#include "lane.h"

/* target[i] = source[j]. It keeps every bit if the dtypes are the same, and otherwise converts as
 * the `copy` kernel does. */
void copy_element(const lane *target, int64_t i, const lane *source, int64_t j);

/* The same for each element of two equally long lanes. */
void copy_lane(const lane *target, const lane *source);

#endif
