/* A run's losses, step by step, and the files that show them. */
#ifndef EXAMPLES_CURVE_H
#define EXAMPLES_CURVE_H

#include <tenon/tenon.h>

struct point {
  double lr, loss;
  double val_loss; /* NaN if it was not measured after this step */
};

/* Zeros are an empty one. `free` frees its points. */
struct curve {
  struct point *points;
  int64_t count, capacity;
};

void curve_append(tn_context *cx, struct curve *curve, struct point point);

/* The points as a float64 tensor [count, 3], for a checkpoint, and back again. */
tn_tensor *curve_to_tensor(tn_context *cx, const struct curve *curve);
void curve_from_tensor(tn_context *cx, struct curve *curve, tn_tensor *points);

/* Each fails by setting the context's error. */
void write_csv(tn_context *cx, const struct curve *curve, const char *path);
void write_svg(tn_context *cx, const struct curve *curve, const char *path);

#endif
