/* Big-endian elements. */
#ifndef TENON_IO_BYTE_ORDER_H
#define TENON_IO_BYTE_ORDER_H

#include <stdint.h>

/* Reverses the bytes of each element of `width`. */
static inline void swap_bytes(void *elements, int64_t bytes, int64_t width) {
  uint8_t *data = elements;
  for (int64_t start = 0; start + width <= bytes; start += width) {
    for (int64_t low = start, high = start + width - 1; low < high; low++, high--) {
      uint8_t kept = data[low];
      data[low] = data[high];
      data[high] = kept;
    }
  }
}

#endif
