/* A product is cut into one piece for each thread, and a piece into blocks that fit the level-2
 * cache. A block of the right operand is packed once, and all the piece's rows pass over it. */
#include "dense/product.h"

#include <stdalign.h>

#include "runtime/pool.h"

enum {
  BLOCK_DEPTH = 256,
  BLOCK_ROWS = 32 * TILE_ROWS, /* of the left operand, when it is packed */
  PANELS_BYTES = 256 * 1024,   /* of one block of the right operand */
  LEVEL_1_BYTES = 16 * 1024,   /* an operand as small as this is quick in any layout */
  DOT_ROWS = 3,                /* up to here, dot products beat transposing the right operand */
  THREAD_WORK = 256 * 1024,    /* multiply-adds that are worth a thread */
};

static matrix shifted(matrix plain, int64_t elements, const tiles *routines) {
  if (plain.data) plain.data = (char *)plain.data + elements * routines->element_size;
  return plain;
}

static matrix from_corner(matrix plain, int64_t row, int64_t column, const tiles *routines) {
  return shifted(plain, row * plain.row_stride + column * plain.column_stride, routines);
}

/* Each of these three narrows a product to [begin, end) along one axis. */

static void keep_rows(product *self, int64_t begin, int64_t end, const tiles *routines) {
  self->rows = end - begin;
  self->output = from_corner(self->output, begin, 0, routines);
  self->addend = from_corner(self->addend, begin, 0, routines);
  self->left = from_corner(self->left, begin, 0, routines);
}

static void keep_columns(product *self, int64_t begin, int64_t end, const tiles *routines) {
  self->columns = end - begin;
  self->output = from_corner(self->output, 0, begin, routines);
  self->addend = from_corner(self->addend, 0, begin, routines);
  self->right = from_corner(self->right, 0, begin, routines);
}

static void keep_depth(product *self, int64_t begin, int64_t end, const tiles *routines) {
  self->depth = end - begin;
  self->left = from_corner(self->left, 0, begin, routines);
  self->right = from_corner(self->right, begin, 0, routines);
}

/* ---- One thread ---- */

static int64_t panels_bytes(const tiles *routines, int64_t columns, int64_t depth) {
  const int64_t size = cpu_min(depth, BLOCK_DEPTH) * padded_columns(routines, columns);
  return cpu_round_up(cpu_min(size * routines->element_size, PANELS_BYTES), TN_MEMORY_ALIGNMENT);
}

int64_t cpu_product_buffer_bytes(const tiles *routines, int64_t rows, int64_t columns,
                                 int64_t depth) {
  const int64_t strips = strips_size(cpu_min(rows, BLOCK_ROWS), cpu_min(depth, BLOCK_DEPTH));
  return panels_bytes(routines, columns, depth) +
         cpu_round_up(strips * routines->element_size, TN_MEMORY_ALIGNMENT);
}

/* The length of the fewest equal blocks, each a multiple of `unit` and at most `limit`. */
static int64_t block_length(int64_t length, int64_t limit, int64_t unit) {
  if (length <= limit) return length;
  return cpu_round_up(cpu_divide_up(length, cpu_divide_up(length, limit / unit * unit)), unit);
}

static void multiply_block(const tiles *routines, product *block, void *panels, void *strips) {
  const int64_t size = routines->element_size, rows = block->rows, depth = block->depth;
  const bool usable = block->right.column_stride == 1 && !(block->columns & (routines->lanes - 1));
  if (!usable || (rows > TILE_ROWS && depth * block->right.row_stride * size > LEVEL_1_BYTES)) {
    block->right = pack_right(routines, panels, block->right, depth, block->columns);
  }
  if (block->left.column_stride == 1 || depth * block->left.column_stride * size <= LEVEL_1_BYTES) {
    routines->multiply(block);
    return;
  }
  for (int64_t row = 0; row < rows; row += BLOCK_ROWS) {
    product band = *block;
    keep_rows(&band, row, cpu_min(row + BLOCK_ROWS, rows), routines);
    band.left = routines->pack_left(strips, &band.left, band.rows, depth);
    routines->multiply(&band);
  }
}

void cpu_serial_product(const tiles *routines, const product *whole, void *buffer) {
  if (whole->rows <= DOT_ROWS && whole->left.column_stride == 1 && whole->right.row_stride == 1 &&
      whole->depth >= 2 * routines->lanes) {
    routines->multiply_by_dots(whole);
    return;
  }
  void *strips = (char *)buffer + panels_bytes(routines, whole->columns, whole->depth);
  const int64_t depth = block_length(whole->depth, BLOCK_DEPTH, routines->lanes);
  const int64_t widest = (uint32_t)PANELS_BYTES / (uint32_t)(depth * routines->element_size);
  const int64_t columns =
      block_length(whole->columns, widest & -routines->panel_width, routines->panel_width);
  for (int64_t column = 0; column < whole->columns; column += columns) {
    for (int64_t step = 0; step < whole->depth; step += depth) {
      product block = *whole;
      keep_columns(&block, column, cpu_min(column + columns, whole->columns), routines);
      keep_depth(&block, step, cpu_min(step + depth, whole->depth), routines);
      if (step > 0) {
        block.addend = block.output;
        block.beta = 1;
      }
      multiply_block(routines, &block, buffer, strips);
    }
  }
}

/* ---- All threads ---- */

/* Into how many parts each axis is cut. */
typedef struct grid {
  int64_t batch, rows, columns, depth;
} grid;

/* A piece's time, in multiply-adds: its own, and the equivalent of the memory that it moves. */
static double piece_cost(const tiles *routines, const product *whole, int64_t count, grid parts) {
  const double rows = cpu_divide_up(whole->rows, parts.rows);
  const double depth = cpu_divide_up(whole->depth, parts.depth);
  const double columns =
      cpu_round_up(cpu_divide_up(whole->columns, parts.columns), routines->lanes);
  const double moved = depth * (rows + columns) + (parts.depth > 1 ? 3 * rows * columns : 0);
  return (double)cpu_divide_up(count, parts.batch) * (rows * columns * depth + 24 * moved);
}

static grid choose_grid(const tiles *routines, const product *whole, int64_t count,
                        int64_t threads) {
  grid best = {cpu_min(count, threads), 1, 1, 1};
  double least = piece_cost(routines, whole, count, best);
  const int64_t batch_choices[] = {best.batch, 1};
  for (int choice = 0; choice < 2; choice++) {
    const int64_t batch = batch_choices[choice], each = threads / batch;
    for (int64_t rows = cpu_min(each, whole->rows); rows > 0; rows--) {
      for (int64_t columns = each / rows; columns > 0; columns--) {
        const int64_t depth = count > 1 ? 1 : cpu_min(each / rows / columns, whole->depth);
        const grid parts = {batch, rows, columns, depth};
        const double cost = piece_cost(routines, whole, count, parts);
        if (cost >= least) continue;
        best = parts;
        least = cost;
      }
    }
  }
  return best;
}

typedef struct job {
  const tiles *routines;
  const product *whole;
  product_batch batch;
  grid parts;
  char *buffers;
  int64_t buffer_bytes;
  matrix partial_sums; /* a row for each part of the depth but the first: a contiguous output */
} job;

/* Where a part starts, if each has a whole number of units. */
static int64_t boundary(int64_t length, int64_t unit, int64_t parts, int64_t part) {
  return cpu_min(length, unit * cpu_piece_begin(cpu_divide_up(length, unit), parts, part));
}

static void multiply_batch(const job *self, const product *first, int64_t begin, int64_t end,
                           void *buffer) {
  for (int64_t i = begin; i < end; i++) {
    product one = *first;
    one.output = shifted(one.output, i * self->batch.output_stride, self->routines);
    one.left = shifted(one.left, i * self->batch.left_stride, self->routines);
    one.right = shifted(one.right, i * self->batch.right_stride, self->routines);
    one.addend = shifted(one.addend, i * self->batch.addend_stride, self->routines);
    cpu_serial_product(self->routines, &one, buffer);
  }
}

static void multiply_piece(void *context, int64_t piece) {
  const job *self = context;
  const tiles *routines = self->routines;
  const grid parts = self->parts;
  const int64_t column = piece % parts.columns, row = piece / parts.columns % parts.rows;
  const int64_t rest = piece / parts.columns / parts.rows;
  const int64_t layer = rest % parts.depth, items = rest / parts.depth;

  product part = *self->whole;
  if (layer > 0) {
    part.output =
        row_major(from_corner(self->partial_sums, layer - 1, 0, routines).data, part.columns);
    part.addend = (matrix){0};
  }
  keep_depth(&part, boundary(part.depth, 1, parts.depth, layer),
             boundary(part.depth, 1, parts.depth, layer + 1), routines);
  keep_rows(&part, boundary(part.rows, 2, parts.rows, row),
            boundary(part.rows, 2, parts.rows, row + 1), routines);
  keep_columns(&part, boundary(part.columns, routines->lanes, parts.columns, column),
               boundary(part.columns, routines->lanes, parts.columns, column + 1), routines);
  if (part.rows == 0 || part.columns == 0) return;
  multiply_batch(self, &part, boundary(self->batch.count, 1, parts.batch, items),
                 boundary(self->batch.count, 1, parts.batch, items + 1),
                 self->buffers + piece * self->buffer_bytes);
}

static void add_partial_sums(void *context, int64_t begin, int64_t end) {
  const job *self = context;
  const product *whole = self->whole;
  for (int64_t row = begin; row < end; row++) {
    for (int64_t layer = 1; layer < self->parts.depth; layer++) {
      self->routines->add(
          from_corner(whole->output, row, 0, self->routines).data,
          from_corner(self->partial_sums, layer - 1, row * whole->columns, self->routines).data,
          whole->columns);
    }
  }
}

tn_status cpu_product(const tn_launch *launch, const tiles *routines, const product *whole,
                      const product_batch *batch) {
  job self = {routines, whole, .batch = batch ? *batch : (product_batch){.count = 1}};
  self.buffer_bytes = cpu_product_buffer_bytes(routines, whole->rows, whole->columns, whole->depth);
  const double work = (double)self.batch.count * cpu_max(whole->rows, TILE_ROWS) *
                      cpu_max(whole->columns, routines->lanes) * whole->depth;
  const int64_t threads = cpu_piece_count(work < 0x1p62 ? work : 0x1p62, THREAD_WORK);
  if (threads == 1 && self.buffer_bytes <= LEVEL_1_BYTES) {
    alignas(TN_MEMORY_ALIGNMENT) char buffer[LEVEL_1_BYTES];
    multiply_batch(&self, whole, 0, self.batch.count, buffer);
    return TN_OK;
  }

  self.parts = choose_grid(routines, whole, self.batch.count, threads);
  const int64_t pieces = self.parts.batch * self.parts.rows * self.parts.columns * self.parts.depth;
  const int64_t outputs = whole->rows * whole->columns;
  self.buffers =
      launch->scratch(launch, pieces * self.buffer_bytes +
                                  (self.parts.depth - 1) * outputs * routines->element_size);
  if (!self.buffers) return TN_ERROR_MEMORY;
  self.partial_sums = row_major(self.buffers + pieces * self.buffer_bytes, outputs);
  cpu_parallel(pieces, multiply_piece, &self);
  if (self.parts.depth > 1) {
    cpu_parallel_for(whole->rows, cpu_grain(whole->columns), add_partial_sums, &self);
  }
  return TN_OK;
}
