/* The core's own host memory. Each function fails with TN_ERROR_MEMORY; `free` frees. */
#ifndef TENON_RUNTIME_HEAP_H
#define TENON_RUNTIME_HEAP_H

#include <string.h>
#include <tenon/context.h>

/* Room for `count` items, not cleared; NULL on failure or if the context has already failed. */
void *heap_allocate(tn_context *cx, int64_t count, size_t item_bytes);

/* As heap_allocate, but cleared. */
void *heap_zeros(tn_context *cx, int64_t count, size_t item_bytes);

/* A formatted string. */
__attribute__((format(printf, 2, 3))) char *heap_format(tn_context *cx, const char *format, ...);

/* An array that grows. Zeros are an empty one. */
#define VECTOR(type)         \
  struct {                   \
    type *at;                \
    int64_t count, capacity; \
  }

/* Makes room for `extra` more items, and says whether there is. It works despite an error. */
#define RESERVE(cx, vector, extra)                                                      \
  (((vector)->at && (vector)->count + (extra) <= (vector)->capacity) ||                 \
   heap_grow(cx, (void *)&(vector)->at, &(vector)->capacity, (vector)->count + (extra), \
             sizeof *(vector)->at))

/* Appends an item, and says whether it could. */
#define PUSH(cx, vector, item)                         \
  (RESERVE(cx, vector, 1) &&                           \
   heap_append((void *)(vector)->at, &(vector)->count, \
               (const void *)(__typeof__ (*(vector)->at)[]){item}, sizeof *(vector)->at))

static inline bool heap_append(void *array, int64_t *count, const void *item, size_t item_bytes) {
  memcpy((char *)array + (size_t)(*count)++ * item_bytes, item, item_bytes);
  return true;
}

bool heap_grow(tn_context *cx, void *array_pointer, int64_t *capacity, int64_t needed,
               size_t item_bytes);

#endif
