#include "training/curve.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "program/outcome.h"

enum { FIELDS = sizeof(struct point) / sizeof(double) };

static bool make_room(tn_context *cx, struct curve *curve, int64_t count) {
  if (count <= curve->capacity) return true;
  struct point *grown = reallocarray(curve->points, count, 2 * sizeof *grown);
  if (!grown) {
    set_error(cx, TN_ERROR_MEMORY, "out of memory for the loss curve");
    return false;
  }
  curve->points = grown;
  curve->capacity = 2 * count;
  return true;
}

void curve_append(tn_context *cx, struct curve *curve, struct point point) {
  if (make_room(cx, curve, curve->count + 1)) curve->points[curve->count++] = point;
}

tn_tensor *curve_to_tensor(tn_context *cx, const struct curve *curve) {
  return tn_from_data(cx, curve->points, TN_FLOAT64, TN_INTS(curve->count, FIELDS), "cpu");
}

void curve_from_tensor(tn_context *cx, struct curve *curve, tn_tensor *points) {
  int64_t count = tn_size(cx, points, 0);
  points = tn_reshape(cx, points, TN_INTS(count, FIELDS));
  if (!make_room(cx, curve, count)) return;
  curve->count = tn_to_data(cx, points, TN_FLOAT64, curve->points, count * FIELDS) / FIELDS;
}

static void write_file(tn_context *cx, const struct curve *curve, const char *path,
                       void (*print)(FILE *file, const struct curve *curve)) {
  if (tn_failed(cx)) return;
  FILE *file = fopen(path, "w");
  if (file) print(file, curve);
  bool written = file && !ferror(file);
  if (!file || fclose(file) != 0 || !written)
    set_error(cx, TN_ERROR_IO, "cannot write %s: %s", path, strerror(errno));
}

static void print_csv(FILE *file, const struct curve *curve) {
  fputs("step,lr,loss,val_loss\n", file);
  for (int64_t i = 0; i < curve->count; i++) {
    struct point point = curve->points[i];
    fprintf(file, "%" PRId64 ",%.9g,%.9g,", i + 1, point.lr, point.loss);
    if (!isnan(point.val_loss)) fprintf(file, "%.9g", point.val_loss);
    fputc('\n', file);
  }
}

void write_csv(tn_context *cx, const struct curve *curve, const char *path) {
  write_file(cx, curve, path, print_csv);
}

/* The picture, and the plot inside it, in pixels. */
enum { WIDTH = 720, HEIGHT = 420, LEFT = 70, RIGHT = 690, TOP = 40, BOTTOM = 370 };

/* From 0 to `ticks` times `spacing`. */
struct axis {
  double spacing;
  int ticks;
};

/* An axis that reaches `highest` in at most six steps of 1, 2 or 5 times a power of ten. */
static struct axis axis_to(double highest) {
  double unit = pow(10, floor(log10(highest / 6))), units = highest / 6 / unit;
  double spacing = unit * (units <= 1 ? 1 : units <= 2 ? 2 : units <= 5 ? 5 : 10);
  return (struct axis){spacing, (int)ceil(highest / spacing)};
}

static double place(struct axis axis, double value, int start, int end) {
  return start + (end - start) * value / (axis.spacing * axis.ticks);
}

static void print_axes(FILE *file, struct axis steps, struct axis losses) {
  for (int i = 0; i <= losses.ticks; i++) {
    double y = place(losses, i * losses.spacing, BOTTOM, TOP);
    fprintf(file, "<path d='M%d %.1fH%d' stroke='#ddd'/>\n", LEFT, y, RIGHT);
    fprintf(file, "<text x='%d' y='%.1f' text-anchor='end'>%g</text>\n", LEFT - 8, y + 4,
            i * losses.spacing);
  }
  for (int i = 0; i <= steps.ticks; i++) {
    fprintf(file, "<text x='%.1f' y='%d' text-anchor='middle'>%.0f</text>\n",
            place(steps, i * steps.spacing, LEFT, RIGHT), BOTTOM + 18, i * steps.spacing);
  }
  fprintf(file, "<text x='%d' y='%d' text-anchor='middle'>step</text>\n", (LEFT + RIGHT) / 2,
          BOTTOM + 38);
}

/* A loss that is not finite has no place, and is left out. */
static void print_series(FILE *file, const struct curve *curve, struct axis steps,
                         struct axis losses, bool validation) {
  const char *color = validation ? "#d55e00" : "#0072b2";
  int64_t drawn = 0;
  fprintf(
      file, "<polyline fill='none' stroke='%s' stroke-width='%d'%s points='", color,
      validation ? 2 : 1,
      validation ? " marker-start='url(#dot)' marker-mid='url(#dot)' marker-end='url(#dot)'" : "");
  for (int64_t i = 0; i < curve->count; i++) {
    double loss = validation ? curve->points[i].val_loss : curve->points[i].loss;
    if (!isfinite(loss)) continue;
    fprintf(file, "%s%.1f,%.1f", drawn++ ? " " : "", place(steps, i + 1, LEFT, RIGHT),
            place(losses, loss, BOTTOM, TOP));
  }
  fputs("'/>\n", file);
  if (drawn == 0) return;
  fprintf(file, "<text x='%d' y='%d' fill='%s'>%s loss</text>\n", LEFT + 110 * validation, TOP - 16,
          color, validation ? "validation" : "training");
}

static void print_svg(FILE *file, const struct curve *curve) {
  double highest = 1e-6;
  for (int64_t i = 0; i < curve->count; i++) {
    const struct point *point = &curve->points[i];
    if (isfinite(point->loss)) highest = fmax(highest, point->loss);
    if (isfinite(point->val_loss)) highest = fmax(highest, point->val_loss);
  }
  struct axis steps = axis_to(fmax(curve->count, 6)), losses = axis_to(highest);
  fprintf(file,
          "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' font-family='sans-serif' "
          "font-size='13'>\n<title>Loss by step</title>\n"
          "<marker id='dot' overflow='visible'><circle r='1.5' fill='#d55e00'/></marker>\n"
          "<rect width='100%%' height='100%%' fill='white'/>\n",
          WIDTH, HEIGHT);
  print_axes(file, steps, losses);
  print_series(file, curve, steps, losses, false);
  print_series(file, curve, steps, losses, true);
  fputs("</svg>\n", file);
}

void write_svg(tn_context *cx, const struct curve *curve, const char *path) {
  write_file(cx, curve, path, print_svg);
}
